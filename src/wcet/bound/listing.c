// Finds in the machine code what the linked code no longer shows: which side of a label a mark is on, what a jump table
// holds, and source lines. The labels that it adds are local, so the code stays byte for byte the same.
#include "wcet/wcet.h"

#include <inttypes.h>
#include <string.h>

typedef struct PointFinder {
    Listing *listing;
    Arena *arena;
    Map marks; // by their numbers
    VECTOR(const MachineLine *) aliases;
    bool has_changed_section; // since the last point
    size_t open_table;        // 1 plus the index of the indirect jump that a table may still follow, or 0
} PointFinder;

static bool is_same_claim(const FlowMark *left, const FlowMark *right) {
    return left->kind == right->kind && left->id == right->id && left->minimum == right->minimum &&
           left->maximum == right->maximum && left->is_reentrant == right->is_reentrant &&
           !strcmp(left->text, right->text);
}

// The listing may outlive the module.
static void note_mark(PointFinder *finder, const FlowMark *mark) {
    uint64_t number = ir_mark_number(mark);
    void **known = map_place(finder->arena, &finder->marks, &number, sizeof number);
    if (!*known)
        *known = (void *)ir_copy_mark(finder->arena, *mark);
    else if (!is_same_claim(*known, mark))
        fail_internal("wcet: two marks have the number %" PRIu64, number);
}

static bool is_alias(const MachineLine *line) {
    if (line->operand_count != 1 || line->symbol->is_ifunc)
        return false;
    MachineValue value = line->operands->value;
    return value.symbol && !value.minus && !value.number && !value.relocation;
}

static bool is_table_entry(const MachineLine *line) {
    return line->kind == LINE_DATA && line->size >= 4 && is_local_symbol(line->operands->value.symbol);
}

// Returns whether the directive may put bytes into its section. An asm may use any, and a macro of its own.
static bool read_directive(PointFinder *finder, const MachineLine *line) {
    if (line->kind == LINE_SIZE)
        finder->open_table = 0; // data that follows an indirect tail call is not its table
    else if (line->kind == LINE_SET && is_alias(line))
        PUSH(finder->arena, finder->aliases, line);
    else if (finder->open_table && is_table_entry(line))
        PUSH(finder->arena, finder->listing->points.items[finder->open_table - 1].table,
             line->operands->value.symbol->name);
    else if (line->kind == LINE_TYPE)
        return line->is_inline && !line->symbol->is_function && !line->symbol->is_ifunc;
    else if (line->kind != LINE_SET)
        return line->is_inline ||
               is_among(line->mnemonic,
                        ".p2align .align .balign .byte .value .word .short .long .quad .zero .skip .fill .nops");
    return false;
}

// NULL for an indirect transfer, and "." for a direct one to an address that no label has.
static const char *target_name(Arena *arena, const MachineLine *line) {
    if (line->operation < MACHINE_JUMP || line->operation > MACHINE_CALL || !line->operand_count)
        return NULL;
    const MachineOperand *operand = line->operands;
    if (operand->is_indirect && !machine_target(line))
        return NULL;
    if (operand->kind == OPERAND_NEXT_LABEL || operand->kind == OPERAND_PREVIOUS_LABEL)
        return arena_format(arena, "%" PRId64 "%c", operand->value.number,
                            operand->kind == OPERAND_NEXT_LABEL ? 'f' : 'b');
    return operand->value.symbol ? operand->value.symbol->name : ".";
}

static void read_label(PointFinder *finder, const MachineLine *line, Point *point) {
    point->name = line->symbol ? line->symbol->name : arena_format(finder->arena, "%" PRIu64, line->number);
    point->kind = line->symbol && line->symbol->is_function ? POINT_FUNCTION : POINT_LABEL;
    if (point->kind == POINT_FUNCTION) {
        finder->open_table = 0;
        point->location = (Location){0};
    }
}

static void read_instruction(PointFinder *finder, const MachineLine *line, Point *point) {
    point->kind = POINT_INSTRUCTION;
    point->name = target_name(finder->arena, line);
    bool may_have_table = line->operation == MACHINE_JUMP && !point->name && !line->is_inline;
    if (line->section->is_code)
        finder->open_table = may_have_table ? finder->listing->points.count + 1 : 0;
}

// Returns whether the line is a point, if it lies in code.
static bool read_line(PointFinder *finder, const MachineLine *line, Point *point) {
    switch (line->kind) {
    case LINE_SECTION:
        finder->has_changed_section = true;
        return false;
    case LINE_PLACE:
    case LINE_ORIGIN:
    case LINE_COMMENT:
        return false;
    case LINE_MARK:
        point->kind = POINT_MARK;
        if (!(point->mark = map_find(&finder->marks, &line->number, sizeof line->number)))
            fail_at(point->location, "an asm holds a comment that only hunch may write: '%s'",
                    machine_trimmed_text(line));
        return true;
    case LINE_LABEL:
        read_label(finder, line, point);
        return true;
    case LINE_INSTRUCTION:
        read_instruction(finder, line, point);
        return true;
    default:
        point->kind = line->kind == LINE_ALIGN ? POINT_PADDING : POINT_INSTRUCTION;
        return read_directive(finder, line);
    }
}

static void name_target(Listing *listing, const char *name) {
    Point *label = map_get(&listing->labels, name);
    if (label)
        label->is_target = true;
}

static void resolve_labels(const PointFinder *finder) {
    Listing *listing = finder->listing;
    bool leads_nowhere = true;
    for (size_t i = listing->points.count; i-- > 0;) {
        Point *point = &listing->points.items[i];
        point->leads_nowhere = leads_nowhere && point->kind != POINT_INSTRUCTION;
        leads_nowhere = point->leads_nowhere || point->kind == POINT_FUNCTION;
        if (point->kind == POINT_FUNCTION || point->kind == POINT_LABEL)
            map_put(finder->arena, &listing->labels, point->name, point);
        if (point->kind == POINT_FUNCTION)
            PUSH(finder->arena, listing->function_names, point->name);
    }
    for (size_t i = 0; i < finder->aliases.count; i++) {
        const char *alias = finder->aliases.items[i]->symbol->name;
        Point *original = map_get(&listing->labels, finder->aliases.items[i]->operands->value.symbol->name);
        if (!original)
            continue;
        map_put(finder->arena, &listing->labels, alias, original);
        if (original->kind == POINT_FUNCTION)
            PUSH(finder->arena, listing->function_names, alias);
    }
    for (size_t i = 0; i < listing->points.count; i++) {
        const Point *point = &listing->points.items[i];
        if (point->kind == POINT_INSTRUCTION && point->name)
            name_target(listing, point->name);
        for (size_t entry = 0; entry < point->table.count; entry++)
            name_target(listing, point->table.items[entry]);
    }
}

const MachineLine *print_statement(const MachineLine *line, Text *assembly) {
    do {
        machine_print_line(line, assembly);
        text_add(assembly, "\n");
    } while ((line = line->next) && line->is_continuation);
    return line;
}

// The lines of a block may be assembled any number of times, so they can have no labels, and are one point.
void listing_find_points(Listing *listing, Text *labelled) {
    PointFinder finder = {listing, .arena = listing->arena};
    FOR_EACH_FUNCTION (function, listing->module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (instruction->opcode == OP_MARK)
                    note_mark(&finder, instruction->mark);
    for (const MachineLine *line = listing->code->first; line;) {
        Point point = {.line = line, .location = line->place.location, .is_inline = line->is_inline};
        if (!read_line(&finder, line, &point) || !line->section->is_code) {
            line = print_statement(line, labelled);
            continue;
        }
        point.follows_section_change = finder.has_changed_section;
        finder.has_changed_section = false;
        text_format(labelled, ".Lfrom%zu:\n", listing->points.count);
        line = print_statement(line, labelled);
        text_format(labelled, ".Lto%zu:\n", listing->points.count);
        PUSH(finder.arena, listing->points, point);
    }
    resolve_labels(&finder);
}
