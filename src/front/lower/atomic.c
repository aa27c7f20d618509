// Lowers the accesses to _Atomic objects. They become calls of GCC's builtins, across which no pass moves memory.
#include "lower.h"

static Instruction *call_atomic(Lowering *lowering, const char *operation, Place place, IrType result,
                                Instruction *const *operands, uint32_t count) {
    uint64_t size = size_of(place.type);
    Instruction *all[7], **next = all;
    if (!has_atomic_word(size))
        *next++ = integer(lowering, IR_U64, size);
    *next++ = place.address;
    for (uint32_t i = 0; i < count; i++)
        *next++ = operands[i];
    const char *name = arena_format(&lowering->unit->front->arena,
                                    has_atomic_word(size) ? "__atomic_%s_%d" : "__atomic_%s", operation, (int)size);
    return ir_call(&lowering->at, ir_symbol(lowering->unit->module, name), result, all, (uint32_t)(next - all));
}

static Instruction *strongest_order(Lowering *lowering) { return integer(lowering, IR_I32, SEQUENTIALLY_CONSISTENT); }
static IrType word_of(Place place) { return ir_integer_type(size_of(place.type), false); }
static bool is_own_word(Place place) { return is_integer(place.type) || is_pointer(place.type); }

// An ordinary object like the atomic one, which may be reached as any type.
static Place new_copy(Lowering *lowering, Place place) {
    return (Place){new_temporary(lowering, place.type), unqualified(lowering->unit->front, place.type),
                   .alias = ALIAS_ANY};
}

// The value as the builtins take it: a word, or the address of an object that is not one.
static Instruction *as_operand(Lowering *lowering, Place place, Instruction *value) {
    if (is_own_word(place))
        return ir_convert(&lowering->at, word_of(place), value);
    Place copy = new_copy(lowering, place);
    store_place(lowering, copy, value);
    return has_atomic_word(size_of(place.type)) ? ir_load(&lowering->at, word_of(place), copy.address) : copy.address;
}

static Instruction *load_word(Lowering *lowering, Place place) {
    return call_atomic(lowering, "load", place, word_of(place), (Instruction *[]){strongest_order(lowering)}, 1);
}

static Place load_into_copy(Lowering *lowering, Place place) {
    Place copy = new_copy(lowering, place);
    if (has_atomic_word(size_of(place.type)))
        ir_store(&lowering->at, copy.address, load_word(lowering, place));
    else
        call_atomic(lowering, "load", place, IR_VOID, (Instruction *[]){copy.address, strongest_order(lowering)}, 2);
    return copy;
}

Instruction *load_atomically(Lowering *lowering, Place place) {
    return is_own_word(place) ? ir_convert(&lowering->at, place.type->machine, load_word(lowering, place))
                              : load_place(lowering, load_into_copy(lowering, place));
}

void store_atomically(Lowering *lowering, Place place, Instruction *value) {
    call_atomic(lowering, "store", place, IR_VOID,
                (Instruction *[]){as_operand(lowering, place, value), strongest_order(lowering)}, 2);
}

static void emit_on_environment(Lowering *lowering, const char *text, Instruction *saved) {
    Arena *arena = &lowering->unit->module->arena;
    ExtendedAsm assembly = {text, arena_copy(arena, &(AsmOperand){.constraint = "r"}, sizeof(AsmOperand)),
                            .is_volatile = true};
    PUSH(arena, assembly.clobbers, "memory");
    ir_emit(&lowering->at, OP_EXTENDED_ASM, IR_I32, saved, NULL)->assembly =
        arena_copy(arena, &assembly, sizeof assembly);
}

// The exceptions that a discarded attempt raises must be discarded with it. NULL if it can raise none.
static Instruction *save_environment(Lowering *lowering, const Expression *value) {
    enum { ENVIRONMENT_BYTES = 32 };
    const Type *computed = value->kind == EXPRESSION_CONVERT ? value->left->type : value->type;
    if (!is_floating(part_type(value->type)) && !is_floating(part_type(computed)))
        return NULL;
    Instruction *saved =
        new_temporary(lowering, array_of(lowering->unit->front, basic_type(TYPE_INT), ENVIRONMENT_BYTES / 4));
    emit_on_environment(lowering, "fnstenv (%0); fldenv (%0); stmxcsr 28(%0)", saved); // fnstenv masks exceptions
    return saved;
}

// Computes the new value again until no other thread has come between the load and the store.
static Instruction *modify_in_loop(Lowering *lowering, Place place, Expression *modification) {
    Place expected = load_into_copy(lowering, place);
    Instruction *saved = save_environment(lowering, modification->right);
    Block *again = ir_new_block(lowering->function), *done = ir_new_block(lowering->function);
    Block *failed = saved ? ir_new_block(lowering->function) : again;
    continue_in(lowering, again);
    Instruction *old = modification->third->bound = load_place(lowering, expected);
    Instruction *new = lower_value(lowering, modification->right), *order = strongest_order(lowering);
    Instruction *operands[] = {expected.address, as_operand(lowering, place, new), order, order, order};
    bool is_word = has_atomic_word(size_of(place.type));
    if (is_word)
        operands[2] = integer(lowering, IR_BOOL, false); // not weak
    ir_branch(&lowering->at, call_atomic(lowering, "compare_exchange", place, IR_BOOL, operands, is_word ? 5 : 4), done,
              failed);
    if (saved) {
        lowering->at.block = failed;
        emit_on_environment(lowering, "fldenv (%0); ldmxcsr 28(%0)", saved);
        ir_jump(&lowering->at, again);
    }
    lowering->at.block = done;
    return modification->is_postfix ? old : new;
}

Instruction *modify_atomically(Lowering *lowering, Place place, Expression *modification) {
    if (!modification->change)
        return modify_in_loop(lowering, place, modification);
    Opcode opcode = modification->opcode;
    const char *verb = opcode == OP_ADD        ? "add"
                       : opcode == OP_SUBTRACT ? "sub"
                       : opcode == OP_AND      ? "and"
                       : opcode == OP_OR       ? "or"
                                               : "xor";
    const char *operation =
        arena_format(&lowering->unit->front->arena, modification->is_postfix ? "fetch_%s" : "%s_fetch", verb);
    Instruction *operands[] = {as_operand(lowering, place, lower_value(lowering, modification->change)),
                               strongest_order(lowering)};
    return ir_convert(&lowering->at, place.type->machine,
                      call_atomic(lowering, operation, place, word_of(place), operands, 2));
}
