// The JSON of a tree model, before its meaning is checked.
#ifndef HUNCH_LEARN_TREE_JSON_H
#define HUNCH_LEARN_TREE_JSON_H

#include "hunch/support.h"

#include <cjson/cJSON.h>

typedef VECTOR(double) Numbers;

typedef struct TreeJson {
    VECTOR(Numbers) trees;
    cJSON *others; // every other member; the caller deletes it, even after a failure
} TreeJson;

// Returns where the text is damaged, or NULL.
const char *tree_json_parse(Arena *arena, const char *bytes, size_t length, TreeJson *json);

#endif
