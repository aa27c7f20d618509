// What the libFuzzer targets share. A parser may refuse its input, but must not crash, hang or call it an internal
// error.
#ifndef FUZZ_H
#define FUZZ_H

#include "support/support.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int try_input(void (*parse)(Arena *arena, const char *text, size_t size), const uint8_t *data,
                            size_t size) {
    static Arena arena;
    jmp_buf on_failure;
    failure_set_handler(&on_failure);
    int status = setjmp(on_failure);
    if (!status)
        parse(&arena, arena_string(&arena, (const char *)data, size), size);
    arena_free(&arena);
    if (status == EXIT_INTERNAL)
        abort();
    return 0;
}

#endif
