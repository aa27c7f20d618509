// DWARF expressions: those of GCC made fit for our entries, and our own, which compute a value from another.
#include "dwarf.h"

#include <string.h>

enum {
    DW_ADDRESS = 0x03,
    DW_DEREFERENCE = 0x06,
    DW_FIRST_CONSTANT = 0x08,
    DW_UNSIGNED = 0x10,
    DW_SIGNED = 0x11,
    DW_PICK = 0x15,
    DW_AND = 0x1A,
    DW_MINUS = 0x1C,
    DW_MULTIPLY = 0x1E,
    DW_NEGATE = 0x1F,
    DW_NOT = 0x20,
    DW_OR = 0x21,
    DW_PLUS = 0x22,
    DW_PLUS_CONSTANT = 0x23,
    DW_SHIFT_LEFT = 0x24,
    DW_SHIFT_RIGHT = 0x25,
    DW_SHIFT_SIGNED = 0x26,
    DW_XOR = 0x27,
    DW_BRANCH = 0x28,
    DW_SKIP = 0x2F,
    DW_REGISTER = 0x50,
    DW_BASE_REGISTER = 0x70,
    DW_WIDE_REGISTER = 0x90,
    DW_FRAME_BASE = 0x91,
    DW_WIDE_BASE_REGISTER = 0x92,
    DW_PIECE = 0x93,
    DW_DEREFERENCE_SIZE = 0x94,
    DW_CALL_FRAME = 0x9C,
    DW_BIT_PIECE = 0x9D,
    DW_IMPLICIT_VALUE = 0x9E,
    DW_STACK_VALUE = 0x9F,
    DW_ENTRY_VALUE = 0xA3,
    DW_GNU_ENTRY_VALUE = 0xF3
};

// Gives the length. `bytes` needs room for ten.
static size_t encode(uint64_t number, bool is_signed, unsigned char *bytes) {
    for (size_t length = 0;;) {
        bool is_negative = is_signed && number >> 63;
        unsigned char low = number & 0x7F;
        number = is_negative ? ~(~number >> 7) : number >> 7;
        bool is_last = number == (is_negative ? UINT64_MAX : 0) && (!is_signed || !!(low & 0x40) == is_negative);
        bytes[length++] = is_last ? low : low | 0x80;
        if (is_last)
            return length;
    }
}

uint64_t data_size(const MachineLine *line) {
    unsigned char bytes[10];
    return line->size ? (uint64_t)line->size * line->operand_count
                      : encode((uint64_t)line->operands->value.number, line->is_signed, bytes);
}

static void add_bytes(DwarfExpression *expression, const void *bytes, size_t count) {
    expression->is_known &= expression->size + count <= sizeof expression->bytes;
    if (expression->is_known)
        memcpy(expression->bytes + expression->size, bytes, count);
    expression->size += expression->is_known ? count : 0;
}

static void add_byte(DwarfExpression *expression, unsigned byte) {
    add_bytes(expression, &(unsigned char){(unsigned char)byte}, 1);
}

static void add_number(DwarfExpression *expression, uint64_t number, bool is_signed) {
    unsigned char bytes[10];
    add_bytes(expression, bytes, encode(number, is_signed, bytes));
}

// An expression has room for one address, which is the linker's to fill in.
static void add_symbol(DwarfExpression *expression, MachineValue address) {
    expression->is_known &= !expression->address.symbol && !address.minus && !address.relocation;
    expression->address = address;
    expression->address_offset = expression->size;
    add_bytes(expression, &(uint64_t){0}, sizeof(uint64_t));
}

static void add_line(DwarfExpression *expression, const MachineLine *line) {
    expression->is_known &=
        line->kind == LINE_DATA && line->operand_count == 1 && line->operands->kind == OPERAND_MEMORY;
    if (!expression->is_known)
        return;
    MachineValue value = line->operands->value;
    // Debug information must not make the linker look for a symbol.
    expression->is_known =
        !value.symbol || (line->size == sizeof(uint64_t) && machine_resolve(value.symbol)->definition);
    if (value.symbol)
        add_symbol(expression, value);
    else if (line->size)
        add_bytes(expression, &value.number, line->size);
    else
        add_number(expression, (uint64_t)value.number, line->is_signed);
}

// Negative for an operation that refers to one of GCC's entries, or that we do not know.
static int operand_count(unsigned operation) {
    if (operation == DW_WIDE_BASE_REGISTER || operation == DW_BIT_PIECE)
        return 2;
    if (operation == DW_ADDRESS || (operation >= DW_FIRST_CONSTANT && operation <= DW_SIGNED) || operation == DW_PICK ||
        operation == DW_PLUS_CONSTANT || operation == DW_BRANCH || operation == DW_SKIP ||
        (operation >= DW_BASE_REGISTER && operation <= DW_DEREFERENCE_SIZE) || operation == DW_IMPLICIT_VALUE ||
        operation == DW_GNU_ENTRY_VALUE)
        return 1;
    return (operation >= DW_DEREFERENCE && operation < DW_BASE_REGISTER) || operation == DW_CALL_FRAME ||
                   operation == DW_STACK_VALUE
               ? 0
               : -1;
}

// The operations inside an entry value follow its length, so they are read as any others are.
DwarfExpression expression_from_gcc(GccExpression given, int version) {
    DwarfExpression expression = {.is_known = given.count, .shape = SHAPE_MEMORY};
    for (size_t i = 0; i < given.count && expression.is_known;) {
        size_t start = expression.size;
        add_line(&expression, given.lines[i++]);
        unsigned operation = expression.is_known ? expression.bytes[start] : 0;
        int count = operand_count(operation);
        expression.is_known &=
            count >= 0 && i + (size_t)count <= given.count && (version >= 4 || operation < DW_IMPLICIT_VALUE);
        while (expression.is_known && count--)
            add_line(&expression, given.lines[i++]);
        if (!expression.is_known)
            break;
        if (operation == DW_GNU_ENTRY_VALUE && version >= 5)
            expression.bytes[start] = DW_ENTRY_VALUE;
        uint64_t end =
            operation == DW_IMPLICIT_VALUE ? expression.size + (uint64_t)given.lines[i - 1]->operands->value.number : 0;
        while (expression.size < end && i < given.count && expression.is_known)
            add_line(&expression, given.lines[i++]);
        if (operation == DW_PIECE || operation == DW_BIT_PIECE || operation == DW_IMPLICIT_VALUE ||
            (!start && operation >= DW_REGISTER + GENERAL_REGISTER_COUNT && operation < DW_BASE_REGISTER) ||
            operation == DW_WIDE_REGISTER)
            expression.shape = SHAPE_OTHER;
        else if (!start && operation >= DW_REGISTER && operation < DW_BASE_REGISTER)
            expression.shape = SHAPE_REGISTER;
        else if (operation == DW_STACK_VALUE && expression.shape == SHAPE_MEMORY)
            expression.shape = SHAPE_VALUE;
    }
    return expression;
}

static void end_value(DwarfExpression *expression) {
    add_byte(expression, DW_STACK_VALUE);
    expression->shape = SHAPE_VALUE;
}

static void push(DwarfExpression *expression, int64_t number) {
    add_byte(expression, DW_SIGNED);
    add_number(expression, (uint64_t)number, true);
}

DwarfExpression constant_expression(IrType type, Number number) {
    DwarfExpression expression = {.is_known = true, .shape = SHAPE_OTHER};
    if (ir_is_float(type) || ir_type_size(type) > sizeof(int64_t)) {
        unsigned char bytes[sizeof(Number)] = {0};
        ir_number_to_bytes(type, number, bytes);
        add_byte(&expression, DW_IMPLICIT_VALUE);
        add_number(&expression, ir_type_size(type), false);
        add_bytes(&expression, bytes, ir_type_size(type));
    } else {
        push(&expression, (int64_t)number.integer);
        end_value(&expression);
    }
    return expression;
}

DwarfExpression symbol_expression(MachineSymbol *symbol) {
    DwarfExpression expression = {.is_known = true};
    add_byte(&expression, DW_ADDRESS);
    add_symbol(&expression, (MachineValue){.symbol = symbol});
    end_value(&expression);
    return expression;
}

void take_address(DwarfExpression *place) {
    place->is_known &= place->shape == SHAPE_MEMORY;
    end_value(place);
}

// Leaves the value on the stack. The bits above its size may be anything.
static void load(DwarfExpression *place, IrType type) {
    place->is_known &= place->shape != SHAPE_OTHER;
    if (!place->is_known)
        return;
    if (place->shape == SHAPE_VALUE) {
        place->size--;
    } else if (place->shape == SHAPE_REGISTER) {
        place->bytes[0] += DW_BASE_REGISTER - DW_REGISTER;
        add_number(place, 0, true);
    } else {
        add_byte(place, DW_DEREFERENCE_SIZE);
        add_byte(place, ir_type_size(type));
    }
}

static void extend(DwarfExpression *value, IrType type) {
    int64_t unused = 64 - 8 * (int64_t)ir_type_size(type);
    for (int i = 0; unused && i < 2; i++) {
        push(value, unused);
        add_byte(value, !i ? DW_SHIFT_LEFT : ir_is_signed(type) ? DW_SHIFT_SIGNED : DW_SHIFT_RIGHT);
    }
}

static bool is_word(IrType type) {
    return type == IR_PTR || (ir_is_integer(type) && ir_type_size(type) <= sizeof(int64_t));
}

static unsigned operation_for(const Instruction *value) {
    static const unsigned char OPERATIONS[OPCODE_COUNT] = {[OP_ADD] = DW_PLUS,
                                                           [OP_ELEMENT] = DW_PLUS,
                                                           [OP_SUBTRACT] = DW_MINUS,
                                                           [OP_MULTIPLY] = DW_MULTIPLY,
                                                           [OP_AND] = DW_AND,
                                                           [OP_OR] = DW_OR,
                                                           [OP_XOR] = DW_XOR,
                                                           [OP_SHIFT_LEFT] = DW_SHIFT_LEFT,
                                                           [OP_SHIFT_RIGHT] = DW_SHIFT_RIGHT,
                                                           [OP_NEGATE] = DW_NEGATE,
                                                           [OP_NOT] = DW_NOT};
    return value->opcode == OP_SHIFT_RIGHT && ir_is_signed(value->type) ? DW_SHIFT_SIGNED : OPERATIONS[value->opcode];
}

bool is_computable(const Instruction *value) {
    if (!is_word(value->type) || (value->opcode != OP_CONVERT && !operation_for(value)))
        return false;
    return is_word(value->operands[0]->type) &&
           (value->operand_count == 1 || ir_resolve(value->operands[1])->opcode == OP_CONSTANT);
}

void compute(DwarfExpression *operand, const Instruction *value) {
    IrType from = value->operands[0]->type;
    if (value->opcode == OP_CONVERT && ir_type_size(value->type) <= ir_type_size(from))
        return; // the low bytes come first
    load(operand, from);
    if (value->opcode == OP_CONVERT || value->opcode == OP_SHIFT_RIGHT)
        extend(operand, from);
    if (value->operand_count == 2)
        push(operand, (int64_t)((uint64_t)ir_resolve(value->operands[1])->number.integer *
                                (uint64_t)(value->opcode == OP_ELEMENT ? value->scale : 1)));
    if (value->opcode != OP_CONVERT)
        add_byte(operand, operation_for(value));
    end_value(operand);
}

static void print_bytes(const unsigned char *bytes, size_t count, Text *output) {
    if (!count)
        return;
    text_add(output, "\t.ascii ");
    text_add_quoted(output, bytes, count);
    text_add(output, "\n");
}

void print_expression(const DwarfExpression *expression, Text *output) {
    size_t done = 0;
    if (expression->address.symbol) {
        print_bytes(expression->bytes, expression->address_offset, output);
        text_add(output, "\t.quad ");
        machine_print_value(expression->address, output);
        text_add(output, "\n");
        done = expression->address_offset + sizeof(uint64_t);
    }
    print_bytes(expression->bytes + done, expression->size - done, output);
}

const char *expression_directives(Arena *arena, DwarfExpression expression) {
    if (!expression.is_known)
        return NULL;
    Text text = {0};
    print_expression(&expression, &text);
    const char *directives = arena_string(arena, text.data, text.length);
    text_free(&text);
    return directives;
}
