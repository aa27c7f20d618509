// Fits the networks to a user's project, and checks on what it has left out whether that helps.
#include "training.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

// Functions come file by file, so a stretch of them is much like a file.
enum { STRETCHES = 12, STRETCHES_FOR_EACH_LEFT_OUT = 4 };

static Network original(const TrainingJob *job, Task task) {
    return read_network(job->arena, task, arena_format(job->arena, "%s/%s", job->start, network_file(task)));
}

static Network tuned(const TrainingJob *job, Task task, const Graphs *training) {
    Network network = original(job, task);
    network_learn_words(job->arena, &network, training, 1, 1);
    Graphs validation = label_for(job, task, &job->validation, NULL, &(size_t){0});
    TrainingOptions options = job->options;
    options.progress = NULL;
    if (training->count)
        network_train(&network, training, &validation, options);
    return network;
}

// Each choice's misses, as a share of the weight of all.
static double *find_misses(Arena *arena, const Network *network, const Graphs *graphs, size_t *count) {
    VECTOR(double) misses = {0};
    double total = 0;
    for (const Graph *graph = graphs->items; graph < END(*graphs); graph++) {
        float *logits = NEW_ARRAY(arena, float, graph->option_count);
        network_predict(network, graph, 1, logits);
        for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
            uint32_t best = first;
            double weight = 0;
            end = choice_end(graph, first);
            for (uint32_t i = first; i < end; i++) {
                best = logits[i] > logits[best] ? i : best;
                weight += graph->targets[i];
            }
            PUSH(arena, misses, weight - graph->targets[best]);
            total += weight;
        }
    }
    for (size_t i = 0; i < misses.count; i++)
        misses.items[i] /= total;
    *count = misses.count;
    return misses.items;
}

// A change counts if it is over two standard errors, with the branches as the independent trials.
static void report_check(const TrainingJob *job, const char *subject, const Graphs *training, const Graphs *left_out) {
    if (!training->count || !left_out->count) {
        printf("%s: not checked, since the samples are too few\n", subject);
        return;
    }
    size_t count = 0;
    Network start = original(job, TASK_PARSE), result = tuned(job, TASK_PARSE, training);
    const double *old = find_misses(job->arena, &start, left_out, &count),
                 *new = find_misses(job->arena, &result, left_out, &count);
    double before = 0, after = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        before += old[i];
        after += new[i];
        squares += (old[i] - new[i]) * (old[i] - new[i]);
    }
    double margin = 2 * sqrt(squares);
    printf("%s: the miss rate goes from %.1f%% to %.1f%% (give or take %.1f), on %zu branches: %s\n", subject,
           100 * before, 100 * after, 100 * margin, count,
           before - after > margin   ? "better"
           : after - before > margin ? "worse"
                                     : "not measurably better");
}

static void check_other_files(const TrainingJob *job, const Graphs *all) {
    Map stretches = {0}; // a function that several workloads ran goes to one side
    Graphs sides[2] = {0};
    size_t *numbers = NEW_ARRAY(job->arena, size_t, all->count);
    for (size_t i = 0; i < all->count; i++) {
        void **number = map_place(job->arena, &stretches, all->items[i].vertex_entries,
                                  all->items[i].vertex_entry_count * sizeof(Entry));
        *number = *number ? *number : (void *)stretches.count;
        numbers[i] = (size_t)*number - 1;
    }
    for (size_t i = 0; i < all->count; i++)
        PUSH(job->arena, sides[numbers[i] * STRETCHES / stretches.count % STRETCHES_FOR_EACH_LEFT_OUT == 1],
             all->items[i]);
    report_check(job, "other files", &sides[0], &sides[1]);
}

static void check_other_inputs(const TrainingJob *job) {
    Corpus earlier = job->training, last = {&LAST(earlier), 1, 1};
    if (!--earlier.count) {
        printf("other inputs: not checked; give the samples of two runs or more\n");
        return;
    }
    Graphs training = label_for(job, TASK_PARSE, &earlier, &job->held_out, &(size_t){0});
    Graphs left_out = label_for(job, TASK_PARSE, &last, NULL, &(size_t){0});
    report_check(job, arena_format(job->arena, "other inputs (%s)", last.items->name), &training, &left_out);
}

// The cards are not copied: they describe the originals.
static void copy_other_models(const TrainingJob *job, const Strings *written) {
    Strings originals = list_directory(job->arena, job->start);
    for (size_t i = 0; i < originals.count; i++) {
        const char *name = path_base_name(originals.items[i]);
        struct stat status;
        size_t length = 0;
        if (*last_among(written, name) || ends_with(name, ".md") || stat(originals.items[i], &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        const char *bytes = file_read(job->arena, originals.items[i], &length);
        file_write(arena_format(job->arena, "%s/%s", job->output, name), bytes, length);
    }
}

void train_tune(const TrainingJob *given) {
    TrainingJob own = *given, *job = &own;
    job->prior_discount = original(job, TASK_CONTEXT).prior_discount / 100.0;
    Arena *arena = job->arena;
    Strings written = {0};
    for (Task task = 0; task < TASK_COUNT; task++) {
        if (task == TASK_HEAT && !file_exists(arena_format(arena, "%s/%s", job->start, network_file(task))))
            continue;
        size_t duplicates = 0;
        Graphs training = label_for(job, task, &job->training, &job->held_out, &duplicates);
        if (task == TASK_PARSE && !training.count)
            fail("no branches are left to train on (%zu functions are copies of held-out ones)", duplicates);
        if (task == TASK_PARSE) {
            check_other_files(job, &training);
            check_other_inputs(job);
        }
        Network network = tuned(job, task, &training);
        directory_create(job->output);
        network_write(&network, arena_format(arena, "%s/%s", job->output, network_file(task)));
        PUSH(arena, written, network_file(task));
        for (size_t i = 0; task == TASK_PARSE && i < job->training.count + job->validation.count; i++)
            set_priors(arena,
                       i < job->training.count ? &job->training.items[i]
                                               : &job->validation.items[i - job->training.count],
                       &network);
    }
    copy_other_models(job, &written);
}
