// Forests and boosted trees as JSON. A tree is one flat array, its nodes in preorder: a split is the feature's index,
// the threshold and the value; a leaf is -1 and the value.
#include "tree.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { TREE_FORMAT_VERSION = 1, LEAF_MARK = -1 };
static const char FOREST_FORMAT[] = "hunch-forest", BOOSTED_FORMAT[] = "hunch-boosted-trees";

// The shortest text that reads back as the same float, which keeps the files small and quick to load.
static void add_float(Text *text, float value) {
    char digits[32];
    for (int precision = 1; precision <= FLT_DIG + 3; precision++) {
        double parsed = 0;
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (sscanf(digits, "%lf", &parsed) == 1 && (float)parsed == value)
            break;
    }
    text_add(text, digits);
}

static void add_node(Text *text, const Tree *tree, uint32_t position) {
    const TreeNode *node = &tree->items[position];
    text_format(text, "%s%d,", position ? "," : "", node->below ? (int)node->feature : LEAF_MARK);
    if (node->below) {
        add_float(text, node->threshold);
        text_add(text, ",");
    }
    add_float(text, node->value);
    if (node->below) {
        add_node(text, tree, node->below);
        add_node(text, tree, node->above);
    }
}

static cJSON *new_model(const char *format, Schema schema) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", format);
    cJSON_AddNumberToObject(root, "version", TREE_FORMAT_VERSION);
    cJSON_AddItemToObject(root, "features", cJSON_CreateStringArray(schema.names, (int)schema.count));
    return root;
}

static void write_model(cJSON *root, const Trees *trees, const char *path) {
    cJSON *list = cJSON_AddArrayToObject(root, "trees");
    for (size_t i = 0; i < trees->count; i++) {
        Text text = {0};
        text_add(&text, "\n[");
        add_node(&text, &trees->items[i], 0);
        text_add(&text, "]");
        cJSON_AddItemToArray(list, cJSON_CreateRaw(text.data));
        text_free(&text);
    }
    char *json = cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    if (!json)
        fail_out_of_memory();
    file_write(path, json, strlen(json));
    cJSON_free(json);
}

void forest_write(const Forest *forest, const char *path) {
    cJSON *root = new_model(FOREST_FORMAT, forest->schema);
    cJSON_AddNumberToObject(root, "out_of_bag_error", forest->out_of_bag_error);
    cJSON_AddItemToObject(root, "importance", cJSON_CreateDoubleArray(forest->importance, (int)forest->schema.count));
    write_model(root, &forest->trees, path);
}

void boosted_write(const Boosted *model, const char *path) {
    write_model(new_model(BOOSTED_FORMAT, model->schema), &model->trees, path);
}

typedef struct Reader {
    Arena *arena;
    const char *path;
    Schema schema;
    cJSON *root;
    const cJSON *next; // the next number of the array in hand
} Reader;

static _Noreturn void refuse(Reader *reader, const char *cause) {
    cJSON_Delete(reader->root);
    fail("%s: cannot use this model: %s", reader->path, cause);
}

static double take_number(Reader *reader) {
    const cJSON *item = reader->next;
    if (!item || !cJSON_IsNumber(item) || !(fabs(item->valuedouble) <= FLT_MAX))
        refuse(reader, "a number is missing or out of range");
    reader->next = item->next;
    return item->valuedouble;
}

static const cJSON *first_in_array(Reader *reader, const char *name) {
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(reader->root, name);
    if (!cJSON_IsArray(array) || !array->child)
        refuse(reader, arena_format(reader->arena, "it has no list of %s", name));
    return array->child;
}

static uint32_t read_node(Reader *reader, Tree *tree, uint32_t depth) {
    uint32_t position = (uint32_t)tree->count;
    TreeNode node = {0};
    PUSH(reader->arena, *tree, node);
    double feature = take_number(reader);
    if (feature != LEAF_MARK) {
        if (feature < 0 || feature >= reader->schema.count || depth == TREE_DEPTH_LIMIT)
            refuse(reader, "a tree is too deep, or splits on a feature that does not exist");
        node.feature = (uint32_t)feature;
        node.threshold = (float)take_number(reader);
    }
    node.value = (float)take_number(reader);
    if (feature != LEAF_MARK) {
        node.below = read_node(reader, tree, depth + 1);
        node.above = read_node(reader, tree, depth + 1);
    }
    tree->items[position] = node;
    return position;
}

static void check_schema(Reader *reader) {
    const cJSON *name = first_in_array(reader, "features");
    uint32_t i = 0;
    for (; name && i < reader->schema.count; i++, name = name->next)
        if (!cJSON_IsString(name) || strcmp(name->valuestring, reader->schema.names[i]) != 0)
            refuse(reader, arena_format(reader->arena, "it was trained on other features (number %u should be '%s')",
                                        i + 1, reader->schema.names[i]));
    if (name)
        refuse(reader, "it was trained on other features (there are too many)");
    reader->schema.count = i; // an older model lacks the last features
}

static Trees read_model(Reader *reader, const char *format, const char *bytes, size_t length) {
    const char *end = bytes;
    reader->root = cJSON_ParseWithLengthOpts(bytes, length, &end, false);
    if (!reader->root)
        refuse(reader, arena_format(reader->arena, "its JSON is damaged at byte %td", end - bytes));
    const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(reader->root, "format"));
    if (!found || strcmp(found, format) != 0)
        refuse(reader, arena_format(reader->arena, "its format is not '%s'", format));
    if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(reader->root, "version")) != TREE_FORMAT_VERSION)
        refuse(reader, arena_format(reader->arena, "its format version is not %d", TREE_FORMAT_VERSION));
    check_schema(reader);
    Trees trees = {0};
    for (const cJSON *item = first_in_array(reader, "trees"); item; item = item->next) {
        Tree tree = {0};
        reader->next = item->child;
        read_node(reader, &tree, 0);
        if (reader->next)
            refuse(reader, "numbers follow the end of a tree");
        PUSH(reader->arena, trees, tree);
    }
    return trees;
}

Forest forest_parse(Arena *arena, const char *path, const char *bytes, size_t length, Schema schema) {
    Reader reader = {.arena = arena, .path = path, .schema = schema};
    Forest forest = {.schema = schema, .trees = read_model(&reader, FOREST_FORMAT, bytes, length)};
    reader.next = cJSON_GetObjectItemCaseSensitive(reader.root, "out_of_bag_error");
    forest.out_of_bag_error = take_number(&reader);
    reader.next = first_in_array(&reader, "importance");
    forest.importance = NEW_ARRAY(arena, double, schema.count);
    for (uint32_t i = 0; i < reader.schema.count; i++)
        forest.importance[i] = take_number(&reader);
    cJSON_Delete(reader.root);
    return forest;
}

Forest forest_read(Arena *arena, const char *path, Schema schema) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    return forest_parse(arena, path, bytes, length, schema);
}

Boosted boosted_parse(Arena *arena, const char *path, const char *bytes, size_t length, Schema schema) {
    Reader reader = {.arena = arena, .path = path, .schema = schema};
    Boosted model = {.schema = schema, .trees = read_model(&reader, BOOSTED_FORMAT, bytes, length)};
    cJSON_Delete(reader.root);
    return model;
}
