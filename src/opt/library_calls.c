// Simplifies calls of the C library that have a literal argument. GCC does this for its builtins, but libgccjit has
// none of these.
#include "opt/opt.h"
#include "remarks/remarks.h"

#include <string.h>

typedef struct Call {
    Instruction **arguments;
    uint32_t count;
    bool is_used;
    Builder builder;
} Call;

// Gives what replaces the call's value, or NULL to keep the call. It emits nothing unless it succeeds.
typedef Instruction *Rule(Call *call);

// The functions that the rules call. A module that has its own of one of these is left alone.
static const char *const HELPERS[] = {"strlen", "strcpy", "memchr", "puts", "putchar", "fputs", "fputc", "fwrite"};

static bool is_the_librarys(const Symbol *symbol) {
    return (symbol->flags & SYMBOL_FUNCTION) && !(symbol->flags & SYMBOL_NO_BUILTIN) &&
           (!(symbol->flags & SYMBOL_DEFINED) || symbol->linkage == LINKAGE_INLINE_ONLY);
}

// NULL unless the value is a string literal with something in it.
static const char *literal(const Instruction *value) {
    return ir_literal_text(value) && *ir_literal_text(value) ? ir_literal_text(value) : NULL;
}

static Instruction *integer(const Call *call, IrType type, size_t value) {
    return ir_integer(call->builder.function, type, value);
}

static Instruction *call_helper(Call *call, const char *name, IrType result, Instruction *const *arguments,
                                uint32_t count) {
    return ir_call(&call->builder, ir_symbol(call->builder.function->module, name), result, arguments, count);
}

static Instruction *end_of(Call *call, Instruction *string) {
    return ir_element(&call->builder, string, call_helper(call, "strlen", IR_U64, &string, 1), 1);
}

static Instruction *copy_literal(Call *call) {
    const char *text = literal(call->arguments[1]);
    if (text)
        ir_copy(&call->builder, call->arguments[0], call->arguments[1], strlen(text) + 1);
    return text ? call->arguments[0] : NULL;
}

static Instruction *append_literal(Call *call) {
    const char *text = literal(call->arguments[1]);
    if (text)
        ir_copy(&call->builder, end_of(call, call->arguments[0]), call->arguments[1], strlen(text) + 1);
    return text ? call->arguments[0] : NULL;
}

static Instruction *copy_and_pad(Call *call) {
    const char *text = literal(call->arguments[1]);
    const Instruction *room = call->arguments[2];
    if (!text || room->opcode != OP_CONSTANT || room->number.integer < 1 || room->number.integer > INT32_MAX)
        return NULL;
    uint64_t size = (uint64_t)room->number.integer, length = MINIMUM(strlen(text), size);
    ir_copy(&call->builder, call->arguments[0], call->arguments[1], length);
    if (length < size)
        ir_emit(&call->builder, OP_CLEAR, IR_VOID, ir_offset(&call->builder, call->arguments[0], (int64_t)length), NULL)
            ->memory.size = size - length;
    return call->arguments[0];
}

// GCC knows that strlen and memchr change nothing.
static Instruction *find_character(Call *call) {
    Instruction *string = call->arguments[0], *wanted = call->arguments[1];
    if (wanted->opcode == OP_CONSTANT && !wanted->number.integer)
        return end_of(call, string);
    if (!literal(string))
        return NULL;
    return call_helper(call, "memchr", IR_PTR,
                       (Instruction *[]){string, wanted, integer(call, IR_U64, strlen(literal(string)) + 1)}, 3);
}

// The format, if it is all that there is to print.
static const char *plain_text(const Call *call, uint32_t format) {
    const char *text = literal(call->arguments[format]);
    return text && !strchr(text, '%') && call->count == format + 1 ? text : NULL;
}

// The one further argument, if the format is `wanted` and nobody asks how much was printed.
static Instruction *only_value(const Call *call, uint32_t format, const char *wanted, IrType type) {
    const char *text = literal(call->arguments[format]);
    bool fits = text && !strcmp(text, wanted) && !call->is_used && call->count == format + 2 &&
                call->arguments[format + 1]->type == type;
    return fits ? call->arguments[format + 1] : NULL;
}

static Instruction *print_to_string(Call *call) {
    Instruction *string = only_value(call, 1, "%s", IR_PTR);
    if (string)
        return call_helper(call, "strcpy", IR_PTR, (Instruction *[]){call->arguments[0], string}, 2);
    return plain_text(call, 1) && copy_literal(call) ? integer(call, IR_I32, strlen(plain_text(call, 1))) : NULL;
}

static Instruction *without_last_character(const Call *call, const char *text) {
    Module *module = call->builder.function->module;
    Symbol *symbol = ir_fresh_symbol(module, "string");
    symbol->flags = SYMBOL_DEFINED | SYMBOL_READ_ONLY | SYMBOL_STRING;
    symbol->size = symbol->data_size = strlen(text);
    symbol->data = (unsigned char *)arena_string(&module->arena, text, symbol->size - 1);
    symbol->alignment = 1;
    return ir_address(call->builder.function, symbol);
}

static Instruction *print(Call *call) {
    const char *text = call->is_used ? NULL : plain_text(call, 0);
    Instruction *character =
        text && !text[1] ? integer(call, IR_I32, (unsigned char)*text) : only_value(call, 0, "%c", IR_I32);
    if (character)
        return call_helper(call, "putchar", IR_I32, &character, 1);
    Instruction *line =
        text && ends_with(text, "\n") ? without_last_character(call, text) : only_value(call, 0, "%s\n", IR_PTR);
    return line ? call_helper(call, "puts", IR_I32, &line, 1) : NULL;
}

static Instruction *write_literal(Call *call, Instruction *string, Instruction *file) {
    const char *text = call->is_used ? NULL : literal(string);
    if (text && !text[1])
        return call_helper(call, "fputc", IR_I32, (Instruction *[]){integer(call, IR_I32, (unsigned char)*text), file},
                           2);
    return text ? call_helper(
                      call, "fwrite", IR_U64,
                      (Instruction *[]){string, integer(call, IR_U64, 1), integer(call, IR_U64, strlen(text)), file}, 4)
                : NULL;
}

static Instruction *put_string(Call *call) { return write_literal(call, call->arguments[0], call->arguments[1]); }

static Instruction *print_to_file(Call *call) {
    Instruction *file = call->arguments[0], *string = only_value(call, 1, "%s", IR_PTR),
                *character = only_value(call, 1, "%c", IR_I32);
    if (string || character)
        return call_helper(call, string ? "fputs" : "fputc", IR_I32,
                           (Instruction *[]){string ? string : character, file}, 2);
    return plain_text(call, 1) ? write_literal(call, call->arguments[1], file) : NULL;
}

// The checks of _FORTIFY_SOURCE concern formats that the rules above do not take, so its flag is simply left out.
static void drop_argument(Call *call, uint32_t position) {
    call->arguments =
        arena_copy(&call->builder.function->module->arena, call->arguments, call->count * sizeof *call->arguments);
    memmove(call->arguments + position, call->arguments + position + 1,
            (--call->count - position) * sizeof *call->arguments);
}

static Instruction *print_checked(Call *call) { return drop_argument(call, 0), print(call); }
static Instruction *print_to_file_checked(Call *call) { return drop_argument(call, 1), print_to_file(call); }

static const struct {
    const char *name, *shape; // as in LibraryFunction
    Rule *rule;
} RULES[] = {{"strcpy", "ssS", copy_literal},
             {"strcat", "ssS", append_literal},
             {"strncpy", "ssSz", copy_and_pad},
             {"strchr", "sSi", find_character},
             {"sprintf", "isS.", print_to_string},
             {"printf", "iS.", print},
             {"fputs", "iSp", put_string},
             {"fprintf", "ipS.", print_to_file},
             {"__printf_chk", "iiS.", print_checked},
             {"__fprintf_chk", "ipiS.", print_to_file_checked}};

static bool simplify(Instruction *instruction, const uint32_t *uses) {
    const Symbol *callee = ir_direct_callee(instruction);
    for (size_t i = 0; callee && is_the_librarys(callee) && i < COUNT_OF(RULES); i++) {
        if (strcmp(callee->name, RULES[i].name) != 0 || !fits_shape(RULES[i].shape, instruction->signature))
            continue;
        Call call = {instruction->operands + 1, instruction->signature->count, uses[instruction->id] > 0,
                     ir_builder_before(instruction)};
        Instruction *result = RULES[i].rule(&call);
        if (result) {
            remark(instruction, REMARK_PASSED, "library", "literal argument", "simplified this call of '%s'",
                   callee->name);
            ir_replace(instruction, result);
        }
        return result;
    }
    return false;
}

void simplify_library_calls(Module *module) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        if (ir_find_symbol(module, HELPERS[i]) && !is_the_librarys(ir_find_symbol(module, HELPERS[i])))
            return;
    FOR_EACH_FUNCTION (function, module) {
        Arena scratch = {0};
        const uint32_t *uses = ir_count_uses(&scratch, function);
        bool has_changed = false;
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                has_changed |= simplify(instruction, uses);
        if (has_changed)
            ir_tidy(function);
        arena_free(&scratch);
    }
    remove_dead_symbols(module);
}
