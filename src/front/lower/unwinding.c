// -fexceptions: keeps a list of the cleanups in scope, for the personality routine in src/runtime/unwind.c.
#include "lower.h"

enum { WORD = 8, RECORD_WORDS = 5, INNERMOST = 4, CLEANUP_WORDS = 3 };

static void store_word(Lowering *lowering, Instruction *slot, int index, Instruction *value) {
    ir_store(&lowering->at, ir_offset(&lowering->at, slot, (int64_t)index * WORD), value);
}

static Instruction *emit_asm_with(Lowering *lowering, const char *text, const char *constraint, Instruction *operand) {
    Arena *arena = &lowering->unit->module->arena;
    Instruction *statement = ir_emit(&lowering->at, OP_EXTENDED_ASM, IR_I32, operand, NULL);
    ExtendedAsm assembly = {text,
                            .operands = arena_copy(arena, &(AsmOperand){.constraint = constraint}, sizeof(AsmOperand)),
                            .is_volatile = true};
    PUSH(arena, assembly.clobbers, "memory");
    statement->assembly = arena_copy(arena, &assembly, sizeof assembly);
    return statement;
}

// The record is the unwinder's to read, which GCC cannot see: so its address goes to an asm.
void start_unwind_record(Lowering *lowering) {
    Builder *at = &lowering->at;
    Module *module = lowering->unit->module;
    Symbol *personality = ir_symbol(module, PERSONALITY_ROUTINE);
    personality->flags |= SYMBOL_FUNCTION | SYMBOL_HIDDEN;
    Instruction *record = lowering->unwind_record =
        ir_slot(lowering->function, (uint64_t)RECORD_WORDS * WORD, WORD, NULL);
    Instruction *identity = emit_asm_with(lowering,
                                          ".cfi_personality 0x1b," PERSONALITY_ROUTINE
                                          "\n\t.cfi_lsda 0x1b,.Lframe%=\n.Lframe%=:\n\tleaq .Lframe%=(%%rip), %0",
                                          "=r", ir_undefined(lowering->function, IR_PTR));
    identity = ir_asm_output(at, identity, 0);
    Instruction *depth = integer(lowering, IR_U32, 0);
    Instruction *words[] = {ir_address(lowering->function, personality), record,
                            ir_call(at, ir_symbol(module, "__builtin_frame_address"), IR_PTR, &depth, 1), identity,
                            integer(lowering, IR_PTR, 0)};
    for (int i = 0; i < RECORD_WORDS; i++)
        store_word(lowering, record, i, words[i]);
    emit_asm_with(lowering, "", "r", record);
}

static Instruction *entry_of(Lowering *lowering, Cleanup *cleanup) {
    if (cleanup && !cleanup->entry)
        cleanup->entry = ir_slot(lowering->function, (uint64_t)CLEANUP_WORDS * WORD, WORD, NULL);
    return cleanup ? cleanup->entry : integer(lowering, IR_PTR, 0);
}

void list_for_unwinding(Lowering *lowering, Cleanup *cleanup) {
    Instruction *entry = entry_of(lowering, cleanup);
    store_word(
        lowering, entry, 0,
        ir_load(&lowering->at, IR_PTR, ir_offset(&lowering->at, lowering->unwind_record, (int64_t)INNERMOST * WORD)));
    store_word(lowering, entry, 1,
               ir_address(lowering->function, symbol_for(lowering->unit, cleanup->variable->attributes.cleanup)));
    store_word(lowering, entry, 2, variable_address(lowering, cleanup->variable));
    store_word(lowering, lowering->unwind_record, INNERMOST, entry);
    emit_asm_with(lowering, "", "r", entry);
}

// A jump may have skipped the declaration, and then the cleanup is not on the list.
void strike_for_unwinding(Lowering *lowering, Cleanup *cleanup) {
    Builder *at = &lowering->at;
    Instruction *innermost = ir_offset(at, lowering->unwind_record, (int64_t)INNERMOST * WORD),
                *entry = entry_of(lowering, cleanup);
    Block *listed = ir_new_block(lowering->function), *rest = ir_new_block(lowering->function);
    ir_branch(at, operate(lowering, OP_EQUAL, ir_load(at, IR_PTR, innermost), entry), listed, rest);
    at->block = listed;
    ir_store(at, innermost, ir_load(at, IR_PTR, entry));
    continue_in(lowering, rest);
    emit_asm_with(lowering, "", "r", entry);
}
