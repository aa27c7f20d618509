// AddressSanitizer's use after scope. GCC is not told of scopes, so we poison a variable on each way out of its own.
#include "lower.h"

#define POISON "__asan_poison_stack_memory"
#define UNPOISON "__asan_unpoison_stack_memory"

enum { GRANULE = 8 }; // the bytes that one byte of shadow stands for

bool checks_scopes(const Front *front, const FunctionBody *body) {
    return (front->options->sanitizers & SANITIZE_ADDRESS & ~body->entity->attributes.unsanitized) &&
           !front->options->ignores_scopes;
}

static void call_runtime(Builder *at, const char *name, Instruction *slot) {
    Symbol *callee = ir_symbol(at->function->module, name);
    callee->flags |= SYMBOL_FUNCTION;
    ir_call(at, callee, IR_VOID, (Instruction *[]){slot, ir_integer(at->function, IR_U64, slot->slot.size)}, 2);
}

// A variable of the outermost block lasts until the function returns.
static void tell_runtime(Lowering *lowering, const char *name, Entity *variable) {
    const Scope *block = variable->scope ? variable->scope->outer : NULL;
    if (block && block->outer && size_of(variable->type))
        call_runtime(&lowering->at, name, variable_address(lowering, variable));
}

void start_lifetime(Lowering *lowering, const Statement *declaration) {
    const Cleanup *own = declaration->cleanups;
    own = own && own->call ? own->outer : own;
    if (own && own->ending == declaration->entity)
        tell_runtime(lowering, UNPOISON, own->ending);
}

// A jump may have passed over the declarations.
void resume_lifetimes(Lowering *lowering, const Label *label) {
    for (const Cleanup *cleanup = label->cleanups; cleanup; cleanup = cleanup->outer)
        if (cleanup->ending)
            tell_runtime(lowering, UNPOISON, cleanup->ending);
}

void end_lifetime(Lowering *lowering, Entity *variable) { tell_runtime(lowering, POISON, variable); }

// NULL unless the call is one of ours.
static Instruction *slot_of_call(const Instruction *call) {
    bool is_ours = (ir_calls(call, POISON) || ir_calls(call, UNPOISON)) && call->operand_count == 3;
    return is_ours && call->operands[1]->opcode == OP_SLOT ? call->operands[1] : NULL;
}

// By the slot's id: whether a pointer into it may outlast the expression that made it.
static const bool *find_escaping(Arena *arena, const Function *function) {
    bool *escapes = NEW_ARRAY(arena, bool, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            bool takes_address = user->opcode == OP_ELEMENT || user->opcode == OP_LOAD || user->opcode == OP_STORE;
            bool is_harmless = user->opcode == OP_COPY || user->opcode == OP_CLEAR || slot_of_call(user);
            for (uint32_t i = takes_address; !is_harmless && i < user->operand_count; i++) {
                const Instruction *base = user->operands[i];
                while (base->opcode == OP_ELEMENT)
                    base = base->operands[0];
                escapes[base->id] = true;
            }
        }
    }
    return escapes;
}

// Poisoned memory is shared with nothing, and is clean again when the frame is left.
bool finish_lifetimes(Lowering *lowering) {
    if (!checks_scopes(lowering->unit->front, lowering->body))
        return false;
    Function *function = lowering->function;
    Arena arena = {0};
    const bool *escapes = find_escaping(&arena, function);
    bool *is_listed = NEW_ARRAY(&arena, bool, function->value_count);
    InstructionList slots = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            Instruction *slot = slot_of_call(call);
            if (slot && !escapes[slot->id]) {
                ir_remove(call);
            } else if (slot && !is_listed[slot->id]) {
                is_listed[slot->id] = true;
                slot->slot.scope_start = slot->slot.scope_end = 0;
                slot->slot.alignment = MAXIMUM(slot->slot.alignment, GRANULE);
                PUSH(&arena, slots, slot);
            }
        }
    }
    FOR_EACH_BLOCK (block, function) {
        Builder at = ir_builder_before(block->last);
        for (size_t i = 0; block->last->opcode == OP_RETURN && i < slots.count; i++)
            call_runtime(&at, UNPOISON, slots.items[i]);
    }
    arena_free(&arena);
    ir_tidy(function);
    return slots.count;
}
