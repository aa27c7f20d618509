// hunch forest: trains the speed or size forest from labelled call sites.
#include "arguments.h"
#include "train/train.h"

static const char HELP[] =
    "Usage: hunch forest LABELS.json -o FOREST.json [--c FILE.c] [--depth N] [--leaf N]\n\n"
    "Trains an inlining forest, and prints its out-of-bag error and each feature's importance. LABELS.json is\n"
    "{\"format\": \"hunch-inline-labels\", \"version\": 2, \"sites\": [{\"values\": [...], \"label\": 1, \"weight\": "
    "1}]},\n"
    "with the values that --emit=sites prints. --c also writes the forest as C. --depth (default 9) limits the\n"
    "trees, and --leaf (default 8) is the fewest sites in a leaf.\n\n"
    "Example: hunch forest labels.json -o my-models/inline-speed.json\n";

int command_forest(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    const char *output = line_take_value(&line, "-o", NULL), *source = line_take_value(&line, "--c", NULL);
    // Every compilation reads the forest, so it is kept small.
    ForestOptions options = {.tree_count = 40, .features_per_split = 8, .seed = 1};
    options.maximum_depth = (uint32_t)line_take_number(&line, "--depth", 9, 1, 32);
    options.minimum_leaf = (uint32_t)line_take_number(&line, "--leaf", 8, 1, 1e6);
    for (size_t i = 0; i < line.words.count; i++)
        if (i || *line.words.items[i] == '-')
            fail_usage("unexpected argument '%s'; see 'hunch forest --help'", line.words.items[i]);
    if (!line.words.count || !output)
        fail_usage("a file of labels and -o are both needed; see 'hunch forest --help'");
    train_inlining_forest(line.words.items[0], options, output, source);
    return 0;
}
