// What the report reads from single instructions: the marks of regions, uses of functions, and walks over lists.
#include "analysis/analysis.h"
#include "report/report.h"

#include <string.h>

enum { LONGEST_ADDRESS = 4 }; // in instructions, from a node to the address of its link

// NULL unless the instruction is this mark, with a name that is a constant.
static const char *mark_name(Report *report, const Instruction *instruction, const char *mark) {
    const Symbol *callee = ir_direct_callee(instruction);
    if (!callee || strcmp(callee->name, mark) != 0 || instruction->operand_count < 2 ||
        instruction->operands[1]->opcode != OP_ADDRESS)
        return NULL;
    const Symbol *name = instruction->operands[1]->symbol;
    return name->data ? arena_string(report->arena, (const char *)name->data, name->data_size) : NULL;
}

// A region with several ends reaches to the last.
static void add_mark(Report *report, const Instruction *instruction, const Scope *scope) {
    const char *begun = mark_name(report, instruction, "__hunch_region_begin");
    const char *ended = mark_name(report, instruction, "__hunch_region_end");
    uint32_t line = instruction->location.line;
    if (begun)
        PUSH(report->arena, report->spans, ((MarkedSpan){begun, scope, line, 0}));
    for (size_t i = report->spans.count; ended && i-- > 0 && report->spans.items[i].function == scope;) {
        MarkedSpan *span = &report->spans.items[i];
        if (!strcmp(span->label, ended) && span->first_line <= line) {
            span->last_line = MAXIMUM(span->last_line, line);
            return;
        }
    }
}

void report_add_uses(Report *report, const Function *function, const Scope *scope) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            add_mark(report, instruction, scope);
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                const Instruction *operand = instruction->operands[i];
                const Symbol *used = operand->opcode == OP_ADDRESS ? operand->symbol : NULL;
                if (!used || !(used->function || used == ir_direct_callee(instruction)) ||
                    starts_with(used->name, "__hunch_"))
                    continue;
                const char *name =
                    arena_format(report->arena, "%s", used->source_name ? used->source_name : used->name);
                PUSH(report->arena, report->uses,
                     ((FunctionUse){scope, instruction->location.line, name, used->function != NULL}));
            }
        }
    }
}

const char *report_library_label(Report *report, const Scope *function, uint32_t line) {
    const char *names = "";
    for (size_t i = 0; i < report->uses.count; i++) {
        const FunctionUse *use = &report->uses.items[i];
        if (use->user == function && use->line == line && !use->is_defined && !is_among(use->name, names))
            names = arena_format(report->arena, "%s%s%s", names, *names ? " " : "", use->name);
    }
    return arena_format(report->arena, "%s, called at line %u",
                        *names ? replace_all(report->arena, names, " ", " or ") : "libraries", line);
}

static bool comes_from(const Instruction *value, const Instruction *phi, int depth) {
    bool is_step = value->opcode == OP_ELEMENT || value->opcode == OP_CONVERT || value->opcode == OP_ADD;
    for (uint32_t i = 0; is_step && depth && i < value->operand_count; i++)
        if (comes_from(value->operands[i], phi, depth - 1))
            return true;
    return value == phi;
}

void report_find_list_walks(Report *report, const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_PHI (phi, block) {
            for (uint32_t i = 0; i < phi->operand_count; i++) {
                const Instruction *next = phi->operands[i];
                bool is_link = next->opcode == OP_LOAD && comes_from(next->operands[0], phi, LONGEST_ADDRESS);
                Scope *scope = is_link ? report_scope_at(report, next->location) : NULL;
                if (scope && scope->parent)
                    scope->walks_list = true;
            }
        }
    }
}
