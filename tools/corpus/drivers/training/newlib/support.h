// Lets newlib's functions run on the system's allocator, in the C locale.
#include "../../driver.h"
#include <reent.h>

static struct _reent state = _REENT_INIT(state);
struct _reent *_impure_ptr = &state;
int __collate_load_error = 1;
int __seofread(struct _reent *unused, void *cookie, char *buffer, int length) { return 0; }
int __submore(struct _reent *unused, void *stream) { return -1; }
int *__errno(void) { return &state._errno; }
void *_malloc_r(struct _reent *unused, size_t size) { return malloc(size); }
void *_calloc_r(struct _reent *unused, size_t count, size_t size) { return calloc(count, size); }
void *_realloc_r(struct _reent *unused, void *old, size_t size) { return realloc(old, size); }
void _free_r(struct _reent *unused, void *memory) { free(memory); }
void __assert_func(const char *file, int line, const char *function, const char *text) { abort(); }
