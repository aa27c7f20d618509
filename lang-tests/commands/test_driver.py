"""hunch in place of cc."""

import os
import resource
import signal
import socket
import subprocess
import time

from harness import BUILD, GCC, HUNCH, ROOT, CommandTest

MAIN = '#include <stdio.h>\n#include "twice.h"\nint main(void) { printf("%d\\n", twice(21)); }\n'


class Driver(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("twice.h", "int twice(int);\n")
        self.write("twice.c", '#include "twice.h"\nstatic int by = 2;\nint twice(int n) { return by * n; }\n')
        self.write("main.c", MAIN)

    def check_program(self, name="./a.out"):
        self.assertEqual(self.execute(name).stdout, "42\n")

    def test_kinds_of_file_and_link(self):
        self.hunch("-S", "-O2", "twice.c")
        self.hunch("-c", "main.c")
        self.hunch("-shared", "-fPIC", "-O2", "twice.c", "-o", "libtwice.so")
        self.write("options", "main.o\r\n'twice.s' -o \"with space\"")
        self.hunch("@options")
        self.check_program("./with space")
        for flags in (["-L.", "-ltwice", "-Wl,-rpath,$ORIGIN"], ["twice.c", "-static"], ["twice.c", "-fno-pic", "-pthread"],
                      ["twice.c", "-O3", "-march=native", "-ffast-math", "-std=c99", "-fwrapv"]):
            self.hunch("main.c", *flags)
            self.check_program()

    def test_wrong_command_lines(self):
        for arguments in ([], ["--nonsense", "main.c"], ["main.c", "-o"], ["-std=c77", "main.c"], ["-m32", "main.c"],
                          ["-c", "main.c", "-fnonsense"], ["-c", "main.c", "-march=nonsense"], ["main.c", "-o", "main.c"],
                          ["--inline=size", "main.c"], ["--passes=nonsense", "main.c"]):
            self.assertIn("error", self.hunch(*arguments, status=2).stderr)
        self.assertEqual(self.read("main.c"), MAIN)
        self.assertIn("absent.c", self.hunch("absent.c", status=1).stderr)
        self.assertIn("twice", self.hunch("main.c", status=1).stderr)

    def test_duplicate_definitions_do_not_link(self):
        self.write("a.c", "int shared; int main(void) { return 0; }")
        self.write("b.c", "int shared;")
        self.hunch("-O2", "a.c", "b.c", status=1)
        self.hunch("-O2", "-fcommon", "a.c", "b.c")

    def test_dependencies(self):
        self.hunch("-c", "-MMD", "-MP", "main.c", "-o", "a b.o")
        self.assertEqual(self.read("a b.d"), "a\\ b.o: main.c \\\n twice.h\ntwice.h:\n")
        self.hunch("-c", "-MD", "-MT", "goal", "-MF", "rule", "main.c")
        self.assertRegex(self.read("rule"), r"(?s)^goal: main\.c.*/usr/include/stdio\.h")

    def test_link_time_optimization_inlines_from_an_archive(self):
        self.write("unused.c", "int absent(void); int unused(void) { return absent(); }")
        self.write("native.c", "int twice(int); int native(void) { return twice(1); }")
        self.hunch("-O2", "-flto", "-c", "main.c", "twice.c", "unused.c")
        self.execute("ar", "rcs", "libtwice.a", "twice.o", "unused.o")
        self.hunch("main.o", "-L.", "-ltwice")
        self.check_program()
        self.assertNotIn(" twice\n", self.execute("nm", "a.out").stdout)
        self.execute(GCC, "-c", "native.c")
        self.hunch("-O2", "-flto", "main.o", "native.o", "libtwice.a")
        self.check_program()

    def test_cmake(self):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nset(CMAKE_C_STANDARD 11)\n"
                   "add_library(twice SHARED twice.c)\nadd_executable(main main.c)\ntarget_link_libraries(main twice)\n")
        self.execute("cmake", "-B", "out", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", environment={"CC": str(HUNCH)})
        self.execute("cmake", "--build", "out", "-j2")
        self.check_program("out/main")

    def test_ccache(self):
        settings = {"CCACHE_DIR": str(self.directory / "cache")}
        for _ in range(2):
            self.execute("ccache", HUNCH, "-O2", "-c", "main.c", environment=settings)
        self.assertRegex(self.execute("ccache", "--print-stats", environment=settings).stdout, r"cache_hit\t1")
        self.hunch("main.o", "twice.c")
        self.check_program()

    def test_distcc(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        # As root the server changes user, so it gets a copy of hunch that anyone may run.
        self.directory.chmod(0o755)
        self.execute("make", "-s", "-C", ROOT, "-o", "all", "install", f"BUILD={BUILD}", f"PREFIX={self.directory}/prefix")
        server = subprocess.Popen(["distccd", "--daemon", "--no-detach", "--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}",
                                   "--enable-tcp-insecure", "--jobs=1", "--log-stderr"], stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(server.wait)
        self.addCleanup(os.killpg, server.pid, signal.SIGTERM)
        settings = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": "0", "DISTCC_BACKOFF_PERIOD": "0", "DISTCC_DIR": str(self.directory)}
        for attempts_left in reversed(range(50)):
            result = self.execute("distcc", self.directory / "prefix/bin/hunch", "-O2", "-c", "main.c", environment=settings,
                                  status=None if attempts_left else 0)
            if not result.returncode:
                break
            time.sleep(0.2)
        self.hunch("main.o", "twice.c")
        self.check_program()

    def test_debugger(self):
        for level in ("-O0", "-O2"):
            self.hunch("-g", level, "main.c", "twice.c")
            shown = self.execute("gdb", "-q", "-batch", "-nx", "-ex", "break twice.c:3", "-ex", "run", "-ex", "backtrace", "./a.out").stdout
            self.assertRegex(shown, r"(?s)#0 .*twice .*twice\.c:3.*#1 .*main .*main\.c:3")

    def test_the_same_input_gives_the_same_bytes(self):
        for flags in (["-O0", "-g"], ["-O2", "-g"], ["-O2", "-flto"]):
            self.hunch("-c", *flags, "main.c", "-o", "first.o")
            self.hunch("-c", *flags, "main.c", "-o", "second.o")
            self.execute("cmp", "first.o", "second.o")

    def test_files_as_people_save_them(self):
        clean = '// café\n#define SUM(a, b) \\\n\t((a) + (b))\nint f(void) { return SUM(1, __LINE__); }\n'
        outputs = set()
        for contents in (clean.encode(), b"\xef\xbb\xbf" + clean.encode(), clean.replace("\n", "\r\n").encode(),
                         clean.replace("\n", "\r").encode(), clean.rstrip().encode("latin-1")):
            self.write("saved.c", contents)
            outputs.add(self.hunch("-O2", "-S", "saved.c", "-o", "-").stdout)
        self.assertEqual(len(outputs), 1)

    def test_a_full_disk_or_an_interrupt_leaves_nothing(self):
        self.write("big.c", "".join(f"int f{i}(int n) {{ return n * {i} / 7; }}\n" for i in range(4000)))
        self.write("big.o", "earlier")
        (self.directory / "tmp").mkdir()
        before, settings = sorted(self.directory.rglob("*")), {"TMPDIR": str(self.directory / "tmp")}
        result = self.hunch("-c", "big.c", environment=settings, status=1,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertIn("no space", result.stderr)
        self.assertIn("No space", self.hunch("-E", "main.c", "-o", "/dev/full", status=1).stderr)
        compiler = subprocess.Popen([HUNCH, "-O2", "-c", "big.c"], cwd=self.directory, env={**os.environ, **settings})
        while compiler.poll() is None and not list(self.directory.glob("tmp/*/*")):
            time.sleep(0.01)
        compiler.terminate()
        self.assertEqual(compiler.wait(), -signal.SIGTERM)
        self.assertEqual(sorted(self.directory.rglob("*")), before)
        self.assertEqual(self.read("big.o"), "earlier")


class Diagnostics(CommandTest):
    def messages(self, source, *flags, status=1):
        self.write("a.c", source)
        return self.hunch("-fsyntax-only", "a.c", *flags, status=status).stderr

    def test_several_errors_with_carets(self):
        shown = self.messages("int f(void) {\n\tint n = 1\n\treturn m;\n}\nint g(void) { return *1; }\n")
        self.assertEqual([line.split(" ")[0] for line in shown.splitlines() if "error" in line], ["a.c:2:11:", "a.c:3:9:", "a.c:5:22:"])
        self.assertIn("    3 | \treturn m;\n      | \t       ^\n", shown)

    def test_include_and_macro_trail(self):
        self.write("inner.h", "#define BAD(x) (x + absent)\nint f(void) { return BAD(1); }\n")
        self.assertRegex(self.messages('\n#include "inner.h"\n'), r"(?s)included from a\.c:2.*inner\.h:2:22: error.*inner\.h:1:9: note: .*'BAD'")

    def test_warnings(self):
        source = "int f(long *p) { int idle; int *q = p; if (q) return 1; }"
        shown = self.messages(source, "-Wall", status=0)
        for option in ("unused-variable", "incompatible-pointer-types", "return-type"):
            self.assertIn(f"[-W{option}]", shown)
        self.assertEqual(self.messages(source, "-Wall", "-w", status=0), "")
        self.assertNotIn("unused", self.messages(source, "-Wno-unused-variable", "-Wall", "-Werror"))

    def test_limits(self):
        doubling = "#define M0 x\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(60))
        for source, message in [("int x = " + "(" * 50000 + "1", "nested more than"), ("void f(void)" + "{" * 50000, "nested more than"),
                                ("int " + "*" * 50000 + "p;", "nested more than"), ("struct {" * 50000, "nested more than"),
                                ('#include "a.c"\n', "nested more than"), ("#if " + "(" * 50000 + "\n#endif", "too deep"),
                                (doubling + "#if M60\n#endif", "expands to more than"),
                                ("#define F(x) x\n" + "F(" * 50000 + ")" * 50000, "more than"),
                                ("int f(int n) { return n" + " + n" * 300000 + "; }", "chains more than")]:
            self.assertRegex(self.messages(source), r"a\.c:\d+:\d+: error: .*" + message)
        self.messages("int f(int n) { " + "if (n == 1) return 2; else " * 20000 + "return " + "(" * 900 + "n" + ")" * 900 + " + n" * 20000 + "; }", status=0)
