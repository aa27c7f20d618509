// Bounds loops whose start or limit is not a constant, but lies in a range: `n & 15`, a byte, or a parameter whose
// callers are all known. The exact trip count is taken with the worst ends of the ranges put in their place.
#include "wcet/wcet.h"

enum { DEEPEST_RANGE = 6, MOST_CALLERS = 64, MOST_RANGED_TRIPS = 1 << 16, MOST_OUTER_TRIPS = 4096 };

// The loops are those of the function that is being bounded.
typedef struct Knowledge {
    const CallGraph *graph;
    const Function *function;
    const Loops *loops;
    const Dominators *dominators;
    const Instruction *call;   // the only one of the function that counts, or NULL
    const Instruction *pinned; // a value that is taken to be `pin`, or NULL
    Int128 pin;
} Knowledge;

ValueRange type_range(IrType type) {
    Int128 half = type == IR_BOOL ? 1 : (Int128)1 << (8 * ir_type_size(type) - 1);
    return ir_is_signed(type) ? (ValueRange){-half, half - 1} : (ValueRange){0, 2 * half - 1};
}

static bool has_range(IrType type) { return type == IR_BOOL || (ir_is_integer(type) && ir_type_size(type) <= 8); }
static ValueRange unite(ValueRange a, ValueRange b) {
    return (ValueRange){MINIMUM(a.low, b.low), MAXIMUM(a.high, b.high)};
}

bool callers_are_known(const CallGraph *graph, const Symbol *function) {
    return function->linkage == LINKAGE_INTERNAL && !graph->is_address_taken[function->id] &&
           !(function->flags & (SYMBOL_USED | SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR));
}

static ValueRange range_of(const Knowledge *known, const Instruction *value, int depth);

static ValueRange parameter_range(const Knowledge *known, const Instruction *parameter, int depth) {
    const Function *function = parameter->block->function;
    const Instructions *calls = &known->graph->calls_to[function->symbol->id];
    ValueRange all = type_range(parameter->type), range = {all.high, all.low};
    if (!callers_are_known(known->graph, function->symbol) || !calls->count || calls->count > MOST_CALLERS)
        return all;
    for (size_t i = 0; i < calls->count && (range.low > all.low || range.high < all.high); i++) {
        if (!ir_signatures_match(calls->items[i]->signature, &function->signature) ||
            calls->items[i]->operands[1 + parameter->index]->type != parameter->type)
            return all;
        if (!known->call || function != known->function || calls->items[i] == known->call)
            range = unite(range, range_of(known, calls->items[i]->operands[1 + parameter->index], depth));
    }
    return range;
}

// As if the arithmetic had no limits; range_of checks that it fits the type.
static ValueRange binary_range(Opcode opcode, ValueRange left, ValueRange right, ValueRange all) {
    bool is_positive_constant = right.low == right.high && right.low > 0;
    if (opcode == OP_ADD)
        return (ValueRange){left.low + right.low, left.high + right.high};
    if (opcode == OP_SUBTRACT)
        return (ValueRange){left.low - right.high, left.high - right.low};
    if (opcode == OP_AND && (left.low >= 0 || right.low >= 0))
        return (ValueRange){0, MINIMUM(left.low >= 0 ? left.high : all.high, right.low >= 0 ? right.high : all.high)};
    if (opcode == OP_REMAINDER && right.low > 0)
        return (ValueRange){left.low < 0 ? 1 - right.high : 0, right.high - 1};
    if (opcode == OP_DIVIDE && is_positive_constant)
        return (ValueRange){left.low / right.low, left.high / right.low};
    if (opcode == OP_MULTIPLY && is_positive_constant && right.low <= INT32_MAX)
        return (ValueRange){left.low * right.low, left.high * right.low};
    if (opcode == OP_SHIFT_RIGHT && is_positive_constant && right.low < 64 && all.high >> right.low)
        return (ValueRange){left.low >> right.low, left.high >> right.low};
    return all;
}

// Follows conversions and added constants back to a phi of the header, and sums the constants.
static Instruction *counter_of(Instruction *value, const Block *header, Int128 *sum) {
    *sum = 0;
    for (; value->opcode != OP_PHI; value = value->operands[0]) {
        if ((value->opcode == OP_ADD || value->opcode == OP_SUBTRACT) && value->operands[1]->opcode == OP_CONSTANT &&
            has_range(value->type)) {
            Int128 step = ir_wrap(ir_integer_type(ir_type_size(value->type), true), value->operands[1]->number.integer);
            *sum += value->opcode == OP_ADD ? step : -step;
        } else if (value->opcode != OP_CONVERT) {
            return NULL;
        }
    }
    return value->block == header && has_range(value->type) ? value : NULL;
}

// The counter of a loop with an exact trip count, such as the outer one of a triangular nest.
typedef struct Course {
    Int128 first, step;
    uint64_t count;
} Course;

static bool counter_course(const Knowledge *known, const Instruction *phi, Course *course) {
    const Loop *loop = phi->block->function == known->function ? known->loops->of_block[phi->block->id] : NULL;
    if (!loop || loop->header != phi->block || phi->operand_count != 2 || phi->block->last->opcode != OP_BRANCH)
        return false;
    int outside = loop_contains(known->loops, loop, phi->incoming[0]);
    const Instruction *test = phi->block->last->operands[0], *start = phi->operands[outside];
    uint64_t count;
    Int128 offset, step;
    if (!loop_exit_count(known->loops, known->dominators, loop, phi->block, &count) ||
        counter_of(test->operands[0], phi->block, &offset) != phi ||
        counter_of(phi->operands[!outside], phi->block, &step) != phi || start->opcode != OP_CONSTANT)
        return false;
    *course = (Course){start->number.integer, step, count};
    return true;
}

static ValueRange range_of(const Knowledge *known, const Instruction *value, int depth) {
    ValueRange all = type_range(value->type), range = all;
    if (value->opcode == OP_CONSTANT)
        return (ValueRange){value->number.integer, value->number.integer};
    if (depth++ == DEEPEST_RANGE)
        return all;
    Course course;
    if (value == known->pinned)
        return (ValueRange){known->pin, known->pin};
    if (value->opcode == OP_PHI && counter_course(known, value, &course)) {
        Int128 last = course.first + course.count * course.step;
        return (ValueRange){MINIMUM(course.first, last), MAXIMUM(course.first, last)};
    }
    bool has_ranged_operands = value->operand_count > 0;
    for (uint32_t i = 0; i < value->operand_count; i++)
        has_ranged_operands &= has_range(value->operands[i]->type);
    if (value->opcode == OP_PARAMETER) {
        Knowledge unpinned = *known; // through recursion, it could reach the pinned value of another call
        unpinned.pinned = NULL;
        range = parameter_range(&unpinned, value, depth);
    } else if (has_ranged_operands && (value->opcode == OP_CONVERT || value->opcode == OP_PHI)) {
        // A phi may hold what the pinned value was on an earlier trip.
        Knowledge unpinned = *known;
        unpinned.pinned = value->opcode == OP_PHI ? NULL : known->pinned;
        known = &unpinned;
        range = range_of(known, value->operands[0], depth);
        for (uint32_t i = 1; i < value->operand_count && (range.low > all.low || range.high < all.high); i++)
            range = unite(range, range_of(known, value->operands[i], depth));
    } else if (has_ranged_operands && value->operand_count == 2 && OPCODES[value->opcode].flags & OPCODE_PURE) {
        range = binary_range(value->opcode, range_of(known, value->operands[0], depth),
                             range_of(known, value->operands[1], depth), all);
    }
    return range.low >= all.low && range.high <= all.high ? range : all;
}

ValueRange value_range(const CallGraph *graph, const Instruction *value) {
    return range_of(&(Knowledge){.graph = graph}, value, 0);
}

// With steps of one, a start inside the range joins the course from one of its ends.
static bool count_from_range(const Knowledge *known, const Loop *loop, const Block *exiting, Instruction *phi,
                             uint64_t *count) {
    if (loop_exit_count(known->loops, known->dominators, loop, exiting, count))
        return true;
    if (phi->operand_count != 2)
        return false;
    int outside = loop_contains(known->loops, loop, phi->incoming[0]);
    Instruction *start = phi->operands[outside];
    Int128 step;
    if (counter_of(phi->operands[!outside], loop->header, &step) != phi || (step != 1 && step != -1))
        return false;
    ValueRange range = range_of(known, start, 0);
    uint64_t counts[2] = {0, 0};
    bool is_counted = true;
    for (int end = 0; end < 2 && is_counted; end++) {
        phi->operands[outside] = ir_integer(exiting->function, phi->type, end ? range.high : range.low);
        is_counted = loop_exit_count(known->loops, known->dominators, loop, exiting, &counts[end]);
    }
    phi->operands[outside] = start;
    *count = MAXIMUM(counts[0], counts[1]);
    return is_counted;
}

static bool exit_bound(Knowledge known, const Loop *loop, const Block *exiting, uint64_t *count) {
    const Loops *loops = known.loops;
    const Dominators *dominators = known.dominators;
    if (loop_exit_count(loops, dominators, loop, exiting, count))
        return true;
    Instruction *test = exiting->last->opcode == OP_BRANCH ? exiting->last->operands[0] : NULL;
    if (!test || !(OPCODES[test->opcode].flags & OPCODE_COMPARES) || !has_range(test->operands[0]->type))
        return false;
    Int128 offset;
    bool is_swapped = !counter_of(test->operands[0], loop->header, &offset);
    Instruction *phi = counter_of(test->operands[is_swapped], loop->header, &offset),
                *limit = test->operands[!is_swapped];
    Opcode stay = is_swapped ? ir_swap_comparison(test->opcode) : test->opcode;
    if (!loop_contains(loops, loop, exiting->last->exit.edges[0].target))
        stay = ir_invert_comparison(stay);
    if (!phi || stay == OP_EQUAL || (stay == OP_NOT_EQUAL && limit->opcode != OP_CONSTANT))
        return false;
    // The loop stays no longer than it would against the farthest limit, even if the limit changes as it runs.
    ValueRange range = range_of(&known, limit, 0);
    test->operands[!is_swapped] =
        ir_integer(exiting->function, limit->type, stay == OP_LESS || stay == OP_LESS_EQUAL ? range.high : range.low);
    bool is_counted = count_from_range(&known, loop, exiting, phi, count);
    test->operands[!is_swapped] = limit;
    // A bound that comes from the width of an int is true, but a pragma is what the user wants there.
    return is_counted && *count <= MOST_RANGED_TRIPS;
}

bool loop_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, uint64_t *count) {
    return exit_bound((Knowledge){graph, exiting->function, loops, .dominators = dominators}, loop, exiting, count);
}

bool call_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, const Instruction *call, uint64_t *count) {
    return exit_bound((Knowledge){graph, exiting->function, loops, dominators, .call = call}, loop, exiting, count);
}

// Adds up the bounds with the outer counter at each of its values. The outer loop tests first, so the inner one is
// entered at most once for each.
bool nest_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, uint64_t *count, uint64_t *entries) {
    Knowledge known = {graph, exiting->function, loops, .dominators = dominators};
    uint64_t most = 0;
    if (!loop->parent || loops->has_irreducible_cycle || !exit_bound(known, loop, exiting, &most))
        return false;
    for (const Instruction *phi = loop->parent->header->first; phi->opcode == OP_PHI; phi = phi->next) {
        Course course;
        if (!counter_course(&known, phi, &course) || course.count > MOST_OUTER_TRIPS)
            continue;
        known.pinned = phi;
        *count = 0;
        *entries = course.count;
        for (uint64_t trip = 0, own; trip < course.count; trip++) {
            known.pin = course.first + trip * course.step;
            *count += exit_bound(known, loop, exiting, &own) ? MINIMUM(own, most) : most;
        }
        return *count < most * course.count;
    }
    return false;
}
