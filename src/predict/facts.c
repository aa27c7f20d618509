// What the rest of the module says of a tested value: what a callee returns, what callers pass, what is stored in a
// variable or a member. None of it is proof. Each source gives the shares of its values that would take an edge, and
// not.
#include "profile/keys.h"
#include "schema.h"

#include <string.h>

enum { KEPT_VALUES = 12, KEPT_PARAMETERS = 8, DOMINATORS_SEARCHED = 8, STORES_SEARCHED = 32 };

typedef struct Values {
    uint32_t count;
    const Instruction *items[KEPT_VALUES];
} Values;

typedef struct SymbolFacts {
    Values *returned, *stored, *passed[KEPT_PARAMETERS];
    const Instruction *last_returned; // by the last `return` in the source
    uint32_t last_line, size, callers;
    bool returns, reports_error;
} SymbolFacts;

struct ModuleFacts {
    Arena *arena;
    SymbolFacts *symbols;
    Map members; // by alias tag
};

static void note_value(Arena *arena, Values **values, const Instruction *value) {
    *values = *values ? *values : NEW(arena, Values);
    value = without_conversions(value);
    bool is_phi = value->opcode == OP_PHI;
    for (uint32_t i = 0; i < (is_phi ? value->operand_count : 1) && (*values)->count < KEPT_VALUES; i++)
        (*values)->items[(*values)->count++] = is_phi ? value->operands[i] : value;
}

static void note_instruction(ModuleFacts *facts, SymbolFacts *own, const Instruction *instruction) {
    const Symbol *callee = ir_direct_callee(instruction);
    own->size += instruction_size(instruction);
    own->returns |= instruction->opcode == OP_RETURN;
    if (callee) {
        SymbolFacts *called = &facts->symbols[callee->id];
        called->callers++;
        for (uint32_t i = 0; callee->function && i < MINIMUM(instruction->signature->count, KEPT_PARAMETERS); i++)
            note_value(facts->arena, &called->passed[i], instruction->operands[i + 1]);
        own->reports_error |= !instruction->block->id && callee_kind(instruction) == CALLEE_ERROR;
    } else if (instruction->opcode == OP_RETURN && instruction->operand_count) {
        note_value(facts->arena, &own->returned, instruction->operands[0]);
        if (instruction->location.line >= own->last_line) {
            own->last_line = instruction->location.line;
            own->last_returned = instruction->operands[0];
        }
    } else if (instruction->opcode == OP_STORE && instruction->operands[0]->opcode == OP_ADDRESS) {
        note_value(facts->arena, &facts->symbols[instruction->operands[0]->symbol->id].stored,
                   instruction->operands[1]);
    } else if (instruction->opcode == OP_STORE && instruction->memory.alias >= ALIAS_FIRST_MEMBER_TAG) {
        Values *stored = map_find(&facts->members, &instruction->memory.alias, sizeof(uint32_t));
        note_value(facts->arena, &stored, instruction->operands[1]);
        *map_place(facts->arena, &facts->members, &instruction->memory.alias, sizeof(uint32_t)) = stored;
    }
}

const ModuleFacts *gather_facts(Arena *arena, const Module *module) {
    ModuleFacts *facts = NEW(arena, ModuleFacts);
    *facts = (ModuleFacts){arena, .symbols = NEW_ARRAY(arena, SymbolFacts, module->symbols.count)};
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                note_instruction(facts, &facts->symbols[function->symbol->id], instruction);
    return facts;
}

typedef struct Question {
    const Instruction *ending;
    uint32_t edge;
    Test test;
    Rows *rows;
} Question;

enum { TAKES, AVOIDS, CANNOT_TELL };

static int judge_number(const Question *question, Int128 number) {
    Test test = question->test;
    if (question->ending->opcode == OP_SWITCH)
        return ir_switch_edge(question->ending, (int64_t)number) == question->edge ? TAKES : AVOIDS;
    if (ir_is_float(test.left->type) || (test.right && test.right->opcode != OP_CONSTANT))
        return CANNOT_TELL;
    Number holds, value = {.integer = test.left->type == IR_BOOL ? number != 0 : ir_wrap(test.left->type, number)};
    ir_fold(test.relation, test.left->type, value, test.right ? test.right->number : (Number){0}, &holds);
    return holds.integer ? TAKES : AVOIDS;
}

static int judge(const Question *question, const Instruction *value) {
    enum { SOME_ADDRESS = 1 << 20 };
    if (value->opcode == OP_CONSTANT && !ir_is_float(value->type) && !ir_is_vector(value->type))
        return judge_number(question, value->number.integer);
    bool is_address = value->opcode == OP_ADDRESS || value->opcode == OP_SLOT || value->opcode == OP_ELEMENT;
    return is_address ? judge_number(question, SOME_ADDRESS) : CANNOT_TELL;
}

static void put_verdict(const Question *question, FactSource source, int verdict) {
    if (verdict != CANNOT_TELL)
        put_feature(question->rows, OPTION_FACT + source * VERDICT_COUNT + (uint32_t)verdict, 1);
}

static void put_shares(const Question *question, FactSource source, const Values *values) {
    double counts[CANNOT_TELL + 1] = {0};
    for (uint32_t i = 0; values && i < values->count; i++)
        counts[judge(question, values->items[i])]++;
    for (uint32_t verdict = 0; values && verdict < VERDICT_COUNT; verdict++)
        put_feature(question->rows, OPTION_FACT + source * VERDICT_COUNT + verdict, counts[verdict] / values->count);
}

static void describe_variable(const Question *question, const ModuleFacts *facts, const Instruction *load) {
    const Symbol *variable = load->operands[0]->symbol;
    const Values *stored = facts->symbols[variable->id].stored;
    unsigned char bytes[sizeof(Int128)] = {0};
    if (variable->data_size)
        memcpy(bytes, variable->data, MINIMUM(variable->data_size, sizeof bytes));
    put_shares(question, FACT_IS_STORED, stored);
    if (ir_is_integer(load->type) || load->type == IR_PTR || load->type == IR_BOOL)
        put_verdict(
            question, stored ? FACT_IS_INITIAL : FACT_IS_UNCHANGED,
            judge_number(question, variable->relocations.count ? 1 : ir_number_from_bytes(load->type, bytes).integer));
}

// The nearest test or assignment of the same value on the way here.
static void describe_history(const Question *question, const Survey *survey, const Instruction *tested) {
    const Block *block = question->ending->block;
    for (int i = 0; i < DOMINATORS_SEARCHED && block; i++) {
        const Instruction *step = tested->opcode == OP_LOAD ? block->last : NULL;
        for (int j = 0; step && j < STORES_SEARCHED; j++, step = step->previous)
            if (step->opcode == OP_STORE && look_alike(step->operands[0], tested->operands[0]) &&
                (i || step->id < tested->id)) {
                put_verdict(question, FACT_IS_ASSIGNED, judge(question, step->operands[1]));
                return;
            }
        const Block *parent = survey->dominators.parent[block->id];
        if (parent && parent->last->opcode == OP_BRANCH && block->predecessors.count == 1) {
            Test known = edge_test(parent->last, parent->last->exit.edges[1].target == block), test = question->test;
            bool has_same_limit =
                known.right && test.right ? look_alike(known.right, test.right) : known.right == test.right;
            if (look_alike(known.left, tested) && has_same_limit && question->ending->opcode == OP_BRANCH &&
                (known.relation == test.relation || known.relation == ir_invert_comparison(test.relation))) {
                put_verdict(question, FACT_IS_TESTED, known.relation == test.relation ? TAKES : AVOIDS);
                return;
            }
        }
        block = parent;
    }
}

void describe_facts(const Survey *survey, const Instruction *ending, uint32_t edge, Test test, Rows *rows) {
    const ModuleFacts *facts = survey->facts;
    const Question question = {ending, edge, test, rows};
    const Instruction *tested = without_conversions(test.left);
    const Symbol *callee = ir_direct_callee(tested);
    if (callee) {
        const SymbolFacts *called = &facts->symbols[callee->id];
        put_shares(&question, FACT_IS_RETURNED, called->returned);
        if (called->last_returned)
            put_verdict(&question, FACT_IS_RETURNED_LAST, judge(&question, called->last_returned));
    } else if (tested->opcode == OP_PARAMETER && tested->index < KEPT_PARAMETERS) {
        put_shares(&question, FACT_IS_PASSED, facts->symbols[survey->function->symbol->id].passed[tested->index]);
    } else if (tested->opcode == OP_PHI) {
        Values merged = {0};
        note_value(NULL, &(Values *){&merged}, tested);
        put_shares(&question, FACT_IS_MERGED, &merged);
    } else if (tested->opcode == OP_LOAD && tested->operands[0]->opcode == OP_ADDRESS) {
        describe_variable(&question, facts, tested);
    } else if (tested->opcode == OP_LOAD) {
        put_shares(&question, FACT_IS_STORED, map_find(&facts->members, &tested->memory.alias, sizeof(uint32_t)));
    }
    describe_history(&question, survey, tested);
}

void describe_first_call(const Survey *survey, const Block *target, uint32_t side, Rows *rows) {
    const Instruction *call = target->predecessors.count == 1 ? target->first : NULL;
    for (int i = 0; call && call->opcode != OP_CALL; i++)
        call = i < STORES_SEARCHED ? call->next : NULL;
    const Symbol *callee = call ? ir_direct_callee(call) : NULL;
    if (!callee)
        return;
    const SymbolFacts *called = &survey->facts->symbols[callee->id];
    put_feature(rows, OPTION_CALLEE_SIZE + side, compress_count(called->size) / 2);
    put_feature(rows, OPTION_CALLEE_CALLERS + side, compress_count(called->callers));
    put_feature(rows, OPTION_CALLEE_FAILS + side, callee->function && (!called->returns || called->reports_error));
    put_feature(rows, OPTION_CALLEE_VARIADIC + side, call->signature->is_variadic);
}
