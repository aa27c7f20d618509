// Marks the calls of memcpy and its kin whose size is not a constant, but lies in a known range.
#include "wcet/wcet.h"

const Instruction *size_argument(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    if (!callee || (callee->function && callee->linkage != LINKAGE_INLINE_ONLY) || call->signature->count < 3)
        return NULL;
    // Otherwise the third argument is not in the size's register, or GCC may call memcpy to pass one.
    for (uint32_t i = 0; i < call->signature->count; i++) {
        IrType type = call->signature->parameters[i].type;
        if (call->signature->parameters[i].size || !(type == IR_PTR || ir_is_integer(type)) || ir_type_size(type) > 8)
            return NULL;
    }
    const Instruction *size = call->operands[3];
    return size->opcode != OP_CONSTANT && ir_is_integer(size->type) && !call->signature->result.size ? size : NULL;
}

void mark_size(Instruction *call, uint32_t id, ValueRange size) {
    // A range that comes from the width of an int is true, but "largest_size" is what the user wants there.
    if (size.low < 0 || size.high > MOST_RANGED_BYTES)
        return;
    mark_insert(call, (FlowMark){MARK_SIZE, id, (uint64_t)size.low, (uint64_t)size.high, .is_inferred = true});
    // GCC may remove the call, and its mark must not pass to a later one.
    mark_insert(call->next, (FlowMark){.kind = MARK_SIZE_END, .id = id});
}

void mark_call_sizes(Module *module, const CallGraph *graph) {
    FOR_EACH_FUNCTION (function, module) {
        const Instructions *calls = &graph->calls_from[function->symbol->id];
        for (size_t i = 0; i < calls->count; i++) {
            Instruction *call = calls->items[i];
            const Instruction *size = size_argument(call);
            if (size && !ir_is_mark(call->next, MARK_SIZE_END))
                mark_size(call, 0, value_range(graph, size));
        }
    }
}
