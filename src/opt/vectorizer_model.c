// What vectorizing and unswitching are likely to do to each innermost loop. These are rough models of GCC with SSE2.
#include "opt/budget.h"
#include "support/parameters.h"

#include <math.h>

enum { VECTOR_BYTES = 16, LONGEST_REDUCTION = 8, LONGEST_STEP = 40 };

// How a value changes from one trip to the next.
typedef enum Motion { MOTION_NONE, MOTION_STEADY, MOTION_ANY } Motion;

typedef struct Evolution {
    Motion motion;
    double step; // NAN unless it is a constant
} Evolution;

typedef struct Scan {
    const Loops *loops;
    const Loop *loop;
    Evolution *courses; // by value id
    uint32_t size, exits, fixed_tests, calls;
    uint32_t narrowest, widest; // element, in bytes
    double accesses, scattered_accesses;
    bool gathers, resists; // the vectorizer
    uint32_t stores, short_copies;
} Scan;

static bool is_inside(const Scan *scan, const Instruction *value) {
    return value->block && scan->loops->of_block[value->block->id] == scan->loop;
}

static Evolution course_of(const Scan *scan, const Instruction *value) {
    return is_inside(scan, value) ? scan->courses[value->id] : (Evolution){0};
}

static double constant_or_nan(const Instruction *value) {
    if (value->opcode != OP_CONSTANT || !ir_is_integer(value->type))
        return NAN;
    return (double)ir_wrap(ir_integer_type(ir_type_size(value->type), true), value->number.integer);
}

static bool is_sum(const Instruction *value) {
    return value->opcode == OP_ADD || value->opcode == OP_SUBTRACT || value->opcode == OP_ELEMENT;
}

// Of its second operand.
static double weight_in_sum(const Instruction *sum) {
    return sum->opcode == OP_ELEMENT ? (double)sum->scale : sum->opcode == OP_ADD ? 1 : -1;
}

static Evolution course_of_phi(const Scan *scan, const Instruction *phi) {
    const Instruction *next = phi->operands[phi->operand_count - 1];
    double step = 0;
    for (int i = 0; i < LONGEST_STEP && next != phi && phi->block == scan->loop->header && !ir_is_float(phi->type);
         i++) {
        bool steps = is_sum(next) && !is_inside(scan, without_conversions(next->operands[1]));
        if (!steps && next->opcode != OP_CONVERT)
            break;
        if (steps)
            step += constant_or_nan(next->operands[1]) * weight_in_sum(next);
        next = next->operands[0];
    }
    return next == phi ? (Evolution){MOTION_STEADY, step} : (Evolution){MOTION_ANY, NAN};
}

static Evolution find_course(const Scan *scan, const Instruction *value) {
    if (value->opcode == OP_PHI)
        return course_of_phi(scan, value);
    if (!value->operand_count || !((OPCODES[value->opcode].flags & OPCODE_PURE) || value->opcode == OP_LOAD))
        return (Evolution){MOTION_ANY, NAN};
    const Instruction *first = value->operands[0], *last = value->operands[value->operand_count - 1];
    Evolution left = course_of(scan, first), right = course_of(scan, last);
    Motion motion = MAXIMUM(left.motion, right.motion);
    if (motion != MOTION_STEADY)
        return (Evolution){motion, motion == MOTION_NONE ? 0 : NAN};
    if (value->opcode == OP_CONVERT && !ir_is_float(value->type))
        return left;
    if (is_sum(value))
        return (Evolution){motion, left.step + right.step * weight_in_sum(value)};
    if (value->opcode == OP_MULTIPLY && left.motion != right.motion)
        return (Evolution){motion,
                           left.motion ? left.step * constant_or_nan(last) : right.step * constant_or_nan(first)};
    if (value->opcode == OP_SHIFT_LEFT && !right.motion)
        return (Evolution){motion, left.step * exp2(constant_or_nan(last))};
    return (Evolution){MOTION_ANY, NAN};
}

// Whether the address starts at a variable distance back from some other, as the source of a decompressor's match does.
static bool looks_back(const Scan *scan, const Instruction *address) {
    for (int i = 0; i < LONGEST_REDUCTION; i++) {
        if (address->opcode == OP_ELEMENT && !is_inside(scan, address) && address->operands[1]->block &&
            (address->scale < 0 || without_conversions(address->operands[1])->opcode == OP_NEGATE))
            return true;
        if (address->opcode != OP_ELEMENT && address->opcode != OP_PHI)
            break;
        address = address->operands[0];
    }
    return false;
}

// Whoever copies by unaligned words, or from just behind, and not with memcpy, expects few trips or an overlap.
static bool is_short_copy(const Scan *scan, const Instruction *store) {
    const Instruction *load = without_conversions(store->operands[1]);
    return load->opcode == OP_LOAD && is_inside(scan, load) &&
           ((load->memory.is_unaligned && ir_type_size(load->type) >= 4) ||
            (ir_type_size(load->type) == 1 && looks_back(scan, load->operands[0])));
}

static void scan_access(Scan *scan, const Instruction *access, bool is_conditional) {
    Evolution address = course_of(scan, access->operands[0]);
    uint32_t size = ir_type_size(access->opcode == OP_LOAD ? access->type : access->operands[1]->type);
    scan->resists |= access->memory.is_volatile || size > 8 || (is_conditional && address.motion) ||
                     (access->opcode == OP_STORE && address.motion == MOTION_ANY);
    if (!address.motion)
        return;
    scan->accesses++;
    scan->stores += access->opcode == OP_STORE;
    scan->short_copies += access->opcode == OP_STORE && is_short_copy(scan, access);
    scan->gathers |= address.motion == MOTION_ANY;
    // Wide elements at a fixed distance are mostly the members of one group, which travel together.
    scan->scattered_accesses += fabs(address.step) == size                        ? 0
                                : size >= 4 && fabs(address.step) <= VECTOR_BYTES ? 0.25
                                                                                  : 1;
    scan->narrowest = MINIMUM(scan->narrowest, size);
    scan->widest = MAXIMUM(scan->widest, size);
}

static void scan_ending(Scan *scan, const Instruction *ending) {
    const Instruction *test = ending->operands[0];
    bool is_fixed = !course_of(scan, test).motion;
    scan->fixed_tests += is_fixed && ending->opcode == OP_BRANCH;
    scan->resists |= ending->opcode == OP_SWITCH;
    for (uint32_t i = 0; i < ending->exit.edge_count && !is_fixed; i++) {
        if (scan->loops->of_block[ending->exit.edges[i].target->id] == scan->loop)
            continue;
        scan->exits++;
        scan->resists |= !(OPCODES[test->opcode].flags & OPCODE_COMPARES) ||
                         course_of(scan, test->operands[0]).motion == MOTION_ANY ||
                         course_of(scan, test->operands[1]).motion == MOTION_ANY;
    }
}

// A value may be carried from trip to trip only if it is summed up in some way.
static bool is_reduction(const Instruction *phi, const Instruction *next, Opcode operation, int depth) {
    next = without_conversions(next);
    Opcode opcode = next->opcode == OP_SUBTRACT ? OP_ADD : next->opcode;
    bool accumulates = (OPCODES[opcode].flags & OPCODE_COMMUTES) && (operation == OP_PHI || operation == opcode);
    if (next == phi || !depth || next->operand_count != 2 || !(accumulates || opcode == OP_PHI))
        return next == phi;
    operation = accumulates ? opcode : operation;
    return is_reduction(phi, next->operands[0], operation, depth - 1) ||
           is_reduction(phi, next->operands[1], operation, depth - 1);
}

static void scan_instruction(Scan *scan, const Instruction *value, bool is_conditional) {
    Opcode opcode = value->opcode;
    Evolution course = scan->courses[value->id] = find_course(scan, value);
    if (opcode == OP_LOAD || opcode == OP_STORE) {
        scan_access(scan, value, is_conditional);
    } else if (opcode == OP_BRANCH || opcode == OP_SWITCH) {
        scan_ending(scan, value);
    } else if (opcode == OP_CALL) {
        scan->calls++;
        scan->resists |= !ir_direct_callee(value) || !ir_builtin_function(ir_direct_callee(value)) ||
                         !(ir_direct_callee(value)->flags & SYMBOL_CONST);
    } else if (course.motion == MOTION_ANY && opcode != OP_JUMP && opcode != OP_FACT) {
        bool divides =
            (opcode == OP_DIVIDE || opcode == OP_REMAINDER) && !ir_is_float(value->type) && value->operands[1]->block;
        bool shifts =
            (opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT) && course_of(scan, value->operands[1]).motion;
        scan->resists |= divides || shifts || opcode >= OP_SIMD ||
                         (opcode >= OP_LEADING_ZEROS && opcode <= OP_COUNT_ONES) ||
                         (opcode == OP_PHI && value->block == scan->loop->header &&
                          !is_reduction(value, value->operands[value->operand_count - 1], OP_PHI, LONGEST_REDUCTION));
        // GCC keeps sums and masks of small integers narrow.
        if (ir_is_float(value->type) || opcode == OP_PHI || opcode == OP_MULTIPLY || opcode == OP_DIVIDE ||
            ir_type_size(value->type) > 4)
            scan->widest = MAXIMUM(scan->widest, MINIMUM(ir_type_size(value->type), 8));
    }
}

// The instructions that a trip is expected to skip.
static double skipped_size(const Scan *scan, const double *frequencies) {
    double skipped = 0, trips = frequencies[scan->loop->header->id];
    for (size_t i = 0; trips > 0 && i < scan->loop->blocks.count; i++)
        skipped += block_size(scan->loop->blocks.items[i]) * (1 - frequencies[scan->loop->blocks.items[i]->id] / trips);
    return skipped;
}

static LoopEstimate look_at(Scan *scan, const Dominators *dominators, const double *frequencies) {
    const Block *latch = LAST(scan->loop->header->predecessors);
    for (size_t i = 0; i < scan->loop->blocks.count; i++) {
        const Block *block = scan->loop->blocks.items[i];
        scan->size += block_size(block);
        FOR_EACH_INSTRUCTION (value, block)
            scan_instruction(scan, value, !scan->fixed_tests && !dominates(dominators, block, latch));
    }
    double tests = scan->size <= whole_parameter(PARAM_UNSWITCH_SIZE)
                       ? MINIMUM(scan->fixed_tests, whole_parameter(PARAM_UNSWITCH_TESTS))
                       : 0,
           size = MAXIMUM(scan->size, 1);
    LoopEstimate estimate = {MINIMUM(2 * tests / size, 0.5), .growth = 0.7 * tests};
    // GCC can join stores that both arms make, so such a loop may be vectorized though it seems to resist.
    if (!scan->fixed_tests && !scan->calls && scan->exits == 1 && scan->stores &&
        skipped_size(scan, frequencies) > whole_parameter(PARAM_VECTORIZE_SHORTCUT))
        return (LoopEstimate){.growth = 1, .has_shortcut = true};
    if (scan->resists || scan->exits != 1 || scan->accesses == 0)
        return estimate;
    double scattered = scan->scattered_accesses / scan->accesses, parts = (double)scan->widest / scan->narrowest;
    double cost = scan->widest * (1.25 + 2.5 * scattered) / VECTOR_BYTES;
    estimate.gain = MAXIMUM(estimate.gain, scan->gathers ? 0.02 : MAXIMUM(1 - cost, 0.1));
    if ((estimate.is_short_copy = scan->stores && scan->short_copies == scan->stores))
        estimate.gain = 0;
    estimate.growth = (1 + estimate.growth) *
                          (1 + 1.5 * parts * (1 + 2 * scattered) + whole_parameter(PARAM_VECTORIZE_SETUP) / size) -
                      1;
    estimate.lanes = scan->scattered_accesses > 0 ? 0 : VECTOR_BYTES / scan->narrowest;
    return estimate;
}

LoopEstimate *estimate_loops(Arena *arena, const Function *function, const Loops *loops, const Dominators *dominators,
                             const double *frequencies) {
    LoopEstimate *estimates = NEW_ARRAY(arena, LoopEstimate, loops->all.count);
    Evolution *courses = NEW_ARRAY(arena, Evolution, function->value_count);
    for (size_t id = 0; id < loops->all.count; id++)
        if (loops->all.items[id]->is_innermost)
            estimates[id] =
                look_at(&(Scan){loops, loops->all.items[id], courses, .narrowest = 8}, dominators, frequencies);
    return estimates;
}
