// The safetensors format: the length of a JSON header in 8 bytes, the header, then the data with no gaps.
// Every tensor here has two dimensions. The metadata carries a checksum, since a changed weight is still a number.
#include "learn/network.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} TYPES[] = {[TENSOR_U8] = {"U8", 1}, [TENSOR_U32] = {"U32", 4}, [TENSOR_F32] = {"F32", 4}, [TENSOR_F64] = {"F64", 8}};
static const char METADATA[] = "__metadata__";

static size_t byte_count(const Tensor *tensor) { return tensor->rows * tensor->columns * TYPES[tensor->type].size; }

// FNV-1a over eight bytes at a time.
static const char *checksum(Arena *arena, const char *bytes, size_t length) {
    uint64_t sum = 0xCBF29CE484222325U, word = 0;
    size_t whole = length - length % sizeof word;
    for (size_t i = 0; i < whole; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        sum = (sum ^ word) * 0x100000001B3U;
    }
    for (size_t i = whole; i < length; i++)
        sum = (sum ^ (unsigned char)bytes[i]) * 0x100000001B3U;
    return arena_format(arena, "%016" PRIx64, sum);
}

static const char *join_names(Arena *arena, Schema schema) {
    Text text = {0};
    for (uint32_t i = 0; i < schema.count; i++)
        text_format(&text, "%s%s", i ? " " : "", schema.names[i]);
    const char *joined = arena_string(arena, text.data, text.length);
    text_free(&text);
    return joined;
}

void tensors_put_text(TensorFile *file, const char *key, const char *value) {
    PUSH(file->arena, file->metadata, key);
    PUSH(file->arena, file->metadata, value);
}

void tensors_put_schema(TensorFile *file, const char *key, Schema schema) {
    tensors_put_text(file, key, join_names(file->arena, schema));
}

static void add_pair(cJSON *object, const char *key, size_t first, size_t second) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray((const double[]){(double)first, (double)second}, 2));
}

void tensors_write(const TensorFile *file) {
    cJSON *root = cJSON_CreateObject(), *metadata = cJSON_AddObjectToObject(root, METADATA);
    Text data = {0}, output = {0};
    for (size_t i = 0; i < file->tensors.count; i++) {
        const Tensor *tensor = &file->tensors.items[i];
        cJSON *entry = cJSON_AddObjectToObject(root, tensor->name);
        cJSON_AddStringToObject(entry, "dtype", TYPES[tensor->type].name);
        add_pair(entry, "shape", tensor->rows, tensor->columns);
        add_pair(entry, "data_offsets", data.length, data.length + byte_count(tensor));
        text_append(&data, tensor->data ? tensor->data : "", byte_count(tensor));
    }
    cJSON_AddStringToObject(metadata, "format", file->format);
    cJSON_AddStringToObject(metadata, "version", arena_format(file->arena, "%u", file->version));
    cJSON_AddStringToObject(metadata, "checksum", checksum(file->arena, data.data, data.length));
    for (size_t i = 0; i < file->metadata.count; i += 2)
        cJSON_AddStringToObject(metadata, file->metadata.items[i], file->metadata.items[i + 1]);
    char *header = cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    if (!header)
        fail_out_of_memory();
    uint64_t header_length = round_up(strlen(header), sizeof header_length);
    text_append(&output, &header_length, sizeof header_length);
    text_format(&output, "%-*s", (int)header_length, header);
    cJSON_free(header);
    text_append(&output, data.data, data.length);
    file_write(file->path, output.data, output.length);
    text_free(&data);
    text_free(&output);
}

void tensors_refuse(const TensorFile *file, const char *cause) {
    fail("%s: cannot use this %s file: %s", file->path, file->format, cause);
}

static bool read_pair(const cJSON *entry, const char *key, size_t limit, size_t pair[2]) {
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(entry, key);
    for (int i = 0; i < 2; i++) {
        double value = cJSON_GetNumberValue(cJSON_GetArrayItem(array, i));
        if (!(value >= 0 && value <= (double)limit))
            return false;
        pair[i] = (size_t)value;
    }
    return cJSON_GetArraySize(array) == 2;
}

// The tensor's data must start at `*offset`, which is moved past it.
static bool read_tensor(TensorFile *file, const cJSON *entry, const char *data, size_t length, size_t *offset) {
    const char *type_name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    size_t type = 0, shape[2], offsets[2];
    while (type_name && type < COUNT_OF(TYPES) && strcmp(type_name, TYPES[type].name) != 0)
        type++;
    if (!type_name || type == COUNT_OF(TYPES) || !read_pair(entry, "shape", INT32_MAX, shape) ||
        !read_pair(entry, "data_offsets", length, offsets) || shape[0] * shape[1] > length)
        return false;
    Tensor tensor = {arena_format(file->arena, "%s", entry->string), (TensorType)type, shape[0], shape[1], NULL};
    if (offsets[0] != *offset || offsets[1] != *offset + byte_count(&tensor))
        return false;
    bool is_aligned = (uintptr_t)(data + *offset) % TYPES[type].size == 0;
    tensor.data = file->borrows && is_aligned ? (void *)(data + *offset)
                                              : arena_copy(file->arena, data + *offset, byte_count(&tensor));
    PUSH(file->arena, file->tensors, tensor);
    *offset = offsets[1];
    return true;
}

// Returns what is wrong, or NULL.
static const char *read_header(TensorFile *file, const cJSON *root, const char *data, size_t length) {
    if (!cJSON_IsObject(root))
        return "its header is not a JSON object";
    size_t offset = 0;
    for (const cJSON *entry = root->child; entry; entry = entry->next) {
        bool is_metadata = !strcmp(entry->string, METADATA);
        if (!cJSON_IsObject(entry) || (!is_metadata && !read_tensor(file, entry, data, length, &offset)))
            return arena_format(file->arena, "'%.80s' is malformed or cut short", entry->string);
        for (const cJSON *item = entry->child; is_metadata && item; item = item->next)
            if (cJSON_IsString(item))
                tensors_put_text(file, arena_format(file->arena, "%s", item->string),
                                 arena_format(file->arena, "%s", item->valuestring));
    }
    return offset == length ? NULL : "bytes follow its last tensor";
}

void tensors_parse(TensorFile *file, const char *bytes, size_t length) {
    uint64_t header_length = 0;
    if (length >= sizeof header_length)
        memcpy(&header_length, bytes, sizeof header_length);
    if (!header_length || header_length > length - sizeof header_length)
        tensors_refuse(file, "it is cut short, or is not in the safetensors format");
    const char *data = bytes + sizeof header_length + header_length;
    size_t data_length = length - sizeof header_length - header_length;
    cJSON *root = cJSON_ParseWithLength(bytes + sizeof header_length, header_length);
    const char *problem = read_header(file, root, data, data_length);
    cJSON_Delete(root);
    if (problem)
        tensors_refuse(file, problem);
    if (strcmp(tensors_get_text(file, "format"), file->format) != 0)
        tensors_refuse(file, "it holds something else");
    const char *version = tensors_get_text(file, "version");
    for (file->found_version = file->version;
         strcmp(version, arena_format(file->arena, "%u", file->found_version)) != 0;)
        if (!--file->found_version)
            tensors_refuse(file, arena_format(file->arena, "its format version is not from 1 to %u", file->version));
    if (strcmp(tensors_get_text(file, "checksum"), checksum(file->arena, data, data_length)) != 0)
        tensors_refuse(file, "its data is damaged (the checksum differs)");
}

// Two floats at a time: adding one to an exponent of all ones carries into the place of the sign.
static bool are_finite_floats(const char *bytes, size_t count) {
    const uint64_t exponents = 0x7F8000007F800000U, ones = 0x0080000000800000U, signs = 0x8000000080000000U;
    uint64_t pair = 0;
    if (count % 2)
        memcpy(&pair, bytes + (count - 1) * sizeof(float), sizeof(float));
    uint64_t carries = (pair & exponents) + ones;
    for (size_t i = 0; i < count / 2; i++) {
        memcpy(&pair, bytes + i * sizeof pair, sizeof pair);
        carries |= (pair & exponents) + ones;
    }
    return !(carries & signs);
}

static bool is_finite(const Tensor *tensor) {
    size_t count = tensor->rows * tensor->columns;
    if (tensor->type == TENSOR_F32)
        return are_finite_floats(tensor->data, count);
    for (size_t i = 0; tensor->type == TENSOR_F64 && i < count; i++)
        if (!isfinite(((const double *)tensor->data)[i]))
            return false;
    return true;
}

Tensor tensors_get(const TensorFile *file, const char *name, TensorType type, size_t columns) {
    for (size_t i = 0; i < file->tensors.count; i++) {
        const Tensor *tensor = &file->tensors.items[i];
        if (!strcmp(tensor->name, name) && tensor->type == type && tensor->columns == columns && is_finite(tensor))
            return *tensor;
    }
    tensors_refuse(file, arena_format(file->arena, "it has no finite %s tensor '%s' of %zu columns", TYPES[type].name,
                                      name, columns));
}

const char *tensors_get_text(const TensorFile *file, const char *key) {
    for (size_t i = 0; i < file->metadata.count; i += 2)
        if (!strcmp(file->metadata.items[i], key))
            return file->metadata.items[i + 1];
    tensors_refuse(file, arena_format(file->arena, "its metadata has no '%s'", key));
}

static _Noreturn void refuse_schema(const TensorFile *file, const char *key) {
    tensors_refuse(file, arena_format(file->arena, "it was made for other features ('%s' differs)", key));
}

uint32_t tensors_count_features(const TensorFile *file, const char *key, Schema schema) {
    const char *names = tensors_get_text(file, key);
    uint32_t count = 0;
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = count < schema.count ? strlen(schema.names[count]) : 0;
        if (!length || strncmp(names, schema.names[count++], length) != 0 || (names[length] && names[length] != ' '))
            refuse_schema(file, key);
    }
    return count;
}

void tensors_check_schema(const TensorFile *file, const char *key, Schema schema) {
    if (tensors_count_features(file, key, schema) != schema.count)
        refuse_schema(file, key);
}
