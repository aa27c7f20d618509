// The Microsoft calling convention, said in terms of System V's, so that the IR knows only one.
//
// Every argument is one word. A call fills System V's places so that its words land where the callee looks. A
// definition is two functions: an entry, which saves the registers that only its callers expect to be kept, and the
// body, which gets the address of the words.
#include "lower.h"

enum { WORD = 8, REGISTER_WORDS = 4, VECTOR_SIZE = 16 };

bool is_ms_word(const Type *type) { return has_atomic_word(size_of(type)) && size_of(type) <= WORD; }

static bool is_in_vector_register(const Type *type) { return type->machine == IR_F32 || type->machine == IR_F64; }

// The type in which the result comes back; IR_VOID if it goes through a hidden pointer, or if there is none.
static IrType result_carrier(const Type *type) {
    if (type->kind == TYPE_VOID || is_all_padding(type))
        return IR_VOID;
    if (is_ms_word(type))
        return is_in_vector_register(type) || is_integer(type) || is_pointer(type)
                   ? type->machine
                   : ir_integer_type(size_of(type), false);
    return size_of(type) == VECTOR_SIZE && (is_integer(type) || is_vector(type)) ? IR_V128 : IR_VOID;
}

static bool has_hidden_pointer(const Type *result) {
    return !result_carrier(result) && result->kind != TYPE_VOID && !is_all_padding(result);
}

// As in GCC, a word of nothing but padding takes a register, but no room on the stack.
static bool takes_word(const Type *type, size_t position) {
    return position < REGISTER_WORDS || !is_ms_word(type) || !is_all_padding(type);
}

static Place loose_place(Instruction *address, const Type *type) {
    return (Place){address, type, .alias = ALIAS_ANY, .is_unaligned = true};
}

static Instruction *bits_as(Lowering *lowering, IrType carrier, const Type *type, Instruction *value) {
    if (is_record(type))
        return load_place(lowering, loose_place(value, integer_type(size_of(type), false)));
    return value->type == carrier ? value : ir_emit(&lowering->at, OP_BITCAST, carrier, value, NULL);
}

// ---- Calls

static Instruction *argument_word(Lowering *lowering, const Type *type, Instruction *value) {
    if (!is_ms_word(type)) {
        Instruction *copy = new_temporary(lowering, type);
        copy->slot.alignment = MAXIMUM(copy->slot.alignment, VECTOR_SIZE);
        store_place(lowering, loose_place(copy, type), value);
        return copy;
    }
    if (!is_integer(type) && !is_pointer(type))
        value = bits_as(lowering, ir_integer_type(size_of(type), false), type, value);
    return is_pointer(type) ? value : ir_convert(&lowering->at, IR_U64, value);
}

// A floating-point argument goes in both of its registers, since a variadic callee looks in the general one.
static Instruction *emit_words(Lowering *lowering, Instruction *callee, InstructionList words,
                               Instruction *const *floats, IrType result) {
    Arena *arena = &lowering->unit->module->arena;
    Instruction *unused = integer(lowering, IR_U64, 0);
    while (words.count < REGISTER_WORDS)
        PUSH(arena, words, unused);
    // System V's order is rdi, rsi, rdx, rcx, r8, r9.
    Instruction *const general[] = {callee,         unused,         unused,        words.items[1],
                                    words.items[0], words.items[2], words.items[3]};
    InstructionList operands = {0};
    for (size_t i = 0; i < COUNT_OF(general); i++)
        PUSH(arena, operands, general[i]);
    size_t float_count = REGISTER_WORDS;
    while (float_count && !floats[float_count - 1])
        float_count--;
    for (size_t i = 0; i < float_count; i++)
        PUSH(arena, operands, floats[i] ? floats[i] : ir_zero(&lowering->at, IR_F64));
    for (size_t i = 0; i < words.count; i++) // the callee owns the room of the first four
        PUSH(arena, operands, i < REGISTER_WORDS ? unused : words.items[i]);
    uint32_t count = (uint32_t)operands.count - 1;
    Signature signature = {{.type = result}, NEW_ARRAY(arena, Passing, count), count, count, false};
    for (uint32_t i = 0; i < count; i++)
        signature.parameters[i].type = operands.items[i + 1]->type;
    Instruction *call = ir_emit_many(&lowering->at, OP_CALL, result, operands.items, count + 1);
    call->signature = arena_copy(arena, &signature, sizeof signature);
    return call;
}

Instruction *lower_ms_call(Lowering *lowering, const Expression *call, Instruction *callee, Instruction *const *values,
                           Instruction *place) {
    Arena *arena = &lowering->unit->module->arena;
    const Type *type = call->type, *called = call->left->type->target;
    InstructionList words = {0};
    Instruction *floats[REGISTER_WORDS] = {0};
    locate(lowering, call->position);
    if (!place && (is_record(type) || has_hidden_pointer(type)))
        place = new_temporary(lowering, type);
    if (has_hidden_pointer(type))
        PUSH(arena, words, place);
    for (size_t i = 0; i < call->arguments->count; i++) {
        const Type *given = call->arguments->items[i]->type;
        if (words.count < REGISTER_WORDS && is_in_vector_register(given))
            floats[words.count] = values[i];
        bool is_unnamed = called->is_variadic && i >= called->parameters.count; // va_arg takes all for the stack's
        if (takes_word(given, is_unnamed ? REGISTER_WORDS : words.count))
            PUSH(arena, words, argument_word(lowering, given, values[i]));
    }
    Instruction *result = emit_words(lowering, callee, words, floats, result_carrier(type));
    if (is_record(type) && result->type)
        store_place(lowering, loose_place(place, integer_type(size_of(type), false)), result);
    if (place)
        return is_record(type) ? place : load_place(lowering, loose_place(place, type));
    return result->type == type->machine ? result : ir_emit(&lowering->at, OP_BITCAST, type->machine, result, NULL);
}

// ---- Definitions

Signature ms_body_signature(Lowering *lowering, const Type *result) {
    Passing *words = arena_copy(&lowering->unit->module->arena, &(Passing){.type = IR_PTR}, sizeof(Passing));
    return (Signature){{.type = has_hidden_pointer(result) ? IR_PTR : result_carrier(result)}, words, 1, 1, false};
}

static Instruction *address_of_word(Lowering *lowering, size_t parameter) {
    size_t position = has_hidden_pointer(lowering->body->entity->type->target);
    for (size_t i = 0; i < parameter; i++)
        position += takes_word(lowering->body->parameters.items[i]->type, position);
    return ir_offset(&lowering->at, lowering->ms_words, (int64_t)(WORD * position));
}

Instruction *load_ms_parameter(Lowering *lowering, size_t number, const Type *type) {
    if (is_all_padding(type))
        return new_temporary(lowering, type);
    Instruction *address = address_of_word(lowering, number);
    if (!is_ms_word(type))
        address = ir_load(&lowering->at, IR_PTR, address);
    Instruction *value = load_place(lowering, loose_place(address, unqualified(lowering->unit->front, type)));
    return is_record(type) ? store_place(lowering, loose_place(new_temporary(lowering, type), type), value) : value;
}

void start_ms_list(Lowering *lowering) {
    const FunctionBody *body = lowering->body;
    if (body->ms_list)
        ir_store(&lowering->at, variable_address(lowering, body->ms_list),
                 address_of_word(lowering, body->parameters.count));
}

Instruction *ms_result(Lowering *lowering, Instruction *value) {
    const Type *type = lowering->body->entity->type->target;
    IrType carrier = result_carrier(type);
    if (carrier)
        return value ? bits_as(lowering, carrier, type, value) : ir_undefined(lowering->function, carrier);
    if (!has_hidden_pointer(type))
        return NULL;
    Instruction *address = ir_load(&lowering->at, IR_PTR, lowering->ms_words);
    if (value)
        store_place(lowering, loose_place(address, type), value);
    return address;
}

// With the return address, the frame keeps the stack aligned.
enum { FIRST_KEPT_VECTOR = 6, KEPT_VECTORS = 10, ENTRY_FRAME = KEPT_VECTORS * VECTOR_SIZE + 3 * WORD };

static void move_kept_registers(Text *text, bool saves, bool has_sse) {
    for (int i = has_sse ? 0 : KEPT_VECTORS; i < KEPT_VECTORS + 2; i++) {
        bool is_vector = i < KEPT_VECTORS;
        char name[16], place[16];
        snprintf(name, sizeof name, is_vector ? "%%%%xmm%d" : "%%%%r%ci",
                 is_vector ? FIRST_KEPT_VECTOR + i : "sd"[i - KEPT_VECTORS]);
        snprintf(place, sizeof place, "%d(%%%%rsp)",
                 is_vector ? i * VECTOR_SIZE : KEPT_VECTORS * VECTOR_SIZE + (i - KEPT_VECTORS) * WORD);
        text_format(text, "%s %s, %s\n\t", is_vector ? "movups" : "movq", saves ? name : place, saves ? place : name);
    }
}

// The caller has left room for the first four words, just below the others.
static const char *entry_text(Unit *unit, const FunctionBody *body, bool has_sse) {
    static const char *const GENERAL[REGISTER_WORDS] = {"rcx", "rdx", "r8", "r9"};
    const Type *type = body->entity->type;
    Text text = {0};
    for (size_t i = 0, hidden = has_hidden_pointer(type->target); i < REGISTER_WORDS; i++) {
        bool is_named = i >= hidden && i - hidden < body->parameters.count;
        if (is_named && is_in_vector_register(body->parameters.items[i - hidden]->type))
            text_format(&text, "movq %%%%xmm%zu, %zu(%%%%rsp)\n\t", i, WORD * (i + 1));
        else
            text_format(&text, "movq %%%%%s, %zu(%%%%rsp)\n\t", GENERAL[i], WORD * (i + 1));
    }
    text_format(&text, "subq $%d, %%%%rsp\n\t.cfi_adjust_cfa_offset %d\n\t", ENTRY_FRAME, ENTRY_FRAME);
    move_kept_registers(&text, true, has_sse);
    text_format(&text, "leaq %d(%%%%rsp), %%%%rdi\n\tcall %%P0\n\t", ENTRY_FRAME + WORD);
    move_kept_registers(&text, false, has_sse);
    text_format(&text, "addq $%d, %%%%rsp\n\t.cfi_adjust_cfa_offset -%d", ENTRY_FRAME, ENTRY_FRAME);
    const char *result = module_string(unit, text.data);
    text_free(&text);
    return result;
}

// Moves the function to a private symbol, and returns that.
static Symbol *move_body(Module *module, Symbol *entry) {
    Symbol *body = ir_fresh_symbol(module, entry->source_name);
    body->source_name = entry->source_name;
    body->location = entry->location;
    body->section = entry->section;
    body->options = entry->options;
    body->alignment = 1;
    body->flags = entry->flags & (SYMBOL_FUNCTION | SYMBOL_DEFINED | SYMBOL_NORETURN | SYMBOL_COLD | SYMBOL_HOT);
    body->function = entry->function;
    body->function->symbol = body;
    return body;
}

// The entry is called by another convention than it seems to have, so it must not be inlined, or changed in any way.
void add_ms_entry(Unit *unit, const FunctionBody *source) {
    Module *module = unit->module;
    Arena *arena = &module->arena;
    Symbol *entry = source->entity->symbol, *body = move_body(module, entry);
    bool has_sse = isa_of_command_line(&unit->front->options->code_flags, body) & ISA(SSE);
    entry->source_name = arena_format(arena, "%s.entry", body->source_name);
    entry->flags = (entry->flags & ~(uint32_t)SYMBOL_ALWAYS_INLINE) | SYMBOL_NOINLINE;
    entry->options =
        ir_options(arena, NAKED_OPTIONS, "-fno-pic -fno-pie -fasynchronous-unwind-tables -fzero-call-used-regs=skip");
    Function *function = ir_define_function(module, entry, (Signature){0});
    Builder builder = {function, ir_new_block(function), .location = entry->location};
    ExtendedAsm assembly = {entry_text(unit, source, has_sse),
                            arena_copy(arena, &(AsmOperand){.constraint = "i"}, sizeof(AsmOperand)),
                            .is_volatile = true};
    PUSH(arena, assembly.clobbers, "memory");
    ir_emit(&builder, OP_EXTENDED_ASM, IR_I32, ir_address(function, body), NULL)->assembly =
        arena_copy(arena, &assembly, sizeof assembly);
    ir_emit(&builder, OP_RETURN, IR_VOID, NULL, NULL);
    ir_tidy(function);
}
