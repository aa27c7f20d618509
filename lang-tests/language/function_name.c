// __func__ is a static array: one for each function, however often that is inlined, and never a string literal's bytes.
#include <string.h>

static const char *volatile seen[4];

static inline const char *name(void) { return __func__; }

int main(void) {
    static const char *const early = __func__;
    seen[0] = __func__, seen[1] = "main", seen[2] = "the main" + 4, seen[3] = early;
    if (seen[0] == seen[1] || seen[0] == seen[2] || seen[0] != seen[3])
        return 1;
    seen[0] = name(), seen[1] = name(), seen[2] = "name", seen[3] = __FUNCTION__;
    return seen[0] != seen[1] || seen[0] == seen[2] || strcmp(seen[0], "name") || strcmp(seen[3], "main") || sizeof __func__ != 5;
}
