// Source places on their way through GCC. A file, a line and a column cannot say which inlined copy an instruction is
// in, so each place gets a number, and GCC takes that for a line of a made-up file.
#include "plan.h"

#include <string.h>

#define NUMBERED_FILE "<places>"

enum { LAST_COLUMN = 1000 };   // GCC drops larger ones
enum { PLACES_IN_FILE = 256 }; // libgccjit searches all of a file's lines for each

static uint32_t number_of(BackPlan *plan, Map *numbers, CodePlace place) {
    if (!place.location.file || !place.location.line)
        return 0;
    void **number = map_place(&plan->arena, numbers, &place, sizeof place);
    if (!*number) {
        PUSH(&plan->arena, plan->places, place);
        *number = (void *)plan->places.count;
    }
    return (uint32_t)(uintptr_t)*number;
}

// The prologue has only the parameters.
static const VariableBinding *bindings_at_entry(BackPlan *plan, const Function *function) {
    const VariableBinding *kept = NULL;
    for (const VariableBinding *binding = function->blocks.items[0]->last->bindings; binding;
         binding = binding->earlier) {
        const Instruction *value = ir_resolve(binding->value);
        bool is_first = value && value->opcode == OP_PARAMETER && !binding->context;
        for (const VariableBinding *earlier = binding->earlier; is_first && earlier; earlier = earlier->earlier)
            is_first = ir_resolve(earlier->value) != value;
        if (is_first)
            kept = arena_copy(&plan->arena,
                              &(VariableBinding){kept, binding->name, binding->declared, NULL, binding->value},
                              sizeof *binding);
    }
    return kept;
}

// An asm always has its place, for GCC's errors and the assembler's. The prologue must be one row of the line table.
static void number_function(BackPlan *plan, const Function *function, bool wants_all) {
    uint32_t *places = plan->symbols[function->symbol->id].places =
        NEW_ARRAY(&plan->arena, uint32_t, function->value_count + 1);
    Map numbers = {0};
    bool is_counted = gives_counts(plan->options, function);
    wants_all |= is_counted;
    uint32_t own = wants_all ? number_of(plan, &numbers,
                                         (CodePlace){function->symbol->location, .function = function,
                                                     .bindings = bindings_at_entry(plan, function)})
                             : 0;
    places[function->value_count] = own;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->opcode == OP_PARAMETER)
                places[instruction->id] = own;
            else if (wants_all || instruction->opcode == OP_EXTENDED_ASM)
                places[instruction->id] = number_of(plan, &numbers,
                                                    (CodePlace){instruction->location, instruction->context, function,
                                                                is_counted ? block : NULL, instruction->bindings});
}

void number_places(BackPlan *plan) {
    const BackOptions *options = plan->options;
    // What GCC writes for gcov or for the user must name the source itself.
    plan->shows_real_places =
        options->coverage_stem || *last_flag(options, NULL, "-fopt-info* -fdump-tree* -fdump-rtl*");
    FOR_EACH_FUNCTION (function, plan->module)
        if (is_emitted(function))
            number_function(plan, function, options->debug || plan->module->remarks || plan->shows_real_places);
    for (size_t i = 0; i <= plan->places.count / PLACES_IN_FILE; i++)
        PUSH(&plan->arena, plan->numbered_files, arena_format(&plan->arena, "%zu" NUMBERED_FILE, i));
}

uint32_t place_number(const BackPlan *plan, const Function *function, const Instruction *instruction) {
    return plan->symbols[function->symbol->id].places[instruction ? instruction->id : function->value_count];
}

Location location_for_gcc(const BackPlan *plan, uint32_t number) {
    Location real = plan->places.items[number - 1].location;
    return plan->shows_real_places ? (Location){real.file, real.line, MINIMUM(real.column, LAST_COLUMN)}
                                   : (Location){plan->numbered_files.items[number / PLACES_IN_FILE], number, 1};
}

CodePlace place_from_gcc(const BackPlan *plan, Location location) {
    if (!location.file || !ends_with(location.file, NUMBERED_FILE))
        return (CodePlace){.location = location};
    return location.line && location.line <= plan->places.count ? plan->places.items[location.line - 1]
                                                                : (CodePlace){0};
}

void restore_places(BackPlan *plan, MachineFile *machine) {
    const char *path = NULL, *shown = NULL;
    FOR_EACH_LINE (line, machine) {
        if (!line->place.location.file || plan->shows_real_places)
            continue;
        CodePlace place = place_from_gcc(plan, line->place.location);
        line->place = (SourcePlace){place.location, place.context ? place.context->id + 1 : 0,
                                    place.function ? line->place.location.line : 0};
        if (line->kind == LINE_ORIGIN) {
            line->text = place.location.file ? NULL : line->text;
        } else if (place.location.file) {
            shown = path == place.location.file ? shown : debug_name(plan, path = place.location.file);
            line->place.location.file = shown;
        }
    }
}

const char *debug_name(const BackPlan *plan, const char *path) {
    for (size_t i = plan->options->flags.count; i-- > 0;) {
        const char *flag = plan->options->flags.items[i], *old = strchr(flag, '='), *new = strrchr(flag, '=');
        if (starts_with(flag, "-fdebug-prefix-map=") && new > old++ && !strncmp(path, old, (size_t)(new - old)))
            return arena_format(&plan->module->arena, "%s%s", new + 1, path + (new - old));
    }
    return path;
}
