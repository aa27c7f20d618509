// Counts that repeat exactly, from Valgrind's Cachegrind, for a whole run and for each function.
#include "measure/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALGRIND_SLOWDOWN = 100 };

static void read_totals(Strings events, Strings totals, Simulation *simulation) {
    for (size_t i = 1; i < MINIMUM(events.count, totals.count); i++) {
        const char *event = events.items[i];
        double count = strtod(totals.items[i], NULL);
        if (!strcmp(event, "Ir"))
            simulation->instructions = count;
        else if (event[0] == 'B')
            *(ends_with(event, "m") ? &simulation->branch_misses : &simulation->branches) += count;
        else if (event[1] == '1')
            simulation->cache_misses += count;
    }
}

// What a compiler has split off or copied, such as parse.cold or parse.constprop.0, counts for the function itself.
static FunctionCount *count_for(Arena *arena, Simulation *simulation, const char *name) {
    size_t length = strcspn(name, ".@");
    void **place = map_place(arena, &simulation->by_name, name, length);
    if (!*place) {
        *place = arena_copy(arena, &(FunctionCount){.name = arena_string(arena, name, length)}, sizeof(FunctionCount));
        PUSH(arena, simulation->functions, *place);
    }
    return *place;
}

// After "fn=NAME", each line of numbers starts with a source line and its instructions.
static bool read_cachegrind(Arena *arena, const char *path, Simulation *simulation) {
    Arena scratch = {0};
    const char *text = file_try_read(&scratch, path, NULL);
    Strings lines = split_string(&scratch, text ? text : "", "\n"), events = {0};
    FunctionCount *function = NULL;
    *simulation = (Simulation){0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (starts_with(line, "events:"))
            events = split_string(&scratch, line, " ");
        else if (starts_with(line, "summary:"))
            read_totals(events, split_string(&scratch, line, " "), simulation);
        else if (starts_with(line, "fn="))
            function = count_for(arena, simulation, line + strlen("fn="));
        else if (function && *line >= '0' && *line <= '9')
            function->instructions += strtod(line + strcspn(line, " "), NULL);
    }
    arena_free(&scratch);
    return simulation->instructions > 0;
}

bool command_simulate(Arena *arena, const Command *command, bool ignores_failure, Simulation *simulation) {
    const char *path = temporary_path(arena, ".cachegrind");
    Command simulated = *command;
    simulated.timeout *= VALGRIND_SLOWDOWN;
    simulated.arguments = split_words(arena, "valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes "
                                             "--I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64");
    PUSH(arena, simulated.arguments, arena_format(arena, "--cachegrind-out-file=%s", path));
    for (size_t i = 0; i < command->arguments.count; i++)
        PUSH(arena, simulated.arguments, command->arguments.items[i]);
    Run run = command_measure(&simulated, false);
    if (run.start_error)
        fail("cannot run 'valgrind', which simulated counts need: %s", strerror(run.start_error));
    run.status = ignores_failure ? 0 : run.status;
    return !run_failure(arena, &simulated, &run) && read_cachegrind(arena, path, simulation);
}

static int worst_first(const void *left, const void *right) {
    const FunctionChange *a = left, *b = right;
    double first = a->instructions - a->reference, second = b->instructions - b->reference;
    return first != second ? (first < second) - (first > second) : strcmp(a->name, b->name);
}

FunctionChanges compare_functions(Arena *arena, const Simulation *own, const Simulation *reference) {
    FunctionChanges changes = {0};
    for (size_t i = 0; i < own->functions.count; i++) {
        const FunctionCount *function = own->functions.items[i], *other = map_get(&reference->by_name, function->name);
        if (!other || other->instructions != function->instructions)
            PUSH(arena, changes,
                 ((FunctionChange){function->name, function->instructions, other ? other->instructions : 0}));
    }
    for (size_t i = 0; i < reference->functions.count; i++) {
        const FunctionCount *other = reference->functions.items[i];
        if (!map_get(&own->by_name, other->name))
            PUSH(arena, changes, ((FunctionChange){other->name, 0, other->instructions}));
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, worst_first);
    return changes;
}
