// Runs a statement in the host's own process, where a lack of memory must come back as a result.
#ifndef HUNCH_LIBRARY_GUARD_H
#define HUNCH_LIBRARY_GUARD_H

#include "hunch/library.h"
#include "ir/ir.h"

// What the statement assigns must be volatile.
#define GUARDED(statement)                                                                                             \
    do {                                                                                                               \
        jmp_buf on_failure, *outer = failure_set_handler(&on_failure);                                                 \
        if (!setjmp(on_failure))                                                                                       \
            statement;                                                                                                 \
        failure_set_handler(outer);                                                                                    \
    } while (0)

IrType type_named(const char *name); // IR_VOID if there is none
bool can_use(const Instruction *user, const Instruction *value);

#endif
