// Carries the bindings of variables into copies of code.
#include "ir/ir.h"

const VariableBinding *ir_copy_bindings(BindingCopier *copier, const VariableBinding *newest) {
    VECTOR(const VariableBinding *) pending = {0};
    const VariableBinding *copy = NULL;
    for (; newest && !(copy = map_find(&copier->copies, &newest, sizeof newest)); newest = newest->earlier)
        PUSH(copier->scratch, pending, newest);
    while (pending.count) {
        const VariableBinding *original = POP(pending);
        VariableBinding own = {copy, original->name, original->declared, original->context,
                               ir_resolve(original->value)};
        copier->translate(&own, copier->data);
        bool is_same =
            own.earlier == original->earlier && own.name == original->name && own.value == ir_resolve(original->value);
        copy = is_same ? original : arena_copy(&copier->module->arena, &own, sizeof own);
        *map_place(copier->scratch, &copier->copies, &original, sizeof original) = (void *)copy;
    }
    return copy;
}

typedef struct Twins {
    Function *copy;
    const Instruction **originals; // by id, since a value that has gone may share its id with one that has not
    Instruction **copies;
    uint32_t count;
    void (*adjust)(VariableBinding *, void *);
    void *data;
} Twins;

static void bind_to_twin(VariableBinding *binding, void *data) {
    const Twins *twins = data;
    const Instruction *value = binding->value;
    if (value && (value->opcode == OP_CONSTANT || ir_is_unused_parameter(value)))
        binding->value = ir_copy_instruction(twins->copy, value);
    else if (value)
        binding->value =
            value->id < twins->count && twins->originals[value->id] == value ? twins->copies[value->id] : NULL;
    if (twins->adjust)
        twins->adjust(binding, twins->data);
}

void ir_copy_all_bindings(Function *copy, const Function *original, void (*adjust)(VariableBinding *, void *),
                          void *data) {
    if (!original->has_bindings || !original->module->debug_units.count)
        return;
    copy->has_bindings = true;
    Arena scratch = {0};
    Twins twins = {copy,
                   NEW_ARRAY(&scratch, const Instruction *, original->value_count),
                   NEW_ARRAY(&scratch, Instruction *, original->value_count),
                   original->value_count,
                   adjust,
                   data};
    FOR_EACH_BLOCK (block, original) {
        Instruction *twin = copy->blocks.items[block_index]->first;
        for (const Instruction *value = block->first; value; value = value->next, twin = twin->next) {
            twins.originals[value->id] = value;
            twins.copies[value->id] = twin;
        }
    }
    BindingCopier copier = {&scratch, copy->module, bind_to_twin, .data = &twins};
    for (uint32_t id = 0; id < twins.count; id++)
        if (twins.originals[id])
            twins.copies[id]->bindings = ir_copy_bindings(&copier, twins.originals[id]->bindings);
    arena_free(&scratch);
}
