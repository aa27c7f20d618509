// newlib keeps the helpers of every sprintf in the integer-only build of this file.
#define INTEGER_ONLY
#include <stdio/vfprintf.c>
