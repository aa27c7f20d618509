"""-fprofile-generate and -fprofile-use: exact counts, contexts, merging and bad files."""

import json
import subprocess

from harness import CommandTest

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


class ProfileTest(CommandTest):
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
        self.write(
            "program.c",
            CONTEXTS.replace("total++;", 'total += value > 5 ? puts("") : 0;').replace(
                "static int", "int puts(const char *); int"
            ),
        )
        self.assertIn(
            "another version of 'add'", self.hunch("-O2", "-c", "-fprofile-use=counts", "program.c", status=1).stderr
        )
        self.write("other.c", "int main(void) { return 0; }")
        self.assertIn("another program", self.hunch("-O2", "-c", "-fprofile-use=counts", "other.c", status=1).stderr)

    def test_a_file_that_is_no_profile_is_left_alone(self):
        self.instrument(CONTEXTS, "--inline=none")
        self.write("counts", "precious\n")
        self.assertIn("not counted", self.execute("./program").stderr)
        self.assertEqual(self.read("counts"), "precious\n")
