// Splices a callee's body into its caller.
#include "inline/inline.h"
#include "support/parameters.h"
#include "target/target.h"

#include <string.h>

const char *inline_body_obstacle(const Function *callee) {
    FOR_EACH_BLOCK (block, callee) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Symbol *called = ir_direct_callee(instruction);
            if (instruction->opcode == OP_ALLOCATE || instruction->opcode == OP_STACK_SAVE)
                return "callee allocates on the stack";
            if (instruction->opcode == OP_VA_START)
                return "variadic callee";
            if (called && (called->flags & SYMBOL_RETURNS_TWICE))
                return "callee calls setjmp";
        }
    }
    return NULL;
}

// Whether `other` has each of the symbol's own options that starts with the prefix. Instruction sets do not count, nor
// does what may be done across calls, nor that a caller lacks the stack protector if its callee has no slots.
static bool shares_options(const Symbol *symbol, const Symbol *other, const char *prefix) {
    const Strings *flags = &symbol->options.flags;
    for (const char **flag = flags->items; flag < END(*flags); flag++) {
        bool names_set = !starts_with(*flag, "-march") && isa_after_flags(0, *flag);
        bool counts = starts_with(*flag, prefix) && !starts_with(*flag, "-fno-ipa-") && !names_set;
        if (counts && !strcmp(prefix, "-f") && !strcmp(*flag, "-fno-stack-protector"))
            counts = frame_size(other->function);
        if (!strcmp(prefix, "-f") && !strcmp(*flag, "-fno-profile-arcs")) // a call would run the callee's counters too
            counts = false;
        if (counts && !*last_among(&other->options.flags, *flag))
            return false;
    }
    return true;
}

// Inlined code is compiled with its caller's options. Only more instruction sets leave its meaning as it is.
static bool options_allow_inlining(const Symbol *callee, const Symbol *caller) {
    if ((!callee->options.text && !caller->options.text) || (callee->flags & SYMBOL_ALWAYS_INLINE))
        return true;
    return !(isa_after_words(ISA_BASELINE, &callee->options.flags) &
             ~isa_after_words(ISA_BASELINE, &caller->options.flags)) &&
           shares_options(callee, caller, "-") && shares_options(caller, callee, "-f") &&
           shares_options(caller, callee, "-O") && shares_options(caller, callee, "-mno-");
}

const char *inline_call_obstacle(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    if (!callee)
        return "indirect call";
    if (!callee->function)
        return "no definition";
    if (!ir_definition_is_final(callee))
        return "definition can be replaced";
    if (callee->flags & (SYMBOL_NOINLINE | SYMBOL_RETURNS_TWICE))
        return "marked noinline";
    if (callee->linkage == LINKAGE_EXTERNAL && ir_builtin_function(callee))
        return "library function";
    if (callee->function == call->block->function)
        return "recursive call";
    if (!options_allow_inlining(callee, call->block->function->symbol))
        return "compiled with other options";
    Signature given = *call->signature, wanted = callee->function->signature;
    if (wanted.is_variadic && !(callee->flags & SYMBOL_ALWAYS_INLINE))
        return "variadic callee";
    given.count = wanted.is_variadic ? MINIMUM(given.count, wanted.count) : given.count;
    wanted.is_variadic = false;
    return ir_signatures_match(&given, &wanted) ? NULL : "argument types differ";
}

const char *inline_obstacle(const Instruction *call) {
    const char *obstacle = inline_call_obstacle(call);
    return obstacle ? obstacle : inline_body_obstacle(ir_direct_callee(call)->function);
}

bool outgrows_frame(uint64_t caller_bytes, uint64_t callee_bytes) {
    return callee_bytes > whole_parameter(PARAM_INLINE_RECURSIVE_FRAME) &&
           (double)callee_bytes > real_parameter(PARAM_INLINE_FRAME_GROWTH) * (double)caller_bytes;
}

typedef struct Splice {
    Arena arena;
    Instruction *call;
    Function *caller;
    const Context *root;
    Map blocks, values, contexts, bindings; // from the callee's to the caller's, by address
    Instructions copies, returns;
} Splice;

static void **counterpart(Splice *splice, Map *map, const void *original) {
    return map_place(&splice->arena, map, &original, sizeof original);
}

static const Context *deepen(Splice *splice, const Context *context) {
    if (!context)
        return splice->root;
    if (!*counterpart(splice, &splice->contexts, context)) {
        Context deeper = *context;
        deeper.parent = deepen(splice, context->parent);
        *counterpart(splice, &splice->contexts, context) = (void *)ir_context(splice->caller->module, deeper);
    }
    return *counterpart(splice, &splice->contexts, context);
}

static Block *block_for(Splice *splice, const Block *original) {
    void **block = counterpart(splice, &splice->blocks, original);
    return *block ? *block : (*block = ir_new_block(splice->caller));
}

// An aggregate is passed by value, so the body gets its own copy.
static Instruction *argument_for(Splice *splice, const Instruction *parameter) {
    Instruction *argument = splice->call->operands[1 + parameter->index];
    Passing passing = splice->call->signature->parameters[parameter->index];
    if (!passing.size)
        return argument;
    Builder builder = ir_builder_before(splice->call);
    Instruction *slot = ir_slot(splice->caller, passing.size, passing.alignment, NULL);
    slot->context = splice->root;
    ir_copy(&builder, slot, argument, passing.size);
    return slot;
}

static void copy_block(Splice *splice, const Block *original) {
    Block *block = block_for(splice, original);
    FOR_EACH_INSTRUCTION (instruction, original) {
        Instruction *copy;
        if (instruction->opcode == OP_PARAMETER) {
            copy = argument_for(splice, instruction);
        } else if (instruction->opcode == OP_SLOT) {
            copy = ir_slot(splice->caller, instruction->slot.size, instruction->slot.alignment, instruction->slot.name);
            copy->slot = instruction->slot;
            copy->location = instruction->location; // by which a debugger knows the variable
            copy->context = deepen(splice, instruction->context);
        } else {
            copy = ir_copy_instruction(splice->caller, instruction);
            copy->context = deepen(splice, copy->context);
            copy->bindings = instruction->bindings; // until it is redirected
            ir_insert(block, NULL, copy);
            PUSH(&splice->arena, splice->copies, copy);
        }
        *counterpart(splice, &splice->values, instruction) = copy;
    }
}

// The callee's bindings follow those of the caller at the call.
static const VariableBinding *bindings_for(Splice *splice, const VariableBinding *original) {
    if (!original)
        return splice->call->bindings;
    if (!*counterpart(splice, &splice->bindings, original)) {
        VariableBinding copy = *original;
        Instruction *value = ir_resolve(original->value);
        copy.earlier = bindings_for(splice, original->earlier);
        copy.context = deepen(splice, original->context);
        copy.value = value && (OPCODES[value->opcode].flags & OPCODE_FLOATS)
                         ? value
                         : map_find(&splice->values, &value, sizeof value);
        if (value && ir_is_unused_parameter(value) && !splice->call->signature->parameters[value->index].size)
            copy.value = splice->call->operands[1 + value->index];
        *counterpart(splice, &splice->bindings, original) =
            arena_copy(&splice->caller->module->arena, &copy, sizeof copy);
    }
    return *counterpart(splice, &splice->bindings, original);
}

static void redirect(Splice *splice, Instruction *copy) {
    copy->bindings = bindings_for(splice, copy->bindings);
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        void **value = counterpart(splice, &splice->values, copy->operands[i]);
        copy->operands[i] = *value ? *value : (*value = ir_copy_instruction(splice->caller, copy->operands[i]));
        if (copy->opcode == OP_PHI)
            copy->incoming[i] = block_for(splice, copy->incoming[i]);
    }
    for (uint32_t i = 0; copy == copy->block->last && i < copy->exit.edge_count; i++)
        copy->exit.edges[i].target = block_for(splice, copy->exit.edges[i].target);
    if (copy->opcode == OP_RETURN)
        PUSH(&splice->arena, splice->returns, copy);
}

// Puts the variadic arguments of the inlined call in place of __builtin_va_arg_pack(), which is the last argument.
static void pass_arguments_on(Splice *splice, Instruction *inner, uint32_t named) {
    Arena *arena = &splice->caller->module->arena;
    const Instruction *outer = splice->call;
    Signature signature = *inner->signature;
    uint32_t kept = signature.count - 1, added = outer->signature->count - named;
    Instruction **operands = NEW_ARRAY(arena, Instruction *, inner->operand_count + added);
    signature.count = kept + added;
    signature.parameters = NEW_ARRAY(arena, Passing, signature.count);
    operands[0] = inner->operands[0];
    for (uint32_t i = 0; i < signature.count; i++) {
        const Instruction *source = i < kept ? inner : outer;
        uint32_t position = i < kept ? i : named + i - kept;
        signature.parameters[i] = source->signature->parameters[position];
        operands[1 + i] = source->operands[1 + position];
    }
    if (signature.result.size)
        operands[1 + signature.count] = inner->operands[inner->operand_count - 1];
    inner->operand_count += added - 1;
    inner->operands = operands;
    inner->signature = arena_copy(arena, &signature, sizeof signature);
}

static bool passes_on_arguments(const Instruction *call) {
    return call->opcode == OP_CALL && call->signature->count > call->signature->named_count &&
           ir_calls(call->operands[call->signature->count], QUERY_ARGUMENTS);
}

static void count_arguments(Splice *splice, Instruction *query, uint32_t named) {
    Builder builder = ir_builder_before(query);
    bool has_more = passes_on_arguments(splice->call); // those that the caller was given in its turn
    Instruction *count = ir_integer(splice->caller, IR_I32, splice->call->signature->count - named - has_more);
    if (has_more)
        count = ir_emit(&builder, OP_ADD, IR_I32, count, ir_call(&builder, ir_direct_callee(query), IR_I32, NULL, 0));
    ir_replace(query, count);
}

static void expand_variadic_arguments(Splice *splice, uint32_t named) {
    for (size_t i = 0; i < splice->copies.count; i++)
        if (passes_on_arguments(splice->copies.items[i]))
            pass_arguments_on(splice, splice->copies.items[i], named);
    for (size_t i = 0; i < splice->copies.count; i++) {
        Instruction *copy = splice->copies.items[i];
        if (ir_calls(copy, QUERY_ARGUMENT_COUNT))
            count_arguments(splice, copy, named);
        else if (ir_calls(copy, QUERY_ARGUMENTS))
            ir_replace(copy, ir_undefined(splice->caller, copy->type));
    }
}

static void join_returns(Splice *splice, Block *rest) {
    Instruction *call = splice->call;
    uint32_t count = (uint32_t)splice->returns.count, size = call->signature->result.size;
    Instruction *result = call->type != IR_VOID ? ir_phi(rest, call->type, count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        Instruction *ending = splice->returns.items[i];
        Builder builder = ir_builder_before(ending);
        if (size)
            ir_copy(&builder, call->operands[call->operand_count - 1], ending->operands[0], size);
        if (result) {
            result->operands[i] = ending->operands[0];
            result->incoming[i] = ending->block;
        }
        ir_make_jump(ending, rest);
    }
    ir_replace(call, result);
}

void inline_call(Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    Splice splice = {.call = call, .caller = call->block->function};
    splice.root = ir_context(splice.caller->module, (Context){call->context, callee->source_name, callee->location.file,
                                                              call->site, .location = call->location, call->scope});
    FOR_EACH_BLOCK (block, callee->function)
        copy_block(&splice, block);
    for (size_t i = 0; i < splice.copies.count; i++)
        redirect(&splice, splice.copies.items[i]);
    if (callee->function->signature.is_variadic)
        expand_variadic_arguments(&splice, callee->function->signature.count);
    Builder builder = ir_builder_before(call);
    builder.before = NULL;
    Block *rest = ir_split_block(call);
    ir_jump(&builder, block_for(&splice, callee->function->blocks.items[0]));
    join_returns(&splice, rest);
    arena_free(&splice.arena);
}
