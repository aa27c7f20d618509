// The analyses behind the features. Each takes time in proportion to the function's size, or nearly so.
#include "survey.h"
#include "vocabulary.h"

#include "predict/samples.h"

#include <string.h>

enum { LONGEST_PATH = 4, LONGEST_CHAIN = 6 };

// Parts of names, from the C library and from common habit. The first kind that matches wins.
static const struct {
    CalleeKind kind;
    const char *parts[12];
} NAME_PARTS[] = {
    {CALLEE_ERROR, {"err", "fail", "fatal", "abort", "warn", "panic", "raise", "throw", "invalid", "assert", "bad"}},
    {CALLEE_ALLOCATE, {"alloc", "grow", "resize", "expand", "dup", "new", "create", "mmap"}},
    {CALLEE_RELEASE, {"free", "destroy", "release", "close", "delete"}},
    {CALLEE_COMPARE, {"cmp", "compar", "equal"}},
    {CALLEE_SEARCH, {"chr", "strstr", "find", "search", "lookup", "getenv"}},
    {CALLEE_COPY, {"cpy", "memmove", "memset", "copy", "strcat"}},
    {CALLEE_OUTPUT, {"print", "put", "write", "flush", "emit"}},
    {CALLEE_INPUT, {"read", "getc", "gets", "scan", "fill", "open"}},
    {CALLEE_PREPARE, {"init", "setup", "reset"}},
};

CalleeKind callee_kind(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    if (!callee)
        return CALLEE_INDIRECT;
    if (callee->flags & (SYMBOL_NORETURN | SYMBOL_COLD))
        return callee->flags & SYMBOL_NORETURN ? CALLEE_NORETURN : CALLEE_ERROR;
    if (callee->function == call->block->function)
        return CALLEE_RECURSIVE;
    const char *name = callee->source_name ? callee->source_name : callee->name;
    for (size_t i = 0; i < COUNT_OF(NAME_PARTS); i++)
        for (const char *const *part = NAME_PARTS[i].parts; *part; part++)
            if (strstr(name, *part))
                return NAME_PARTS[i].kind;
    return callee->function ? CALLEE_LOCAL : CALLEE_EXTERNAL;
}

// Numbers the blocks in postorder of the reversed graph, from 1. Blocks that reach no end keep 0.
static Blocks order_backwards(Arena *arena, const Function *function, uint32_t *number) {
    Blocks order = {0}, stack = {0};
    size_t *visits = NEW_ARRAY(arena, size_t, function->blocks.count); // 1 + the predecessors walked
    FOR_EACH_BLOCK (end, function) {
        if (end->last->exit.edge_count)
            continue;
        visits[end->id] = 1;
        PUSH(arena, stack, end);
        while (stack.count) {
            Block *block = LAST(stack);
            if (visits[block->id] > block->predecessors.count) {
                PUSH(arena, order, POP(stack));
                number[block->id] = (uint32_t)order.count;
                continue;
            }
            Block *source = block->predecessors.items[visits[block->id]++ - 1];
            if (!visits[source->id]) {
                visits[source->id] = 1;
                PUSH(arena, stack, source);
            }
        }
    }
    return order;
}

// The iteration of Cooper, Harvey and Kennedy, under one imaginary end that has the highest number.
static const Block **find_post_dominators(Arena *arena, const Function *function) {
    uint32_t *number = NEW_ARRAY(arena, uint32_t, function->blocks.count);
    Blocks order = order_backwards(arena, function, number);
    uint32_t root = (uint32_t)order.count + 1, *parent = NEW_ARRAY(arena, uint32_t, root + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t own = root - 1; own > 0; own--) {
            const Instruction *ending = order.items[own - 1]->last;
            uint32_t common = ending->exit.edge_count ? 0 : root;
            for (uint32_t i = 0; i < ending->exit.edge_count && common != root; i++) {
                uint32_t other = number[ending->exit.edges[i].target->id];
                if (!parent[other])
                    continue;
                for (common = common ? common : other; common != other && MAXIMUM(common, other) != root;)
                    *(common < other ? &common : &other) = parent[MINIMUM(common, other)];
                common = MAXIMUM(common, other);
            }
            changed |= parent[own] != common;
            parent[own] = common;
        }
    }
    const Block **result = NEW_ARRAY(arena, const Block *, function->blocks.count);
    for (uint32_t own = 1; own < root; own++)
        result[order.items[own - 1]->id] = parent[own] == root ? NULL : order.items[parent[own] - 1];
    return result;
}

static Contents block_contents(const Survey *survey, const Block *block) {
    Contents contents = {.blocks = 1, .loops = is_loop_header(survey, block)};
    FOR_EACH_INSTRUCTION (instruction, block) {
        Opcode opcode = instruction->opcode;
        contents.bytes += operation_cost(operation_of(instruction)).bytes;
        contents.stores += opcode == OP_STORE || opcode == OP_COPY || opcode == OP_CLEAR;
        contents.returns += opcode == OP_RETURN;
        if (opcode == OP_CALL) {
            contents.calls++;
            contents.callee_kinds |= 1U << callee_kind(instruction);
        }
    }
    return contents;
}

static void add_contents(Contents *total, const Contents *part) {
    total->blocks += part->blocks;
    total->bytes += part->bytes;
    total->calls += part->calls;
    total->stores += part->stores;
    total->loops += part->loops;
    total->returns += part->returns;
    total->callee_kinds |= part->callee_kinds;
}

static bool follows_split(const Block *block, const Block *dominator) {
    for (size_t i = 0; is_decision(dominator->last) && i < block->predecessors.count; i++)
        if (block->predecessors.items[i] == dominator)
            return true;
    return false;
}

Survey survey_function(Arena *arena, const Function *function) {
    size_t count = function->blocks.count;
    Survey survey = {.function = function, .dominators = find_dominators(arena, function)};
    survey.loops = find_loops(arena, function, &survey.dominators);
    survey.post_dominator = find_post_dominators(arena, function);
    survey.own = NEW_ARRAY(arena, Contents, count);
    survey.dominated = NEW_ARRAY(arena, Contents, count);
    survey.split_depth = NEW_ARRAY(arena, uint32_t, count);
    survey.exit_count = NEW_ARRAY(arena, uint32_t, survey.loops.all.count);
    survey.in_loop = NEW_ARRAY(arena, Contents, survey.loops.all.count);
    FOR_EACH_BLOCK (block, function) {
        const Block *parent = survey.dominators.parent[block->id];
        survey.own[block->id] = survey.dominated[block->id] = block_contents(&survey, block);
        if (survey.loops.of_block[block->id])
            add_contents(&survey.in_loop[survey.loops.of_block[block->id]->id], &survey.own[block->id]);
        if (parent)
            survey.split_depth[block->id] = survey.split_depth[parent->id] + follows_split(block, parent);
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            if (leaves_loop(&survey, block, block->last->exit.edges[i].target))
                survey.exit_count[survey.loops.of_block[block->id]->id]++;
    }
    for (size_t id = count; --id > 0;)
        add_contents(&survey.dominated[survey.dominators.parent[id]->id], &survey.dominated[id]);
    return survey;
}

bool is_loop_header(const Survey *survey, const Block *block) {
    const Loop *loop = survey->loops.of_block[block->id];
    return loop && loop->header == block;
}

bool leaves_loop(const Survey *survey, const Block *source, const Block *target) {
    const Loop *loop = survey->loops.of_block[source->id];
    return loop && !loop_contains(&survey->loops, loop, target);
}

bool is_back_edge(const Survey *survey, const Block *source, const Block *target) {
    return dominates(&survey->dominators, target, source);
}

Contents edge_region(const Survey *survey, const Block *source, const Block *target) {
    // Predecessors are in block order, so a loop's ways in come before its back edges.
    bool has_one_way_in = target->predecessors.count == 1 || target->predecessors.items[1]->id >= target->id;
    return has_one_way_in && !is_back_edge(survey, source, target) ? survey->dominated[target->id] : (Contents){0};
}

Path follow_edge(const Survey *survey, const Block *source, const Block *target) {
    Path path = {.end = target, .before_end = source};
    for (int length = 1;; length++) {
        if (!path.join && path.end->predecessors.count > 1) {
            path.join = path.end;
            path.before_join = path.before_end;
        }
        path.callee_kinds |= survey->own[path.end->id].callee_kinds;
        if (length == LONGEST_PATH || path.end->last->opcode != OP_JUMP)
            return path;
        path.before_end = path.end;
        path.end = path.end->last->exit.edges[0].target;
    }
}

static bool is_fixed(const Instruction *value) { return value->opcode == OP_CONSTANT || value->opcode == OP_ADDRESS; }

Test edge_test(const Instruction *branch, uint32_t edge) {
    const Instruction *condition = branch->operands[0];
    bool holds = edge == 0;
    for (int i = 0; i < LONGEST_CHAIN && condition->opcode == OP_NOT; i++, holds = !holds)
        condition = condition->operands[0];
    if (!(OPCODES[condition->opcode].flags & OPCODE_COMPARES))
        return (Test){holds ? OP_NOT_EQUAL : OP_EQUAL, condition, NULL};
    Test test = {holds ? condition->opcode : ir_invert_comparison(condition->opcode), condition->operands[0],
                 condition->operands[1]};
    return is_fixed(test.left) ? (Test){ir_swap_comparison(test.relation), test.right, test.left} : test;
}
