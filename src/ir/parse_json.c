// Reads the JSON form of the IR. It checks what the verifier could not survive; the verifier checks the rest.
#include "spelling.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    Module *module;
    Arena *arena;
    const char *path;
    const char *owner, *label; // where we are, for messages: a symbol or function, and a block
    size_t position;           // of the instruction in its block, from 1
    Map files, values, blocks;
    Function *function;
    uint32_t version;
} Reader;

PRINTF_LIKE(2) static _Noreturn void refuse(const Reader *reader, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Arena *arena = reader->arena;
    const char *place = reader->owner ? arena_format(arena, "in '%s'", reader->owner) : "";
    if (reader->label)
        place = arena_format(arena, "%s, block %s", place, reader->label);
    if (reader->position)
        place = arena_format(arena, "%s, instruction %zu", place, reader->position);
    fail_at((Location){.file = reader->path}, "%s%s%s", place, *place ? ": " : "", cause);
}

// NULL if it is absent or null.
static const cJSON *optional(const cJSON *object, const char *name) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

static const cJSON *required(const Reader *reader, const cJSON *object, const char *name) {
    const cJSON *item = optional(object, name);
    if (!item)
        refuse(reader, "\"%s\" is missing", name);
    return item;
}

static const char *title(const Reader *reader, const cJSON *item) {
    return item->string ? arena_format(reader->arena, "\"%s\"", item->string) : "an element of a list";
}

// A misspelt member would be lost in silence. Names that start with an underscore are the writer's own.
static void check_members(const Reader *reader, const cJSON *object, const char *kind, const char *names) {
    if (!cJSON_IsObject(object))
        refuse(reader, "%s must be an object", kind);
    for (const cJSON *member = object->child; member; member = member->next) {
        size_t length = strlen(member->string);
        bool is_known = *member->string == '_';
        for (const char *next = names; *next && !is_known; next += strcspn(next, " "), next += *next == ' ')
            is_known = strcspn(next, " ") == length && !strncmp(next, member->string, length);
        if (!is_known)
            refuse(reader, "%s has no member \"%s\"", kind, member->string);
    }
}

static const cJSON *first_of(const Reader *reader, const cJSON *object, const char *name) {
    const cJSON *list = optional(object, name);
    if (list && !cJSON_IsArray(list))
        refuse(reader, "\"%s\" must be a list", name);
    return list ? list->child : NULL;
}
#define FOR_EACH_ITEM(item, reader, object, name)                                                                      \
    for (const cJSON *item = first_of(reader, object, name); item; item = item->next)

static uint32_t length_of(const Reader *reader, const cJSON *object, const char *name) {
    return first_of(reader, object, name) ? (uint32_t)cJSON_GetArraySize(optional(object, name)) : 0;
}

static char *read_hexadecimal(const Reader *reader, const cJSON *item, uint64_t *length) {
    const char *digits = cJSON_GetStringValue(item);
    if (!digits || strlen(digits) % 2 || digits[strspn(digits, HEXADECIMAL_DIGITS)])
        refuse(reader, "%s must be pairs of lower-case hexadecimal digits", title(reader, item));
    *length = strlen(digits) / 2;
    char *bytes = arena_allocate(reader->arena, *length + 1);
    for (size_t i = 0; digits[i]; i++)
        bytes[i / 2] = (char)(bytes[i / 2] << 4 | (digits[i] - (digits[i] >= 'a' ? 'a' - 10 : '0')));
    return bytes;
}

// NULL for an absent item.
static const char *read_string(const Reader *reader, const cJSON *item) {
    if (optional(item, "bytes"))
        return read_hexadecimal(reader, optional(item, "bytes"), &(uint64_t){0});
    if (item && !cJSON_IsString(item))
        refuse(reader, "%s must be a string", title(reader, item));
    return item ? arena_string(reader->arena, item->valuestring, strlen(item->valuestring)) : NULL;
}

static const char *read_name(const Reader *reader, const cJSON *item) {
    const char *name = read_string(reader, item);
    if (!*name)
        refuse(reader, "a name must not be empty");
    return name;
}

static int read_word(const Reader *reader, const cJSON *item, const char *const *words, size_t count) {
    const char *word = item ? read_string(reader, item) : words[0];
    for (size_t i = 0; i < count; i++)
        if (!strcmp(word, words[i]))
            return (int)i;
    refuse(reader, "%s must be a word such as \"%s\", not \"%s\"", title(reader, item), words[1], word);
}

static bool read_flag(const Reader *reader, const cJSON *object, const char *name) {
    const cJSON *item = optional(object, name);
    if (item && !cJSON_IsBool(item))
        refuse(reader, "\"%s\" must be true or false", name);
    return cJSON_IsTrue(item);
}

static Int128 read_wide_integer(const Reader *reader, const cJSON *item) {
    if (cJSON_IsBool(item))
        return cJSON_IsTrue(item);
    if (cJSON_IsNumber(item) && fabs(item->valuedouble) > (double)LARGEST_JSON_INTEGER)
        refuse(reader, "%s is beyond 2^53, so it must be written as a string of digits", title(reader, item));
    if (cJSON_IsNumber(item) && item->valuedouble == floor(item->valuedouble))
        return (int64_t)item->valuedouble;
    const char *text = cJSON_IsString(item) ? item->valuestring : "", *digit = text + (*text == '-');
    Uint128 value = 0, largest = ~(Uint128)0;
    do {
        if (*digit < '0' || *digit > '9' || value > (largest - (unsigned)(*digit - '0')) / 10)
            refuse(reader, "%s must be an integer of at most 128 bits", title(reader, item));
        value = value * 10 + (unsigned)(*digit - '0');
    } while (*++digit);
    return (Int128)(*text == '-' ? -value : value);
}

// An absent item is 0.
static Int128 read_integer(const Reader *reader, const cJSON *item, Int128 least, Int128 most) {
    Int128 value = item ? read_wide_integer(reader, item) : 0;
    if (item && (value < least || value > most))
        refuse(reader, "%s is out of range", title(reader, item));
    return value;
}

static uint32_t read_count(const Reader *reader, const cJSON *item) {
    return (uint32_t)read_integer(reader, item, 0, UINT32_MAX);
}

static uint64_t read_size(const Reader *reader, const cJSON *item) {
    return (uint64_t)read_integer(reader, item, 0, LARGEST_SIZE);
}

static int64_t read_signed(const Reader *reader, const cJSON *item) {
    return (int64_t)read_integer(reader, item, INT64_MIN, INT64_MAX);
}

static uint32_t read_alignment(const Reader *reader, const cJSON *object) {
    uint32_t alignment = (uint32_t)read_integer(reader, required(reader, object, "alignment"), 1, LARGEST_ALIGNMENT);
    if (alignment & (alignment - 1))
        refuse(reader, "an alignment must be a power of two");
    return alignment;
}

static long double read_real(const Reader *reader, const cJSON *item) {
    if (cJSON_IsNumber(item))
        return item->valuedouble;
    const char *text = cJSON_IsString(item) ? item->valuestring : "";
    char *end;
    long double value = strtold(text, &end);
    if (end == text || *end)
        refuse(reader, "%s must be a number", title(reader, item));
    return value;
}

static IrType read_type(const Reader *reader, const cJSON *item) {
    const char *name = read_string(reader, item);
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (!strcmp(name, ir_type_name(type)))
            return type;
    refuse(reader, "there is no type \"%s\"", name);
}

static Symbol *read_symbol_name(const Reader *reader, const cJSON *item) {
    return ir_symbol(reader->module, read_name(reader, item));
}

static Location read_location(Reader *reader, const cJSON *owner) {
    const cJSON *object = optional(owner, "location");
    if (!object)
        return (Location){0};
    check_members(reader, object, "a location", "file line column");
    const char *file = read_string(reader, required(reader, object, "file"));
    void **known = map_place(reader->arena, &reader->files, file, strlen(file));
    *known = *known ? *known : (void *)file;
    return (Location){*known, read_count(reader, optional(object, "line")),
                      read_count(reader, optional(object, "column"))};
}

static const Context *read_context_number(const Reader *reader, const cJSON *owner) {
    const cJSON *item = optional(owner, "context");
    Int128 number = read_integer(reader, item, 0, (Int128)reader->module->contexts.count - 1);
    return item ? reader->module->contexts.items[(size_t)number] : NULL;
}

static Passing read_passing(const Reader *reader, const cJSON *item) {
    if (cJSON_IsString(item) && !strcmp(item->valuestring, "ptr restrict"))
        return (Passing){IR_PTR, .is_restrict = true};
    if (!cJSON_IsObject(item))
        return (Passing){.type = read_type(reader, item)};
    check_members(reader, item, "a struct passed by value", "size alignment classes");
    Passing passing = {IR_PTR, (uint32_t)read_integer(reader, required(reader, item, "size"), 1, INT32_MAX),
                       .alignment = read_alignment(reader, item)};
    if (length_of(reader, item, "classes") != 2)
        refuse(reader, "\"classes\" must be a list of two words");
    PassingClass *next = passing.classes;
    FOR_EACH_ITEM (word, reader, item, "classes")
        *next++ = (PassingClass)read_word(reader, word, CLASS_WORDS, COUNT_OF(CLASS_WORDS));
    return passing;
}

static Signature read_signature(const Reader *reader, const cJSON *owner) {
    const cJSON *object = required(reader, owner, "signature"), *named = optional(object, "variadic_after");
    check_members(reader, object, "a signature", "parameters result variadic_after");
    Signature signature = {read_passing(reader, required(reader, object, "result")),
                           NEW_ARRAY(reader->arena, Passing, length_of(reader, object, "parameters")),
                           .is_variadic = named != NULL};
    FOR_EACH_ITEM (item, reader, object, "parameters")
        signature.parameters[signature.count++] = read_passing(reader, item);
    signature.named_count = named ? (uint32_t)read_integer(reader, named, 0, signature.count) : signature.count;
    return signature;
}

static Instruction *read_operand(const Reader *reader, const cJSON *item) {
    if (cJSON_IsString(item)) {
        Instruction *value = map_get(&reader->values, item->valuestring);
        if (!value)
            refuse(reader, "the value \"%s\" is never defined", item->valuestring);
        return value;
    }
    check_members(reader, item, "an argument that is not a value's name", "type value undefined symbol");
    if (optional(item, "symbol"))
        return ir_address(reader->function, read_symbol_name(reader, optional(item, "symbol")));
    IrType type = read_type(reader, required(reader, item, "type"));
    if (type != IR_VOID && read_flag(reader, item, "undefined"))
        return ir_undefined(reader->function, type);
    if (type == IR_VOID || ir_is_vector(type))
        refuse(reader, "there are no constants of type %s", ir_type_name(type));
    if (!ir_is_float(type))
        return ir_integer(reader->function, type, read_wide_integer(reader, required(reader, item, "value")));
    Number rounded;
    const cJSON *value = required(reader, item, "value");
    ir_fold_convert(type, IR_F80, (Number){.real = read_real(reader, value)}, &rounded);
    if (type == IR_F128 && cJSON_IsString(value))
        rounded = ir_read_quad(value->valuestring, NULL);
    return ir_constant(reader->function, type, rounded);
}

static Block *read_label(const Reader *reader, const cJSON *item) {
    const char *label = read_name(reader, item);
    Block *block = map_get(&reader->blocks, label);
    if (!block)
        refuse(reader, "no block has the label \"%s\"", label);
    return block;
}

static void read_incoming(const Reader *reader, const cJSON *object, Instruction *phi) {
    if (length_of(reader, object, "labels") != phi->operand_count)
        refuse(reader, "a phi needs one label for each argument");
    Block **next = phi->incoming = NEW_ARRAY(reader->arena, Block *, phi->operand_count);
    Map seen = {0};
    FOR_EACH_ITEM (item, reader, object, "labels") {
        *next = read_label(reader, item);
        Instruction *value = phi->operands[next - phi->incoming];
        void **earlier = map_place(reader->arena, &seen, next++, sizeof *next);
        if (*earlier && *earlier != value && !ir_same_value(*earlier, value))
            refuse(reader, "a phi has two values for the block \"%s\"", read_name(reader, item));
        *earlier = value;
    }
}

static void read_probabilities(const Reader *reader, const cJSON *object, Instruction *ending) {
    if (length_of(reader, object, "probabilities") != ending->exit.edge_count)
        refuse(reader, "there must be one probability for each label");
    Edge *edge = ending->exit.edges;
    FOR_EACH_ITEM (item, reader, object, "probabilities")
        edge++->probability = (double)read_real(reader, item);
    const cJSON *evidence = optional(object, "evidence");
    ending->exit.evidence =
        evidence ? (Evidence)read_word(reader, evidence, EVIDENCE_WORDS, COUNT_OF(EVIDENCE_WORDS)) : EVIDENCE_PREDICTED;
}

static void read_exit(const Reader *reader, const cJSON *object, Instruction *ending) {
    uint32_t count = length_of(reader, object, "labels"), needed = edges_needed(ending->opcode, count);
    if (count != needed)
        refuse(reader, "'%s' needs %u labels, not %u", OPCODES[ending->opcode].name, needed, count);
    ending->exit.edges = NEW_ARRAY(reader->arena, Edge, count);
    FOR_EACH_ITEM (item, reader, object, "labels")
        ending->exit.edges[ending->exit.edge_count++] = (Edge){read_label(reader, item), 1.0 / count, NULL};
    if (optional(object, "words") && length_of(reader, object, "words") != count)
        refuse(reader, "there must be one string of words for each label");
    Edge *edge = ending->exit.edges;
    FOR_EACH_ITEM (item, reader, object, "words")
        edge++->words = read_string(reader, item);
    if (count > 1 && optional(object, "probabilities"))
        read_probabilities(reader, object, ending);
    ending->exit.is_inverted = ending->opcode != OP_JUMP && read_flag(reader, object, "inverted");
    if (ending->opcode != OP_SWITCH && ending->opcode != OP_PROBE)
        return;
    ending->exit.cases = NEW_ARRAY(reader->arena, SwitchCase, length_of(reader, object, "cases"));
    FOR_EACH_ITEM (item, reader, object, "cases") {
        check_members(reader, item, "a case", "low high edge");
        ending->exit.cases[ending->exit.case_count++] = (SwitchCase){
            read_signed(reader, required(reader, item, "low")), read_signed(reader, required(reader, item, "high")),
            (uint32_t)read_integer(reader, required(reader, item, "edge"), 0, count ? count - 1 : INT32_MAX)};
    }
}

static Opcode read_opcode(const Reader *reader, const cJSON *item) {
    const char *name = read_string(reader, item);
    for (Opcode opcode = OP_PARAMETER; opcode < OPCODE_COUNT; opcode++)
        if (!strcmp(name, OPCODES[opcode].name))
            return opcode;
    refuse(reader, "no instruction has the op \"%s\"", name);
}

static const ExtendedAsm *read_assembly(const Reader *reader, const cJSON *object, uint32_t count) {
    if (length_of(reader, object, "operands") != count)
        refuse(reader, "\"operands\" must describe each argument");
    ExtendedAsm assembly = {
        read_string(reader, required(reader, object, "text")), NEW_ARRAY(reader->arena, AsmOperand, count),
        .label_count = (uint32_t)read_integer(reader, optional(object, "label_count"), 0, MOST_ASM_OPERANDS),
        read_flag(reader, object, "volatile"), read_flag(reader, object, "inline")};
    AsmOperand *next = assembly.operands;
    FOR_EACH_ITEM (item, reader, object, "operands") {
        check_members(reader, item, "an operand of asm", "constraint register memory as");
        *next++ = (AsmOperand){read_string(reader, required(reader, item, "constraint")),
                               read_string(reader, optional(item, "register")), optional(item, "memory") != NULL,
                               read_size(reader, optional(item, "memory")),
                               optional(item, "as") ? read_type(reader, optional(item, "as")) : IR_VOID};
    }
    FOR_EACH_ITEM (item, reader, object, "clobbers")
        PUSH(reader->arena, assembly.clobbers, read_string(reader, item));
    return arena_copy(reader->arena, &assembly, sizeof assembly);
}

static const FlowMark *read_mark(Reader *reader, const cJSON *object) {
    check_members(reader, object, "a mark", "kind id minimum maximum inferred reentrant text location");
    FlowMark mark = {
        .kind = (MarkKind)read_word(reader, required(reader, object, "kind"), MARK_WORDS, COUNT_OF(MARK_WORDS))};
    mark.id = read_count(reader, optional(object, "id"));
    mark.minimum = (uint64_t)read_integer(reader, optional(object, "minimum"), 0, UINT64_MAX);
    mark.maximum = (uint64_t)read_integer(reader, optional(object, "maximum"), 0, UINT64_MAX);
    mark.is_inferred = read_flag(reader, object, "inferred");
    mark.is_reentrant = read_flag(reader, object, "reentrant");
    mark.text = read_string(reader, optional(object, "text"));
    mark.location = read_location(reader, object);
    return ir_copy_mark(reader->arena, mark);
}

static void read_details(Reader *reader, const cJSON *object, Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_PHI:
        read_incoming(reader, object, instruction);
        break;
    case OP_LANEWISE:
        instruction->lanes.operation = read_opcode(reader, required(reader, object, "operation"));
        instruction->lanes.type = read_type(reader, required(reader, object, "lane_type"));
        break;
    case OP_CHECKED:
        instruction->operation = read_opcode(reader, required(reader, object, "operation"));
        break;
    case OP_EXTENDED_ASM:
        instruction->assembly = read_assembly(reader, object, instruction->operand_count);
        break;
    case OP_PARAMETER:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_ASM_OUTPUT:
        instruction->index = read_count(reader, required(reader, object, "index"));
        break;
    case OP_SLOT:
        instruction->slot.size = read_size(reader, required(reader, object, "size"));
        instruction->slot.alignment = read_alignment(reader, object);
        instruction->slot.name = read_string(reader, optional(object, "name"));
        instruction->slot.scope_start = read_count(reader, optional(object, "scope_start"));
        instruction->slot.scope_end =
            (uint32_t)read_integer(reader, optional(object, "scope_end"), instruction->slot.scope_start, UINT32_MAX);
        instruction->slot.contents =
            (SlotContents)read_word(reader, optional(object, "holds"), CONTENTS_WORDS, COUNT_OF(CONTENTS_WORDS));
        break;
    case OP_ELEMENT:
        instruction->scale = read_signed(reader, required(reader, object, "scale"));
        instruction->is_forward = read_flag(reader, object, "forward");
        break;
    case OP_CALL: {
        Signature signature = read_signature(reader, object);
        instruction->signature = arena_copy(reader->arena, &signature, sizeof signature);
        instruction->scope = read_count(reader, optional(object, "scope"));
        instruction->is_tail = read_flag(reader, object, "tail");
        break;
    }
    case OP_SIMD:
    case OP_SIMD_EFFECT:
    case OP_ASM:
        instruction->text = read_string(reader, required(reader, object, "text"));
        break;
    case OP_MARK:
        instruction->mark = read_mark(reader, required(reader, object, "mark"));
        break;
    case OP_FACT:
        instruction->fact.kind = (FactKind)read_word(reader, required(reader, object, "kind"),
                                                     fact_words(reader->version), COUNT_OF(FACT_WORDS));
        instruction->fact.loop = read_count(reader, optional(object, "loop"));
        instruction->fact.minimum = (uint64_t)read_integer(reader, optional(object, "minimum"), 0, UINT64_MAX);
        instruction->fact.maximum = (uint64_t)read_integer(reader, optional(object, "maximum"), 0, UINT64_MAX);
        instruction->fact.text = read_string(reader, optional(object, "text"));
        break;
    default:
        break;
    }
    if (has_exit(instruction))
        read_exit(reader, object, instruction);
    if (!touches_memory(instruction))
        return;
    if (instruction->opcode >= OP_COPY)
        instruction->memory.size = read_size(reader, required(reader, object, "size"));
    instruction->memory.alias = read_count(reader, optional(object, "alias"));
    instruction->memory.is_volatile = read_flag(reader, object, "volatile");
    instruction->memory.is_unaligned = read_flag(reader, object, "unaligned");
}

// A value may be used above its definition, so instructions are made first and filled in later.
static Instruction *declare_instruction(Reader *reader, const cJSON *object) {
    check_members(
        reader, object, "an instruction",
        "op dest type args location labels probabilities evidence words cases inverted index size alignment name "
        "operation lane_type operands clobbers label_count scope_start scope_end forward scale signature "
        "text kind loop mark minimum maximum alias volatile "
        "unaligned site context holds scope tail inline");
    Opcode opcode = read_opcode(reader, required(reader, object, "op"));
    const cJSON *dest = optional(object, "dest"),
                *type = dest ? required(reader, object, "type") : optional(object, "type");
    Instruction *instruction = ir_new_instruction(reader->function, opcode, type ? read_type(reader, type) : IR_VOID,
                                                  length_of(reader, object, "args"));
    const char *value = dest ? read_name(reader, dest) : NULL;
    if (value && map_get(&reader->values, value))
        refuse(reader, "the value \"%s\" is defined twice", value);
    if (value)
        map_put(reader->arena, &reader->values, value, instruction);
    return instruction;
}

typedef struct Named {
    Instruction *instruction;
    const char *name;
} Named;
typedef VECTOR(Named) NamedValues;

static const char *declare_block(Reader *reader, const cJSON *object, NamedValues *values) {
    reader->label = NULL;
    check_members(reader, object, "a block", "label instructions");
    reader->label = read_name(reader, required(reader, object, "label"));
    if (map_get(&reader->blocks, reader->label))
        refuse(reader, "two blocks have this label");
    Block *block = ir_new_block(reader->function);
    map_put(reader->arena, &reader->blocks, reader->label, block);
    FOR_EACH_ITEM (item, reader, object, "instructions") {
        reader->position++;
        if (block->last && (OPCODES[block->last->opcode].flags & OPCODE_ENDS))
            refuse(reader, "nothing may follow the '%s' that ends a block", OPCODES[block->last->opcode].name);
        ir_insert(block, NULL, declare_instruction(reader, item));
        PUSH(reader->arena, *values, ((Named){block->last, read_string(reader, optional(item, "dest"))}));
    }
    reader->position = 0;
    if (!block->last || !(OPCODES[block->last->opcode].flags & OPCODE_ENDS))
        refuse(reader, "a block must end with a jump, branch, switch, return or unreachable");
    return reader->label;
}

static void fill_block(Reader *reader, const cJSON *object) {
    reader->label = read_name(reader, optional(object, "label"));
    Instruction *instruction = read_label(reader, optional(object, "label"))->first;
    FOR_EACH_ITEM (item, reader, object, "instructions") {
        reader->position++;
        Instruction **operand = instruction->operands;
        FOR_EACH_ITEM (argument, reader, item, "args")
            *operand++ = read_operand(reader, argument);
        read_details(reader, item, instruction);
        migrate_instruction(reader->arena, instruction, reader->version);
        instruction->site = read_count(reader, optional(item, "site"));
        instruction->context = read_context_number(reader, item);
        instruction->location = read_location(reader, item);
        instruction = instruction->next;
    }
    reader->position = 0;
}

// Tidying renumbers blocks and values, but a message should use the names that their writer knows.
static void tidy_keeping_names(const Reader *reader, Strings labels, NamedValues values) {
    Function *function = reader->function;
    ir_tidy(function);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i].instruction->block->id >= function->blocks.count) // it cannot be reached
            values.items[i].instruction->id = function->value_count++;
    function->value_names = NEW_ARRAY(reader->arena, const char *, function->value_count);
    function->block_names = NEW_ARRAY(reader->arena, const char *, function->blocks.count);
    for (size_t i = 0; i < values.count; i++)
        function->value_names[values.items[i].instruction->id] = values.items[i].name;
    for (size_t i = 0; i < labels.count; i++) {
        const Block *block = map_get(&reader->blocks, labels.items[i]);
        if (block->id < function->blocks.count)
            function->block_names[block->id] = labels.items[i];
    }
}

static void read_function(Reader *reader, const cJSON *object) {
    reader->owner = reader->label = NULL;
    check_members(reader, object, "a function",
                  reader->version == 1 ? "name signature count treatment blocks" : "name signature count tier blocks");
    Symbol *symbol = read_symbol_name(reader, required(reader, object, "name"));
    reader->owner = symbol->name;
    if (symbol->function || symbol->size || symbol->alias_of)
        refuse(reader, "it is defined twice");
    Function *function = reader->function = ir_define_function(reader->module, symbol, read_signature(reader, object));
    if ((function->has_entry_count = optional(object, "count")))
        function->entry_count = (double)read_real(reader, optional(object, "count"));
    function->optimization_tier = (OptimizationTier)read_word(
        reader, optional(object, reader->version == 1 ? "treatment" : "tier"), TIER_WORDS, COUNT_OF(TIER_WORDS));
    reader->values = reader->blocks = (Map){0};
    Strings labels = {0};
    NamedValues values = {0};
    FOR_EACH_ITEM (item, reader, object, "blocks")
        PUSH(reader->arena, labels, declare_block(reader, item, &values));
    if (!labels.count)
        refuse(reader, "a function needs a block");
    FOR_EACH_ITEM (item, reader, object, "blocks")
        fill_block(reader, item);
    tidy_keeping_names(reader, labels, values);
}

static void read_symbol(Reader *reader, const cJSON *object) {
    Symbol *symbol = read_symbol_name(reader, optional(object, "name"));
    reader->owner = symbol->name;
    symbol->linkage = (Linkage)read_word(reader, optional(object, "linkage"), LINKAGE_WORDS, COUNT_OF(LINKAGE_WORDS));
    FOR_EACH_ITEM (item, reader, object, "flags")
        symbol->flags |= 1U << read_word(reader, item, FLAG_WORDS, COUNT_OF(FLAG_WORDS));
    if (optional(object, "source_name"))
        symbol->source_name = read_string(reader, optional(object, "source_name"));
    symbol->section = read_string(reader, optional(object, "section"));
    symbol->priority = (uint32_t)read_integer(reader, optional(object, "priority"), 0, UINT16_MAX);
    symbol->destructor_priority =
        (uint32_t)read_integer(reader, optional(object, "destructor_priority"), 0, UINT16_MAX);
    migrate_symbol(symbol, reader->version);
    symbol->options = ir_options(reader->arena, read_string(reader, optional(object, "options")), NULL);
    symbol->call_error = read_string(reader, optional(object, "call_error"));
    symbol->call_warning = read_string(reader, optional(object, "call_warning"));
    symbol->alias_of = optional(object, "alias_of") ? read_symbol_name(reader, optional(object, "alias_of")) : NULL;
    symbol->size = read_size(reader, optional(object, "size"));
    symbol->alignment = optional(object, "size") ? read_alignment(reader, object) : 1;
    if (optional(object, "data"))
        symbol->data = (unsigned char *)read_hexadecimal(reader, optional(object, "data"), &symbol->data_size);
    if (symbol->data_size > symbol->size)
        refuse(reader, "the data is longer than the size");
    uint64_t free_from = 0;
    FOR_EACH_ITEM (item, reader, object, "pointers") {
        check_members(reader, item, "a pointer", "offset symbol addend");
        Int128 offset =
            read_integer(reader, required(reader, item, "offset"), free_from, (Int128)symbol->data_size - 8);
        Relocation relocation = {(uint64_t)offset, read_symbol_name(reader, required(reader, item, "symbol")),
                                 read_signed(reader, optional(item, "addend"))};
        PUSH(reader->arena, symbol->relocations, relocation);
        free_from = relocation.offset + 8;
    }
    symbol->location = read_location(reader, object);
    reader->owner = NULL;
}

static void read_context(Reader *reader, const cJSON *object) {
    check_members(reader, object, "a context", "callee callee_file site scope context location");
    size_t number = reader->module->contexts.count;
    Context context = {read_context_number(reader, object),
                       read_string(reader, required(reader, object, "callee")),
                       read_string(reader, optional(object, "callee_file")),
                       read_count(reader, optional(object, "site")),
                       .location = read_location(reader, object),
                       read_count(reader, optional(object, "scope"))};
    if (ir_context(reader->module, context)->id != number)
        refuse(reader, "context %zu repeats an earlier one", number);
}

static void read_module(Reader *reader, const cJSON *root) {
    const char *format = cJSON_GetStringValue(optional(root, "format"));
    if (!format || strcmp(format, "hunch-ir") != 0)
        refuse(reader, "this is not hunch IR: it should be an object with \"format\": \"hunch-ir\"");
    reader->version = read_count(reader, required(reader, root, "version"));
    if (!reader->version || reader->version > IR_FORMAT_VERSION)
        refuse(reader, "this hunch reads IR formats 1 to %d, not %u", IR_FORMAT_VERSION, reader->version);
    check_members(reader, root, "a module", "format version source assembly debug symbols contexts functions");
    if (optional(root, "source"))
        reader->module->source = read_string(reader, optional(root, "source"));
    FOR_EACH_ITEM (item, reader, root, "assembly")
        PUSH(reader->arena, reader->module->assembly, read_string(reader, item));
    FOR_EACH_ITEM (item, reader, root, "debug")
        PUSH(reader->arena, reader->module->debug_units, read_string(reader, item));
    // Initializers may name later symbols. Making all symbols first keeps their order.
    FOR_EACH_ITEM (item, reader, root, "symbols") {
        check_members(reader, item, "a symbol",
                      "name linkage flags source_name section priority destructor_priority options call_error "
                      "call_warning alias_of size alignment data pointers location");
        const char *name = read_name(reader, required(reader, item, "name"));
        if (ir_find_symbol(reader->module, name))
            refuse(reader, "the symbol '%s' is declared twice", name);
        ir_symbol(reader->module, name);
    }
    FOR_EACH_ITEM (item, reader, root, "symbols")
        read_symbol(reader, item);
    FOR_EACH_ITEM (item, reader, root, "contexts")
        read_context(reader, item);
    FOR_EACH_ITEM (item, reader, root, "functions")
        read_function(reader, item);
}

void ir_parse_json(Module *module, const char *path, const char *text) {
    cJSON *root = json_parse(path, text);
    *module = (Module){module->arena, module->source, .fresh_names = module->fresh_names, .remarks = module->remarks};
    jmp_buf on_failure, *outer = failure_set_handler(&on_failure);
    int status = setjmp(on_failure);
    if (!status)
        read_module(&(Reader){module, &module->arena, .path = path}, root);
    failure_set_handler(outer);
    cJSON_Delete(root);
    if (status)
        fail_with_status(status);
}
