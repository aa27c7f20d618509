// libgccjit has no __builtin_setjmp or __builtin_longjmp, so each becomes an asm. The buffer is GCC's: the frame
// pointer, the place to go on, the shadow stack's pointer if that is kept, and the stack pointer. No other register is
// saved, so the function that sets the buffer must keep nothing in one: `tiers` has left it unoptimized.
#include "legalize.h"

typedef struct Protection {
    bool marks_targets, has_shadow_stack, has_retpolines;
} Protection;

static Protection protection_of(const BackOptions *options, const Symbol *function) {
    const char *flag = last_flag(options, function, "-fcf-protection*");
    bool is_full = is_among(flag, "-fcf-protection -fcf-protection=full");
    return (Protection){is_full || ends_with(flag, "=branch"), is_full || ends_with(flag, "=return"),
                        is_among(last_flag(options, function, "-mindirect-branch=*"), "-mindirect-branch=thunk*")};
}

static int stack_offset(Protection protection) { return protection.has_shadow_stack ? 24 : 16; }

static void expand_setjmp(Instruction *call, Protection protection) {
    Builder builder = ir_builder_before(call);
    Arena *arena = &builder.function->module->arena;
    AsmDraft draft = {.assembly.is_volatile = true};
    draft.assembly.text = arena_format(
        arena,
        RETURNS_TWICE_PREFIX "\n\tmovq %%%%rbp, (%%1)\n\tleaq 1f(%%%%rip), %%%%rcx\n\tmovq %%%%rcx, 8(%%1)\n\t%s"
                             "movq %%%%rsp, %d(%%1)\n\txorl %%0, %%0\n\tjmp 2f\n1:\n\t%smovl $1, %%0\n2:",
        protection.has_shadow_stack ? "xorl %%ecx, %%ecx\n\trdsspq %%rcx\n\tmovq %%rcx, 16(%1)\n\t" : "",
        stack_offset(protection), protection.marks_targets ? "endbr64\n\t" : "");
    add_operand(&draft, (AsmOperand){.constraint = "=a"}, ir_undefined(builder.function, IR_I32));
    add_operand(&draft, (AsmOperand){.constraint = "+d"}, call->operands[1]);
    draft.assembly.clobbers = split_string(arena, "memory rbx rcx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15", " ");
    ir_replace(call, ir_asm_output(&builder, emit_draft(&builder, &draft), 0));
}

static void expand_longjmp(Instruction *call, Protection protection) {
    // Where there is no shadow stack, rdssp does nothing, and both pointers are zero.
    static const char POP_SHADOW[] =
        "xorl %%ecx, %%ecx\n\trdsspq %%rcx\n\tsubq 16(%0), %%rcx\n\tjz 2f\n\tmovl $1, %%edx\n"
        "1:\n\tincsspq %%rdx\n\taddq $8, %%rcx\n\tjnz 1b\n2:\n\t";
    static const char RETPOLINE[] = "call 4f\n3:\n\tpause\n\tlfence\n\tjmp 3b\n4:\n\tmovq %%rdx, (%%rsp)\n\tret";
    Builder builder = ir_builder_before(call);
    Arena *arena = &builder.function->module->arena;
    AsmDraft draft = {.assembly.is_volatile = true};
    draft.assembly.text =
        arena_format(arena, "%smovq 8(%%0), %%%%rdx\n\tmovq (%%0), %%%%rbp\n\tmovq %d(%%0), %%%%rsp\n\t%s",
                     protection.has_shadow_stack ? POP_SHADOW : "", stack_offset(protection),
                     protection.has_retpolines ? RETPOLINE : "jmp *%%rdx");
    add_operand(&draft, (AsmOperand){.constraint = "a"}, call->operands[1]);
    PUSH(arena, draft.assembly.clobbers, "memory");
    emit_draft(&builder, &draft);
    ir_remove(call);
}

static bool expand(Instruction *call, const void *options) {
    bool sets = ir_calls(call, BUILTIN_SETJMP);
    if (!sets && !ir_calls(call, BUILTIN_LONGJMP))
        return false;
    Function *function = call->block->function;
    if (call->signature->count != 1 || call->operands[1]->type != IR_PTR || call->type != (sets ? IR_I32 : IR_VOID))
        fail_at(call->location, "this call does not suit '%s'", ir_direct_callee(call)->name);
    Builder builder = ir_builder_before(call);
    if (!sets && checks_addresses(options, function))
        call_named(&builder, "__asan_handle_no_return", IR_VOID, NULL, 0);
    (sets ? expand_setjmp : expand_longjmp)(call, protection_of(options, function->symbol));
    return true;
}

void expand_builtin_jumps(Function *function, const BackOptions *options) {
    if (ir_find_symbol(function->module, BUILTIN_SETJMP) || ir_find_symbol(function->module, BUILTIN_LONGJMP))
        rewrite_each(function, expand, options);
}
