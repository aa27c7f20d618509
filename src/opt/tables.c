// A switch on an entry of a constant table becomes a switch on the entry's index. A computed goto through a table of
// labels is such a switch, and would otherwise look up two tables in a row.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <string.h>

enum { ENTRY_SIZE = 8 };

// The `element` that addresses the entry, if `value` is an entry of a constant table.
static const Instruction *find_entry(const Instruction *value) {
    while (value->opcode == OP_CONVERT && ir_type_size(value->type) == ENTRY_SIZE && !ir_is_float(value->type))
        value = value->operands[0];
    if (value->opcode != OP_LOAD || value->memory.is_volatile || ir_type_size(value->type) != ENTRY_SIZE ||
        ir_is_float(value->type))
        return NULL;
    const Instruction *element = value->operands[0];
    if (element->opcode != OP_ELEMENT || element->scale != ENTRY_SIZE || element->operands[0]->opcode != OP_ADDRESS)
        return NULL;
    const Symbol *table = element->operands[0]->symbol;
    return (table->flags & SYMBOL_READ_ONLY) && ir_definition_is_final(table) &&
                   table->size <= (uint64_t)whole_parameter(PARAM_TABLE_ENTRIES) * ENTRY_SIZE
               ? element
               : NULL;
}

// The index, which is a new phi if the entry comes through one.
static Instruction *find_index(Instruction *value, const Symbol **table) {
    bool is_phi = value->opcode == OP_PHI;
    uint32_t count = is_phi ? value->operand_count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *entry = find_entry(is_phi ? value->operands[i] : value);
        if (!entry || (i && entry->operands[0]->symbol != *table))
            return NULL;
        *table = entry->operands[0]->symbol;
    }
    if (!is_phi)
        return find_entry(value)->operands[1];
    Instruction *index = ir_phi(value->block, IR_I64, count);
    for (uint32_t i = 0; i < count; i++) {
        index->operands[i] = find_entry(value->operands[i])->operands[1];
        index->incoming[i] = value->incoming[i];
    }
    return index;
}

// Whether the table's entries are numbers, or else point only into `base`.
static bool is_relative_to(const Symbol *table, const Symbol *base) {
    for (size_t i = 0; i < table->relocations.count; i++)
        if (table->relocations.items[i].target != base || table->relocations.items[i].offset % ENTRY_SIZE)
            return false;
    return true;
}

static bool switch_on_index(Instruction *ending) {
    // A computed goto switches on the distance from its function's first label, and has no default.
    Instruction *value = ending->operands[0];
    const Instruction *start = value->opcode == OP_SUBTRACT ? value->operands[1] : NULL;
    bool is_goto = start && start->opcode == OP_CONVERT && start->operands[0]->opcode == OP_ADDRESS &&
                   ending->exit.edges[0].target->first->opcode == OP_UNREACHABLE;
    const Symbol *table = NULL, *base = is_goto ? start->operands[0]->symbol : NULL;
    Instruction *index = find_index(is_goto ? value->operands[0] : value, &table);
    if (!index || !table || !is_relative_to(table, base))
        return false;
    VECTOR(SwitchCase) cases = {0};
    for (size_t i = 0; is_goto && i < table->relocations.count; i++) {
        Relocation label = table->relocations.items[i];
        int64_t position = (int64_t)(label.offset / ENTRY_SIZE);
        if (ir_switch_edge(ending, label.addend))
            PUSH(&ending->block->function->module->arena, cases,
                 ((SwitchCase){position, position, ir_switch_edge(ending, label.addend)}));
    }
    for (int64_t i = 0; !is_goto && (uint64_t)i < table->size / ENTRY_SIZE; i++) {
        int64_t entry = 0;
        uint64_t offset = (uint64_t)i * ENTRY_SIZE;
        if (offset < table->data_size)
            memcpy(&entry, table->data + offset, MINIMUM(ENTRY_SIZE, table->data_size - offset));
        uint32_t edge = ir_switch_edge(ending, entry);
        if (edge)
            PUSH(&ending->block->function->module->arena, cases, ((SwitchCase){i, i, edge}));
    }
    remark(ending, REMARK_PASSED, "tables", "constant table", "jumps by the index into '%s', without reading it",
           table->source_name ? table->source_name : table->name);
    ending->operands[0] = index;
    ending->exit.cases = cases.items;
    ending->exit.case_count = (uint32_t)cases.count;
    return true;
}

void bypass_tables(Function *function) {
    uint32_t value_count = function->value_count;
    bool changed = false;
    FOR_EACH_BLOCK (block, function)
        changed |= block->last->opcode == OP_SWITCH && switch_on_index(block->last);
    if (!changed && function->value_count == value_count)
        return;
    ir_tidy(function);
    remove_dead_code(function);
}
