// A program's labelled samples as a safetensors file. Each stage has the same tensors, graph after graph.
#include "predict/samples.h"

#include <string.h>

enum { SAMPLES_FORMAT_VERSION = 2 }; // version 1 has no words and no regions
enum { REGIONS = STAGE_COUNT };      // are stored as a third stage
static const char SAMPLES_FORMAT[] = "hunch-samples";

// A graph's row of "sizes" holds its number of vertices, then how many rows it has in each of the next four parts.
typedef enum Part {
    PART_SIZES,
    PART_ARCS,
    PART_OPTIONS,
    PART_VERTEX_ENTRIES,
    PART_OPTION_ENTRIES,
    PART_MARKS,
    PART_NUMBERS,
    PART_WORD_COUNTS,
    PART_WORDS,
    PART_COUNT
} Part;

static const struct {
    const char *name;
    TensorType type;
    size_t columns;
} PARTS[PART_COUNT] = {
    {"sizes", TENSOR_U32, 5},           {"arcs", TENSOR_U32, 2},  {"options", TENSOR_U32, 3},
    {"vertex_features", TENSOR_U32, 3}, // row, column, and the bits of a float
    {"option_features", TENSOR_U32, 3}, {"marks", TENSOR_U32, 3}, {"numbers", TENSOR_F64, 4},
    {"word_counts", TENSOR_U32, 1},     {"words", TENSOR_U32, 3},
};

static const char *part_name(Arena *arena, int stage, Part part) {
    static const char *const STAGES[] = {"parse", "context", "regions"};
    return arena_format(arena, "%s.%s", STAGES[stage], PARTS[part].name);
}

static void flatten(const Samples *samples, Text *parts) {
    for (size_t i = 0; i < samples->graphs.count; i++) {
        const Graph *graph = &samples->graphs.items[i];
        uint32_t sizes[] = {graph->vertex_count, graph->arc_count, graph->option_count, graph->vertex_entry_count,
                            graph->option_entry_count};
        text_append(&parts[PART_SIZES], sizes, sizeof sizes);
        text_append(&parts[PART_ARCS], graph->arcs, graph->arc_count * sizeof(Arc));
        text_append(&parts[PART_OPTIONS], graph->options, graph->option_count * sizeof(Option));
        text_append(&parts[PART_VERTEX_ENTRIES], graph->vertex_entries, graph->vertex_entry_count * sizeof(Entry));
        text_append(&parts[PART_OPTION_ENTRIES], graph->option_entries, graph->option_entry_count * sizeof(Entry));
        text_append(&parts[PART_WORD_COUNTS], &graph->word_count, sizeof graph->word_count);
        text_append(&parts[PART_WORDS], graph->words, graph->word_count * sizeof(Entry));
    }
    for (size_t i = 0; i < samples->outcomes.count; i++) {
        const EdgeOutcome *outcome = &samples->outcomes.items[i];
        uint32_t marks[] = {outcome->flags, outcome->rival_size, outcome->origin};
        double numbers[] = {outcome->count, outcome->heuristic, outcome->programmer, outcome->gcc_estimate};
        text_append(&parts[PART_MARKS], marks, sizeof marks);
        text_append(&parts[PART_NUMBERS], numbers, sizeof numbers);
    }
}

void samples_write(const ProgramSamples *program, const char *path) {
    Arena arena = {0};
    TensorFile file = {.arena = &arena, .path = path, .format = SAMPLES_FORMAT, .version = SAMPLES_FORMAT_VERSION};
    tensors_put_schema(&file, "vertex_features", vertex_inputs().schema);
    tensors_put_schema(&file, "option_features", option_inputs().schema);
    tensors_put_schema(&file, "region_features", region_inputs().schema);
    tensors_put_text(&file, "workload", program->is_test_suite ? "tests" : "use");
    for (int stage = 0; stage <= REGIONS; stage++) {
        Text parts[PART_COUNT] = {0};
        flatten(stage == REGIONS ? &program->regions : &program->stages[stage], parts);
        for (Part part = 0; part < PART_COUNT; part++) {
            size_t row_size =
                PARTS[part].columns * (PARTS[part].type == TENSOR_F64 ? sizeof(double) : sizeof(uint32_t));
            Tensor tensor = {part_name(&arena, stage, part), PARTS[part].type, parts[part].length / row_size,
                             PARTS[part].columns, arena_copy(&arena, parts[part].data, parts[part].length)};
            PUSH(&arena, file.tensors, tensor);
            text_free(&parts[part]);
        }
    }
    tensors_write(&file);
    arena_free(&arena);
}

static const void *take_rows(const TensorFile *file, Tensor *tensor, uint32_t count) {
    if (count > tensor->rows)
        tensors_refuse(file, arena_format(file->arena, "tensor '%s' has too few rows", tensor->name));
    uint32_t *rows = tensor->data;
    tensor->data = rows + count * tensor->columns;
    tensor->rows -= count;
    return rows;
}

// Only these bits of a column must be below `columns`.
static bool entries_are_valid(const Entry *entries, uint32_t count, uint32_t rows, uint32_t columns, uint32_t bits) {
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].row >= rows || (entries[i].column & bits) >= columns ||
            (i && entries[i].row < entries[i - 1].row) || !(entries[i].value > -1e6F && entries[i].value < 1e6F))
            return false;
    return true;
}

static bool graph_is_valid(const Graph *graph, bool has_regions) {
    Schema vertex = (has_regions ? region_inputs : vertex_inputs)().schema;
    Schema option = (has_regions ? region_option_inputs : option_inputs)().schema;
    uint32_t vertices = graph->vertex_count;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        if (graph->arcs[i].from >= vertices || graph->arcs[i].to >= vertices)
            return false;
    for (uint32_t i = 0; i < graph->option_count; i++)
        if (graph->options[i].source >= vertices || graph->options[i].target >= vertices ||
            graph->options[i].rival >= vertices)
            return false;
    for (uint32_t first = 0; first < graph->option_count; first = choice_end(graph, first))
        if (choice_end(graph, first) - first < 2 || (has_regions && choice_end(graph, first) - first > 2))
            return false;
    return graph->option_count && vertices <= graph->vertex_entry_count &&
           entries_are_valid(graph->vertex_entries, graph->vertex_entry_count, vertices, vertex.count, ~0U) &&
           entries_are_valid(graph->option_entries, graph->option_entry_count, graph->option_count, option.count,
                             ~0U) &&
           entries_are_valid(graph->words, graph->word_count, graph->option_count, WORD_ROLE_COUNT,
                             (1U << WORD_ROLE_BITS) - 1);
}

static bool is_estimate(double value) { return value == NOT_KNOWN || (value >= 0 && value <= 1); }

static Samples read_stage(const TensorFile *file, int stage, size_t origin_limit) {
    Tensor parts[PART_COUNT];
    bool has_words = file->found_version > 1;
    for (Part part = 0; part < (has_words ? PART_COUNT : PART_WORD_COUNTS); part++)
        parts[part] = tensors_get(file, part_name(file->arena, stage, part), PARTS[part].type, PARTS[part].columns);
    if (parts[PART_MARKS].rows != parts[PART_OPTIONS].rows || parts[PART_NUMBERS].rows != parts[PART_OPTIONS].rows)
        tensors_refuse(file, "its options and their outcomes differ in number");
    Samples samples = {0};
    while (parts[PART_SIZES].rows) {
        const uint32_t *sizes = take_rows(file, &parts[PART_SIZES], 1);
        Graph graph = {.vertex_count = sizes[0],
                       .arc_count = sizes[PART_ARCS],
                       .option_count = sizes[PART_OPTIONS],
                       .vertex_entry_count = sizes[PART_VERTEX_ENTRIES],
                       .option_entry_count = sizes[PART_OPTION_ENTRIES]};
        graph.arcs = take_rows(file, &parts[PART_ARCS], graph.arc_count);
        graph.options = take_rows(file, &parts[PART_OPTIONS], graph.option_count);
        graph.vertex_entries = take_rows(file, &parts[PART_VERTEX_ENTRIES], graph.vertex_entry_count);
        graph.option_entries = take_rows(file, &parts[PART_OPTION_ENTRIES], graph.option_entry_count);
        graph.word_count = has_words ? *(const uint32_t *)take_rows(file, &parts[PART_WORD_COUNTS], 1) : 0;
        graph.words = has_words ? take_rows(file, &parts[PART_WORDS], graph.word_count) : NULL;
        if (!graph_is_valid(&graph, stage == REGIONS))
            tensors_refuse(file, arena_format(file->arena, "graph %zu is malformed", samples.graphs.count + 1));
        PUSH(file->arena, samples.graphs, graph);
    }
    for (size_t i = 0; i < parts[PART_MARKS].rows - parts[PART_OPTIONS].rows; i++) {
        const uint32_t *marks = (const uint32_t *)parts[PART_MARKS].data + i * PARTS[PART_MARKS].columns;
        const double *numbers = (const double *)parts[PART_NUMBERS].data + i * PARTS[PART_NUMBERS].columns;
        EdgeOutcome outcome = {marks[0], marks[1], marks[2], numbers[0], numbers[1], numbers[2], numbers[3]};
        if (outcome.origin > origin_limit || outcome.count < 0 || outcome.count > 0x1p80 || outcome.heuristic <= 0 ||
            !is_estimate(outcome.programmer) || !is_estimate(outcome.gcc_estimate))
            tensors_refuse(file, arena_format(file->arena, "outcome %zu is out of range", i + 1));
        PUSH(file->arena, samples.outcomes, outcome);
    }
    return samples;
}

ProgramSamples samples_parse(Arena *arena, const char *path, const char *bytes, size_t length) {
    TensorFile file = {.arena = arena, .path = path, .format = SAMPLES_FORMAT, .version = SAMPLES_FORMAT_VERSION};
    tensors_parse(&file, bytes, length);
    tensors_check_schema(&file, "vertex_features", vertex_inputs().schema);
    tensors_count_features(&file, "option_features", option_inputs().schema);
    ProgramSamples program = {.name = path_with_extension(arena, path_base_name(path), "")};
    program.stages[STAGE_PARSE] = read_stage(&file, STAGE_PARSE, 0);
    program.stages[STAGE_CONTEXT] = read_stage(&file, STAGE_CONTEXT, program.stages[STAGE_PARSE].outcomes.count);
    if (file.found_version > 1) {
        tensors_check_schema(&file, "region_features", region_inputs().schema);
        program.regions = read_stage(&file, REGIONS, 0);
        program.is_test_suite = !strcmp(tensors_get_text(&file, "workload"), "tests");
    }
    return program;
}

ProgramSamples samples_read(Arena *arena, const char *path) {
    Arena scratch = {0};
    size_t length = 0;
    const char *bytes = file_read(&scratch, path, &length);
    ProgramSamples program = samples_parse(arena, path, bytes, length);
    arena_free(&scratch);
    return program;
}
