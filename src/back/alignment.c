// Pads a small loop only if it would otherwise straddle one more 64-byte line than it must, since the processor fetches
// a line at a time. GCC pads to 16 bytes whatever the loop's size. With -dp it notes each instruction's length.
#include "hunch/parameters.h"
#include "plan.h"

enum { LINE_BYTES = 64 };

typedef struct Start {
    size_t address;   // from 1; 0 until the label is defined
    size_t loop_size; // 0 unless a small loop starts here
} Start;

// By label id.
static const Start *find_small_loops(const Assembly *assembly) {
    Start *starts = NEW_ARRAY(assembly->arena, Start, assembly->label_count);
    size_t address = 0, barrier = 0; // a loop that is worth padding starts after the last call, return or loop
    for (size_t i = 0; i < assembly->lines.count; i++) {
        const AssemblyLine *line = &assembly->lines.items[i];
        Start *start = is_local_label(line->label) ? &starts[line->label->id] : NULL;
        if (start && line->kind == LINE_LABEL && !line->is_inline)
            start->address = address + 1;
        if (!line->size)
            continue;
        address += line->size;
        bool goes_back = line->flow == LINE_BRANCHES && start && start->address;
        if (goes_back && (start->address > barrier || start->loop_size) &&
            address - start->address < whole_parameter(PARAM_PAD_LOOP))
            start->loop_size = address + 1 - start->address;
        if (goes_back || line->flow == LINE_CALLS || line->flow == LINE_RETURNS)
            barrier = address;
    }
    return starts;
}

void align_loops(Assembly *assembly) {
    const Start *starts = find_small_loops(assembly);
    AssemblyLines padded = {0};
    for (size_t i = 0; i < assembly->lines.count; i++) {
        AssemblyLine line = assembly->lines.items[i];
        size_t size = line.kind == LINE_LABEL ? starts[line.label->id].loop_size : 0;
        size_t most = size ? (size - 1) % LINE_BYTES : 0;
        if (most)
            PUSH(assembly->arena, padded,
                 assembly_parse_line(assembly, arena_format(assembly->arena, "\t.p2align 6,,%zu", most)));
        PUSH(assembly->arena, padded, line);
    }
    assembly_set_lines(assembly, padded);
}
