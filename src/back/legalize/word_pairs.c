// GCC keeps a struct that travels in two general registers in memory, where it stores two words and then loads them as
// one vector, which must wait for the stores. So such a struct is passed as two integers, and returned as an __int128:
// the registers are the same.
#include "legalize.h"
#include "opt/opt.h"
#include "target/target.h"

enum { WORD = 8, WORD_BITS = 64, MOST_PAIRS = GENERAL_REGISTERS / 2 };

// The positions of the arguments to split, in order.
typedef struct Pairs {
    uint32_t positions[MOST_PAIRS], count;
} Pairs;

static bool is_pair(Passing passing) {
    return passing.size == 2 * WORD && passing.classes[0] == CLASS_INTEGER && passing.classes[1] == CLASS_INTEGER;
}

// A pair that finds only one register free goes on the stack whole, and so does every later one.
static Pairs find_pairs(const Signature *signature, InstructionSets sets) {
    Pairs pairs = {0};
    for (Signature before = {.parameters = signature->parameters}; before.count < signature->count; before.count++) {
        if (!is_pair(signature->parameters[before.count]))
            continue;
        if (count_registers(&before, sets).general + 2 > GENERAL_REGISTERS)
            break;
        pairs.positions[pairs.count++] = before.count;
    }
    return pairs;
}

static uint32_t new_position(const Pairs *pairs, uint32_t position) {
    uint32_t earlier = 0;
    while (earlier < pairs->count && pairs->positions[earlier] < position)
        earlier++;
    return position + earlier;
}

static bool is_split(const Pairs *pairs, uint32_t position) {
    return new_position(pairs, position + 1) == new_position(pairs, position) + 2;
}

static Signature split_signature(Arena *arena, const Signature *old, const Pairs *pairs) {
    Signature signature = *old;
    signature.count = new_position(pairs, old->count);
    signature.named_count = new_position(pairs, old->named_count);
    signature.parameters = NEW_ARRAY(arena, Passing, signature.count);
    for (uint32_t i = 0; i < old->count; i++)
        for (uint32_t to = new_position(pairs, i); to < new_position(pairs, i + 1); to++)
            signature.parameters[to] = is_split(pairs, i) ? (Passing){.type = IR_U64} : old->parameters[i];
    if (is_pair(old->result))
        signature.result = (Passing){.type = IR_U128};
    return signature;
}

static Instruction *load_word(Builder *builder, Instruction *pair, int word) {
    Instruction *load = ir_load(builder, IR_U64, ir_offset(builder, pair, (int64_t)word * WORD));
    load->memory.is_unaligned = true;
    return load;
}

static void store_word(Builder *builder, Instruction *pair, int word, Instruction *value) {
    ir_store(builder, ir_offset(builder, pair, (int64_t)word * WORD), ir_convert(builder, IR_U64, value))
        ->memory.is_unaligned = true;
}

static Instruction *shift_by_word(Builder *builder, Opcode shift, Instruction *value) {
    return ir_emit(builder, shift, IR_U128, ir_convert(builder, IR_U128, value),
                   ir_integer(builder->function, IR_I32, WORD_BITS));
}

static void split_call(Instruction *call, const Pairs *pairs) {
    Builder builder = ir_builder_before(call);
    Arena *arena = &builder.function->module->arena;
    const Signature *old = call->signature;
    Signature signature = split_signature(arena, old, pairs);
    Instruction **operands = NEW_ARRAY(arena, Instruction *, call->operand_count + pairs->count), **next = operands;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        bool splits = i && is_split(pairs, i - 1);
        *next++ = splits ? load_word(&builder, call->operands[i], 0) : call->operands[i];
        if (splits)
            *next++ = load_word(&builder, call->operands[i], 1);
    }
    call->signature = arena_copy(arena, &signature, sizeof signature);
    call->operands = operands;
    call->operand_count += pairs->count;
    if (!is_pair(old->result))
        return;
    Instruction *place = operands[--call->operand_count];
    call->type = IR_U128;
    builder.before = call->next;
    store_word(&builder, place, 0, call);
    store_word(&builder, place, 1, shift_by_word(&builder, OP_SHIFT_RIGHT, call));
}

// The slot has the parameter's place in the source, by which a debugger finds it.
static void split_parameter(Instruction *parameter, Passing passing) {
    Builder builder = ir_builder_before(parameter);
    Instruction *slot = ir_slot(builder.function, passing.size, MAXIMUM(passing.alignment, WORD), NULL), *words[2];
    slot->location = parameter->location;
    for (int i = 0; i < 2; i++) {
        words[i] = ir_emit(&builder, OP_PARAMETER, IR_U64, NULL, NULL);
        words[i]->index = parameter->index + (uint32_t)i;
    }
    while (builder.before->opcode == OP_PARAMETER || builder.before->opcode == OP_SLOT)
        builder.before = builder.before->next;
    for (int i = 0; i < 2; i++)
        store_word(&builder, slot, i, words[i]);
    ir_replace(parameter, slot);
}

static void split_return(Instruction *ending) {
    Builder builder = ir_builder_before(ending);
    Instruction *low = ir_convert(&builder, IR_U128, load_word(&builder, ending->operands[0], 0));
    Instruction *high = shift_by_word(&builder, OP_SHIFT_LEFT, load_word(&builder, ending->operands[0], 1));
    ending->operands[0] = ir_emit(&builder, OP_OR, IR_U128, low, high);
}

static const Instruction *before_shift(const Instruction *value, Opcode shift) {
    return value->opcode == shift && ir_equals(value->operands[1], WORD_BITS) ? value->operands[0] : NULL;
}

// The __int128 whose low word `value` holds, or NULL.
static Instruction *before_narrowing(const Instruction *value) {
    const Instruction *word = value && value->opcode == OP_CONVERT ? value->operands[0] : NULL;
    bool is_narrowed = word && word->opcode == OP_CONVERT && word->type == IR_U64;
    return is_narrowed && word->operands[0]->type == IR_U128 ? word->operands[0] : NULL;
}

// A result that is only passed on must stay whole, or GCC would see no tail call.
static bool rejoin_result(Instruction *ending, const void *unused) {
    (void)unused;
    if (ending->opcode != OP_RETURN || ending->operands[0]->opcode != OP_OR)
        return false;
    Instruction *const *words = ending->operands[0]->operands;
    Instruction *whole = before_narrowing(words[0]), *high = before_narrowing(before_shift(words[1], OP_SHIFT_LEFT));
    if (!whole || !high || before_shift(high, OP_SHIFT_RIGHT) != whole)
        return false;
    ending->operands[0] = whole;
    return true;
}

static bool split_uses(Function *function, InstructionSets sets) {
    const Signature old = function->signature;
    Pairs own = find_pairs(&old, sets);
    uint32_t known = function->value_count;
    bool has_changed = own.count || is_pair(old.result);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Pairs pairs = instruction->opcode == OP_CALL ? find_pairs(instruction->signature, sets) : (Pairs){0};
            if (instruction->opcode == OP_CALL && (pairs.count || is_pair(instruction->signature->result))) {
                split_call(instruction, &pairs);
                has_changed = true;
            } else if (instruction->opcode == OP_RETURN && is_pair(old.result)) {
                split_return(instruction);
            } else if (instruction->opcode == OP_PARAMETER && instruction->id < known) {
                uint32_t position = instruction->index;
                instruction->index = new_position(&own, position);
                if (is_split(&own, position))
                    split_parameter(instruction, old.parameters[position]);
            }
        }
    }
    if (has_changed)
        function->signature = split_signature(&function->module->arena, &old, &own);
    return has_changed;
}

void split_word_pairs(Function *function, const BackOptions *options) {
    bool returns_pair = is_pair(function->signature.result);
    if (!is_optimized(options, function) || function->symbol->options.is_unoptimized || has_tail_call(function) ||
        !split_uses(function, isa_of_command_line(&options->flags, function->symbol)))
        return;
    ir_tidy(function);
    split_copies(function);
    clean_function(function);
    if (returns_pair)
        rewrite_each(function, rejoin_result, NULL);
    remove_dead_code(function);
}
