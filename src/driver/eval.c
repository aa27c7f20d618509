// hunch eval: scores every predictor on the same executed branches.
#include "arguments.h"
#include "train/train.h"

static const char HELP[] =
    "usage: hunch eval [options] SAMPLES...\n"
    "Scores the predictors on programs labelled by hunch train collect. Each program weighs the same, and within it\n"
    "each branch weighs its executions. SAMPLES are files, or directories of them.\n"
    "\n"
    "  --branches all|gcc|inlined|switches\n"
    "                         two-way branches; those that GCC also has, with its estimates; inlined ones; switches\n"
    "  --show summary|programs|confidence|corpus|time|heat\n"
    "                         the scores; each program's miss rates; the networks' calibration; the data's size; as\n"
    "                         --time; the share of each run in the tenth of the code that is predicted hottest\n"
    "  --models DIRECTORY     the models to score (default: hunch's own)\n"
    "  --also NAME=FILE       one more parse-stage network or set of trees\n"
    "  --guards LG,EG_PROBABILITY,EG_SIZE|off\n"
    "  --format text|markdown|csv\n"
    "  --time                 print how long the parse network takes for each graph instead\n\n"
    "Example: hunch eval --models tuned app.samples\n";

int command_eval(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    Evaluation evaluation = {.set = (BranchSet)line_take_choice(&line, "--branches", "all|gcc|inlined|switches")};
    evaluation.view = (EvaluationView)line_take_choice(&line, "--show", "summary|programs|confidence|corpus|time|heat");
    evaluation.view = line_take_flag(&line, "--time") ? VIEW_TIME : evaluation.view;
    evaluation.models = line_take_value(&line, "--models", resource_path(&arena, "models"));
    evaluation.others = line_take_values(&line, "--also");
    evaluation.guards = guards_parse(line_take_value(&line, "--guards", NULL));
    TableStyle style = (TableStyle)line_take_choice(&line, "--format", "text|markdown|csv");
    if (!line.words.count)
        fail_usage("hunch eval needs samples; see hunch eval --help");
    evaluation.corpus = read_corpus(&arena, &line.words);
    Table table = evaluate_predictors(&arena, &evaluation);
    Text text = {0};
    table_render(&table, style, &text);
    file_write("-", text.data, text.length);
    text_free(&text);
    return 0;
}
