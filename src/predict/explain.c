// Which features moved a network's answer. A family is the features whose names agree up to the second dot. Its members
// are hidden together, because they say one thing from both sides: "equal" on one edge is "not equal" on the other.
#include "predict/samples.h"

#include <math.h>
#include <string.h>

// Smaller pushes are rounding, or change a probability by less than a quarter of a point.
static const double LEAST_PUSH = 0.01;

typedef struct Families {
    Map numbers;
    Strings names;
} Families;

typedef struct Features {
    Schema schema;
    const Entry *entries;
    uint32_t count;
    uint32_t *family; // by column
} Features;

static Features group_features(Arena *arena, Families *families, Schema schema, const Entry *entries, uint32_t count) {
    Features features = {schema, entries, count, NEW_ARRAY(arena, uint32_t, schema.count)};
    for (uint32_t i = 0; i < count; i++) {
        const char *name = schema.names[entries[i].column];
        size_t length = (size_t)(strchrnul(strchr(name, '.') + 1, '.') - name);
        void **number = map_place(arena, &families->numbers, name, length);
        if (!*number) {
            PUSH(arena, families->names, arena_string(arena, name, length));
            *number = (void *)(uintptr_t)families->names.count;
        }
        features.family[entries[i].column] = (uint32_t)((uintptr_t)*number - 1);
    }
    return features;
}

// A missing entry counts as 0 or, for a standardised feature, as its mean.
static uint32_t copy_without(const Features *features, uint32_t family, Entry *kept) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < features->count; i++)
        if (features->family[features->entries[i].column] != family)
            kept[count++] = features->entries[i];
    return count;
}

static double log_odds(const Graph *graph, const float *logits, uint32_t option) {
    uint32_t first = option;
    while (first && graph->options[first - 1].source == graph->options[option].source)
        first--;
    double rivals = 0;
    for (uint32_t i = first, end = choice_end(graph, first); i < end; i++)
        rivals += i == option ? 0 : exp((double)logits[i] - logits[option]);
    return -log(rivals);
}

// The name of the family's one member in a row, or NULL if it has none there or several.
static const char *only_member(const Features *features, uint32_t family, uint32_t row) {
    const char *name = NULL;
    for (const Entry *entry = features->entries; entry < features->entries + features->count; entry++) {
        if (entry->row != row || features->family[entry->column] != family)
            continue;
        if (name)
            return NULL;
        name = features->schema.names[entry->column];
    }
    return name;
}

static void rank_influence(Influence *influences, Influence added) {
    for (size_t i = 0; i < INFLUENCE_COUNT && added.feature; i++) {
        if (influences[i].feature && fabs(influences[i].push) >= fabs(added.push))
            continue;
        Influence displaced = influences[i];
        influences[i] = added;
        added = displaced;
    }
}

// Words are hidden by what they are the words of, on both edges at once.
static void explain_words(Arena *arena, const Network *network, const Graph *graph, const float *whole,
                          Explanation *explanations, size_t count) {
    static const struct {
        const char *name;
        uint32_t roles; // a bit for each
    } GROUPS[] = {{"words.tested", 0x3F}, {"words.macro", 0xC0}, {"words.ahead", 0x700}};
    Entry *kept = NEW_ARRAY(arena, Entry, graph->word_count);
    float *partial = NEW_ARRAY(arena, float, graph->option_count);
    for (size_t group = 0; network->word_count && group < COUNT_OF(GROUPS); group++) {
        Graph occluded = *graph;
        occluded.words = kept;
        occluded.word_count = 0;
        for (uint32_t i = 0; i < graph->word_count; i++)
            if (!(GROUPS[group].roles >> (graph->words[i].column & ((1U << WORD_ROLE_BITS) - 1)) & 1))
                kept[occluded.word_count++] = graph->words[i];
        network_predict(network, &occluded, 1, partial);
        for (size_t i = 0; i < count; i++) {
            double push =
                log_odds(graph, whole, explanations[i].option) - log_odds(graph, partial, explanations[i].option);
            if (isfinite(push) && fabs(push) >= LEAST_PUSH)
                rank_influence(explanations[i].influences, (Influence){GROUPS[group].name, push});
        }
    }
}

void explain_options(Arena *arena, const Network *network, const Graph *graph, Explanation *explanations,
                     size_t count) {
    Families families = {0};
    Features vertices =
        group_features(arena, &families, network->vertex.schema, graph->vertex_entries, graph->vertex_entry_count);
    Features options =
        group_features(arena, &families, network->option.schema, graph->option_entries, graph->option_entry_count);
    float *whole = NEW_ARRAY(arena, float, graph->option_count),
          *partial = NEW_ARRAY(arena, float, graph->option_count);
    Entry *kept_vertices = NEW_ARRAY(arena, Entry, vertices.count),
          *kept_options = NEW_ARRAY(arena, Entry, options.count);
    network_predict(network, graph, 1, whole);
    explain_words(arena, network, graph, whole, explanations, count);
    for (uint32_t family = 0; family < families.names.count; family++) {
        Graph occluded = *graph;
        occluded.vertex_entries = kept_vertices;
        occluded.vertex_entry_count = copy_without(&vertices, family, kept_vertices);
        occluded.option_entries = kept_options;
        occluded.option_entry_count = copy_without(&options, family, kept_options);
        network_predict(network, &occluded, 1, partial);
        for (size_t i = 0; i < count; i++) {
            uint32_t option = explanations[i].option;
            double push = log_odds(graph, whole, option) - log_odds(graph, partial, option);
            if (!isfinite(push) || fabs(push) < LEAST_PUSH)
                continue;
            const char *name = only_member(&options, family, option);
            name = name ? name : only_member(&vertices, family, graph->options[option].source);
            rank_influence(explanations[i].influences, (Influence){name ? name : families.names.items[family], push});
        }
    }
}
