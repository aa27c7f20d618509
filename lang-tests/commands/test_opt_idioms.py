"""Idioms that hunch makes fast before GCC sees them. language/reshaped.c and shortcuts.c check their meaning."""

import re

from harness import GCC, ROOT, PassTest

RESHAPED = ROOT / "lang-tests/language/reshaped.c"
SHORTCUTS = ROOT / "lang-tests/language/shortcuts.c"

LITERALS = r"""#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    char text[24], *name = count ? "na%me" : words[0];
    memset(text, '#', sizeof text);
    puts(strcat(strcpy(text, "ab\0c"), "def"));
    fwrite(strncpy(text + 1, "xy", 5), 1, 9, stdout);
    fwrite(strncpy(text, "12345", 2), 1, 9, stdout);
    printf("%d %d %d\n", (int)(strchr(name, 0) - name), !strchr("aeiou", count - 1), !strchr("aeiou", 256 + 'e' * count));
    printf("%d ", sprintf(text, "plain"));
    sprintf(text + 5, "%s", name);
    printf("%d\n", sprintf(text + 10, "%s", name) + printf("kept\n") + fputs("", stdout) * 0);
    printf("%s\n", text), printf("\xE9"), printf("%c", 'c'), printf("line\n"), printf("\n"), printf("100%%\n"), printf("open");
    fprintf(stdout, "x"), fprintf(stdout, "word"), fprintf(stdout, "%s", name), fprintf(stdout, "%c", 'd'), fprintf(stdout, "%%");
    fputs("y", stdout), fputs("last", stdout);
}
"""


class Idioms(PassTest):
    def test_a_predicted_selection_stays_free_of_branches(self):
        self.write("order.c", "void order(int *v) { int a = v[0], b = v[1]; v[0] = a < b ? a : b; v[1] = a < b ? b : a; }")
        for seed in range(6):
            self.assertNotRegex(self.hunch("-O2", f"--predict=random:{seed}", "-S", "-o", "-", "order.c").stdout, r"\tj[^m]")

    def test_structs_by_value_leave_memory(self):
        self.assertNotRegex(self.body("bounce", RESHAPED), "slot|copy")
        self.assertRegex(self.body("bounce", RESHAPED, "--disable-pass=copies"), "slot")

    def test_bytes_of_one_integer_are_stored_together(self):
        stores = {name: self.body(name, RESHAPED).count("store") for name in ("put_big", "put_little", "put_mixed", "put_reading")}
        self.assertEqual(stores, {"put_big": 1, "put_little": 1, "put_mixed": 3, "put_reading": 2})

    def test_two_bounds_are_one_test_unless_the_value_may_change(self):
        self.assertEqual(self.functions("ranges", RESHAPED) & {"is_lower", "changes_between"}, {"is_lower"})

    def test_a_comparison_is_narrowed_only_if_both_sides_fit(self):
        narrowed = self.functions("narrow", SHORTCUTS)
        self.assertEqual(narrowed & {"same_bytes", "mixed_signs", "out_of_range", "as_unsigned"}, {"same_bytes"})

    def test_two_tests_are_one_condition_unless_the_value_may_change(self):
        self.assertEqual(self.functions("pairs", SHORTCUTS) & {"is_blank", "changes_between"}, {"is_blank"})

    def test_a_copy_of_one_word_is_no_call_and_needs_no_slot(self):
        self.assertNotRegex(self.body("read_word", SHORTCUTS), "call|slot")
        self.assertIn("call", self.body("read_word", SHORTCUTS, "-fno-builtin"))

    def test_a_copy_from_just_behind_is_not_vectorized(self):
        self.assertEqual(self.functions("heat", SHORTCUTS) & {"repeat"}, set())
        self.assertRegex(self.hunch("-w", "-O3", "-c", SHORTCUTS, "-Rpass-missed=heat").stderr, "overlaps its source")

    def test_first_bytes_are_compared_for_equality_and_for_order(self):
        self.assertEqual(self.functions("strings", SHORTCUTS) - {"main"}, {"find", "count_prefixes", "sum_orders"})
        self.assertFalse(self.functions("strings", SHORTCUTS, "-fno-builtin"))

    def test_a_struct_in_registers_is_built_in_registers(self):
        assembly = self.hunch("-w", "-O2", "-S", "-o", "-", RESHAPED).stdout
        code = {name: re.search(rf"(?ms)^{name}:.*?\.size", assembly)[0] for name in ("tagged", "sink")}
        self.assertNotIn("%rsp", code["tagged"])
        self.assertNotRegex(code["sink"], r"movq\s.*\(.*%xmm")

    def test_a_literal_set_of_characters_needs_no_call(self):
        self.assertEqual(self.functions("character-sets", SHORTCUTS) - {"main"}, {"is_operator", "is_vowel"})
        self.assertFalse(self.functions("character-sets", SHORTCUTS, "-fno-builtin"))

    def test_a_struct_of_two_words_stays_off_the_stack(self):
        self.write("a.c", """typedef struct { void *kind; long number; } Value; Value make(Value);
            void keep(Value *to, Value value) { *to = value; }
            Value pass(Value value) { return make(value); }
            void fetch(Value *to, Value *from) { *to = make(*from); }""")
        assembly = self.hunch("-O2", "-S", "-o", "-", "a.c").stdout
        self.assertNotIn("%rsp", assembly)
        self.assertRegex(assembly, r"jmp\s+make")

    def test_bit_fields_share_their_unit_but_not_their_neighbours(self):
        def accesses(name):
            return set(re.findall(r"(\w+) load", self.body(name, RESHAPED)))

        self.assertEqual(accesses("set_flags"), {"u32"})
        self.assertEqual(accesses("set_second"), {"u16"})

    def test_library_calls_with_literals_print_and_copy_the_same(self):
        self.write("text.c", LITERALS)
        self.execute(GCC, "-w", "-fno-builtin", "text.c", "-o", "reference")
        self.assertEqual(self.hunch("run", "-w", "-O2", "--verify", "text.c").stdout, self.execute("./reference").stdout)
        self.assertEqual(len(self.passed("library", "text.c")), 18)
        self.assertFalse(self.passed("library", "text.c", "-fno-builtin"))
        self.write("own.c", 'int printf(const char *, ...); int puts(const char *s) { return 0; } int main(void) { printf("a\\n"); }')
        self.assertEqual(self.hunch("run", "-O2", "own.c").stdout, "a\n")

    def test_a_minimum_of_sums_stays_a_minimum(self):
        self.write("least.c", "int least(int a, int b) { return a + 1 < b + 1 ? a + 1 : b + 1; }")
        self.hunch("-O2", "-c", "least.c", "-Xbackend", "-fdump-tree-optimized=least.txt")
        self.assertIn("MIN_EXPR", self.read("least.txt"))
