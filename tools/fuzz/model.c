// Every kind of model file. A forest that is accepted must also be able to vote.
#include "fuzz.h"
#include "inline/inline.h"
#include "predict/samples.h"

static void parse_network(Arena *arena, const char *bytes, size_t size) {
    network_parse(arena, "network", bytes, size, vertex_inputs(), option_inputs());
}

static void parse_trees(Arena *arena, const char *bytes, size_t size) {
    boosted_parse(arena, "trees", bytes, size, site_schema());
}

static void parse_forest(Arena *arena, const char *bytes, size_t size) {
    Forest forest = forest_parse(arena, "forest", bytes, size, site_schema());
    forest_vote(&forest, (const float[SITE_FEATURE_COUNT]){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return try_input(parse_network, data, size) + try_input(parse_trees, data, size) +
           try_input(parse_forest, data, size);
}
