// The JSON form of the IR, for passes in other languages. parse_json.c reads it back; docs/ir.md describes it.
#include "spelling.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static cJSON *hexadecimal(Arena *scratch, const void *bytes, size_t length) {
    char *digits = arena_allocate(scratch, 2 * length + 1);
    for (size_t i = 0; i < length; i++) {
        digits[2 * i] = HEXADECIMAL_DIGITS[((const unsigned char *)bytes)[i] >> 4];
        digits[2 * i + 1] = HEXADECIMAL_DIGITS[((const unsigned char *)bytes)[i] & 15];
    }
    return cJSON_CreateString(digits);
}

static cJSON *string(Arena *scratch, const char *text) {
    if (!strcmp(valid_utf8(scratch, text), text))
        return cJSON_CreateString(text);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "bytes", hexadecimal(scratch, text, strlen(text)));
    return object;
}

// Most JSON libraries round what a double cannot hold, so that goes in a string.
static cJSON *integer(Int128 value, bool is_signed) {
    bool is_negative = is_signed && value < 0;
    Uint128 magnitude = is_negative ? -(Uint128)value : (Uint128)value;
    char buffer[48] = "", *digits = buffer + sizeof buffer - 1;
    for (Uint128 rest = magnitude; rest || !*digits; rest /= 10)
        *--digits = (char)('0' + (int)(rest % 10));
    if (is_negative)
        *--digits = '-';
    return magnitude <= LARGEST_JSON_INTEGER ? cJSON_CreateRaw(digits) : cJSON_CreateString(digits);
}

// cJSON's own printing may drop the last bit. The point keeps -0.0 from being read as an integer.
static cJSON *real(Arena *scratch, long double value) {
    uint64_t significand;
    memcpy(&significand, &value, sizeof significand);
    uint64_t payload = significand & (UINT64_MAX >> 2);
    if (isnan(value) && payload)
        return cJSON_CreateString(arena_format(scratch, "%Lg(0x%" PRIx64 ")", value, payload));
    if (!isfinite(value) || (double)value != value)
        return cJSON_CreateString(arena_format(scratch, "%.21Lg", value));
    const char *digits = arena_format(scratch, "%.17g", (double)value);
    return cJSON_CreateRaw(strpbrk(digits, ".e") ? digits : arena_format(scratch, "%s.0", digits));
}

static cJSON *quad(Number value) {
    Text digits = {0};
    ir_print_quad(value, &digits);
    cJSON *string = cJSON_CreateString(digits.data);
    text_free(&digits);
    return string;
}

static void add_string(Arena *scratch, cJSON *object, const char *name, const char *text) {
    if (text)
        cJSON_AddItemToObject(object, name, string(scratch, text));
}

static void add_integer(cJSON *object, const char *name, Int128 value) {
    cJSON_AddItemToObject(object, name, integer(value, true));
}

static void add_flag(cJSON *object, const char *name, bool holds) {
    if (holds)
        cJSON_AddTrueToObject(object, name);
}

static void add_location(Arena *scratch, cJSON *object, Location location) {
    if (!location.file)
        return;
    cJSON *place = cJSON_AddObjectToObject(object, "location");
    add_string(scratch, place, "file", location.file);
    add_integer(place, "line", location.line);
    add_integer(place, "column", location.column);
}

static cJSON *label(Arena *scratch, const Block *block) {
    return cJSON_CreateString(arena_format(scratch, "b%u", block->id));
}

static cJSON *operand(Arena *scratch, const Instruction *value) {
    if (!(OPCODES[value->opcode].flags & OPCODE_FLOATS))
        return cJSON_CreateString(arena_format(scratch, "v%u", value->id));
    cJSON *object = cJSON_CreateObject();
    if (value->opcode == OP_ADDRESS) {
        add_string(scratch, object, "symbol", value->symbol->name);
        return object;
    }
    cJSON_AddStringToObject(object, "type", ir_type_name(value->type));
    add_flag(object, "undefined", value->opcode == OP_UNDEFINED);
    if (value->opcode == OP_CONSTANT)
        cJSON_AddItemToObject(object, "value",
                              value->type == IR_F128     ? quad(value->number)
                              : ir_is_float(value->type) ? real(scratch, value->number.real)
                                                         : integer(value->number.integer, value->type != IR_U128));
    return object;
}

static cJSON *passing(Passing value) {
    if (!value.size)
        return cJSON_CreateString(value.is_restrict ? "ptr restrict" : ir_type_name(value.type));
    cJSON *object = cJSON_CreateObject();
    add_integer(object, "size", value.size);
    add_integer(object, "alignment", value.alignment);
    const char *const classes[] = {CLASS_WORDS[value.classes[0]], CLASS_WORDS[value.classes[1]]};
    cJSON_AddItemToObject(object, "classes", cJSON_CreateStringArray(classes, 2));
    return object;
}

static void add_signature(cJSON *owner, const Signature *signature) {
    cJSON *object = cJSON_AddObjectToObject(owner, "signature");
    cJSON *parameters = cJSON_AddArrayToObject(object, "parameters");
    for (uint32_t i = 0; i < signature->count; i++)
        cJSON_AddItemToArray(parameters, passing(signature->parameters[i]));
    cJSON_AddItemToObject(object, "result", passing(signature->result));
    if (signature->is_variadic)
        add_integer(object, "variadic_after", signature->named_count);
}

static void add_exit(Arena *scratch, cJSON *object, const Instruction *ending) {
    uint32_t count = ending->exit.edge_count;
    cJSON *labels = count ? cJSON_AddArrayToObject(object, "labels") : NULL;
    bool is_informed = ending->exit.evidence != EVIDENCE_NONE;
    for (uint32_t i = 0; i < count; i++) {
        cJSON_AddItemToArray(labels, label(scratch, ending->exit.edges[i].target));
        is_informed |= ending->exit.edges[i].probability != 1.0 / count;
    }
    if (is_informed && count > 1) {
        cJSON *probabilities = cJSON_AddArrayToObject(object, "probabilities");
        for (uint32_t i = 0; i < count; i++)
            cJSON_AddItemToArray(probabilities, real(scratch, ending->exit.edges[i].probability));
        cJSON_AddStringToObject(object, "evidence", EVIDENCE_WORDS[ending->exit.evidence]);
    }
    cJSON *words = has_words(ending) ? cJSON_AddArrayToObject(object, "words") : NULL;
    for (const Edge *edge = ending->exit.edges; words && edge < ending->exit.edges + count; edge++)
        cJSON_AddItemToArray(words, string(scratch, edge->words ? edge->words : ""));
    cJSON *cases = ending->exit.case_count ? cJSON_AddArrayToObject(object, "cases") : NULL;
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        cJSON *range = json_append_object(cases);
        add_integer(range, "low", ending->exit.cases[i].low);
        add_integer(range, "high", ending->exit.cases[i].high);
        add_integer(range, "edge", ending->exit.cases[i].edge);
    }
    add_flag(object, "inverted", ending->exit.is_inverted);
}

static void add_assembly(Arena *scratch, cJSON *object, const ExtendedAsm *assembly, uint32_t count) {
    add_string(scratch, object, "text", assembly->text);
    cJSON *operands = cJSON_AddArrayToObject(object, "operands"),
          *clobbers = cJSON_AddArrayToObject(object, "clobbers");
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        cJSON *described = json_append_object(operands);
        add_string(scratch, described, "constraint", operand->constraint);
        add_string(scratch, described, "register", operand->register_name);
        if (operand->is_in_memory)
            add_integer(described, "memory", operand->size);
        if (operand->type)
            cJSON_AddStringToObject(described, "as", ir_type_name(operand->type));
    }
    for (size_t i = 0; i < assembly->clobbers.count; i++)
        cJSON_AddItemToArray(clobbers, string(scratch, assembly->clobbers.items[i]));
    add_integer(object, "label_count", assembly->label_count);
    add_flag(object, "volatile", assembly->is_volatile);
    add_flag(object, "inline", assembly->is_inline);
}

static void add_mark(Arena *scratch, cJSON *object, const FlowMark *mark) {
    cJSON_AddStringToObject(object, "kind", MARK_WORDS[mark->kind]);
    add_integer(object, "id", mark->id);
    add_integer(object, "minimum", mark->minimum);
    add_integer(object, "maximum", mark->maximum);
    add_flag(object, "inferred", mark->is_inferred);
    add_flag(object, "reentrant", mark->is_reentrant);
    add_string(scratch, object, "text", *mark->text ? mark->text : NULL);
    add_location(scratch, object, mark->location);
}

static void add_details(Arena *scratch, cJSON *object, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_PHI: {
        cJSON *labels = cJSON_AddArrayToObject(object, "labels");
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            cJSON_AddItemToArray(labels, label(scratch, instruction->incoming[i]));
        break;
    }
    case OP_LANEWISE:
        cJSON_AddStringToObject(object, "operation", OPCODES[instruction->lanes.operation].name);
        cJSON_AddStringToObject(object, "lane_type", ir_type_name(instruction->lanes.type));
        break;
    case OP_CHECKED:
        cJSON_AddStringToObject(object, "operation", OPCODES[instruction->operation].name);
        break;
    case OP_EXTENDED_ASM:
        add_assembly(scratch, object, instruction->assembly, instruction->operand_count);
        break;
    case OP_PARAMETER:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_ASM_OUTPUT:
        add_integer(object, "index", instruction->index);
        break;
    case OP_SLOT:
        add_integer(object, "size", instruction->slot.size);
        add_integer(object, "alignment", instruction->slot.alignment);
        add_string(scratch, object, "name", instruction->slot.name);
        if (instruction->slot.scope_end) {
            add_integer(object, "scope_start", instruction->slot.scope_start);
            add_integer(object, "scope_end", instruction->slot.scope_end);
        }
        if (instruction->slot.contents)
            cJSON_AddStringToObject(object, "holds", CONTENTS_WORDS[instruction->slot.contents]);
        break;
    case OP_ELEMENT:
        add_integer(object, "scale", instruction->scale);
        add_flag(object, "forward", instruction->is_forward);
        break;
    case OP_CALL:
        add_signature(object, instruction->signature);
        if (instruction->scope)
            add_integer(object, "scope", instruction->scope);
        add_flag(object, "tail", instruction->is_tail);
        break;
    case OP_SIMD:
    case OP_SIMD_EFFECT:
    case OP_ASM:
        add_string(scratch, object, "text", instruction->text);
        break;
    case OP_MARK:
        add_mark(scratch, cJSON_AddObjectToObject(object, "mark"), instruction->mark);
        break;
    case OP_FACT:
        cJSON_AddStringToObject(object, "kind", FACT_WORDS[instruction->fact.kind]);
        add_integer(object, "loop", instruction->fact.loop);
        add_integer(object, "minimum", instruction->fact.minimum);
        add_integer(object, "maximum", instruction->fact.maximum);
        add_string(scratch, object, "text", instruction->fact.text);
        break;
    default:
        break;
    }
    if (has_exit(instruction))
        add_exit(scratch, object, instruction);
    if (!touches_memory(instruction))
        return;
    if (instruction->opcode >= OP_COPY)
        add_integer(object, "size", instruction->memory.size);
    if (instruction->memory.alias)
        add_integer(object, "alias", instruction->memory.alias);
    add_flag(object, "volatile", instruction->memory.is_volatile);
    add_flag(object, "unaligned", instruction->memory.is_unaligned);
}

static void describe_instruction(Arena *scratch, cJSON *object, const Instruction *instruction) {
    cJSON_AddStringToObject(object, "op", OPCODES[instruction->opcode].name);
    if (instruction->type != IR_VOID) {
        cJSON_AddItemToObject(object, "dest", operand(scratch, instruction));
        cJSON_AddStringToObject(object, "type", ir_type_name(instruction->type));
    }
    cJSON *arguments = cJSON_AddArrayToObject(object, "args");
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        cJSON_AddItemToArray(arguments, operand(scratch, instruction->operands[i]));
    add_details(scratch, object, instruction);
    if (instruction->site)
        add_integer(object, "site", instruction->site);
    if (instruction->context)
        add_integer(object, "context", instruction->context->id);
    add_location(scratch, object, instruction->location);
}

static void describe_function(Arena *scratch, cJSON *object, const Function *function) {
    add_string(scratch, object, "name", function->symbol->name);
    add_signature(object, &function->signature);
    if (function->has_entry_count)
        cJSON_AddItemToObject(object, "count", real(scratch, function->entry_count));
    if (function->optimization_tier != TIER_NORMAL)
        cJSON_AddStringToObject(object, "tier", TIER_WORDS[function->optimization_tier]);
    cJSON *blocks = cJSON_AddArrayToObject(object, "blocks");
    FOR_EACH_BLOCK (block, function) {
        cJSON *described = json_append_object(blocks);
        cJSON_AddItemToObject(described, "label", label(scratch, block));
        cJSON *instructions = cJSON_AddArrayToObject(described, "instructions");
        FOR_EACH_INSTRUCTION (instruction, block)
            describe_instruction(scratch, json_append_object(instructions), instruction);
    }
}

static void describe_symbol(Arena *scratch, cJSON *object, const Symbol *symbol) {
    add_string(scratch, object, "name", symbol->name);
    cJSON_AddStringToObject(object, "linkage", LINKAGE_WORDS[symbol->linkage]);
    cJSON *flags = cJSON_AddArrayToObject(object, "flags");
    for (size_t bit = 0; bit < COUNT_OF(FLAG_WORDS); bit++)
        if (symbol->flags >> bit & 1)
            cJSON_AddItemToArray(flags, cJSON_CreateString(FLAG_WORDS[bit]));
    if (strcmp(symbol->name, symbol->source_name) != 0)
        add_string(scratch, object, "source_name", symbol->source_name);
    add_string(scratch, object, "section", symbol->section);
    if (symbol->priority)
        add_integer(object, "priority", symbol->priority);
    if (symbol->destructor_priority)
        add_integer(object, "destructor_priority", symbol->destructor_priority);
    add_string(scratch, object, "options", symbol->options.text);
    add_string(scratch, object, "call_error", symbol->call_error);
    add_string(scratch, object, "call_warning", symbol->call_warning);
    add_string(scratch, object, "alias_of", symbol->alias_of ? symbol->alias_of->name : NULL);
    if (symbol->size || symbol->alignment > 1) {
        add_integer(object, "size", symbol->size);
        add_integer(object, "alignment", symbol->alignment);
    }
    if (symbol->data_size)
        cJSON_AddItemToObject(object, "data", hexadecimal(scratch, symbol->data, symbol->data_size));
    cJSON *pointers = symbol->relocations.count ? cJSON_AddArrayToObject(object, "pointers") : NULL;
    for (size_t i = 0; i < symbol->relocations.count; i++) {
        cJSON *pointer = json_append_object(pointers);
        add_integer(pointer, "offset", symbol->relocations.items[i].offset);
        add_string(scratch, pointer, "symbol", symbol->relocations.items[i].target->name);
        add_integer(pointer, "addend", symbol->relocations.items[i].addend);
    }
    add_location(scratch, object, symbol->location);
}

static void describe_context(Arena *scratch, cJSON *object, const Context *context) {
    add_string(scratch, object, "callee", context->callee);
    add_string(scratch, object, "callee_file", context->callee_file);
    add_integer(object, "site", context->site);
    if (context->scope)
        add_integer(object, "scope", context->scope);
    if (context->parent)
        add_integer(object, "context", context->parent->id);
    add_location(scratch, object, context->location);
}

void ir_print_json(const Module *module, Text *output) {
    Arena scratch = {0};
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", "hunch-ir");
    add_integer(root, "version", IR_FORMAT_VERSION);
    add_string(&scratch, root, "source", module->source);
    cJSON *assembly = cJSON_AddArrayToObject(root, "assembly"), *symbols = cJSON_AddArrayToObject(root, "symbols");
    cJSON *contexts = cJSON_AddArrayToObject(root, "contexts"), *functions = cJSON_AddArrayToObject(root, "functions");
    for (size_t i = 0; i < module->assembly.count; i++)
        cJSON_AddItemToArray(assembly, string(&scratch, module->assembly.items[i]));
    cJSON *debug = module->debug_units.count ? cJSON_AddArrayToObject(root, "debug") : NULL;
    for (size_t i = 0; i < module->debug_units.count; i++)
        cJSON_AddItemToArray(debug, string(&scratch, module->debug_units.items[i]));
    for (size_t i = 0; i < module->symbols.count; i++)
        describe_symbol(&scratch, json_append_object(symbols), module->symbols.items[i]);
    for (size_t i = 0; i < module->contexts.count; i++)
        describe_context(&scratch, json_append_object(contexts), module->contexts.items[i]);
    FOR_EACH_FUNCTION (function, module)
        describe_function(&scratch, json_append_object(functions), function);
    char *json = cJSON_Print(root);
    if (!json)
        fail("'%s' is too large to be written as JSON", module->source);
    text_add(output, json);
    text_add(output, "\n");
    cJSON_free(json);
    cJSON_Delete(root);
    arena_free(&scratch);
}
