// The words that a network knows, each with a row of its embedding.
#include "layers.h"

#include <stdlib.h>
#include <string.h>

size_t find_word(const Network *network, uint32_t key) {
    size_t low = 0;
    for (size_t count = network->word_count; count > 1; count -= count / 2)
        low += network->words[low + count / 2] <= key ? count / 2 : 0;
    return network->word_count && network->words[low] == key ? low : SIZE_MAX;
}

static int compare_keys(const void *left, const void *right) {
    return (*(const uint32_t *)left > *(const uint32_t *)right) - (*(const uint32_t *)left < *(const uint32_t *)right);
}

typedef struct Sightings {
    size_t last_group, groups;
} Sightings;

// A new word starts at zero, which is what an unknown one counts as.
void network_learn_words(Arena *arena, Network *network, const Graphs *groups, size_t count, size_t least_groups) {
    Arena scratch = {0};
    Map seen = {0};
    VECTOR(uint32_t) keys = {0};
    for (size_t i = 0; i < network->word_count; i++)
        PUSH(arena, keys, network->words[i]);
    for (size_t group = 0; network->shape.word_width && group < count; group++) {
        for (const Graph *graph = groups[group].items; graph < groups[group].items + groups[group].count; graph++) {
            for (uint32_t i = 0; i < graph->word_count && keys.count < VOCABULARY_LIMIT; i++) {
                uint32_t key = graph->words[i].column >> WORD_ROLE_BITS;
                void **place = map_place(&scratch, &seen, &key, sizeof key);
                Sightings *word = *place ? *place : (*place = NEW(&scratch, Sightings));
                if (word->last_group == group + 1)
                    continue;
                word->last_group = group + 1;
                if (++word->groups == least_groups && find_word(network, key) == SIZE_MAX)
                    PUSH(arena, keys, key);
            }
        }
    }
    arena_free(&scratch);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    Network old = *network;
    network->words = keys.items;
    network->word_count = (uint32_t)keys.count;
    network->parameter_count = lay_out_weights(network, NULL, NULL).count;
    network->parameters = NEW_ARRAY(arena, float, network->parameter_count);
    Matrix from = lay_out_weights(&old, old.parameters, NULL).embedding;
    Matrix to = lay_out_weights(network, network->parameters, NULL).embedding;
    memcpy(network->parameters, old.parameters, (old.parameter_count - from.rows * from.columns) * sizeof(float));
    for (size_t i = 0; i < old.word_count; i++)
        memcpy(matrix_row(to, find_word(network, old.words[i])), matrix_row(from, i), to.columns * sizeof(float));
}
