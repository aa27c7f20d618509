"""-fprofile-generate and -fprofile-use: exact counts, contexts, merging, edits, samples and bad files."""

import json
import re
import subprocess

from harness import GCC, CommandTest

CONTEXTS = """
static int total;
static void add(int value) {
    if (value % 10 < 3)
        total++;
    else
        total--;
}
int main(int count, char **arguments) {
    for (int i = 0; i < 100; i++) {
        add(i * count);
        add(i * count * 10);
        switch (i % 10) {
        case 0: case 1: total += 2; break;
        case 4 ... 8: total *= count; break;
        default: total ^= 1;
        }
        if (!(i & 3))
            total += 3;
    }
    return 0;
}
"""

# Eight workers, three of which pass a true flag.
CONCURRENT = """
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
__attribute__((noinline)) void note(int flag) { if (flag) sink = 1; else sink = 2; }
void *work(void *flag) { for (int i = 0; i < 100000; i++) note(flag != 0); return 0; }
int main(void) {
    pthread_t threads[3];
    work(0);
    if (!fork()) { work(0); _exit(0); }
    if (!fork()) { work(0); raise(SIGKILL); }
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, &sink);
    work(0);
    work(0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    while (wait(0) > 0) continue;
}
"""


class ProfileCase(CommandTest):
    def instrument(self, source, *flags):
        self.write("program.c", source)
        self.hunch("-O2", "--predict=uniform", "-fprofile-generate=counts", "program.c", "-o", "program", *flags)

    def measured(self, *flags, profile="counts"):
        return json.loads(
            self.hunch(
                "-O2", "--predict=profile", f"-fprofile-use={profile}", "--emit=probabilities", "program.c", *flags
            ).stdout
        )

    def on_line(self, document, line):
        return sorted(branch["probability"] for branch in document["branches"] if branch["line"] == line)


class ProfileTest(ProfileCase):
    def test_counts_are_exact_for_each_context(self):
        self.instrument(CONTEXTS, "--inline=size:100")
        self.execute("./program")
        document = self.measured("--inline=size:100")
        self.assertEqual(self.on_line(document, 4), [0.3, 1])
        self.assertEqual(self.on_line(document, 18), [0.25])
        self.assertEqual(
            {str(target["cases"][:1]): target["probability"] for target in document["switches"][0]["targets"]},
            {"[]": 0.3, "[[4, 8]]": 0.5, str(document["switches"][0]["targets"][1]["cases"][:1]): 0.2},
        )
        self.assertEqual(self.on_line(self.measured("--inline=none"), 4), [0.65])

    def test_a_profile_without_contexts_serves_inlined_code(self):
        self.instrument(CONTEXTS, "--inline=none")
        self.execute("./program")
        self.assertEqual(self.on_line(self.measured("--inline=size:100"), 4), [0.65, 0.65])

    def test_threads_children_and_simultaneous_runs_lose_nothing(self):
        self.instrument(CONCURRENT, "-pthread", "--inline=none")
        for run in [subprocess.Popen(["./program"], cwd=self.directory) for _ in range(3)]:
            self.assertEqual(run.wait(), 0)
        self.assertEqual(self.on_line(self.measured("--inline=none"), 7), [3 / 8])
        counters = memoryview((self.directory / "counts").read_bytes()).cast("Q")
        self.assertIn(3 * 8 * 100000, counters)

    def test_runs_add_up_and_files_concatenate(self):
        self.instrument(CONTEXTS, "--inline=none")
        self.execute("./program")
        self.execute("./program", *"123456789", environment={"HUNCH_PROFILE": "other"})
        self.write("both", (self.directory / "counts").read_bytes() + (self.directory / "other").read_bytes())
        self.execute("./program", *"123456789")
        for profile in ("counts", "both"):
            self.assertEqual(self.on_line(self.measured("--inline=none", profile=profile), 4), [0.825])

    def test_bad_profiles_are_refused(self):
        self.instrument(CONTEXTS, "--inline=none")
        self.execute("./program")
        good = (self.directory / "counts").read_bytes()
        for contents, cause in (
            (b"", "not a file that"),
            (good[:-8], "cut short"),
            (good + b"x", "damaged"),
            (good[:8] + b"\x09" + good[9:], "version"),
            (good[:41] + bytes([good[41] ^ 1]) + good[42:], "description is damaged"),
        ):
            self.write("bad", contents)
            self.assertRegex(
                self.hunch("-O2", "-c", "-fprofile-use=bad", "program.c", status=1).stderr, f"bad: .*{cause}"
            )

    def test_a_file_that_is_no_profile_is_left_alone(self):
        self.instrument(CONTEXTS, "--inline=none")
        self.write("counts", "precious\n")
        self.assertIn("not counted", self.execute("./program").stderr)
        self.assertEqual(self.read("counts"), "precious\n")


class Spellings(ProfileCase):
    def test_a_directory_holds_the_profile(self):
        self.write("program.c", CONTEXTS)
        (self.directory / "old").mkdir()
        for generate, use in ((["-fprofile-generate=old"], "old"), (["-fprofile-generate", "-fprofile-dir=new/deep"], "new/deep")):
            self.hunch("run", "-O2", "-Werror", *generate, "program.c", "-lgcov")
            self.assertEqual(self.on_line(self.measured(profile=use), 18), [0.25])

    def test_a_lack_of_counts_is_a_warning_unless_it_is_asked_to_be_more(self):
        self.instrument(CONTEXTS)
        self.write("other.c", "int main(void) { return 0; }")
        for profile, message in (("absent", "there is no profile absent"), ("counts", "no counts for other.c")):
            self.execute("./program")
            flags = "-O2", "-c", f"-fprofile-use={profile}", "other.c"
            self.assertIn(message, self.hunch(*flags, "-Werror").stderr)
            self.assertIn(message, self.hunch(*flags, "-Werror=missing-profile", status=1).stderr)
            self.assertEqual(self.hunch(*flags, "-Wno-missing-profile").stderr + self.hunch(*flags, "-fno-profile-use").stderr, "")

    def test_any_driver_links_counting_objects(self):
        self.write("program.c", CONTEXTS)
        self.write("resolver.c", """static int one(void) { return 1; } volatile int wide; __attribute__((noinline)) int ask(void) { return wide; }
            static void *choose(void) { return ask() ? 0 : one; } int get(void) __attribute__((ifunc("choose"))); int use(void) { return get(); }""")
        self.hunch("-O2", "-g", "-fprofile-generate=counts", "-c", "program.c", "resolver.c")
        self.hunch("-r", "program.o", "resolver.o", "-o", "both.o")
        self.execute(GCC, "-static", "both.o")
        self.execute("./a.out")
        self.assertEqual(self.on_line(self.measured(), 18), [0.25])

    def test_a_reset_forgets_what_was_not_dumped(self):
        self.instrument("""void __gcov_dump(void), __gcov_reset(void), _exit(int); volatile int sink;
            __attribute__((noinline)) void note(int flag) { if (flag) sink = 1; }
            int main(void) { note(1), __gcov_dump(), note(1), note(1), __gcov_reset(), note(0), note(0), note(0), __gcov_dump(), _exit(0); }""")
        self.execute("./program")
        self.assertEqual(self.on_line(self.measured(), 2), [0.25])


class Edits(ProfileCase):
    def setUp(self):
        super().setUp()
        self.instrument(CONTEXTS + "void rare(int *p) { while (*p) p++[1] = 0; }", "--inline=size:100")
        self.execute("./program")

    def test_moved_lines_keep_their_counts_and_their_contexts(self):
        self.write("program.c", "\n" * 5 + self.read("program.c"))
        self.assertEqual(self.on_line(self.measured("--inline=size:100"), 9), [0.3, 1])
        self.assertEqual(self.hunch("-O2", "-c", "-fprofile-use=counts", "program.c").stderr, "")

    def test_a_changed_function_keeps_what_still_fits(self):
        self.write("program.c", self.read("program.c").replace("add(i * count);", "if (count > 9) rare(&i); add(i * count);")
                   .replace("static int total;", "static int total; void rare(int *);"))
        document = self.measured("--inline=size:100")
        self.assertAlmostEqual(self.on_line(document, 18)[0], 0.25, delta=0.01)
        self.assertEqual(self.on_line(document, 4), [0.3, 1])
        result = self.hunch("-O2", "-Werror", "-S", "-Rpass=heat", "-fprofile-use=counts", "program.c")
        self.assertIn("100% of the profile of program.c still applies: of 3 functions, 1 changed and 0 are new", result.stderr)
        self.assertNotIn("optimized for size", result.stderr)

    def test_what_never_ran_is_small_while_nothing_has_changed(self):
        self.assertIn("'rare' is optimized for size", self.hunch("-O2", "-S", "-Rpass=heat", "-fprofile-use=counts", "program.c").stderr)

    def test_copies_of_a_header_s_function_are_not_new_under_lto(self):
        self.write("odd.h", "static inline int odd(int x) { return x & 1 ? x : 0; }")
        self.write("one.c", '#include "odd.h"\nint one(int x) { return odd(x); }')
        self.write("two.c", '#include "odd.h"\nint one(int);\nint main(int n, char **words) { return odd(n) - one(n); }')
        self.hunch("-O2", "-flto", "-fprofile-generate=twins.profile", "one.c", "two.c", "-o", "twins")
        self.execute("./twins")
        self.assertEqual(self.hunch("-O2", "-flto", "-fprofile-use=twins.profile", "one.c", "two.c").stderr, "")

    def test_each_version_of_a_source_has_its_own_counts(self):
        self.instrument(CONTEXTS.replace("!(i & 3)", "i % 5 && i < 50"), "--inline=size:100")
        self.execute("./program")
        self.assertEqual(self.on_line(self.measured(), 18), [0.5, 0.8])
        self.write("program.c", CONTEXTS)
        self.assertEqual(self.on_line(self.measured(), 18), [0.25])

    def test_the_text_form_says_the_same_and_is_stable(self):
        self.hunch("profile", "-o", "kept", "counts")
        text = self.read("kept")
        self.assertRegex(text, r"branch 1 line 4 shape \S+\n  counts 30 70 via main#\d\n  counts 100 0 via main#\d\n")
        self.assertNotIn(str(self.directory), text)
        self.assertEqual(self.hunch("profile", "-o", "-", "kept").stdout, text)
        self.write("saved", "\ufeff" + text.replace("\n", "\r\n").rstrip())
        for profile in ("kept", "saved"):
            self.assertEqual(self.measured(profile=profile), self.measured())

    def test_profiles_merge_with_weights(self):
        self.execute("./program", *"123456789", environment={"HUNCH_PROFILE": "other"})
        self.hunch("profile", "-o", "both", "counts", "--weighted", "3,other")
        self.assertEqual(self.on_line(self.measured("--inline=none", profile="both"), 4), [0.9125])

    def test_damaged_text_is_refused_at_its_line(self):
        self.hunch("profile", "-o", "kept", "counts")
        for old, new in (("counts 30 70", "counts 30"), ("via main", "via none"), ("shape ", "shape z"), ("profile 2", "profile 9"), ("branch", "brunch")):
            text = self.read("kept")
            self.write("bad", text.replace(old, new, 1))
            line = text[:text.index(old)].count("\n") + 1
            self.assertIn(f"bad:{line}:1: error: cannot use", self.hunch("-O2", "-S", "-fprofile-use=bad", "program.c", status=1).stderr)


class CountsForGcc(ProfileCase):
    def test_gcc_has_the_counts_that_were_measured(self):
        self.instrument("""volatile int sink, rounds = 7000; void exit(int);
            int main(void) { for (int i = 0;; i++) {
                if (i == rounds) exit(0);
                switch (i % 7) { case 0: sink = 1; break; case 1 ... 4: sink += 2; break; case 5: sink *= 3; break; default: sink ^= sink; } } }""")
        self.execute("./program")
        self.hunch("-O2", "-S", "-fprofile-use=counts", "--disable-pass=switches", "-fdump-ipa-afdo-blocks-details=dump", "program.c")
        counts = [int(count) for count in re.findall(r"basic block \d+, loop depth \d+, count (\d+)", self.read("dump"))]
        for wanted in (7001, 4000, 1000):
            self.assertTrue(any(abs(count - wanted) <= 2 for count in counts), (wanted, counts))


SAMPLED = """#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
void in_library(void);
volatile unsigned sink;
#define SPIN struct timespec t; do { for (int i = 0; i < 99999; i++) sink = sink * 3 + 1; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); } while (t.tv_nsec < 2e8)
#ifdef LIBRARY
void in_library(void) { SPIN; }
#else
static void *in_thread(void *unused) { SPIN; return unused; }
static void in_child(void) { SPIN; }
void idle(int *p) { while (*p) p++[1] = 0; }
int main(void) {
    pthread_t thread;
    if (!fork()) in_child(), _exit(0);
    pthread_create(&thread, 0, in_thread, 0), in_library(), pthread_join(thread, 0), wait(0);
}
#endif
"""


class Sampling(ProfileCase):
    def sample(self, *flags, status=0):
        self.write("program.c", SAMPLED)
        self.hunch("-O2", *flags, "-DLIBRARY", "-fPIC", "-shared", "program.c", "-o", "library.so")
        self.hunch("-O2", *flags, "program.c", "./library.so", "-pthread")
        result = self.hunch("profile", "-o", "samples", "--", "./a.out", status=None)
        if "the kernel refuses" in result.stderr:
            self.skipTest(result.stderr)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def test_threads_children_and_libraries_are_sampled(self):
        self.sample("-g")
        for name, line in (("in_library", 9), ("in_thread", 11), ("in_child", 12)):
            self.assertRegex(self.read("samples"), rf"function {name} program.c\n  samples {line}=\d\d")
        remarks = self.hunch("-O2", "-S", "-fprofile-use=samples", "-Rpass-analysis=heat", "--param", "cold-share=0.01", "-Rpass=heat", "program.c").stderr
        self.assertIn("'idle' is optimized for size", remarks)
        self.assertRegex(remarks, r"'in_thread' is expected to take [2-4]\d")
        self.assertRegex(remarks, r"'in_child' is expected to take [1-6]\d")  # inlined into main, it would lose its heat

    def test_what_cannot_be_sampled_gets_its_reason(self):
        self.assertIn("has no debug information; build it with -g", self.sample(status=1))
        self.assertIn("samples fell in code", self.hunch("profile", "-o", "samples", "--", "true", status=1).stderr)
        self.assertIn("cannot run './absent'", self.hunch("profile", "-o", "samples", "--", "./absent", status=1).stderr)
        self.assertFalse((self.directory / "samples").exists())
