// Pads a small loop only if it would otherwise straddle one more 64-byte line than it must, since the processor fetches
// a line at a time. GCC pads to 16 bytes whatever the loop's size. It needs the instructions' sizes, from -dp.
#include "machine/machine.h"
#include "support/parameters.h"

enum { LINE_BYTES = 64 };

typedef struct LoopStart {
    size_t address;   // from 1; 0 until the label is defined
    size_t loop_size; // 0 unless a small loop starts here
} LoopStart;

// By symbol id.
static const LoopStart *find_small_loops(Arena *arena, const MachineFile *file) {
    LoopStart *starts = NEW_ARRAY(arena, LoopStart, file->symbols.count);
    size_t address = 0, fence = 0; // a loop that is worth padding starts after the last call, return or loop
    FOR_EACH_LINE (line, file) {
        const MachineSymbol *label = line->kind == LINE_LABEL ? machine_resolve(line->symbol) : machine_target(line);
        LoopStart *start = is_local_symbol(label) ? &starts[label->id] : NULL;
        if (start && line->kind == LINE_LABEL && !line->is_inline)
            start->address = address + 1;
        if (line->kind != LINE_INSTRUCTION || !line->size)
            continue;
        address += line->size;
        bool goes_back = line->operation == MACHINE_BRANCH && start && start->address;
        if (goes_back && (start->address > fence || start->loop_size) &&
            address - start->address < whole_parameter(PARAM_PAD_LOOP))
            start->loop_size = address + 1 - start->address;
        if (goes_back || line->operation == MACHINE_CALL || line->operation == MACHINE_RETURN)
            fence = address;
    }
    return starts;
}

void pad_loops(MachineFile *file) {
    Arena scratch = {0};
    const LoopStart *starts = find_small_loops(&scratch, file);
    const MachineSymbol *function = NULL;
    FOR_EACH_LINE (line, file) {
        const MachineSymbol *label = line->kind == LINE_LABEL ? machine_resolve(line->symbol) : NULL;
        function = label && label->is_function ? label : function;
        size_t size = label ? starts[label->id].loop_size : 0;
        if (!size || (size - 1) % LINE_BYTES == 0)
            continue;
        MachineLine *padding = machine_new_line(file, line, LINE_ALIGN, 0);
        padding->number = LINE_BYTES;
        padding->size = (uint32_t)((size - 1) % LINE_BYTES);
        machine_insert(file, line, padding);
        machine_remark(file, (MachineRemark){
                                 true, function, line->place, "small loop",
                                 arena_format(&file->arena, "loop of %zu bytes kept to the fewest cache lines", size)});
    }
    arena_free(&scratch);
}
