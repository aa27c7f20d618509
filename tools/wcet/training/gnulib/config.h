// What gnulib's configure would say, as far as these routines ask.
#pragma once
#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#define _GL_INLINE static inline
#define _GL_INLINE_HEADER_BEGIN
#define _GL_INLINE_HEADER_END
#define _GL_ATTRIBUTE_CONST
#define _GL_ATTRIBUTE_PURE
#define _GL_ATTRIBUTE_COLD
#define _GL_ATTRIBUTE_MALLOC
#define _GL_ATTRIBUTE_DEALLOC_FREE
#define _GL_CMP(a, b) (((a) > (b)) - ((a) < (b)))
