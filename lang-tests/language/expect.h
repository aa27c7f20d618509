// A language test states its expectations inside itself, and GCC must pass it too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))
#define HAS_TYPE(value, Type) _Generic((value), Type: 1, default: 0)
// The same value, but no longer known at compile time.
#define LATE(value) ({ volatile __auto_type late = (value); late; })
