// newlib keeps the helpers of every sscanf in the integer-only build of this file.
#define INTEGER_ONLY
#include <stdio/vfscanf.c>
