// Where GCC put each stack slot. Its own DWARF says so, under the name that we gave the local.
#include "../plan.h"
#include "gcc_dwarf.h"

#include <string.h>

const char *frame_name(Arena *arena, const char *name, const Function *function, const Instruction *holder) {
    return arena_format(arena, "%s#%u_%u", name ? name : "", function->symbol->id, holder->id);
}

void read_frame_places(BackPlan *plan, const MachineFile *machine) {
    GccVariables variables = read_gcc_variables(&plan->arena, machine);
    for (size_t i = 0; i < variables.count; i++) {
        const char *key = strchr(variables.items[i].name, '#');
        GccExpression location = variables.items[i].location;
        Text directives = {0};
        for (; key && location.count; location.count--, location.first = location.first->next) {
            machine_print_line(location.first, &directives);
            text_add(&directives, "\n");
        }
        if (directives.length)
            map_put(&plan->arena, &plan->frame_places, key,
                    arena_string(&plan->arena, directives.data, directives.length));
        text_free(&directives);
    }
}

const char *find_frame_place(const BackPlan *plan, const Function *function, const Instruction *holder) {
    const Instruction *owner = holder->operand_count ? holder->operands[0] : holder;
    return map_get(&plan->frame_places, frame_name(&plan->module->arena, NULL, function, owner));
}
