// From a module of legal IR to machine code, and from there to the assembly's text.
#include "plan.h"

#include <string.h>

struct Compilation {
    BackPlan plan;
    MachineFile *machine;
};

// Only a pipeline that leaves out required-inline gets this far with a question for the compiler.
static void refuse_queries(const Module *module) {
    static const char QUERIES[] =
        QUERY_CONSTANT " " SIZE_QUERIES " " SIZE_MARKS " " QUERY_ARGUMENTS " " QUERY_ARGUMENT_COUNT;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                const Symbol *callee = ir_direct_callee(call);
                if (callee && is_emitted(function) && starts_with(callee->name, "__builtin_") &&
                    is_among(callee->name, QUERIES))
                    fail_at(call->location, "'%s' needs the pass required-inline", callee->name);
            }
        }
    }
}

// The `error` and `warning` attributes speak of the calls that GCC has not removed either.
static void report_forbidden_calls(const BackPlan *plan) {
    bool fails = false;
    FOR_EACH_FUNCTION (function, plan->module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                const Symbol *callee = ir_direct_callee(call);
                if (!callee || !(callee->call_error || callee->call_warning) || !plan->symbols[callee->id].is_named ||
                    !is_emitted(function))
                    continue;
                diagnose(callee->call_error ? SEVERITY_ERROR : SEVERITY_WARNING, call->location, "call to '%s': %s",
                         callee->source_name, callee->call_error ? callee->call_error : callee->call_warning);
                for (const Context *context = call->context; context; context = context->parent)
                    diagnose(SEVERITY_NOTE, context->location, "in '%s', inlined here", context->callee);
                fails |= callee->call_error != NULL;
            }
        }
    }
    if (fails)
        fail_with_status(EXIT_BAD_INPUT);
}

Compilation *back_compile(Module *module, const BackOptions *options, MachineFile *machine) {
    refuse_queries(module);
    Compilation *compilation = NEW(&module->arena, Compilation);
    *compilation = (Compilation){{.module = module, .options = options}, machine};
    BackPlan *plan = &compilation->plan;
    make_plan(plan);
    run_gcc(plan, machine);
    if (is_described(plan))
        read_frame_places(plan, machine);
    if (options->coverage_stem)
        rename_counts(plan, machine);
    restore_names(plan, machine);
    restore_places(plan, machine);
    report_forbidden_calls(plan);
    return compilation;
}

void back_check_flags(Module *module, const BackOptions *options) {
    MachineFile machine = {0};
    BackPlan plan = {.module = module, .options = options};
    make_plan(&plan);
    run_gcc(&plan, &machine);
    arena_free(&plan.arena);
    machine_free(&machine);
}

void back_finish(Compilation *compilation, Text *assembly) {
    BackPlan *plan = &compilation->plan;
    const Module *module = plan->module;
    text_add(assembly, "\t.file\t");
    text_add_quoted(assembly, path_base_name(module->source), strlen(path_base_name(module->source)));
    text_add(assembly, "\n\t.text\n");
    for (size_t i = 0; i < module->assembly.count; i++) // each goes on in the section that the last one left
        text_format(assembly, "%s\t%s\n%s", i ? "" : "#APP\n", module->assembly.items[i],
                    i + 1 < module->assembly.count ? "" : "#NO_APP\n");
    if (is_described(plan))
        add_with_debug_information(plan, compilation->machine, assembly);
    else
        machine_print(compilation->machine, assembly);
    add_data_and_directives(plan, assembly);
    arena_free(&plan->arena);
}
