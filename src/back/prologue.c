// Drops the pushes and pops of the callee-saved registers that only the markers of opt/saves.c claim. They go in
// pairs, which keeps the stack aligned, and the locals lie below them, so no other instruction changes.
#include "plan.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 8, SAVED_COUNT = 6, SAVED_BYTES = WORD * (SAVED_COUNT + 1) }; // with the return address

// In the order in which GCC pushes them.
static const struct {
    const char *name, *all_names;
    long dwarf_number;
} SAVED[SAVED_COUNT] = {{"%r15", "r15*", 15}, {"%r14", "r14*", 14},          {"%r13", "r13*", 13},
                        {"%r12", "r12*", 12}, {"%rbp", "rbp ebp bp bpl", 6}, {"%rbx", "rbx ebx bx bl bh", 3}};

typedef struct Frame {
    Arena *arena;
    long depth; // from the stack pointer up to the canonical frame address, as the unwinding directives say
    VECTOR(long) remembered;
    bool is_needed[SAVED_COUNT];
} Frame;

// With AVX, GCC may set a frame pointer aside to align the stack for its vectors.
bool back_has_plain_frames(const BackOptions *options) {
    return options->follows_heat && !(isa_of_command_line(&options->flags, NULL) & ISA(AVX)) &&
           !*last_among(&options->flags,
                        "-O* -finline* -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-dwarf2-cfi-asm "
                        "-fno-asynchronous-unwind-tables -p -pg -fsanitize* -fcall-* -ffixed-* -fsplit-stack "
                        "-fstack-check* -mstackrealign -mforce-drap -mpreferred-stack-boundary* "
                        "-mincoming-stack-boundary* -mindirect-branch* -mfunction-return*");
}

static long depth_of(int saved) { return WORD * (saved + 2L); }

static bool is_marker(const AssemblyLine *line) {
    return line->is_inline && !strcmp(line->operands, BACK_SPILL_MARKER);
}

// Returns false on a directive that describes some other kind of frame.
static bool follow_depth(Frame *frame, const AssemblyLine *line) {
    if (is_directive(line, ".cfi_startproc"))
        frame->depth = WORD;
    else if (is_directive(line, ".cfi_def_cfa_offset"))
        frame->depth = strtol(line->operands, NULL, 10);
    else if (is_directive(line, ".cfi_remember_state"))
        PUSH(frame->arena, frame->remembered, frame->depth);
    else if (is_directive(line, ".cfi_restore_state") && frame->remembered.count)
        frame->depth = POP(frame->remembered);
    else
        return !is_directive(line, ".cfi_*") || is_directive(line, ".cfi_offset .cfi_restore .cfi_endproc");
    return true;
}

// The register that the line saves, restores or describes, or -1.
static int saved_by(const Frame *frame, const AssemblyLine *line) {
    bool describes = is_directive(line, ".cfi_offset .cfi_restore");
    bool pushes = !strcmp(line->name, "pushq"), pops = !strcmp(line->name, "popq");
    for (int i = 0; (describes || pushes || pops) && i < SAVED_COUNT; i++)
        if (describes ? strtol(line->operands, NULL, 10) == SAVED[i].dwarf_number
                      : !strcmp(line->operands, SAVED[i].name) && frame->depth == depth_of(i) - (pushes ? WORD : 0))
            return i;
    return -1;
}

// Whether the stack pointer at `mention` addresses the saved registers or what lies above them.
static bool reaches_above_locals(const Frame *frame, const char *operands, const char *mention) {
    if (mention == operands || mention[-1] != '(')
        return frame->depth < SAVED_BYTES;
    const char *start = mention - 1;
    while (start > operands && strchr("-0123456789", start[-1]))
        start--;
    return strtol(start, NULL, 10) >= frame->depth - SAVED_BYTES;
}

static bool note_registers(Frame *frame, const AssemblyLine *line) {
    for (const char *mention = line->operands; (mention = strchr(mention, '%')); mention++) {
        const char *name = arena_string(frame->arena, mention + 1, assembly_symbol_length(mention + 1));
        if (is_among(name, "rsp esp") && reaches_above_locals(frame, line->operands, mention))
            return false;
        for (int i = 0; i < SAVED_COUNT; i++)
            frame->is_needed[i] |= is_among(name, SAVED[i].all_names);
    }
    return true;
}

// Returns whether the function has a marker, and a frame that is understood in full.
static bool find_needed(Frame *frame, const AssemblyLine *first, const AssemblyLine *end) {
    bool is_marked = false;
    for (const AssemblyLine *line = first; line < end; line++)
        is_marked |= is_marker(line);
    unsigned pushed = 0;
    for (const AssemblyLine *line = first; is_marked && line < end; line++) {
        int saved = saved_by(frame, line);
        if (!follow_depth(frame, line) || (line->is_inline && line->kind == LINE_INSTRUCTION) ||
            (line->kind == LINE_INSTRUCTION && saved < 0 && !note_registers(frame, line)))
            return false;
        pushed |= saved >= 0 && !strcmp(line->name, "pushq") ? 1U << saved : 0;
    }
    int unneeded = 0, last = 0;
    for (int i = 0; i < SAVED_COUNT; i++)
        if (!frame->is_needed[i])
            unneeded++, last = i;
    frame->is_needed[last] |= unneeded % 2;
    return pushed == (1U << SAVED_COUNT) - 1;
}

static long new_depth(const Frame *frame, long depth) {
    long kept = depth;
    for (int i = 0; i < SAVED_COUNT; i++)
        kept -= !frame->is_needed[i] && depth_of(i) <= depth ? WORD : 0;
    return kept;
}

static void add_trimmed(Assembly *assembly, Frame *frame, const AssemblyLine *line, AssemblyLines *output) {
    int saved = saved_by(frame, line);
    long before = new_depth(frame, frame->depth);
    follow_depth(frame, line);
    long after = new_depth(frame, frame->depth);
    const char *text = NULL;
    if (is_directive(line, ".cfi_def_cfa_offset") && after != before)
        text = arena_format(assembly->arena, "\t.cfi_def_cfa_offset %ld", after);
    else if (is_directive(line, ".cfi_def_cfa_offset") || (saved >= 0 && !frame->is_needed[saved]))
        return;
    else if (saved >= 0 && is_directive(line, ".cfi_offset"))
        text = arena_format(assembly->arena, "\t.cfi_offset %ld, %ld", SAVED[saved].dwarf_number,
                            -new_depth(frame, depth_of(saved)));
    PUSH(assembly->arena, *output, text ? assembly_parse_line(assembly, text) : *line);
}

void trim_prologues(Assembly *assembly) {
    AssemblyLines output = {0};
    const AssemblyLine *last = assembly->lines.items + assembly->lines.count;
    for (const AssemblyLine *line = assembly->lines.items, *end = line; line < last;) {
        while (end < last && (end == line || end->is_inline || !is_directive(end, ".size")))
            end++; // a function's cold part comes before its size
        Frame frame = {.arena = assembly->arena};
        for (bool trims = find_needed(&frame, line, end); line < end; line++) {
            if (is_marker(line))
                continue;
            if (trims)
                add_trimmed(assembly, &frame, line, &output);
            else
                PUSH(assembly->arena, output, *line);
        }
    }
    assembly_set_lines(assembly, output);
}
