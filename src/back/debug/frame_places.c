// Where GCC put each slot and each value. Its own DWARF says so, under the name that we gave the local.
#include "dwarf.h"
#include "gcc_dwarf.h"

#include <string.h>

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

void read_frame_places(BackPlan *plan, const MachineFile *machine) {
    GccVariables variables = read_gcc_variables(&plan->arena, machine);
    for (size_t i = 0; i < variables.count; i++) {
        const char *key = strchr(variables.items[i].name, '#');
        if (key && map_get(&plan->frame_places, key))
            add_copy(&plan->arena, map_get(&plan->frame_places, key), &variables.items[i]);
        else if (key)
            map_put(&plan->arena, &plan->frame_places, key, &variables.items[i]);
    }
}

const GccVariable *find_gcc_variable(const BackPlan *plan, const Function *function, const Instruction *holder) {
    const Instruction *owner = holder->opcode == OP_SLOT && holder->operand_count ? holder->operands[0] : holder;
    return map_get(&plan->frame_places, frame_name(&plan->module->arena, NULL, function, owner));
}

const char *find_frame_place(const BackPlan *plan, const Function *function, const Instruction *holder) {
    const GccVariable *local = find_gcc_variable(plan, function, holder);
    return local && local->locations.count == 1 && !local->locations.items->start.symbol
               ? print_expression(&plan->module->arena, local->locations.items->expression)
               : NULL;
}

const char *variable_key(Arena *arena, const Context *context, const char *name, uint64_t line, uint64_t column) {
    return arena_format(arena, "%u %s %zu %zu", context ? context->id + 1 : 0, name ? name : "", (size_t)line,
                        (size_t)column);
}

const char *key_of_slot(Arena *arena, const Instruction *slot) {
    bool is_slot = slot->opcode == OP_SLOT;
    if (!is_slot && (slot->opcode != OP_PARAMETER || !slot->block->function->signature.parameters[slot->index].size))
        return NULL;
    return variable_key(arena, slot->context, is_slot ? slot->slot.name : NULL, slot->location.line,
                        slot->location.column);
}
