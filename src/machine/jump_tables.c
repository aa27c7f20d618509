// In position-independent code GCC's jump tables hold offsets, which costs each jump a load and an addition. For an
// interpreter it is better to have the loader fill in addresses once, as it does for a computed goto's table.
#include "machine/machine.h"

#include <string.h>

enum { OFFSET_SIZE = 4, ADDRESS_SIZE = 8 };

// movslq (base,index,4), target; addq base, target; jmp *target
typedef struct TableJump {
    MachineLine *load, *add, *jump;
    bool is_adjacent; // no other instruction stands between them
} TableJump;

static bool is_register(const MachineOperand *operand, const MachineRegister *wanted) {
    return operand->kind == OPERAND_REGISTER && operand->base == wanted;
}

// The nearest instruction of the block before `line` that names the register.
static MachineLine *last_mention(const MachineBlock *block, MachineLine *line, const MachineRegister *named,
                                 bool *is_adjacent) {
    while (line != block->first) {
        line = line->previous;
        if (takes_no_room(line) && !line->is_inline)
            continue;
        if (line->kind != LINE_INSTRUCTION || line->is_inline || is_transfer(line))
            break;
        if (line->registers >> named->number & 1)
            return line;
        *is_adjacent = false;
    }
    return NULL;
}

static bool match(const MachineBlock *block, TableJump *found) {
    *found = (TableJump){.jump = block->ending, .is_adjacent = true};
    const MachineRegister *target =
        found->jump->operands->kind == OPERAND_REGISTER ? found->jump->operands->base : NULL;
    found->add = target ? last_mention(block, found->jump, target, &found->is_adjacent) : NULL;
    found->load = found->add ? last_mention(block, found->add, target, &found->is_adjacent) : NULL;
    if (!found->load || found->load->operation != MACHINE_EXTEND_LONG || found->add->operation != MACHINE_ADD_QUAD ||
        found->load->operand_count != 2 || found->add->operand_count != 2)
        return false;
    const MachineOperand *entry = &found->load->operands[0];
    bool reads_entry = entry->kind == OPERAND_MEMORY && entry->base && entry->scale == OFFSET_SIZE &&
                       !entry->value.symbol && !entry->value.number && !entry->segment;
    return reads_entry && is_register(&found->load->operands[1], target) &&
           is_register(&found->add->operands[0], entry->base) && is_register(&found->add->operands[1], target);
}

static bool holds_offsets(const MachineLine *table) {
    return starts_with(table->section->name, ".rodata") && table->next && table->next->kind == LINE_DATA &&
           table->next->size == OFFSET_SIZE;
}

static void rewrite_table(MachineFile *file, MachineLine *table) {
    const char *suffix = table->section->name + strlen(".rodata"); // from -ffunction-sections
    table->section = machine_section(file, arena_format(&file->arena, ".data.rel.ro.local%s", suffix), ",\"aw\"");
    while (table->previous->kind == LINE_ALIGN)
        machine_remove(file, table->previous);
    if (table->previous->kind == LINE_SECTION)
        machine_remove(file, table->previous);
    machine_insert(file, table, machine_new_line(file, table, LINE_SECTION, 0));
    machine_insert(file, table, machine_new_line(file, table, LINE_ALIGN, 0));
    table->previous->number = ADDRESS_SIZE;
    for (MachineLine *entry = table->next; entry && entry->kind == LINE_DATA; entry = entry->next) {
        MachineLine *address = machine_new_line(file, table, LINE_DATA, 1);
        address->mnemonic = ".quad";
        address->size = ADDRESS_SIZE;
        *address->operands = (MachineOperand){OPERAND_MEMORY, .value.symbol = entry->operands->value.symbol};
        machine_replace(file, entry, address);
    }
}

static void rewrite_jump(MachineFile *file, TableJump found) {
    MachineLine *old = found.is_adjacent ? found.jump : found.load;
    MachineLine *line = machine_copy_line(file, old);
    line->text = NULL;
    line->registers = found.load->registers;
    line->operands = arena_copy(&file->arena, found.load->operands, 2 * sizeof(MachineOperand));
    line->operands->scale = ADDRESS_SIZE;
    line->operands->is_indirect = found.is_adjacent;
    if (found.is_adjacent) {
        machine_remove(file, found.load);
    } else {
        line->mnemonic = "movq";
        line->operation = MACHINE_MOVE_QUAD;
    }
    machine_replace(file, old, line);
    machine_remove(file, found.add);
}

void use_address_tables(MachineFile *file) {
    Arena scratch = {0};
    MachineGraph graph = machine_graph(&scratch, file);
    for (size_t i = 0; i < graph.functions.count; i++) {
        const MachineFunction *function = &graph.functions.items[i];
        const bool *ends_dispatch = find_dispatches(&scratch, function);
        for (size_t b = 0; !function->symbol->is_built_for_size && b < function->blocks.count; b++) {
            const MachineBlock *block = function->blocks.items[b];
            if (!ends_dispatch[b] || !block->table || !holds_offsets(block->table))
                continue;
            TableJump found;
            bool fits = match(block, &found);
            machine_remark(file, (MachineRemark){fits, function->symbol, block->ending->place,
                                                 fits ? "interpreter" : "unusual jump",
                                                 fits ? "jump table holds addresses"
                                                      : "jump table keeps its offsets: the jump has an unusual shape"});
            if (fits) {
                rewrite_table(file, block->table);
                rewrite_jump(file, found);
            }
        }
    }
    arena_free(&scratch);
}
