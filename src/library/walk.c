// Looking at a module. The public types are the IR's own, under names that show nothing of their layout.
#include "hunch/library.h"
#include "ir/ir.h"

static hunch_function *function_from(const Module *module, size_t position) {
    for (; position < module->symbols.count; position++)
        if (module->symbols.items[position]->function)
            return (hunch_function *)module->symbols.items[position]->function;
    return NULL;
}

static hunch_block *block_at(const Function *function, size_t position) {
    return position < function->blocks.count ? (hunch_block *)function->blocks.items[position] : NULL;
}

hunch_function *hunch_first_function(hunch_module *module) { return function_from((Module *)module, 0); }

hunch_function *hunch_next_function(hunch_function *function) {
    return function_from(((Function *)function)->module, ((Function *)function)->symbol->id + 1);
}

const char *hunch_function_name(const hunch_function *function) { return ((const Function *)function)->symbol->name; }
hunch_block *hunch_first_block(hunch_function *function) { return block_at((Function *)function, 0); }

hunch_block *hunch_next_block(hunch_block *block) {
    return block_at(((Block *)block)->function, ((Block *)block)->id + 1);
}

hunch_block *hunch_successor(hunch_block *block, size_t index) {
    const Instruction *ending = ((Block *)block)->last;
    return index < ending->exit.edge_count ? (hunch_block *)ending->exit.edges[index].target : NULL;
}

hunch_value *hunch_first_instruction(hunch_block *block) { return (hunch_value *)((Block *)block)->first; }

hunch_value *hunch_last_instruction(hunch_block *block) { return (hunch_value *)((Block *)block)->last; }
hunch_block *hunch_block_of(hunch_value *value) { return (hunch_block *)((Instruction *)value)->block; }

double hunch_probability(const hunch_block *block, size_t index) {
    const Instruction *ending = ((const Block *)block)->last;
    return index < ending->exit.edge_count ? ending->exit.edges[index].probability : 0;
}

hunch_block *hunch_incoming_block(hunch_value *phi, size_t index) {
    const Instruction *user = (Instruction *)phi;
    return user->opcode == OP_PHI && index < user->operand_count ? (hunch_block *)user->incoming[index] : NULL;
}

hunch_value *hunch_next_instruction(hunch_value *instruction) {
    return (hunch_value *)((Instruction *)instruction)->next;
}

hunch_value *hunch_operand(hunch_value *value, size_t index) {
    const Instruction *user = (Instruction *)value;
    return index < user->operand_count ? (hunch_value *)ir_resolve(user->operands[index]) : NULL;
}

const char *hunch_opcode(const hunch_value *value) { return OPCODES[((const Instruction *)value)->opcode].name; }
const char *hunch_type(const hunch_value *value) { return ir_type_name(((const Instruction *)value)->type); }

bool hunch_is_integer(const hunch_value *value, int64_t *result) {
    const Instruction *constant = (const Instruction *)value;
    if (constant->opcode != OP_CONSTANT || !(ir_is_integer(constant->type) || constant->type == IR_BOOL) ||
        constant->number.integer != (int64_t)constant->number.integer ||
        (constant->type == IR_U128 && constant->number.integer < 0))
        return false;
    *result = (int64_t)constant->number.integer;
    return true;
}

const char *hunch_symbol_name(const hunch_value *value) {
    const Instruction *address = (const Instruction *)value;
    return address->opcode == OP_ADDRESS ? address->symbol->name : NULL;
}
