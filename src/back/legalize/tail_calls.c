// GCC makes no tail call in a function where a local's address has been passed on, unless it knows that the local's
// scope has ended, and libgccjit cannot tell it. So such calls are found here, and required of GCC.
#include "legalize.h"
#include "target/target.h"

enum { MOST_STEPS = 8 };

// With these flags GCC makes no tail calls, or cannot make all that it otherwise could.
static bool allows_tail_calls(const Function *function, const BackOptions *options) {
    const Symbol *symbol = function->symbol;
    const char *level = last_flag(options, symbol, "-O*");
    return is_optimized(options, function) && options->level >= 2 && !is_among(level, "-O0 -O1 -Og -O") &&
           is_flag_on(options, symbol, FEATURE("-foptimize-sibling-calls", "-fno-optimize-sibling-calls"), true) &&
           !*last_flag(options, symbol, "-fsanitize=* -mstackrealign -mincoming-stack-boundary* -fprofile-arcs") &&
           !options->coverage_stem;
}

static bool pins_frame(const Instruction *instruction) {
    const Symbol *callee = ir_direct_callee(instruction);
    return instruction->opcode == OP_ALLOCATE || instruction->opcode == OP_VA_START ||
           (callee && ((callee->flags & SYMBOL_RETURNS_TWICE) ||
                       is_among(callee->name, "__builtin_frame_address __builtin_dwarf_cfa")));
}

// Finds the slots that a callee might reach. Returns false if GCC needs no help, or if no call can give the frame up.
static bool find_exposed_slots(Arena *arena, const Function *function, Instructions *slots) {
    const SlotUse *uses = find_slot_uses(arena, function);
    bool needs_help = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool is_struct =
                instruction->opcode == OP_PARAMETER && function->signature.parameters[instruction->index].size;
            if (pins_frame(instruction) || (is_struct && (uses[instruction->id] & SLOT_EXPOSED)))
                return false;
            if (instruction->opcode == OP_SLOT && (uses[instruction->id] & SLOT_EXPOSED))
                PUSH(arena, *slots, instruction);
            needs_help |= instruction->opcode == OP_SLOT && (uses[instruction->id] & SLOT_IN_MEMORY);
        }
    }
    return needs_help;
}

// Whether nothing but jumps lies between the call and a return of its result, or of nothing.
static bool is_last(const Instruction *call) {
    const Instruction *next = call->next, *result = call;
    for (int step = 0; step < MOST_STEPS && next->opcode == OP_JUMP; step++) {
        const Block *source = next->block;
        const Instruction *carried = result;
        for (next = next->exit.edges[0].target->first; next->opcode == OP_PHI; next = next->next)
            result = incoming_value(next, source) == carried ? next : result;
    }
    return next->opcode == OP_RETURN && (!next->operand_count || next->operands[0] == result);
}

static bool can_be_tail_call(const Instruction *call, InstructionSets sets) {
    const Symbol *callee = ir_direct_callee(call);
    const Signature *signature = call->signature;
    if (callee && (ir_is_builtin(callee) || (callee->flags & SYMBOL_NORETURN)))
        return false;
    // A long double that the caller does not return must be popped, and a wide vector is passed in a realigned frame.
    bool has_plain_result =
        !signature->result.size && !call->block->function->signature.result.size && ir_type_size(call->type) <= 8;
    return has_plain_result && !count_registers(signature, sets).stack_bytes;
}

static bool has_live_slot(const Instructions *slots, const Instruction *call) {
    for (size_t i = 0; i < slots->count; i++)
        if (is_alive_at(slots->items[i], call))
            return true;
    return false;
}

static void require(Instruction *call) {
    Builder builder = ir_builder_before(call->next);
    bool gives_result = builder.function->signature.result.type != IR_VOID;
    builder.before = NULL;
    ir_remove(call->next);
    ir_emit(&builder, OP_RETURN, IR_VOID, gives_result ? call : NULL, NULL);
    call->is_tail = true;
}

void require_tail_calls(Function *function, const BackOptions *options) {
    if (!allows_tail_calls(function, options) || !frame_size(function))
        return;
    Arena scratch = {0};
    InstructionSets sets = isa_of_command_line(&options->flags, function->symbol);
    Instructions slots = {0}, calls = {0};
    bool needs_help = find_exposed_slots(&scratch, function, &slots);
    FOR_EACH_BLOCK (block, function) {
        Instruction *call = block->last->previous;
        if (needs_help && call && call->opcode == OP_CALL && is_last(call) && can_be_tail_call(call, sets) &&
            !has_live_slot(&slots, call))
            PUSH(&scratch, calls, call);
    }
    for (size_t i = 0; i < calls.count; i++)
        require(calls.items[i]);
    if (calls.count)
        ir_tidy(function);
    arena_free(&scratch);
}
