// Where GCC put each slot and each value. Its own DWARF says so, under the name that we gave the local.
#include "dwarf.h"

#include <string.h>

// By its position, since one that nothing uses has no instruction.
const char *parameter_name(Arena *arena, const Function *function, uint32_t index) {
    return arena_format(arena, "#%u_p%u", function->symbol->id, index);
}

const char *frame_name(Arena *arena, const char *name, const Function *function, const Instruction *holder) {
    return arena_format(arena, "%s#%u_%u", name ? name : "", function->symbol->id, holder->id);
}

// Each of GCC's copies of a function has its own entry. A location without addresses could then be any copy's.
static void add_copy(Arena *arena, GccVariable *known, const GccVariable *copy) {
    for (size_t i = 0; i < copy->locations.count; i++)
        PUSH(arena, known->locations, copy->locations.items[i]);
    for (size_t i = 0; known->locations.count > 1 && i < known->locations.count;)
        if (known->locations.items[i].start.symbol)
            i++;
        else
            known->locations.items[i] = POP(known->locations);
}

void read_frame_places(BackPlan *plan, MachineFile *machine) {
    GccDwarf found = read_gcc_dwarf(&plan->arena, machine);
    GccVariables variables = found.variables;
    // These are most of the lines, and nothing else needs them.
    const MachineSection *section = NULL;
    bool is_read = false;
    FOR_EACH_LINE (line, machine) {
        is_read = line->section == section ? is_read : starts_with((section = line->section)->name, ".debug_");
        if (is_read && !line->is_inline)
            machine_remove(machine, line);
    }
    for (GccCall *call = found.calls.items; call < END(found.calls); call++)
        *map_place(&plan->arena, &plan->gcc_calls, &call->return_label, sizeof call->return_label) = call;
    for (size_t i = 0; i < variables.count; i++) {
        const char *key = strchr(variables.items[i].name, '#');
        if (key && map_get(&plan->frame_places, key))
            add_copy(&plan->arena, map_get(&plan->frame_places, key), &variables.items[i]);
        else if (key)
            map_put(&plan->arena, &plan->frame_places, key, &variables.items[i]);
    }
}

const GccVariable *find_gcc_variable(const BackPlan *plan, const Function *function, const Instruction *holder) {
    if (holder->opcode == OP_PARAMETER && !function->signature.parameters[holder->index].size)
        return map_get(&plan->frame_places, parameter_name(&plan->module->arena, function, holder->index));
    const Instruction *owner = holder->opcode == OP_SLOT && holder->operand_count ? holder->operands[0] : holder;
    return map_get(&plan->frame_places, frame_name(&plan->module->arena, NULL, function, owner));
}

const char *find_frame_place(const BackPlan *plan, const Function *function, const Instruction *holder) {
    const GccVariable *local = find_gcc_variable(plan, function, holder);
    return local && local->locations.count == 1 && !local->locations.items->start.symbol
               ? expression_directives(&plan->module->arena, expression_from_gcc(local->locations.items->expression, 4))
               : NULL;
}

// GCC may have removed what we gave it. The rest of the data we write ourselves.
MachineSymbol *label_of(Dwarf *dwarf, const Symbol *symbol) {
    bool is_ours = home_of(dwarf->plan, symbol) == NOWHERE;
    if (!is_plain_name(symbol->name) ||
        (is_ours && (symbol->flags & (SYMBOL_DEFINED | SYMBOL_FUNCTION)) != SYMBOL_DEFINED))
        return NULL;
    MachineSymbol *label = machine_symbol(dwarf->machine, 0, symbol->name, strlen(symbol->name));
    return is_ours || label->definition ? label : NULL;
}

const char *variable_key(Arena *arena, const Context *context, const char *name, uint64_t line, uint64_t column) {
    return arena_format(arena, "%u %s %zu %zu", context ? context->id + 1 : 0, name ? name : "", (size_t)line,
                        (size_t)column);
}

bool is_in_memory(const Instruction *holder) {
    return holder->opcode == OP_SLOT || (holder->opcode == OP_PARAMETER && holder->block &&
                                         holder->block->function->signature.parameters[holder->index].size);
}

const char *key_of_slot(Arena *arena, const Instruction *slot) {
    if (!is_in_memory(slot))
        return NULL;
    return variable_key(arena, slot->context, slot->opcode == OP_SLOT ? slot->slot.name : NULL, slot->location.line,
                        slot->location.column);
}
