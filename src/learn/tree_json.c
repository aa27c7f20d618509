// Parses a tree model's JSON. Nearly all of it is the trees' numbers, which every optimizing compile reads and which
// cJSON would allocate one by one, so those are read here.
#include "tree_json.h"

#include <float.h>
#include <string.h>

typedef struct Scanner {
    Arena *arena;
    const char *next, *end;
} Scanner;

static bool accept(Scanner *scanner, char character) {
    while (scanner->next < scanner->end && (unsigned char)*scanner->next <= ' ')
        scanner->next++;
    bool is_there = scanner->next < scanner->end && *scanner->next == character;
    scanner->next += is_there;
    return is_there;
}

static cJSON *parse_value(Scanner *scanner) {
    return cJSON_ParseWithLengthOpts(scanner->next, (size_t)(scanner->end - scanner->next), &scanner->next, false);
}

static const char *add_digits(const char *next, const char *end, uint64_t *digits) {
    for (; next < end && *next >= '0' && *next <= '9'; next++)
        *digits = *digits * 10 + (uint64_t)(*next - '0');
    return next;
}

// With few digits and no exponent both sides of the division are exact, so it rounds as strtod does.
static bool parse_short_number(Scanner *scanner, double *value) {
    bool is_negative = scanner->next < scanner->end && *scanner->next == '-';
    uint64_t digits = 0;
    const char *first = scanner->next + is_negative, *point = add_digits(first, scanner->end, &digits);
    const char *stop = point < scanner->end && *point == '.' ? add_digits(point + 1, scanner->end, &digits) : point;
    if (point == first || stop - first > DBL_DIG || stop == scanner->end || (*stop != ',' && *stop != ']'))
        return false;
    double scale = is_negative ? -1 : 1;
    for (const char *place = point + 1; place < stop; place++)
        scale *= 10;
    *value = (double)digits / scale;
    scanner->next = stop;
    return true;
}

static bool parse_numbers(Scanner *scanner, Numbers *numbers) {
    if (!accept(scanner, '['))
        return false;
    if (accept(scanner, ']'))
        return true;
    do {
        double value = 0;
        if (!parse_short_number(scanner, &value)) {
            cJSON *item = parse_value(scanner);
            if (!item)
                return false;
            value = cJSON_GetNumberValue(item); // NAN for anything else
            cJSON_Delete(item);
        }
        PUSH(scanner->arena, *numbers, value);
    } while (accept(scanner, ','));
    return accept(scanner, ']');
}

static bool parse_trees(Scanner *scanner, TreeJson *json) {
    if (accept(scanner, ']'))
        return true;
    do {
        PUSH(scanner->arena, json->trees, (Numbers){0});
        if (!parse_numbers(scanner, &LAST(json->trees)))
            return false;
    } while (accept(scanner, ','));
    return accept(scanner, ']');
}

static bool parse_member(Scanner *scanner, TreeJson *json) {
    cJSON *key = parse_value(scanner);
    const char *name = cJSON_IsString(key) ? arena_format(scanner->arena, "%s", key->valuestring) : NULL;
    cJSON_Delete(key);
    if (!name || !accept(scanner, ':'))
        return false;
    if (!strcmp(name, "trees") && !json->trees.count && accept(scanner, '['))
        return parse_trees(scanner, json);
    return cJSON_AddItemToObject(json->others, name, parse_value(scanner));
}

const char *tree_json_parse(Arena *arena, const char *bytes, size_t length, TreeJson *json) {
    Scanner scanner = {arena, bytes, bytes + length};
    scanner.next += length >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0;
    *json = (TreeJson){.others = cJSON_CreateObject()};
    if (!accept(&scanner, '{'))
        return scanner.next;
    if (accept(&scanner, '}'))
        return NULL;
    do {
        if (!parse_member(&scanner, json))
            return scanner.next;
    } while (accept(&scanner, ','));
    return accept(&scanner, '}') ? NULL : scanner.next;
}
