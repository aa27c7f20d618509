#include "expect.h"

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define GIVES(tokens, text) EXPECT(!strcmp(EXPANDED(tokens), text))

#define self self + 1
#define ping(x) pong(x)
#define pong(x) ping(x) x
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a##b##c
#define NOTHING
#define APPLY(f) f(1)
#define IDENTITY(x) x
#define GNU_COMMA(a, ...) f(a, ##__VA_ARGS__)
#define OPTIONAL(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
#define NAMED(rest...) [rest]
#define LATE_CALL IDENTITY
#define LONG_\
NAME 5

#if -1 < 0U || !(1 ? 2 : 1 / 0) || 'a' != 97 || (0 && 1 / 0) || UNKNOWN || !defined JOIN || !(0x7FFFFFFF + 1 > 0)
#error arithmetic
#elif !__has_include(<stdio.h>) || __has_include("no such file") || !__has_attribute(packed) || !__has_builtin(__builtin_expect)
#error queries
#endif
#if 0
    what's skipped needn't be C
#  if 1
#  else
#  endif
#endif

int main(void) {
    GIVES(self, "self + 1");
    GIVES(ping(2), "ping(2) 2");
    GIVES(JOIN(1, 2) JOIN(, x) JOIN3(, , ) JOIN(<, <=), "12 x <<=");
    GIVES(JOIN(NOT, HING) end, "end");
    GIVES(APPLY(IDENTITY) LATE_CALL(3) IDENTITY, "1 3 IDENTITY");
    GIVES(GNU_COMMA(1) GNU_COMMA(1, 2), "f(1) f(1, 2)");
    GIVES(OPTIONAL(1, 2) NAMED(a, b), "f(1 , 2) [a, b]");
    EXPECT(!strcmp(TEXT( a  "b\n"   '\'' /* c */ d ), "a \"b\\n\" '\\'' d") && LONG_NAME == 5 && __COUNTER__ != __COUNTER__);
#pragma push_macro("NOTHING")
#undef NOTHING
#pragma pop_macro("NOTHING")
    int digraphs<:1:> = <% NOTHING 1 %>;
#line 700 "other.c"
    EXPECT(__LINE__ == 700 && !strcmp(__FILE__, "other.c") && digraphs[0]);
}
