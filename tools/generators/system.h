/* What every file of a generated system starts with. system_runtime.c defines it. It is valid C89, too. */
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef unsigned long u64;

#define NOTE(value) (h = h * 1000003 + (u64)(value))
#define HIDDEN(value) (zero ^ (value))
#define OPAQUE __attribute__((noipa))

extern volatile int zero;

void fill(void *object, u64 size, u64 seed);
u64 digest(const void *object, u64 size);
/* Records how deep the stack is here, and returns 1. */
int mark_stack(void);
/* Makes the page at this address fault. */
void guard_page(const void *address);
/* Each call is one protection, which the compiler must give if GCC does. */
void expect_protection(int is_given);
/* Whether the call aborts. It is made in a child process, so it may overflow. */
int aborts(u64 (*function)(u64), u64 argument);
