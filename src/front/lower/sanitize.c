// -fsanitize=undefined: checks that call the handlers of GCC's runtime, with the records that those expect.
#include "lower.h"

#include <string.h>

enum { LOCATION_SIZE = 16, RECORD_SIZE = 32 };

static Symbol *type_descriptor(Lowering *lowering, const Type *type) {
    Unit *unit = lowering->unit;
    const char *text = arena_format(&unit->front->arena, "....'%s'", type_text(unit->front, type));
    void **known = map_place(&unit->front->arena, &unit->descriptors, text, strlen(text));
    if (!*known) {
        Symbol *symbol = *known = new_record(unit->module, "type", text, strlen(text) + 1);
        uint16_t head[] = {
            is_integer(type) ? 0 : UINT16_MAX,
            (uint16_t)(is_integer(type) ? 2 * __builtin_ctzll(8 * size_of(type)) + ir_is_signed(type->machine) : 0)};
        memcpy(symbol->data, head, sizeof head);
    }
    return *known;
}

typedef struct Fault {
    Sanitizer sanitizer;
    const char *handler;
    const Type *types[2];
    Instruction *values[2];
    uint8_t details[2]; // these follow a single type
} Fault;

static void report_if(Lowering *lowering, Instruction *condition, Fault fault) {
    if (condition && condition->opcode == OP_CONSTANT && !condition->number.integer)
        return;
    Module *module = lowering->unit->module;
    Builder *at = &lowering->at;
    Block *reports = ir_new_block(lowering->function), *goes_on = ir_new_block(lowering->function);
    if (condition) {
        Instruction *branch = ir_branch(at, condition, reports, goes_on);
        branch->exit.evidence = EVIDENCE_PROGRAMMER;
        branch->exit.edges[0].probability = 0;
        branch->exit.edges[1].probability = 1;
        at->block = reports;
    }
    const FrontOptions *options = lowering->unit->front->options;
    if (fault.sanitizer == SANITIZE_SIGNED_OVERFLOW && options->traps_overflow) { // as libgcc does for GCC
        ir_call(at, ir_symbol(module, "abort"), IR_VOID, NULL, 0);
        continue_in(lowering, goes_on);
        return;
    }
    // The runtime writes into the record, so as to report each place once.
    const uint32_t words[RECORD_SIZE / 4] = {
        [2] = at->location.line, at->location.column, [6] = fault.details[0] + 256U * fault.details[1]};
    Symbol *record = new_record(module, "fault", words, sizeof words);
    point_at(module, record, 0, text_symbol(lowering->unit, at->location.file ? at->location.file : module->source));
    Instruction *arguments[3] = {ir_address(lowering->function, record)};
    uint32_t count = 1;
    for (size_t i = 0; i < 2; i++) {
        if (fault.types[i])
            point_at(module, record, LOCATION_SIZE + 8 * i, type_descriptor(lowering, fault.types[i]));
        if (fault.values[i])
            arguments[count++] = ir_convert(at, IR_U64, fault.values[i]);
    }
    bool aborts = condition && (lowering->unit->front->options->fatal_sanitizers & fault.sanitizer);
    const char *name = arena_format(&module->arena, "__ubsan_handle_%s%s", fault.handler, aborts ? "_abort" : "");
    ir_call(at, ir_symbol(module, name), IR_VOID, arguments, count);
    continue_in(lowering, goes_on);
}

static Instruction *compare(Lowering *lowering, Opcode opcode, Instruction *value, Int128 constant) {
    return operate(lowering, opcode, value, integer(lowering, value->type, constant));
}

// The exact result is computed at twice the width.
static void check_overflow(Lowering *lowering, const Expression *operation, Instruction *left, Instruction *right) {
    Builder *at = &lowering->at;
    Opcode opcode = operation->opcode;
    IrType wide = ir_integer_type(2 * size_of(operation->type), true);
    Instruction *exact =
        operate(lowering, opcode, ir_convert(at, wide, left), right ? ir_convert(at, wide, right) : NULL);
    report_if(lowering, operate(lowering, OP_NOT_EQUAL, exact, ir_convert(at, wide, ir_convert(at, left->type, exact))),
              (Fault){SANITIZE_SIGNED_OVERFLOW,
                      opcode == OP_ADD        ? "add_overflow"
                      : opcode == OP_SUBTRACT ? "sub_overflow"
                      : opcode == OP_MULTIPLY ? "mul_overflow"
                                              : "negate_overflow",
                      {operation->type},
                      .values = {left, right}});
}

static void check_shift(Lowering *lowering, const Expression *operation, Instruction *left, Instruction *right) {
    Builder *at = &lowering->at;
    Int128 last = 8 * (Int128)size_of(operation->type) - 1;
    Fault fault = {SANITIZE_SHIFT_EXPONENT,
                   "shift_out_of_bounds",
                   {operation->type, operation->right->type},
                   .values = {left, right}};
    Instruction *count = ir_convert(at, IR_U64, right);
    if (lowering->sanitizers & SANITIZE_SHIFT_EXPONENT)
        report_if(lowering, compare(lowering, OP_GREATER, count, last), fault);
    if (!(lowering->sanitizers & SANITIZE_SHIFT_BASE) || operation->opcode != OP_SHIFT_LEFT ||
        !ir_is_signed(left->type) || lowering->wraps || lowering->unit->front->options->standard < 1999)
        return;
    Instruction *room = compare(lowering, OP_XOR, compare(lowering, OP_AND, count, last), last);
    Instruction *lost =
        operate(lowering, OP_SHIFT_RIGHT, ir_convert(at, left->type + 1, left), ir_convert(at, IR_I32, room));
    fault.sanitizer = SANITIZE_SHIFT_BASE;
    report_if(lowering, compare(lowering, OP_NOT_EQUAL, lost, 0), fault);
}

static void check_division(Lowering *lowering, const Expression *operation, Instruction *left, Instruction *right) {
    Fault fault = {SANITIZE_DIVISION, "divrem_overflow", {operation->type}, .values = {left, right}};
    if (lowering->sanitizers & SANITIZE_DIVISION)
        report_if(lowering, compare(lowering, OP_EQUAL, right, 0), fault);
    if (!(lowering->sanitizers & SANITIZE_SIGNED_OVERFLOW) || !ir_is_signed(left->type))
        return;
    Instruction *from_least = compare(lowering, OP_XOR, left, -((Int128)1 << (8 * size_of(operation->type) - 1)));
    Instruction *both = operate(lowering, OP_OR, from_least, compare(lowering, OP_XOR, right, -1));
    fault.sanitizer = SANITIZE_SIGNED_OVERFLOW;
    report_if(lowering, compare(lowering, OP_EQUAL, both, 0), fault);
}

void sanitize_operation(Lowering *lowering, const Expression *operation, Instruction *left, Instruction *right) {
    Opcode opcode = operation->opcode;
    if (!lowering->sanitizers || !is_integer(operation->type) || size_of(operation->type) > 8 ||
        (right && ir_type_size(right->type) > 8))
        return;
    if (opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT)
        check_shift(lowering, operation, left, right);
    else if (opcode == OP_DIVIDE || opcode == OP_REMAINDER)
        check_division(lowering, operation, left, right);
    else if (may_overflow(opcode) && ir_is_signed(left->type) && !lowering->wraps &&
             (lowering->sanitizers & SANITIZE_SIGNED_OVERFLOW))
        check_overflow(lowering, operation, left, right);
}

void sanitize_index(Lowering *lowering, Place place) {
    const Type *array = place.origin.array;
    if ((lowering->sanitizers & SANITIZE_BOUNDS) && array)
        report_if(
            lowering,
            compare(lowering, OP_GREATER_EQUAL, ir_convert(&lowering->at, IR_U64, place.origin.index), array->length),
            (Fault){SANITIZE_BOUNDS, "out_of_bounds", {array, basic_type(TYPE_LONG)}, .values = {place.origin.index}});
}

void sanitize_access(Lowering *lowering, Place place, bool stores) {
    enum { LOAD, STORE, MEMBER_ACCESS = 3 };
    sanitize_index(lowering, place);
    const Type *target = place.origin.target;
    if (!(lowering->sanitizers & (SANITIZE_NULL | SANITIZE_ALIGNMENT)) || !target)
        return;
    Instruction *address = ir_convert(&lowering->at, IR_U64, place.origin.pointer);
    uint32_t alignment = alignment_of(target);
    Fault fault = {SANITIZE_NULL,
                   "type_mismatch_v1",
                   {target},
                   {address},
                   {(uint8_t)__builtin_ctz(alignment), target != place.type ? MEMBER_ACCESS
                                                       : stores             ? STORE
                                                                            : LOAD}};
    if (lowering->sanitizers & SANITIZE_NULL)
        report_if(lowering, compare(lowering, OP_EQUAL, address, 0), fault);
    fault.sanitizer = SANITIZE_ALIGNMENT;
    if ((lowering->sanitizers & SANITIZE_ALIGNMENT) && alignment > 1)
        report_if(lowering, compare(lowering, OP_NOT_EQUAL, compare(lowering, OP_AND, address, alignment - 1), 0),
                  fault);
}

void sanitize_unreachable(Lowering *lowering) {
    if (lowering->sanitizers & SANITIZE_UNREACHABLE)
        report_if(lowering, NULL, (Fault){SANITIZE_UNREACHABLE, .handler = "builtin_unreachable"});
}
