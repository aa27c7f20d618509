// On each way out of a scope, runs the functions of `cleanup` attributes and frees the variable-length arrays.
#include "lower.h"

static uint32_t depth_of(const Cleanup *cleanup) { return cleanup ? cleanup->depth : 0; }

static void call_cleanup(Lowering *lowering, Cleanup *cleanup) {
    if (lowering->unwind_record)
        strike_for_unwinding(lowering, cleanup);
    lower_value(lowering, cleanup->call);
}

void run_cleanups(Lowering *lowering, Cleanup *from, const Cleanup *to) {
    while (from != to) {
        if (depth_of(to) > depth_of(from)) { // a jump may enter a scope too
            to = to->outer;
        } else {
            if (from->call)
                call_cleanup(lowering, from);
            else if (from->array)
                free_array(lowering, from);
            else if (from->ending)
                end_lifetime(lowering, from->ending);
            from = from->outer;
        }
    }
}

Cleanup *next_call(Cleanup *cleanup) {
    while (cleanup && !cleanup->call)
        cleanup = cleanup->outer;
    return cleanup;
}

// Returns share their cleanups, so that the code grows with the sum of the two, and not with their product.
void return_through_cleanups(Lowering *lowering, Cleanup *cleanup, Instruction *value) {
    const Type *type = lowering->body->entity->type->target;
    if (!lowering->returned && type->kind != TYPE_VOID && !lowering->result_place)
        lowering->returned = ir_slot(lowering->function, size_of(type), alignment_of(type), NULL);
    Place result = whole_place(lowering, lowering->returned, type);
    if (value && result.address)
        store_place(lowering, result, value);
    for (; cleanup && !cleanup->on_return; cleanup = next_call(cleanup->outer)) {
        continue_in(lowering, cleanup->on_return = ir_new_block(lowering->function));
        call_cleanup(lowering, cleanup);
    }
    if (cleanup)
        ir_jump(&lowering->at, cleanup->on_return);
    else
        emit_return(lowering, result.address ? load_place(lowering, result) : NULL);
}
