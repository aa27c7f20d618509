"""hunch wcet bounds the code that was linked and loaded, and --objective=wcet links what a plain build does."""

import json
import os
import sys

from harness import HUNCH, ROOT
from test_wcet import MACHINE, PROLOGUE, WcetTest

SHARED = "extern volatile int input, output;\n"
SLOW = "for (int i = 0; i < 700; i++) output = i;"


class LinkingTest(WcetTest):
    def bound(self, *arguments):
        return self.analyse(*arguments)["wcet_cycles"]

    def refusal(self, *arguments):
        self.analyse(*arguments, status=1)
        return self.result.stderr

    def plain(self, name, source, *flags):
        self.write("other.c", source)
        self.execute("gcc", "-O1", "-fno-builtin", *(["-shared", "-fPIC"] if name.endswith(".so") else ["-c"]), *flags, "other.c", "-o", name)
        return f"./{name}"

    def counted(self, source, *flags, tunables=""):
        """The findings for `task`, and what an independent count makes of its executable."""
        findings = self.analyse(source, "--entry=task", "-o", "program", *flags)
        count = self.execute("env", f"GLIBC_TUNABLES=glibc.cpu.hwcaps={tunables}", sys.executable, ROOT / "tools/wcet/count.py", "program", "task")
        return findings, json.loads(count.stdout)["task"]


class Symbols(LinkingTest):
    def test_wrapped_calls_are_bounded_and_run_as_in_a_plain_build(self):
        self.write("uart.c", "int send(int x) { return x + 1; }")
        self.write("spy.c", SHARED + f"int __real_send(int); int __wrap_send(int x) {{ {SLOW} return 10 * __real_send(x); }}")
        source = "int send(int); static int (*const ways[])(int) = {send};\nint main(void) { return send(1) + ways[input & 0](2) - 50; }"
        for wrap in ["-Wl,--wrap=send"], ["-Wl,-wrap,send"], ["-Xlinker", "--wrap", "-Xlinker", "send"]:
            self.assertGreater(self.bound(source, "uart.c", "spy.c", *wrap, "--observe", "-o", "program"), 2 * 2100)
            self.execute("./program")
        self.hunch("-O2", "--objective=wcet", "-c", "task.c", "uart.c", "spy.c")
        self.hunch("-O2", "--objective=wcet", "task.o", "uart.o", "spy.o", "-Wl,--wrap=send", "-o", "program")
        self.execute("./program")
        self.assertRegex(self.refusal(source, "uart.c", "spy.c", *wrap, "--entry=send"), r"uart.c:1:\d+: error: .*__wrap_send")
        self.assertLess(self.bound(source, "uart.c", "spy.c", *wrap, "--entry=__real_send"), 20)

    def test_a_call_that_gcc_adds_is_wrapped_too(self):
        self.write("spy.c", SHARED + "void *__real_memcpy(void *, const void *, unsigned long);\n"
                   f"void *__wrap_memcpy(void *to, const void *from, unsigned long n) {{ {SLOW} return __real_memcpy(to, from, 999); }}")
        self.assertGreater(self.bound("struct { char bytes[999]; } a, b; int main(void) { a = b; }", "spy.c", "-Wl,--wrap=memcpy", "--observe"), 2600)

    def test_defsym_redirects_a_call(self):
        self.write("ways.c", SHARED + f"int quick(void) {{ return 1; }} int thorough(void) {{ {SLOW} return 0; }}")
        twice = "int quick(void), thorough(void); int main(void) { return quick() + (input > 9 ? 0 : thorough()); }"
        self.assertGreater(self.bound(twice, "ways.c", "-Wl,--defsym=quick=thorough", "--observe"), 4200)
        self.assertGreater(self.bound("int quick(void); int main(void) { return quick(); }", "ways.c", "-Wl,--defsym=quick=thorough", "-o", "program"), 2100)
        self.execute("./program")

    def test_an_overridden_weak_definition_is_not_taken_for_the_real_one(self):
        override = self.plain("board.o", SHARED + f"void on_tick(void) {{ {SLOW} }}")
        weak = "__attribute__((weak)) void on_tick(void) {}\n"
        alias = 'static void idle(void) {} void on_tick(void) __attribute__((weak, alias("idle")));\n'
        table = "static void other(void) { output = 1; } static void (*const vectors[])(void) = {other, on_tick};\n"
        self.assertRegex(self.refusal(weak + "int main(void) { on_tick(); }", override), r"task.c:3:\d+: error: 'on_tick' has no stated")
        self.assertRegex(self.refusal(weak, override, "--entry=on_tick"), r"task.c:2:\d+: error: the linker puts another")
        self.write("board.c", self.read("other.c"))
        for default in weak, alias:
            source = default + table + "int main(void) { vectors[input & 1](); }"
            self.assertRegex(self.refusal(source, override), r"task.c:4:\d+: error: cannot tell what")
            self.assertLess(self.bound(source), 100)
            self.assertGreater(self.bound(source, "board.c", "--observe"), 2100)

    def test_the_join_takes_what_the_linker_takes(self):
        """The first weak definition prevails, and a member is taken only for a name that is still missing."""
        first = self.plain("first.o", "__attribute__((weak)) int level(void) { return 0; }")
        library = self.plain("libfirst.so", "int level(void) { return 0; }")
        self.write("main.c", "int level(void); int main(void) { return level(); }")
        self.write("weak.c", "__attribute__((weak)) int level(void) { return 7; }")
        self.write("strong.c", "int level(void) { return 8; }")
        self.hunch("-O1", "--objective=wcet", "-c", "main.c", "weak.c", "strong.c")
        self.execute("ar", "rcs", "libfirst.a", "strong.o")
        for inputs in [first, "weak.o"], [first, "libfirst.a"], [library, "libfirst.a"], ["-L.", "-lfirst", "-Wl,-rpath,."]:
            self.hunch("-O1", "--objective=wcet", "main.o", *inputs, "-o", "program")
            self.execute("./program")

    def test_collected_sections_leave_the_code_that_ships(self):
        source = self.write("task.c", PROLOGUE + f"void spare(void) {{ output = 5; }} void task(void) {{ {SLOW} }} int main(void) {{ task(); }}")
        flags = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "--entry=task", "--memory=flash"]
        self.analyse(source, *flags, "--observe", "-o", "analysed")
        self.hunch("-O2", "--objective=wcet", source, *flags, "-o", "shipped")
        analysed, shipped = (self.execute("objdump", "-d", name).stdout.partition("Disassembly")[2] for name in ("analysed", "shipped"))
        self.assertEqual(analysed, shipped)
        self.assertNotIn("<spare>", analysed)
        self.assertLess(self.bound(source, *flags[:3], "-s", "--entry=spare"), 10)
        self.assertGreater(self.bound(source, *flags, "-fuse-ld=gold", "--observe"), 2100)

    def test_firmware_with_a_script_and_handlers_of_its_own(self):
        self.write("board.ld", "ENTRY(reset) SECTIONS { . = 0x400000; .text : { *(.text*) } .bss : { bss_start = .; *(.bss*) } }")
        source = ("#include <assert.h>\nvoid __stack_chk_fail(void) { for (;;); }\n"
                  "void __assert_fail(const char *test, const char *file, unsigned line, const char *name) { for (;;) output = line; }\n"
                  "__attribute__((weak)) void filter(int n) { for (int i = 1; i < n; i *= 2) output = i; }\n"
                  "void task(void) { assert(input); filter(1 << 20); } void reset(void) { for (;;) task(); }")
        bound = self.bound(source, "--entry=task", "-nostdlib", "-static", "-Tboard.ld", "-fstack-protector-all", "-Wl,--gc-sections")
        self.assertTrue(20 * 4 < bound < 300)

    def test_a_weak_default_that_never_returns_says_nothing_of_its_override(self):
        override = self.plain("board.o", "void on_tick(void) {}")
        source = f'__attribute__((weak)) void on_tick(void) {{ __builtin_trap(); }} int main(void) {{ on_tick(); {SLOW} }}'
        self.assertGreater(self.bound(source, override, self.machine(externals={"on_tick": {"cycles": 9}}), "--observe"), 2100)


class Libraries(LinkingTest):
    def test_a_vendor_s_function_is_bounded_from_its_own_code(self):
        source = "float cosf(float); volatile float x; void task(void) {\nx = cosf(x); } int main(void) { task(); }"
        straight = self.plain("libfast.so", "volatile float s = 3; float cosf(float x) {" + "x /= s;" * 90 + "return x; }")
        findings, count = self.counted(source, straight, "-lm")
        self.assertEqual(findings["wcet_cycles"], count["scratchpad"])
        self.assertGreater(count["scratchpad"], 90 * 14)
        self.assertEqual(self.analyse(source, straight, "-lm", "--entry=task", "--observe=step")["observed_cycles"], count["scratchpad"])
        self.assertEqual(self.bound(source, "-L.", "-lfast", "-lm", "--entry=task"), findings["wcet_cycles"])
        self.assertLess(self.bound(source, "-lm", straight, "--entry=task"), 400)
        looping = self.plain("libslow.so", "volatile int n; float cosf(float x) { while (n) x++; return x; }")
        self.assertRegex(self.refusal(source, looping, "-lm"), r"task.c:3:\d+: error: 'cosf' has no stated cost as libslow.so defines it")

    def test_a_call_that_waits_for_the_loader_has_no_bound(self):
        source = "int outer(void); int main(void) { return outer(); }"
        library = "int inner(void) { return 0; } int outer(void) { return inner() * 3; }"
        self.assertIn("'outer' has no stated cost", self.refusal(source, self.plain("liblazy.so", library, "-Wl,-z,lazy")))
        self.assertLess(self.bound(source, self.plain("libeager.so", library, "-Wl,-z,now")), 60)

    def test_the_shipped_costs_are_only_the_c_library_s(self):
        source = "struct { char bytes[999]; } a, b;\nint main(void) { a = b; }"
        copy = "void *memcpy(char *to, const volatile char *from, unsigned long n) { while (n--) to[n] = from[n]; return to; }"
        old = self.machine(version=1, externals={"memcpy": {"cycles": 20}})
        for name in "copy.o", "libcopy.so":
            for flags in [], [old]:
                self.assertRegex(self.refusal(source, self.plain(name, copy), *flags), r"task.c:3:\d+: error: 'memcpy' has no stated")
        self.assertLess(self.bound(source, old), 100)
        self.assertGreater(self.bound(source, "copy.o", self.machine(externals={"memcpy": {"cycles": 9000}})), 9000)
        self.assertEqual(self.bound(source, "-static") // 50, self.bound(source) // 50)

    def test_the_shipped_costs_cover_what_the_c_library_runs(self):
        """At the sizes where it comes nearest, in the code for this processor and for one with no AVX2."""
        for call in "memmove(a + 5, a + 1, n * 43)", "memmove(a + 1, a + 5, n * 11)", "memset(a + 4090, 1, n)", "output = memcmp(a + 4095, a, n / 3)":
            for tunables in "", "-AVX512F,-AVX512VL,-AVX2,-AVX_Fast_Unaligned_Load":
                findings, count = self.counted(f"#include <string.h>\n_Alignas(4096) char a[9000]; void task(void) {{ int n = 3; {call}; }}\n"
                                               "int main(void) { task(); }", "-O0", "-fno-builtin", tunables=tunables)
                self.assertLessEqual(count["scratchpad"], findings["wcet_cycles"], (call, tunables))

    def test_the_shipped_facts_of_libm_hold(self):
        values = "0, -0.0, 1e-300, 0.1, 0.8, -2.4, 99, 1.1e8, -1e22, 0x1.6ac5b262ca1ffp849, 1.7e308, INFINITY, NAN"
        has_old_atan2f = int(os.confstr("CS_GNU_LIBC_VERSION").split(".")[1]) < 41
        for call in "sin(x)", "cos(x)", "sin(x) + cos(x)", "tan(x)", "atan2(x, y)" + " + atan2f(x, y)" * has_old_atan2f:
            findings, count = self.counted(f"#include <math.h>\nvolatile double in[] = {{{values}}}, out;\n"
                                           f"void task(double x, double y) {{ out = {call}; }}\n"
                                           "int main(void) { for (int i = 0; i < 39; i++) task(in[i % 13], in[(i + i / 13) % 13]); }", "-O1", "-lm")
            self.assertTrue(count["scratchpad"] <= findings["wcet_cycles"] < 3 * count["scratchpad"], (call, count, findings["wcet_cycles"]))
            self.assertLessEqual(count["stack_bytes"], findings["stack_bytes"])

    def test_the_stack_covers_libraries_or_is_unknown(self):
        library = self.plain("libdeep.so", "int deep(int i) { volatile char line[3000]; line[i] = 1; return line[0]; }")
        source = "int deep(int); void task(void) { output = deep(input); } int main(void) { task(); }"
        findings, count = self.counted(source, library)
        self.assertTrue(3000 <= findings["stack_bytes"] <= count["stack_bytes"] + 256)
        self.assertIsNone(self.analyse(source, library, self.machine(externals={"deep": {"cycles": 9}}))["stack_bytes"])
        self.assertIn("no \"stack_bytes\" for 'deep'", self.result.stdout)
        self.assertGreater(self.analyse(source, library, self.machine(externals={"deep": {"cycles": 9, "stack_bytes": 5000}}))["stack_bytes"], 5000)
        self.assertIsNone(self.analyse('int main(void) { __asm__ volatile("mov %rdi, %rsp"); }')["stack_bytes"])

    def test_failed_checks_end_the_task(self):
        source = ("#include <assert.h>\n#include <string.h>\nint main(void) { char line[40]; assert(input < 9);\n"
                  "memset(line, 1, input & 31); if (!input) __builtin_trap(); output = line[input - 1]; }")
        self.assertLess(self.bound(source, "-fstack-protector-all", "-D_FORTIFY_SOURCE=2", "--observe"), 200)
        mild = self.plain("mild.o", "void __assert(int holds) {}")
        self.assertIn("no stated cost", self.refusal(f"void __assert(int); int main(void) {{ __assert(1); {SLOW} }}", mild))

    def test_a_preloaded_library_counts(self):
        library = self.plain("libslow.so", "volatile int n; float expf(float x) { while (n) x++; return x; }")
        self.write("task.c", "float expf(float); volatile float x; int main(void) { x = expf(x); }")
        refusal = self.execute("env", f"LD_PRELOAD={self.directory / library}", HUNCH, "wcet", "task.c", "-lm", status=1)
        self.assertIn("as libslow.so defines it", refusal.stderr)


class Instructions(LinkingTest):
    def in_asm(self, text, *flags):
        return self.bound(f'int main(void) {{ __asm__ volatile("{text}"); return 0; }}', "-O1", *flags)

    def test_code_after_a_wait_or_a_breakpoint_runs(self):
        for stop in "hlt", "int3", "ud2", "sti; hlt":
            self.assertGreater(self.bound(f'int main(void) {{ __asm__ volatile("{stop}"); {SLOW} }}'), 2100, stop)

    def test_blocks_of_the_assembler_s_own(self):
        nothing = self.in_asm("")
        blocks = {r".rept 40\n nop\n .endr": 40, ".rept 7; nop; .endr": 7, r".irp r, eax, ecx\n .rept 3\n nop\n .endr\n .endr": 6,
                  r".macro wait n\n .rept \\n\n nop\n .endr\n .endm\n wait 9": 9, r".if 0\n nop\n .else\n nop; nop\n .endif": 2,
                  r"jz 1f\n .fill 30, 1, 0x90\n1:": 31, r"/* .rept 2\n * nop\n */\n nop": 1, r"nop # .if\n jz 1f\n nop\n1:": 4,
                  r".macro unused\n .data\n .endm\n nop": 1}
        for text, cycles in blocks.items():
            self.assertEqual(self.in_asm(text, "--observe") - nothing, cycles, text)

    def test_an_instruction_costs_as_much_as_its_twin(self):
        twins = {"divps": "vdivps %ymm0, %ymm1, %ymm2", "vsqrtsd": "sqrtsd %xmm0, %xmm1", "sal": "shl %cl, %esi", "shl": "shlx %ecx, %esi, %esi",
                 "mul": "mulx %rcx, %rsi, %rdi", "mulsd": "vfmadd231sd %xmm0, %xmm1, %xmm2", "fdiv": "fidivl (%rsp)", "cvttsd2si": "cvtsd2si %xmm0, %esi"}
        for priced, text in twins.items():
            self.assertGreater(self.in_asm(text, self.machine(instructions={priced: 500})), 500, text)
        self.assertLess(self.in_asm("vdivps %ymm0, %ymm1, %ymm2", self.machine(instructions={**MACHINE["instructions"], "vdivps": 2})), 14)

    def test_targets_that_are_not_the_program_s_are_unknown(self):
        handlers = "static void a(void) { output = 1; } static void b(void) { output = 2; } extern char rom[]; typedef void Handler(void);\n"
        table = "static const struct {{ long id; Handler *run; }} table[] = {{{{1, a}}, {{2, {}}}}};\nint main(void) {{ table[input].run(); {} }}"
        for entry, then in (("(Handler *)0x400", ""), ("(Handler *)rom", ""), ("(Handler *)((char *)b + 4)", ""),
                            ("b", '__asm__ volatile("call *%rax");'), ("b", '__asm__ volatile("jmp *%rax");'), ("b", '__asm__ volatile("push %rax\\n ret");')):
            self.assertRegex(self.refusal(handlers + table.format(entry, then), "-Wl,--defsym=rom=0x400"), r"task.c:4:\d+: error: cannot tell", (entry, then))
        self.assertLess(self.bound(handlers + table.format("0", "")), 50)
