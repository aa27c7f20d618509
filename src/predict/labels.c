// Turns counts into the weighted targets that training needs.
#include "predict/samples.h"

#include <math.h>

// Smaller functions have the same shape by chance.
enum { SMALLEST_DUPLICATE = 12 };
static const double MOST_HEAT = 30; // or a few tiny loops would decide the fit

static double executions(const EdgeOutcome *outcomes, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += outcomes[i].count;
    return total;
}

// Copies of a function keep their control flow when names, types and constants change.
static Map held_out_shapes(Arena *arena, const Corpus *corpus, Stage stage) {
    Map shapes = {0};
    for (size_t i = 0; corpus && i < corpus->count; i++) {
        const Graphs *graphs = &corpus->items[i].stages[stage].graphs;
        for (Graph *graph = graphs->items; graph < END(*graphs); graph++)
            if (graph->vertex_count >= SMALLEST_DUPLICATE)
                *map_place(arena, &shapes, graph->arcs, graph->arc_count * sizeof(Arc)) = graph;
    }
    return shapes;
}

// Appends the entries of the rows before `end`, from `*next` on, moved up by `shift` rows; or only passes them.
static void move_rows(const Entry *entries, uint32_t count, uint32_t *next, uint32_t end, uint32_t shift, Entry *kept,
                      uint32_t *kept_count) {
    for (; *next < count && entries[*next].row < end; ++*next) {
        if (kept) {
            kept[*kept_count] = entries[*next];
            kept[(*kept_count)++].row -= shift;
        }
    }
}

// How far this copy of a branch is from all copies together, from 0 to 1.
static double disagreement(const ProgramSamples *program, const EdgeOutcome *outcomes, uint32_t count) {
    const EdgeOutcome *at_parse = program->stages[STAGE_PARSE].outcomes.items;
    if (count != 2 || !outcomes[0].origin || !outcomes[1].origin)
        return 0;
    double first = at_parse[outcomes[0].origin - 1].count, all = first + at_parse[outcomes[1].origin - 1].count;
    return all > 0 ? fabs(first / all - outcomes[0].count / executions(outcomes, count)) : 0;
}

static double program_weight(const ProgramSamples *program, Labelling labelling) {
    return program->is_test_suite ? 1 - labelling.test_discount : 1;
}

// The copy has only the choices that get a label, since the others would cost time and teach nothing.
static Graph label_graph(Arena *arena, const ProgramSamples *program, const Graph *graph, const EdgeOutcome *outcomes,
                         Labelling labelling, double total) {
    Option *options = NEW_ARRAY(arena, Option, graph->option_count);
    Entry *entries = NEW_ARRAY(arena, Entry, graph->option_entry_count),
          *words = NEW_ARRAY(arena, Entry, graph->word_count);
    float *targets = NEW_ARRAY(arena, float, graph->option_count);
    float *priors = NEW_ARRAY(arena, float, graph->option_count);
    Graph copy = {graph->vertex_count,
                  graph->arc_count,
                  0,
                  graph->vertex_entry_count,
                  0,
                  graph->arcs,
                  options,
                  graph->vertex_entries,
                  entries,
                  targets,
                  priors,
                  0,
                  words};
    for (uint32_t first = 0, end = 0, entry = 0, word = 0; first < graph->option_count; first = end) {
        end = choice_end(graph, first);
        double count = executions(outcomes + first, end - first);
        uint32_t shift = first - copy.option_count;
        move_rows(graph->option_entries, graph->option_entry_count, &entry, end, shift, count > 0 ? entries : NULL,
                  &copy.option_entry_count);
        move_rows(graph->words, graph->word_count, &word, end, shift, count > 0 ? words : NULL, &copy.word_count);
        if (count == 0)
            continue;
        // A wide switch has a large loss whatever is predicted, which would drown the branches.
        double weight = pow(count / total, labelling.weight_power) / log2(end - first) *
                        program_weight(program, labelling) *
                        (1 + labelling.disagreement * disagreement(program, outcomes + first, end - first));
        for (uint32_t i = first; i < end; i++) {
            targets[copy.option_count] = (float)(outcomes[i].count / count * weight);
            priors[copy.option_count] = graph->priors ? graph->priors[i] * (float)(1 - labelling.prior_discount) : 0;
            options[copy.option_count++] = graph->options[i];
        }
    }
    return copy;
}

Graphs label_graphs(Arena *arena, const Corpus *corpus, Labelling labelling, size_t *duplicates) {
    Map shapes = held_out_shapes(arena, labelling.held_out, labelling.stage);
    Graphs labelled = {0};
    *duplicates = 0;
    for (size_t program = 0; program < corpus->count; program++) {
        const Samples *samples = &corpus->items[program].stages[labelling.stage];
        const EdgeOutcome *outcomes = samples->outcomes.items;
        double total = executions(outcomes, (uint32_t)samples->outcomes.count);
        for (size_t i = 0; i < samples->graphs.count; outcomes += samples->graphs.items[i++].option_count) {
            const Graph *graph = &samples->graphs.items[i];
            if (map_find(&shapes, graph->arcs, graph->arc_count * sizeof(Arc))) {
                ++*duplicates;
                continue;
            }
            Graph copy = label_graph(arena, &corpus->items[program], graph, outcomes, labelling, total);
            if (copy.option_count)
                PUSH(arena, labelled, copy);
        }
    }
    return labelled;
}

// With targets of heat and 1, the loss is least where the odds are the mean heat.
static void label_program_regions(Arena *arena, const ProgramSamples *program, Labelling labelling, Graphs *labelled) {
    const Samples *samples = &program->regions;
    const EdgeOutcome *outcomes = samples->outcomes.items;
    double ran = 0, size = 0;
    for (size_t i = 0; i + 1 < samples->outcomes.count; i += 2) {
        ran += outcomes[i].count;
        size += outcomes[i + 1].count;
    }
    for (size_t i = 0; ran > 0 && i < samples->graphs.count; outcomes += samples->graphs.items[i++].option_count) {
        Graph graph = samples->graphs.items[i];
        float *targets = NEW_ARRAY(arena, float, graph.option_count);
        for (uint32_t option = 0; option + 1 < graph.option_count; option += 2) {
            double own_size = outcomes[option + 1].count,
                   heat = outcomes[option].count / ran * size / (own_size + 1e-9);
            double weight = own_size / pow(size, labelling.weight_power) * program_weight(program, labelling);
            targets[option] = (float)(weight * fmin(heat, MOST_HEAT));
            targets[option + 1] = (float)weight;
        }
        graph.targets = targets;
        PUSH(arena, *labelled, graph);
    }
}

Graphs label_regions(Arena *arena, const Corpus *corpus, Labelling labelling) {
    Graphs labelled = {0};
    for (size_t i = 0; i < corpus->count; i++)
        label_program_regions(arena, &corpus->items[i], labelling, &labelled);
    return labelled;
}

typedef struct Pick {
    const Graph *graph;
    uint32_t option;
    float label, weight;
} Pick;

typedef VECTOR(Pick) Picks;

// A choice's weight is shared among its options.
static Picks list_options(Arena *arena, const Graphs *graphs) {
    Picks picks = {0};
    for (const Graph *graph = graphs->items; graph < END(*graphs); graph++)
        for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
            float weight = 0;
            end = choice_end(graph, first);
            for (uint32_t i = first; i < end; i++)
                weight += graph->targets[i];
            for (uint32_t i = first; weight > 0 && i < end; i++)
                PUSH(arena, picks, ((Pick){graph, i, graph->targets[i] / weight, weight / (float)(end - first)}));
        }
    return picks;
}

// As in the network's training, light rows are sampled, and weigh more when they are picked.
Examples label_rows(Arena *arena, const Graphs *graphs, const bool *is_used, uint64_t seed) {
    Picks picks = list_options(arena, graphs);
    Random random = {seed};
    double least_weight = 0;
    for (size_t i = 0; i < picks.count; i++)
        least_weight += picks.items[i].weight / (double)picks.count / 2;
    size_t count = 0;
    for (size_t i = 0; i < picks.count; i++)
        if (random_uniform(&random) * least_weight < picks.items[i].weight)
            picks.items[count++] = picks.items[i];

    Schema schema = tree_schema(arena);
    float *features = NEW_ARRAY(arena, float, (count * schema.count));
    float *labels = NEW_ARRAY(arena, float, count), *weights = NEW_ARRAY(arena, float, count);
    for (size_t i = 0; i < count; i++) {
        float *row = features + i * schema.count;
        tree_row(picks.items[i].graph, picks.items[i].option, row);
        for (uint32_t feature = 0; feature < schema.count; feature++)
            row[feature] = is_used[feature] ? row[feature] : 0;
        labels[i] = picks.items[i].label;
        weights[i] = (float)fmax(picks.items[i].weight, least_weight);
    }
    return (Examples){schema, count, features, labels, weights};
}
