// The text form of the IR, which parse.c reads back.
#include "spelling.h"

#include <inttypes.h>
#include <string.h>

static void print_string(const char *keyword, const char *string, Text *output) {
    if (!string)
        return;
    text_add(output, keyword);
    text_add_quoted(output, string, strlen(string));
}

static void print_symbol_name(const Symbol *symbol, Text *output) {
    if (*symbol->name && !symbol->name[strspn(symbol->name, WORD_CHARACTERS)])
        text_format(output, "@%s", symbol->name);
    else
        print_string("@", symbol->name, output);
}

void ir_print_operand(const Instruction *value, Text *output) {
    if (!value) {
        text_add(output, "missing");
    } else if (value->opcode == OP_ADDRESS) {
        print_symbol_name(value->symbol, output);
    } else if (value->opcode == OP_UNDEFINED) {
        text_format(output, "%s undefined", ir_type_name(value->type));
    } else if (value->opcode != OP_CONSTANT) {
        text_format(output, "%%%u", value->id);
    } else if (value->type == IR_F128) {
        text_add(output, "f128 ");
        ir_print_quad(value->number, output);
    } else if (ir_is_float(value->type)) {
        int digits = ir_type_size(value->type) <= 4 ? 9 : value->type == IR_F64 ? 17 : 21;
        text_format(output, "%s %.*Lg", ir_type_name(value->type), digits, value->number.real);
    } else if (value->number.integer == (int64_t)value->number.integer) {
        text_format(output, "%s %" PRId64, ir_type_name(value->type), (int64_t)value->number.integer);
    } else {
        uint64_t high = (uint64_t)(value->number.integer >> 64), low = (uint64_t)value->number.integer;
        text_format(output, "%s 0x%.0" PRIx64 "%016" PRIx64, ir_type_name(value->type), high, low);
    }
}

static void print_passing(Passing passing, Text *output) {
    if (passing.size)
        text_format(output, "{%u %u %s %s}", passing.size, passing.alignment, CLASS_WORDS[passing.classes[0]],
                    CLASS_WORDS[passing.classes[1]]);
    else
        text_format(output, "%s%s", ir_type_name(passing.type), passing.is_restrict ? " restrict" : "");
}

static void print_signature(const Signature *signature, Text *output) {
    text_add(output, " (");
    const char *separator = "";
    for (uint32_t i = 0; i <= signature->count; i++) {
        if (signature->is_variadic && i == signature->named_count) {
            text_format(output, "%s...", separator);
            separator = ", ";
        }
        if (i < signature->count) {
            text_add(output, separator);
            print_passing(signature->parameters[i], output);
            separator = ", ";
        }
    }
    text_add(output, ") ");
    print_passing(signature->result, output);
}

// The file is left out when it is the enclosing one.
static void print_location(Location location, const char *enclosing_file, Text *output) {
    if (!location.file)
        return;
    text_add(output, " at");
    if (!enclosing_file || strcmp(location.file, enclosing_file) != 0)
        print_string(" ", location.file, output);
    text_format(output, " %u:%u", location.line, location.column);
}

void print_mark(const FlowMark *mark, Text *output) {
    text_format(output, " %s %u %" PRIu64 " %" PRIu64 "%s%s", MARK_WORDS[mark->kind], mark->id, mark->minimum,
                mark->maximum, mark->is_inferred ? " inferred" : "", mark->is_reentrant ? " reentrant" : "");
    print_string(" text ", *mark->text ? mark->text : NULL, output);
    print_string(" source ", mark->location.file, output);
    text_format(output, mark->location.file ? " %u:%u" : "", mark->location.line, mark->location.column);
}

static void print_exit(const Instruction *ending, Text *output) {
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        text_format(output, "%s b%u", i ? "," : " to", ending->exit.edges[i].target->id);
        if (ending->exit.evidence != EVIDENCE_NONE)
            text_format(output, " %.6g", ending->exit.edges[i].probability);
    }
    if (ending->exit.evidence != EVIDENCE_NONE)
        text_format(output, " %s", EVIDENCE_WORDS[ending->exit.evidence]);
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        SwitchCase range = ending->exit.cases[i];
        text_format(output, " case %" PRId64 " %" PRId64 " %u", range.low, range.high, range.edge);
    }
    if (ending->exit.is_inverted)
        text_add(output, " inverted");
}

static void print_assembly(const ExtendedAsm *assembly, uint32_t count, Text *output) {
    print_string(" text ", assembly->text, output);
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        print_string(" constraint ", operand->constraint, output);
        print_string(" register ", operand->register_name, output);
        if (operand->is_in_memory)
            text_format(output, " memory %" PRIu64, operand->size);
        if (operand->type)
            text_format(output, " as %s", ir_type_name(operand->type));
    }
    for (size_t i = 0; i < assembly->clobbers.count; i++)
        print_string(" clobber ", assembly->clobbers.items[i], output);
    if (assembly->label_count)
        text_format(output, " labels %u", assembly->label_count);
    text_add(output, assembly->is_volatile ? " volatile" : "");
    text_add(output, assembly->is_inline ? " inline" : "");
}

static void print_details(const Instruction *instruction, Text *output) {
    switch (instruction->opcode) {
    case OP_LANEWISE:
        text_format(output, " %s %s", OPCODES[instruction->lanes.operation].name,
                    ir_type_name(instruction->lanes.type));
        break;
    case OP_CHECKED:
        text_format(output, " %s", OPCODES[instruction->operation].name);
        break;
    case OP_EXTENDED_ASM:
        print_assembly(instruction->assembly, instruction->operand_count, output);
        break;
    case OP_PARAMETER:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_ASM_OUTPUT:
        text_format(output, " index %u", instruction->index);
        break;
    case OP_SLOT:
        text_format(output, " size %" PRIu64 " align %u", instruction->slot.size, instruction->slot.alignment);
        print_string(" name ", instruction->slot.name, output);
        if (instruction->slot.scope_end)
            text_format(output, " scope %u %u", instruction->slot.scope_start, instruction->slot.scope_end);
        if (instruction->slot.contents)
            text_format(output, " holds %s", CONTENTS_WORDS[instruction->slot.contents]);
        break;
    case OP_ELEMENT:
        text_format(output, " scale %" PRId64 "%s", instruction->scale, instruction->is_forward ? " forward" : "");
        break;
    case OP_CALL:
        text_add(output, " as");
        print_signature(instruction->signature, output);
        text_format(output, instruction->scope ? " scope %u" : "", instruction->scope);
        text_add(output, instruction->is_tail ? " tail" : "");
        break;
    case OP_SIMD:
    case OP_SIMD_EFFECT:
    case OP_ASM:
        print_string(" text ", instruction->text, output);
        break;
    case OP_MARK:
        print_mark(instruction->mark, output);
        break;
    case OP_FACT:
        text_format(output, " %s %u %" PRIu64 " %" PRIu64, FACT_WORDS[instruction->fact.kind], instruction->fact.loop,
                    instruction->fact.minimum, instruction->fact.maximum);
        print_string(" text ", instruction->fact.text, output);
        break;
    default:
        break;
    }
    if (has_exit(instruction))
        print_exit(instruction, output);
    if (!touches_memory(instruction))
        return;
    if (instruction->opcode >= OP_COPY)
        text_format(output, " size %" PRIu64, instruction->memory.size);
    if (instruction->memory.alias)
        text_format(output, " alias %u", instruction->memory.alias);
    text_add(output, instruction->memory.is_volatile ? " volatile" : "");
    text_add(output, instruction->memory.is_unaligned ? " unaligned" : "");
}

void ir_print_instruction(const Instruction *instruction, Text *output) {
    if (instruction->type != IR_VOID)
        text_format(output, "%%%u = %s ", instruction->id, ir_type_name(instruction->type));
    text_add(output, OPCODES[instruction->opcode].name);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        text_add(output, i ? ", " : " ");
        ir_print_operand(instruction->operands[i], output);
        if (instruction->opcode == OP_PHI)
            text_format(output, " from b%u", instruction->incoming[i]->id);
    }
    print_details(instruction, output);
}

bool has_words(const Instruction *instruction) {
    bool is_decision = instruction->opcode == OP_BRANCH || instruction->opcode == OP_SWITCH;
    for (uint32_t i = 0; is_decision && i < instruction->exit.edge_count; i++)
        if (instruction->exit.edges[i].words)
            return true;
    return false;
}

void ir_print_function(const Function *function, Text *output) {
    text_add(output, "function ");
    print_symbol_name(function->symbol, output);
    print_signature(&function->signature, output);
    if (function->has_entry_count)
        text_format(output, " count %.17g", function->entry_count);
    if (function->optimization_tier != TIER_NORMAL)
        text_format(output, " %s", TIER_WORDS[function->optimization_tier]);
    text_add(output, " {\n");
    FOR_EACH_BLOCK (block, function) {
        text_format(output, "b%u:\n", block->id);
        FOR_EACH_INSTRUCTION (instruction, block) {
            text_add(output, "    ");
            ir_print_instruction(instruction, output);
            for (uint32_t i = 0, count = has_words(instruction) ? instruction->exit.edge_count : 0; i < count; i++) {
                const char *words = instruction->exit.edges[i].words;
                print_string(i ? ", " : " words ", words ? words : "", output);
            }
            if (instruction->site)
                text_format(output, " site %u", instruction->site);
            if (instruction->context)
                text_format(output, " in %u", instruction->context->id);
            print_location(instruction->location, function->symbol->location.file, output);
            text_add(output, "\n");
        }
    }
    text_add(output, "}\n");
}

static void print_symbol(const Symbol *symbol, Text *output) {
    text_add(output, "symbol ");
    print_symbol_name(symbol, output);
    text_format(output, " %s", LINKAGE_WORDS[symbol->linkage]);
    for (size_t bit = 0; bit < COUNT_OF(FLAG_WORDS); bit++)
        if (symbol->flags >> bit & 1)
            text_format(output, " %s", FLAG_WORDS[bit]);
    if (strcmp(symbol->name, symbol->source_name) != 0)
        print_string(" name ", symbol->source_name, output);
    print_string(" section ", symbol->section, output);
    if (symbol->priority)
        text_format(output, " priority %u", symbol->priority);
    if (symbol->destructor_priority)
        text_format(output, " destructor_priority %u", symbol->destructor_priority);
    print_string(" options ", symbol->options.text, output);
    print_string(" call_error ", symbol->call_error, output);
    print_string(" call_warning ", symbol->call_warning, output);
    if (symbol->alias_of) {
        text_add(output, " alias ");
        print_symbol_name(symbol->alias_of, output);
    }
    if (symbol->size || symbol->alignment > 1)
        text_format(output, " size %" PRIu64 " align %u", symbol->size, symbol->alignment);
    if (symbol->data_size) {
        text_add(output, " data ");
        text_add_quoted(output, symbol->data, symbol->data_size);
    }
    for (size_t i = 0; i < symbol->relocations.count; i++) {
        const Relocation *relocation = &symbol->relocations.items[i];
        text_format(output, " pointer %" PRIu64 " ", relocation->offset);
        print_symbol_name(relocation->target, output);
        text_format(output, " %" PRId64, relocation->addend);
    }
    print_location(symbol->location, NULL, output);
    text_add(output, "\n");
}

void ir_print_module(const Module *module, Text *output) {
    text_format(output, "hunch-ir %d", IR_FORMAT_VERSION);
    print_string(" ", module->source, output);
    text_add(output, "\n");
    for (size_t i = 0; i < module->debug_units.count; i++) {
        print_string("debug ", module->debug_units.items[i], output);
        text_add(output, "\n");
    }
    for (size_t i = 0; i < module->assembly.count; i++) {
        print_string("asm ", module->assembly.items[i], output);
        text_add(output, "\n");
    }
    for (size_t i = 0; i < module->symbols.count; i++)
        print_symbol(module->symbols.items[i], output);
    for (size_t i = 0; i < module->contexts.count; i++) {
        const Context *context = module->contexts.items[i];
        text_format(output, "context %zu", i);
        print_string(" ", context->callee, output);
        print_string(" file ", context->callee_file, output);
        text_format(output, " site %u", context->site);
        text_format(output, context->scope ? " scope %u" : "", context->scope);
        if (context->parent)
            text_format(output, " in %u", context->parent->id);
        print_location(context->location, NULL, output);
        text_add(output, "\n");
    }
    FOR_EACH_FUNCTION (function, module) {
        text_add(output, "\n");
        ir_print_function(function, output);
    }
}

void ir_print_context(const Context *context, Text *output) {
    text_add(output, "");
    for (; context; context = context->parent)
        text_format(output, "%s@%u:%u%s", context->callee, context->location.line, context->location.column,
                    context->parent ? " < " : "");
}
