"""Records whose class the ABI's text leaves open travel as they do under GCC, in both directions."""

from harness import GCC, CommandTest

VECTOR = "float v __attribute__((vector_size(16)))"
# A record's body, and the member that carries a number.
SHAPES = [("union { float f; int : 0; }", "f"), ("struct { float e; int : 0; float f; }", "f"),
          ("struct { float f; int none[0]; }", "f"), ("struct { double f; int none[0]; }", "f"), ("struct { float f; int rest[]; }", "f"),
          ("struct { float f; struct { char none[0]; } inner; }", "f"), ("struct { float f; struct { int many[5]; } none[0]; }", "f"),
          ("struct { float f; union { long : 0; } inner; }", "f"),
          ("struct __attribute__((packed)) { char f; int none[0]; }", "f"),
          ("struct __attribute__((packed)) { char c; union { int f : 15; } u; }", "u.f"),
          ("struct __attribute__((packed)) { char c; union { int f : 8; } u; }", "u.f"),
          ("struct __attribute__((packed)) { char c; struct { int f : 16; } s; }", "s.f"),
          ("struct __attribute__((packed)) { char c; struct { int f : 15; } s; }", "s.f"),
          ("struct __attribute__((packed)) { struct __attribute__((aligned(16))) { int f; } s; }", "s.f"),
          (f"union {{ {VECTOR}; double d; }}", "v[3]"), (f"union {{ {VECTOR}; long n; }}", "v[3]"), (f"union {{ {VECTOR}; float a[4]; }}", "v[3]"),
          ("union __attribute__((packed)) { long double f; }", "f"),
          ("union { long words[2]; union { long n; long double x; } inner; }", "words[1]")]
SIX = "long, long, long, long, long, long"


class Abi(CommandTest):
    def check(self, declarations, callee, caller):
        self.write("callee.c", f"#include <stdarg.h>\n{declarations}\n{callee}")
        self.write("caller.c", f"{declarations}\nint main(void) {{ {caller} }}")
        for ours, theirs in ("caller", "callee"), ("callee", "caller"):
            self.execute(GCC, "-w", "-c", f"{theirs}.c")
            for level in "-O0", "-O2":
                self.hunch("run", "-w", level, f"{ours}.c", f"{theirs}.o")

    def test_records_in_registers_and_on_the_stack(self):
        declarations = callee = caller = ""
        for i, (shape, member) in enumerate(SHAPES):
            head = f"t{i} f{i}(t{i} a, long n, double x, {SIX}, t{i} b, long last)"
            declarations += f"typedef {shape} t{i}; {head};\n"
            callee += f"{head} {{ a.{member} += n + x + b.{member} + last; return a; }}\n"
            caller += (f"t{i} a{i}, b{i}; a{i}.{member} = 1, b{i}.{member} = 8;"
                       f"if (f{i}(a{i}, 2, 4, 0, 0, 0, 0, 0, 0, b{i}, 16).{member} != 31) return {i + 1};\n")
        self.check(declarations, callee, caller)

    def test_padding_takes_registers_but_no_stack(self):
        named, variadic = f"large f(small a, long first, large b, {SIX}, small c, long second)", f"long g({SIX}, ...)"
        self.check(f"typedef struct {{ int : 9; }} small; typedef struct {{ small many[20]; }} large; extern long sum; {named}; {variadic};",
                   f"long sum; {named} {{ sum = first + second; return b; }} long g(long a, long b, long c, long d, long e, long f, ...)"
                   "{ va_list list; va_start(list, f); va_arg(list, small); va_arg(list, large); return va_arg(list, long); }",
                   "small s; large l; l = f(s, 1, l, 0, 0, 0, 0, 0, 0, s, 20); return sum != 21 || g(0, 0, 0, 0, 0, 0, s, l, 7L) != 7;")
