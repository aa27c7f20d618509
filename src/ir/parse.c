// Reads the text form of the IR. It checks what the verifier could not survive; the verifier checks the rest.
#include "spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    Module *module;
    Arena *arena;
    const char *path, *next, *line_start;
    uint32_t line, version;
    Map files;
    Function *function;
    Map values, blocks;
    VECTOR(Instruction *) mentioned_values;
} Reader;

static Location here(const Reader *reader) {
    return (Location){reader->path, reader->line, (uint32_t)(reader->next - reader->line_start) + 1};
}

static void skip_spaces(Reader *reader) {
    reader->next += strspn(reader->next, " \t\r");
    if (*reader->next == ';')
        reader->next += strcspn(reader->next, "\n");
}

static void advance(Reader *reader, size_t length) {
    reader->next += length;
    skip_spaces(reader);
}

static bool at_line_end(const Reader *reader) { return *reader->next == '\n' || !*reader->next; }

static void skip_empty_lines(Reader *reader) {
    for (skip_spaces(reader); *reader->next == '\n'; advance(reader, 1)) {
        reader->line++;
        reader->line_start = reader->next + 1;
    }
}

static void end_line(Reader *reader) {
    if (!at_line_end(reader))
        fail_at(here(reader), "expected the end of the line");
    skip_empty_lines(reader);
}

static size_t word_length(const Reader *reader) { return strspn(reader->next, WORD_CHARACTERS); }

static bool accept(Reader *reader, const char *token) {
    size_t length = strlen(token);
    if (strncmp(reader->next, token, length) != 0 || (isalpha((unsigned char)*token) && word_length(reader) != length))
        return false;
    advance(reader, length);
    return true;
}

static void expect(Reader *reader, const char *token) {
    if (!accept(reader, token))
        fail_at(here(reader), "expected '%s'", token);
}

static int accept_one_of(Reader *reader, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (accept(reader, words[i]))
            return (int)i;
    return -1;
}

static int expect_one_of(Reader *reader, const char *const *words, size_t count) {
    int choice = accept_one_of(reader, words, count);
    if (choice < 0)
        fail_at(here(reader), "expected a word such as '%s'", words[0]);
    return choice;
}

static Int128 read_wide_integer(Reader *reader) {
    bool is_negative = *reader->next == '-', is_hexadecimal = starts_with(reader->next + is_negative, "0x");
    const char *digits = reader->next + is_negative + 2 * is_hexadecimal;
    size_t length = strspn(digits, is_hexadecimal ? "0123456789abcdef" : "0123456789");
    if (!length || length > (is_hexadecimal ? 32 : 38))
        fail_at(here(reader), "expected an integer of at most 128 bits");
    Uint128 value = 0;
    for (size_t i = 0; i < length; i++)
        value = value * (is_hexadecimal ? 16 : 10) + (unsigned)(digits[i] - (digits[i] >= 'a' ? 'a' - 10 : '0'));
    advance(reader, (size_t)(digits - reader->next) + length);
    return (Int128)(is_negative ? -value : value);
}

static Int128 read_integer(Reader *reader, Int128 least, Int128 most) {
    Location start = here(reader);
    Int128 value = read_wide_integer(reader);
    if (value < least || value > most)
        fail_at(start, "this number is out of range");
    return value;
}

static uint32_t read_count(Reader *reader) { return (uint32_t)read_integer(reader, 0, UINT32_MAX); }
static uint64_t read_size(Reader *reader) { return (uint64_t)read_integer(reader, 0, LARGEST_SIZE); }
static int64_t read_signed(Reader *reader) { return (int64_t)read_integer(reader, INT64_MIN, INT64_MAX); }

static uint32_t read_alignment(Reader *reader) {
    Location start = here(reader);
    uint32_t alignment = (uint32_t)read_integer(reader, 1, LARGEST_ALIGNMENT);
    if (alignment & (alignment - 1))
        fail_at(start, "an alignment must be a power of two");
    return alignment;
}

static long double read_real(Reader *reader) {
    char *end;
    long double value = strtold(reader->next, &end);
    if (end == reader->next || at_line_end(reader))
        fail_at(here(reader), "expected a number");
    advance(reader, (size_t)(end - reader->next));
    return value;
}

static char *read_bytes(Reader *reader, uint64_t *length) {
    size_t span = *reader->next == '"' ? strcspn(reader->next + 1, "\"\n") : 0;
    if (*reader->next != '"' || reader->next[span + 1] != '"')
        fail_at(here(reader), "expected a quoted string");
    char *bytes = arena_allocate(reader->arena, span + 1);
    *length = 0;
    for (const char *next = reader->next + 1; *next != '"'; next++) {
        if (*next != '\\') {
            bytes[(*length)++] = *next;
            continue;
        }
        for (int i = 1; i <= 3; i++)
            if (next[i] < '0' || next[i] > '7')
                fail_at(here(reader), "a backslash in a string must be followed by three octal digits");
        bytes[(*length)++] = (char)((next[1] - '0') << 6 | (next[2] - '0') << 3 | (next[3] - '0'));
        next += 3;
    }
    advance(reader, span + 2);
    return bytes;
}

static const char *read_string(Reader *reader) { return read_bytes(reader, &(uint64_t){0}); }

static const char *read_name(Reader *reader) {
    if (*reader->next == '"')
        return read_string(reader);
    size_t length = word_length(reader);
    if (!length)
        fail_at(here(reader), "expected a name");
    const char *name = arena_string(reader->arena, reader->next, length);
    advance(reader, length);
    return name;
}

static Symbol *read_symbol(Reader *reader) {
    expect(reader, "@");
    Location start = here(reader);
    const char *name = read_name(reader);
    if (!*name)
        fail_at(start, "a symbol needs a name");
    return ir_symbol(reader->module, name);
}

static Location read_location(Reader *reader, const char *file) {
    if (*reader->next == '"' || !file) {
        file = read_string(reader);
        void **known = map_place(reader->arena, &reader->files, file, strlen(file));
        file = *known = *known ? *known : (void *)file;
    }
    uint32_t line = read_count(reader);
    expect(reader, ":");
    return (Location){file, line, read_count(reader)};
}

static const Context *read_context_number(Reader *reader) {
    return reader->module->contexts.items[(size_t)read_integer(reader, 0, (Int128)reader->module->contexts.count - 1)];
}

static bool accept_type(Reader *reader, IrType *type) {
    for (*type = 0; *type < IR_TYPE_COUNT; ++*type)
        if (accept(reader, ir_type_name(*type)))
            return true;
    return false;
}

static IrType read_type(Reader *reader) {
    IrType type;
    if (!accept_type(reader, &type))
        fail_at(here(reader), "expected a type");
    return type;
}

static Passing read_passing(Reader *reader) {
    if (!accept(reader, "{")) {
        IrType type = read_type(reader);
        return (Passing){type, .is_restrict = type == IR_PTR && accept(reader, "restrict")};
    }
    Passing passing = {.type = IR_PTR, .size = (uint32_t)read_integer(reader, 1, INT32_MAX)};
    passing.alignment = read_alignment(reader);
    for (int i = 0; i < 2; i++)
        passing.classes[i] = (PassingClass)expect_one_of(reader, CLASS_WORDS, COUNT_OF(CLASS_WORDS));
    expect(reader, "}");
    return passing;
}

static Signature read_signature(Reader *reader) {
    Signature signature = {0};
    VECTOR(Passing) parameters = {0};
    expect(reader, "(");
    for (bool is_first = true; !accept(reader, ")"); is_first = false) {
        if (!is_first)
            expect(reader, ",");
        if (!signature.is_variadic && accept(reader, "...")) {
            signature.is_variadic = true;
            continue;
        }
        PUSH(reader->arena, parameters, read_passing(reader));
        signature.named_count += !signature.is_variadic;
    }
    signature.parameters = parameters.items;
    signature.count = (uint32_t)parameters.count;
    signature.result = read_passing(reader);
    return signature;
}

// A value may be used above its definition, so the first mention makes it and the definition fills it in.
static Instruction *read_value_name(Reader *reader) {
    Location start = here(reader);
    const char *name = read_name(reader);
    void **place = map_place(reader->arena, &reader->values, name, strlen(name));
    if (!*place) {
        Instruction *value = *place = ir_undefined(reader->function, IR_VOID);
        value->location = start;
        PUSH(reader->arena, reader->mentioned_values, value);
    }
    return *place;
}

static Block *read_block_name(Reader *reader) {
    const char *name = read_name(reader);
    void **place = map_place(reader->arena, &reader->blocks, name, strlen(name));
    if (!*place)
        *place = ir_new_block(reader->function);
    return *place;
}

static Instruction *accept_operand(Reader *reader) {
    IrType type;
    if (accept(reader, "%"))
        return read_value_name(reader);
    if (*reader->next == '@')
        return ir_address(reader->function, read_symbol(reader));
    if (!accept_type(reader, &type))
        return NULL;
    if (type != IR_VOID && accept(reader, "undefined"))
        return ir_undefined(reader->function, type);
    if (type == IR_VOID || ir_is_vector(type))
        fail_at(here(reader), "there are no constants of type %s", ir_type_name(type));
    if (!ir_is_float(type))
        return ir_integer(reader->function, type, read_wide_integer(reader));
    const char *digits = reader->next;
    Number rounded;
    ir_fold_convert(type, IR_F80, (Number){.real = read_real(reader)}, &rounded);
    return ir_constant(reader->function, type, type == IR_F128 ? ir_read_quad(digits, NULL) : rounded);
}

static void read_operands(Reader *reader, Instruction *instruction) {
    VECTOR(Instruction *) operands = {0};
    VECTOR(Block *) incoming = {0};
    do {
        Instruction *operand = accept_operand(reader);
        if (!operand && operands.count)
            fail_at(here(reader), "expected an operand");
        if (!operand)
            break;
        PUSH(reader->arena, operands, operand);
        if (instruction->opcode == OP_PHI) {
            expect(reader, "from");
            PUSH(reader->arena, incoming, read_block_name(reader));
        }
    } while (accept(reader, ","));
    instruction->operands = operands.items;
    instruction->operand_count = (uint32_t)operands.count;
    instruction->incoming = incoming.items;
}

static void read_exit(Reader *reader, Instruction *ending) {
    VECTOR(Edge) edges = {0};
    for (const char *separator = "to"; ending->opcode != OP_PROBE && accept(reader, separator); separator = ",") {
        Edge edge = {read_block_name(reader), -1, NULL};
        if (isdigit((unsigned char)*reader->next))
            edge.probability = (double)read_real(reader);
        PUSH(reader->arena, edges, edge);
    }
    for (size_t i = 0; i < edges.count; i++)
        if (edges.items[i].probability < 0)
            edges.items[i].probability = 1.0 / (double)edges.count;
    int evidence = accept_one_of(reader, EVIDENCE_WORDS, COUNT_OF(EVIDENCE_WORDS));
    VECTOR(SwitchCase) cases = {0};
    while (accept(reader, "case")) {
        SwitchCase range = {.low = read_signed(reader)};
        range.high = read_signed(reader);
        range.edge =
            (uint32_t)read_integer(reader, 0, ending->opcode == OP_PROBE ? INT32_MAX : (Int128)edges.count - 1);
        PUSH(reader->arena, cases, range);
    }
    ending->exit.edges = edges.items;
    ending->exit.edge_count = (uint32_t)edges.count;
    ending->exit.cases = cases.items;
    ending->exit.case_count = (uint32_t)cases.count;
    ending->exit.evidence = (Evidence)MAXIMUM(evidence, 0);
    ending->exit.is_inverted = accept(reader, "inverted");
    for (size_t i = 0; i < edges.count && accept(reader, i ? "," : "words"); i++)
        edges.items[i].words = read_string(reader);
    size_t needed = edges_needed(ending->opcode, ending->exit.edge_count);
    if (edges.count != needed)
        fail_at(here(reader), "'%s' needs %zu targets after 'to'", OPCODES[ending->opcode].name, needed);
}

static Opcode read_opcode(Reader *reader) {
    for (Opcode opcode = OP_PARAMETER; opcode < OPCODE_COUNT; opcode++)
        if (accept(reader, OPCODES[opcode].name))
            return opcode;
    fail_at(here(reader), "expected an opcode");
}

static const ExtendedAsm *read_assembly(Reader *reader, uint32_t count) {
    ExtendedAsm *assembly = NEW(reader->arena, ExtendedAsm);
    expect(reader, "text");
    assembly->text = read_string(reader);
    assembly->operands = NEW_ARRAY(reader->arena, AsmOperand, count);
    for (AsmOperand *operand = assembly->operands; operand < assembly->operands + count; operand++) {
        expect(reader, "constraint");
        operand->constraint = read_string(reader);
        operand->register_name = accept(reader, "register") ? read_string(reader) : NULL;
        if ((operand->is_in_memory = accept(reader, "memory")))
            operand->size = read_size(reader);
        operand->type = accept(reader, "as") ? read_type(reader) : IR_VOID;
    }
    while (accept(reader, "clobber"))
        PUSH(reader->arena, assembly->clobbers, read_string(reader));
    assembly->label_count = accept(reader, "labels") ? (uint32_t)read_integer(reader, 0, MOST_ASM_OPERANDS) : 0;
    assembly->is_volatile = accept(reader, "volatile");
    assembly->is_inline = accept(reader, "inline");
    return assembly;
}

static const FlowMark *read_mark(Reader *reader) {
    FlowMark mark = {.kind = (MarkKind)expect_one_of(reader, MARK_WORDS, COUNT_OF(MARK_WORDS))};
    mark.id = read_count(reader);
    mark.minimum = (uint64_t)read_integer(reader, 0, UINT64_MAX);
    mark.maximum = (uint64_t)read_integer(reader, 0, UINT64_MAX);
    mark.is_inferred = accept(reader, "inferred");
    mark.is_reentrant = accept(reader, "reentrant");
    mark.text = accept(reader, "text") ? read_string(reader) : NULL;
    mark.location = accept(reader, "source") ? read_location(reader, NULL) : (Location){0};
    return ir_copy_mark(reader->arena, mark);
}

static void read_details(Reader *reader, Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_LANEWISE:
        instruction->lanes.operation = read_opcode(reader);
        instruction->lanes.type = read_type(reader);
        break;
    case OP_CHECKED:
        instruction->operation = read_opcode(reader);
        break;
    case OP_EXTENDED_ASM:
        instruction->assembly = read_assembly(reader, instruction->operand_count);
        break;
    case OP_PARAMETER:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_ASM_OUTPUT:
        expect(reader, "index");
        instruction->index = read_count(reader);
        break;
    case OP_SLOT:
        expect(reader, "size");
        instruction->slot.size = read_size(reader);
        expect(reader, "align");
        instruction->slot.alignment = read_alignment(reader);
        instruction->slot.name = accept(reader, "name") ? read_string(reader) : NULL;
        if (accept(reader, "scope")) {
            instruction->slot.scope_start = read_count(reader);
            instruction->slot.scope_end = (uint32_t)read_integer(reader, instruction->slot.scope_start, UINT32_MAX);
        }
        if (accept(reader, "holds"))
            instruction->slot.contents = (SlotContents)expect_one_of(reader, CONTENTS_WORDS, COUNT_OF(CONTENTS_WORDS));
        break;
    case OP_ELEMENT:
        expect(reader, "scale");
        instruction->scale = read_signed(reader);
        instruction->is_forward = accept(reader, "forward");
        break;
    case OP_CALL:
        expect(reader, "as");
        Signature signature = read_signature(reader);
        instruction->signature = arena_copy(reader->arena, &signature, sizeof signature);
        instruction->scope = accept(reader, "scope") ? read_count(reader) : 0;
        instruction->is_tail = accept(reader, "tail");
        break;
    case OP_SIMD:
    case OP_SIMD_EFFECT:
    case OP_ASM:
        expect(reader, "text");
        instruction->text = read_string(reader);
        break;
    case OP_MARK:
        instruction->mark = read_mark(reader);
        break;
    case OP_FACT:
        instruction->fact.kind = (FactKind)expect_one_of(reader, fact_words(reader->version), COUNT_OF(FACT_WORDS));
        instruction->fact.loop = read_count(reader);
        instruction->fact.minimum = (uint64_t)read_integer(reader, 0, UINT64_MAX);
        instruction->fact.maximum = (uint64_t)read_integer(reader, 0, UINT64_MAX);
        instruction->fact.text = accept(reader, "text") ? read_string(reader) : NULL;
        break;
    default:
        break;
    }
    if (has_exit(instruction))
        read_exit(reader, instruction);
    if (!touches_memory(instruction))
        return;
    if (instruction->opcode >= OP_COPY) {
        expect(reader, "size");
        instruction->memory.size = read_size(reader);
    }
    instruction->memory.alias = accept(reader, "alias") ? read_count(reader) : ALIAS_ANY;
    instruction->memory.is_volatile = accept(reader, "volatile");
    instruction->memory.is_unaligned = accept(reader, "unaligned");
}

static void read_instruction(Reader *reader, Block *block) {
    Location start = here(reader);
    bool has_value = accept(reader, "%");
    Instruction *instruction = has_value ? read_value_name(reader) : ir_undefined(reader->function, IR_VOID);
    if (instruction->block)
        fail_at(start, "this value is defined twice");
    if (has_value) {
        expect(reader, "=");
        instruction->type = read_type(reader);
    }
    instruction->opcode = read_opcode(reader);
    read_operands(reader, instruction);
    read_details(reader, instruction);
    migrate_instruction(reader->arena, instruction, reader->version);
    instruction->site = accept(reader, "site") ? read_count(reader) : 0;
    instruction->context = accept(reader, "in") ? read_context_number(reader) : NULL;
    instruction->location =
        accept(reader, "at") ? read_location(reader, reader->function->symbol->location.file) : (Location){0};
    ir_insert(block, NULL, instruction);
    end_line(reader);
}

static void read_function(Reader *reader) {
    Location start = here(reader);
    Symbol *symbol = read_symbol(reader);
    if (symbol->function || symbol->size || symbol->alias_of)
        fail_at(start, "'%s' is defined twice", symbol->name);
    Function *function = reader->function = ir_define_function(reader->module, symbol, read_signature(reader));
    if ((function->has_entry_count = accept(reader, "count")))
        function->entry_count = (double)read_real(reader);
    int tier = accept_one_of(reader, TIER_WORDS, COUNT_OF(TIER_WORDS));
    function->optimization_tier = (OptimizationTier)MAXIMUM(tier, 0);
    expect(reader, "{");
    end_line(reader);
    reader->values = reader->blocks = (Map){0};
    reader->mentioned_values.count = 0;
    do {
        Location label = here(reader);
        Block *block = read_block_name(reader);
        if (block->first)
            fail_at(label, "this block is defined twice");
        expect(reader, ":");
        end_line(reader);
        do
            read_instruction(reader, block);
        while (!(OPCODES[block->last->opcode].flags & OPCODE_ENDS));
    } while (!accept(reader, "}"));
    for (size_t i = 0; i < reader->mentioned_values.count; i++)
        if (!reader->mentioned_values.items[i]->block)
            fail_at(reader->mentioned_values.items[i]->location, "this value is never defined");
    FOR_EACH_BLOCK (block, function)
        if (!block->first)
            fail_at(start, "'%s' names a block that it does not define", symbol->name);
    ir_tidy(function);
}

static void read_variable(Reader *reader, Symbol *symbol) {
    symbol->size = read_size(reader);
    expect(reader, "align");
    symbol->alignment = read_alignment(reader);
    if (accept(reader, "data"))
        symbol->data = (unsigned char *)read_bytes(reader, &symbol->data_size);
    if (symbol->data_size > symbol->size)
        fail_at(here(reader), "the data of '%s' is longer than its size", symbol->name);
    for (uint64_t free_from = 0; accept(reader, "pointer");) {
        Relocation relocation = {.offset = (uint64_t)read_integer(reader, free_from, (Int128)symbol->data_size - 8)};
        relocation.target = read_symbol(reader);
        relocation.addend = read_signed(reader);
        PUSH(reader->arena, symbol->relocations, relocation);
        free_from = relocation.offset + 8;
    }
}

static void read_symbol_line(Reader *reader, Map *declared) {
    Location start = here(reader);
    Symbol *symbol = read_symbol(reader);
    if (map_get(declared, symbol->name) || symbol->function)
        fail_at(start, "'%s' is declared twice, or after its function", symbol->name);
    map_put(reader->arena, declared, symbol->name, symbol);
    symbol->linkage = (Linkage)expect_one_of(reader, LINKAGE_WORDS, COUNT_OF(LINKAGE_WORDS));
    for (int bit; (bit = accept_one_of(reader, FLAG_WORDS, COUNT_OF(FLAG_WORDS))) >= 0;)
        symbol->flags |= 1U << bit;
    symbol->source_name = accept(reader, "name") ? read_string(reader) : symbol->name;
    symbol->section = accept(reader, "section") ? read_string(reader) : NULL;
    symbol->priority = accept(reader, "priority") ? (uint32_t)read_integer(reader, 0, UINT16_MAX) : 0;
    if (accept(reader, "destructor_priority"))
        symbol->destructor_priority = (uint32_t)read_integer(reader, 0, UINT16_MAX);
    migrate_symbol(symbol, reader->version);
    symbol->options = ir_options(reader->arena, accept(reader, "options") ? read_string(reader) : NULL, NULL);
    symbol->call_error = accept(reader, "call_error") ? read_string(reader) : NULL;
    symbol->call_warning = accept(reader, "call_warning") ? read_string(reader) : NULL;
    symbol->alias_of = accept(reader, "alias") ? read_symbol(reader) : NULL;
    if (accept(reader, "size"))
        read_variable(reader, symbol);
    if (accept(reader, "at"))
        symbol->location = read_location(reader, NULL);
}

static void read_context(Reader *reader) {
    Location start = here(reader);
    uint32_t number = read_count(reader);
    Context context = {.callee = read_string(reader)};
    context.callee_file = accept(reader, "file") ? read_string(reader) : NULL;
    expect(reader, "site");
    context.site = read_count(reader);
    context.scope = accept(reader, "scope") ? read_count(reader) : 0;
    context.parent = accept(reader, "in") ? read_context_number(reader) : NULL;
    if (accept(reader, "at"))
        context.location = read_location(reader, NULL);
    if (ir_context(reader->module, context)->id != number)
        fail_at(start, "contexts must differ, and be numbered in order from 0");
}

// Initializers may name later symbols. Making all symbols first keeps their order.
static void declare_symbols(Reader reader) {
    for (; *reader.next; skip_empty_lines(&reader)) {
        if (accept(&reader, "symbol"))
            read_symbol(&reader);
        reader.next += strcspn(reader.next, "\n");
    }
}

static void read_module(Reader *reader) {
    skip_empty_lines(reader);
    if (!accept(reader, "hunch-ir"))
        fail_at(here(reader), "this is not hunch IR: it should start with 'hunch-ir %d'", IR_FORMAT_VERSION);
    Location start = here(reader);
    reader->version = read_count(reader);
    if (!reader->version || reader->version > IR_FORMAT_VERSION)
        fail_at(start, "this hunch reads IR formats 1 to %d, not %u", IR_FORMAT_VERSION, reader->version);
    if (!at_line_end(reader))
        reader->module->source = read_string(reader);
    end_line(reader);
    declare_symbols(*reader);
    for (Map declared = {0}; *reader->next; end_line(reader)) {
        if (accept(reader, "symbol"))
            read_symbol_line(reader, &declared);
        else if (accept(reader, "function"))
            read_function(reader);
        else if (accept(reader, "context"))
            read_context(reader);
        else if (accept(reader, "asm"))
            PUSH(reader->arena, reader->module->assembly, read_string(reader));
        else if (accept(reader, "debug"))
            PUSH(reader->arena, reader->module->debug_units, read_string(reader));
        else
            fail_at(here(reader), "expected 'symbol', 'function', 'context' or 'asm'");
    }
}

Module *ir_parse_module(const char *path, const char *text) {
    Module *module = ir_new_module(path);
    const char *start = text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
    Reader reader = {module, &module->arena, .path = path, .next = start, .line_start = start, .line = 1};
    jmp_buf on_failure, *outer = failure_set_handler(&on_failure);
    if (setjmp(on_failure)) {
        failure_set_handler(outer);
        ir_free_module(module);
        fail_with_status(EXIT_BAD_INPUT);
    }
    read_module(&reader);
    failure_set_handler(outer);
    return module;
}
