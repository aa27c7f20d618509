// Chooses rows of the table and runs them, with their dumps, times and verification.
#include "remarks/remarks.h"
#include "table.h"

#include <string.h>

typedef VECTOR(const Pass *) PassList;

static bool is_of_back_end(const Pass *pass) { return pass->legalize || pass->on_machine; }

static const Pass *look_up_pass(const char *name) {
    for (size_t i = 0; i < PASS_COUNT; i++)
        if (!strcmp(PASSES[i].name, name))
            return &PASSES[i];
    return NULL;
}

static const Pass *find_pass(const char *name) {
    if (!look_up_pass(name))
        fail_usage("there is no pass named '%s'; --list-passes shows them", name);
    return look_up_pass(name);
}

static bool answers_to(const Pass *pass, const char *name) {
    return !strcmp(pass->name, name) || (pass->family && !strcmp(pass->family, name));
}

static bool is_disabled(const Options *options, const Pass *pass) {
    bool is_named = false;
    for (size_t i = 0; i < options->disabled_passes.count; i++)
        is_named |= answers_to(pass, options->disabled_passes.items[i]);
    return is_named && !pass->is_required;
}

bool is_pass_disabled(const Options *options, const char *name) { return is_disabled(options, find_pass(name)); }

void check_disabled_pass(const char *name) {
    const Pass *pass = look_up_pass(name);
    if (!pass)
        diagnose(SEVERITY_WARNING, (Location){0}, "there is no pass named '%s' to disable; --list-passes shows them",
                 name);
    else if (pass->is_required)
        fail_usage("the pass '%s' cannot be disabled, since the code would be wrong without it", name);
}

static bool applies(const Options *options, const Pass *pass) {
    return !pass->condition || pass->condition->holds(options);
}

static bool runs_by_default(const Options *options, const Pass *pass) {
    bool leaves_to_gcc =
        options->counts_arcs && !pass->is_required && !pass->on_machine; // gcov counts the source's arcs
    return !is_disabled(options, pass) && (leaves_to_gcc ? 0 : options->back.level) >= pass->least_level &&
           applies(options, pass);
}

static const Pass *external_pass(Arena *arena, const char *name) {
    return arena_copy(arena, &(Pass){name, .purpose = "a program of your own"}, sizeof(Pass));
}

static const Pass *last_row_named(const char *name) {
    const Pass *last = find_pass(name);
    if (is_of_back_end(last))
        fail_usage("no pass can be added after '%s', which belongs to the back end", name);
    for (const Pass *row = last; row < PASSES + PASS_COUNT; row++)
        last = answers_to(row, name) ? row : last;
    return last;
}

// An added pass follows the row that it names, whether or not that row runs.
static PassList choose_rows(const Options *options, const char *first, const char *stop) {
    PassList list = {0};
    const Pass *end = stop ? find_pass(stop) : NULL;
    for (const Pass *row = first ? find_pass(first) : PASSES; row != end && !is_of_back_end(row); row++) {
        if (runs_by_default(options, row))
            PUSH(options->arena, list, row);
        for (size_t i = 0; i < options->added_passes.count; i++)
            if (last_row_named(options->added_passes.items[i].after) == row)
                PUSH(options->arena, list, external_pass(options->arena, options->added_passes.items[i].name));
    }
    return list;
}

static PassList choose_named(const Options *options, bool on_machine) {
    PassList list = {0};
    Strings names = split_string(options->arena, options->passes, ",");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const Pass *pass =
            starts_with(name, EXTERNAL_PASS_PREFIX) ? external_pass(options->arena, name) : find_pass(name);
        if ((pass->on_machine != NULL) == on_machine && applies(options, pass))
            PUSH(options->arena, list, pass);
    }
    return list;
}

static PassList choose_all(const Options *options) {
    return options->passes ? choose_named(options, false) : choose_rows(options, NULL, NULL);
}

// The back end's rows run whatever --passes= says.
static PassList choose_back_end(const Options *options, bool on_machine) {
    PassList list = {0};
    for (const Pass *row = PASSES; row < PASSES + PASS_COUNT; row++)
        if ((on_machine ? row->on_machine != NULL : row->legalize != NULL) && runs_by_default(options, row))
            PUSH(options->arena, list, row);
    return list;
}

static const char *purpose_of(const Pass *pass) {
    return pass->purpose ? pass->purpose : find_pass(pass->family)->purpose;
}

void pipeline_print_passes(void) {
    for (const Pass *row = PASSES; row < PASSES + PASS_COUNT; row++)
        printf("%-18s %s (%sfrom -O%d%s%s)\n", row->name, purpose_of(row),
               row->on_machine ? "on machine code, "
               : row->legalize ? "for libgccjit, "
                               : "",
               row->least_level, row->condition ? "; " : "", row->condition ? row->condition->description : "");
}

void pipeline_print_plan(const Options *options) {
    PassList stages[] = {choose_all(options), choose_back_end(options, false), choose_back_end(options, true)};
    for (size_t stage = 0; stage < COUNT_OF(stages); stage++)
        for (size_t i = 0; i < stages[stage].count; i++)
            printf("%-18s %s\n", stages[stage].items[i]->name, purpose_of(stages[stage].items[i]));
}

void pipeline_describe_plan(const Options *options, cJSON *purposes) {
    PassList list = choose_all(options);
    for (size_t i = 0; i < list.count; i++)
        json_add_text(purposes, list.items[i]->name, purpose_of(list.items[i]));
}

void pipeline_describe_passes(cJSON *purposes) {
    for (size_t i = 0; i < PASS_COUNT; i++)
        json_add_text(purposes, PASSES[i].name, purpose_of(&PASSES[i]));
}

// ---- Running

void report_time(const Options *options, const char *stage, double start) {
    if (options->times_passes)
        fprintf(stderr, "%-18s %9.3f ms\n", stage, 1e3 * (monotonic_seconds() - start));
}

static bool is_dumped(const Options *options, const Pass *pass) {
    return options->dump_after && (!strcmp(options->dump_after, "all") || answers_to(pass, options->dump_after));
}

static void show_dump(const Pass *pass, Text *dump) {
    fprintf(stderr, "; after %s\n%s", pass->name, dump->data ? dump->data : "");
    text_free(dump);
}

static void verify_after(const Module *module, const char *stage) {
    Text problem = {0};
    if (!verify_module(module, &problem))
        fail_internal("the IR is broken after %s: %s", stage, problem.data);
}

static void apply_to_module(Module *module, const Options *options, const Pass *pass) {
    if (starts_with(pass->name, EXTERNAL_PASS_PREFIX))
        run_external_pass(module, pass->name + strlen(EXTERNAL_PASS_PREFIX));
    else if (pass->with_options)
        pass->with_options(module, options);
    else if (pass->on_module)
        pass->on_module(module);
    else
        FOR_EACH_FUNCTION (function, module)
            if (pass->on_function)
                pass->on_function(function);
            else if (function->symbol->linkage != LINKAGE_INLINE_ONLY)
                pass->legalize(function, &options->back);
}

static void run_on_module(Module *module, const Options *options, PassList list) {
    for (const Pass **pass = list.items; pass < END(list); pass++) {
        double start = monotonic_seconds();
        apply_to_module(module, options, *pass);
        report_time(options, (*pass)->name, start);
        if (options->verifies)
            verify_after(module, (*pass)->name);
        if (options->after_pass && !is_of_back_end(*pass))
            options->after_pass(module, (*pass)->name, options->after_pass_data);
        Text dump = {0};
        if (is_dumped(options, *pass)) {
            ir_print_module(module, &dump);
            show_dump(*pass, &dump);
        }
    }
}

static void collect_remarks(MachineFile *machine, const Pass *pass, Remarks *remarks) {
    for (size_t i = 0; remarks && i < machine->remarks.count; i++) {
        const MachineRemark *own = &machine->remarks.items[i];
        const Symbol *function = own->function ? own->function->source : NULL;
        const char *name = function ? function->source_name : own->function ? own->function->name : "";
        Location location = own->place.location.file || !function ? own->place.location : function->location;
        remarks_add(remarks, (Remark){own->has_passed ? REMARK_PASSED : REMARK_MISSED, pass->name, own->reason,
                                      own->message, name, "", location});
    }
    machine->remarks.count = 0;
}

static void run_on_machine(MachineFile *machine, const Options *options, PassList list, Remarks *remarks) {
    for (const Pass **pass = list.items; pass < END(list); pass++) {
        double start = monotonic_seconds();
        (*pass)->on_machine(machine);
        report_time(options, (*pass)->name, start);
        collect_remarks(machine, *pass, remarks);
        Text text = {0};
        if (options->verifies && !machine_verify(machine, &text))
            fail_internal("the machine code is broken after %s: %s", (*pass)->name, text.data);
        if (is_dumped(options, *pass)) {
            machine_print(machine, &text);
            show_dump(*pass, &text);
        }
    }
}

void pipeline_run_part(Module *module, const Options *options, const char *first, const char *stop) {
    run_on_module(module, options, choose_rows(options, first, stop));
}

void pipeline_run(Module *module, const Options *options) {
    if (options->dump_after && !is_among(options->dump_after, "all " EXTERNAL_PASS_PREFIX "*"))
        find_pass(options->dump_after);
    if (options->verifies)
        verify_after(module, "the front end");
    run_on_module(module, options, choose_all(options));
}

void pipeline_generate(Module *given, const Options *options, Text *assembly) {
    Module *module = with_runtime(given, options);
    run_on_module(module, options, choose_back_end(options, false));
    double start = monotonic_seconds();
    MachineFile machine = {0};
    Compilation *compilation = back_compile(module, &options->back, &machine);
    report_time(options, "back end", start);
    run_on_machine(&machine, options, choose_back_end(options, true), module->remarks);
    back_finish(compilation, assembly);
    machine_free(&machine);
    if (module != given)
        ir_free_module(module);
}

void pipeline_rewrite_assembly(const Options *options, Remarks *remarks, Text *assembly) {
    PassList list = choose_named(options, true);
    if (!list.count)
        return;
    MachineFile machine = {0};
    machine_parse(&machine, assembly->data);
    run_on_machine(&machine, options, list, remarks);
    assembly->length = 0;
    machine_print(&machine, assembly);
    machine_free(&machine);
}
