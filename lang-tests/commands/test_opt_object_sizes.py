"""__builtin_object_size and _FORTIFY_SOURCE: each size is the right one, and none depends on a prediction."""

from harness import CommandTest

UNKNOWN = 2**64 - 1
PRELUDE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define BOUND(p) __builtin_object_size(p, 0)
#define MEMBER(p) __builtin_object_size(p, 1)
#define LEAST(p) __builtin_object_size(p, 2)
#define LEAST_MEMBER(p) __builtin_object_size(p, 3)
#define EXACT(p) __builtin_dynamic_object_size(p, 0)
#define EXACT_MEMBER(p) __builtin_dynamic_object_size(p, 1)
#define OPAQUE __attribute__((noipa))
volatile int three = 3;
char ten[10], twenty[20];
extern char declared[30], unsized[];
extern struct { int n; char more[]; } flexible;
struct record { int before; char name[8]; long after; char last[4]; } record;
struct cursor { int used; char *text; };
OPAQUE __attribute__((alloc_size(2, 3))) void *take(int tag, size_t count, size_t size) { return ten; }
struct { void *(*take)(size_t) __attribute__((alloc_size(1))); } allocator = {malloc};
OPAQUE __attribute__((access(write_only, 1, 2))) size_t exact_room(int *p, size_t n) { return EXACT(p); }
OPAQUE __attribute__((access(write_only, 1, 2))) size_t bound_room(int *p, size_t n) { return BOUND(p); }
static inline size_t inner(char *p) { return MEMBER(p); }
static size_t outer(char *p) { return inner(p + 1); }
static size_t through(struct cursor *c) { return BOUND(c->text); }
static char *fresh(size_t n) { char *p = malloc(n); if (!p) abort(); return p; }
static char *name_of(struct record *r) { return r->name; }
OPAQUE struct cursor *somewhere(void) { static struct cursor c; return &c; }
OPAQUE size_t last_of(struct record *r) { return MEMBER(r->last); }
"""
SIZES = [("", "BOUND(declared + 5)", 25), ("", "BOUND(unsized)", UNKNOWN), ("", "BOUND(&flexible)", UNKNOWN),
         ("", "outer(ten)", 9), ("", "outer(record.name)", 7), ("", "outer(&record.name[2])", 5), ("", "last_of(&record)", UNKNOWN),
         ("", "MEMBER((char *)&record.after + 2)", 6), ("struct cursor *c = somewhere();", "MEMBER(&c->text)", 8),
         ("char grid[4][8];", "MEMBER(&grid[1][2]) * 100 + MEMBER(grid[1])", 624), ("char grid[4][8]; int n = three;", "EXACT_MEMBER(&grid[n][n])", 5),
         ("struct record all[2];", "MEMBER(all[0].last)", 4), ("struct record *r = malloc(99);", "MEMBER(((struct record *)&r->before)->last)", 75),
         ("struct { int n; char rows[1][8]; } *p = malloc(99);", "MEMBER(&p->rows[0][2])", 93),
         ("", "LEAST_MEMBER(&record.before)", 4), ("", "LEAST_MEMBER(&record)", 32), ("char grid[3][5];", "LEAST_MEMBER(&grid[1][1])", 4),
         ("struct record *r = malloc(99);", "LEAST_MEMBER(&r->last[1])", 3), ("struct record *r = malloc(6);", "LEAST_MEMBER(r->name)", 2),
         ("struct cursor c = {0, twenty};", "through(&c)", 20), ("char *p = fresh(7);", "BOUND(p)", 7),
         ("char *p = name_of(&record);", "MEMBER(p)", 8), ("char *p = name_of(&record);", "BOUND(p)", 28),
         ("char *p = record.name - 4;", "MEMBER(p)", 32), ("int n = three; char *p = record.name - n;", "EXACT_MEMBER(p)", UNKNOWN),
         ("char *p = three ? ten : twenty;", "BOUND(p) * 100 + LEAST(p)", 2010), ("char *p = three ? ten : twenty;", "EXACT(p)", 10),
         ("int n = three;", "BOUND(ten + n)", 10), ("int n = three;", "LEAST(ten + n)", 0), ("int n = three;", "EXACT(ten + n)", 7),
         ("int n = three;", "BOUND(ten + 9 - n)", 10), ("int n = three;", "EXACT(ten + 4 * n)", 0),
         ("char *p = ten; for (int i = three; i; i--) p += 2;", "EXACT(p) * 100 + BOUND(p)", 410),
         ("char *p = calloc(three, 5);", "EXACT(p)", 15), ("char *p = calloc(three, 5);", "BOUND(p)", UNKNOWN),
         ("int a[three];", "EXACT(a)", 12), ("_Alignas(64) int a[three];", "EXACT(a + 1)", 8),
         ("char *p = take(0, 2, 3);", "BOUND(p)", 6), ("char *p = take(0, three, 3);", "EXACT(p)", 9), ("char *p = allocator.take(11);", "BOUND(p)", 11),
         ("int a[9];", "exact_room(a, 2)", 8), ("int a[9];", "bound_room(a, 2)", UNKNOWN), ("char *p = memset(ten, 0, three);", "BOUND(p)", 10),
         ("struct cursor *c = somewhere(); c->text = malloc(13); c->used = 0;", "BOUND(c->text)", 13),
         ("struct cursor *c = somewhere(); c->text = malloc(13); somewhere();", "BOUND(c->text)", UNKNOWN)]


class ObjectSizes(CommandTest):
    def test_each_size(self):
        self.write("a.c", PRELUDE + "".join(f"OPAQUE size_t case{i}(void) {{ {before} return {query}; }}\n" for i, (before, query, _) in enumerate(SIZES))
                   + "int main(void) {" + "".join(f'printf("%zu\\n", case{i}());' for i in range(len(SIZES))) + "}")
        for flags in (["-O1"], ["-O2"], ["-Os"], ["-O3", "--inline=size:0"], ["-O2", "--inline=random:5", "-flto"]):
            answers = self.hunch("run", "--verify", "-D_FORTIFY_SOURCE=2", *flags, "a.c").stdout.split()
            self.assertEqual([(*case[:2], int(answer)) for case, answer in zip(SIZES, answers)], SIZES, flags)

    def test_an_overflow_through_helpers_is_stopped(self):
        self.write("a.c", """#include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            static void append(char *to, int used, const char *text) { strcpy(to + used, text); }
            static inline void finish(char *to, int used, const char *text) { append(to, used, text); }
            int main(int count, char **words) { char line[8]; finish(line, atoi(words[1]), words[2]); return write(1, line, 0); }""")
        for level, fits, overflows in ((2, (0, "1234567"), (0, "12345678")), (3, (5, "12"), (5, "123"))):
            self.hunch("-O2", f"-D_FORTIFY_SOURCE={level}", "a.c")
            self.execute("./a.out", *fits)
            self.assertIn("buffer overflow detected", self.execute("./a.out", *overflows, status=-6).stderr)
