// A host of the library. It has names of its own that hunch uses too, and it must outlive every error.
#include <assert.h>
#include <hunch/library.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int fail, OPCODES = 5;
typedef int Module, Text;
void map_get(void) { abort(); }
void arena_allocate(void) { abort(); }
void ir_tidy(void) { abort(); }

static hunch_context *context;
static void on_signal(int number) { fail = number; }
static void on_exit_once(void) { puts("exit handler"); }
static bool says(const char *words) { return strstr(hunch_messages(context), words); }

static hunch_value *find(hunch_function *function, const char *opcode) {
    for (hunch_block *block = hunch_first_block(function); block; block = hunch_next_block(block))
        for (hunch_value *value = hunch_first_instruction(block); value; value = hunch_next_instruction(value))
            if (!strcmp(hunch_opcode(value), opcode))
                return value;
    return NULL;
}

static void errors_are_returned(void) {
    hunch_module *module;
    assert(hunch_parse_c(context, "bad.c", "int f(void) { return x; }", NULL, &module) == HUNCH_BAD_INPUT);
    assert(!module && says("bad.c:1:22: error"));
    assert(hunch_parse_c(context, "a.c", "", (const char *[]){"--nonsense", NULL}, &module) == HUNCH_BAD_USAGE);
    assert(says("--nonsense"));
    assert(hunch_parse_c(context, "a.c", "", (const char *[]){"-o", "a", NULL}, &module) == HUNCH_BAD_USAGE);
    assert(hunch_read_module(context, "bad.hir", "hunch-ir 1 \"a\"\nnonsense", &module) == HUNCH_BAD_INPUT);
    assert(says("bad.hir:2"));
    assert(hunch_read_module(context, "bad.json", "{\"format\": 1}", &module) == HUNCH_BAD_INPUT && says("bad.json"));
    static char deep[100000] = "int x = ";
    memset(deep + 8, '(', sizeof deep - 9);
    assert(hunch_parse_c(context, "deep.c", deep, NULL, &module) == HUNCH_BAD_INPUT);

    hunch_context *lost = hunch_new_context("/nowhere");
    hunch_bytes assembly;
    assert(!hunch_parse_c(context, "a.c", "int g(int); int f(int x) { return x ? g(x) : 1; }", NULL, &module));
    assert(hunch_generate_assembly(lost, module, (const char *[]){"-O2", NULL}, &assembly) == HUNCH_BAD_INPUT);
    assert(strstr(hunch_messages(lost), "/nowhere/models"));
    hunch_free_context(lost);
}

// Writes an object in which scale(x) gives x * 7 - 1.
static void edits_reach_the_object(void) {
    hunch_module *parsed, *module, *again;
    hunch_bytes json, text, object;
    const char *source = "#include <stddef.h>\n#warning mind\nint other(int);\nint scale(int x) { return x * N; }\n"
                         "int choose(int x) { return x ? other(x) : 0; }";
    assert(!hunch_parse_c(context, "scale.c", source, (const char *[]){"-DN=3", NULL}, &parsed) && says("mind"));
    assert(!hunch_run_passes(context, parsed, (const char *[]){"--passes=promote,cfg", NULL}, &module) && !says("mind"));
    hunch_function *scale = hunch_first_function(module), *choose = hunch_next_function(scale);
    assert(!strcmp(hunch_function_name(scale), "scale") && !hunch_next_function(choose));
    assert(find(hunch_first_function(parsed), "slot") && !find(scale, "slot"));
    assert(!strcmp(hunch_symbol_name(hunch_operand(find(choose, "call"), 0)), "other"));
    assert(hunch_successor(hunch_first_block(choose), 1) && !hunch_successor(hunch_first_block(choose), 2));

    hunch_value *product = find(scale, "multiply"), *ending = find(scale, "return");
    hunch_value *one = hunch_new_integer(scale, "i32", 1);
    int64_t factor;
    assert(hunch_is_integer(hunch_operand(product, 1), &factor) && factor == 3 && !hunch_operand(product, 2));
    assert(!hunch_new_integer(scale, "f64", 1) && !hunch_insert_before(ending, "call", "i32", one, NULL));
    assert(!hunch_insert_before(ending, "add", "i32", one, NULL) && !hunch_replace(product, product));
    assert(!hunch_set_operand(product, 1, find(choose, "call")) && !hunch_set_operand(product, 2, one));
    assert(hunch_set_operand(product, 1, hunch_new_integer(scale, "i64", 7)));
    assert(hunch_write_text(context, module, &text) == HUNCH_BAD_INPUT && !text.data && says("in 'scale'"));
    assert(hunch_set_operand(product, 1, hunch_new_integer(scale, "i32", 7)));
    assert(hunch_set_operand(ending, 0, hunch_insert_before(ending, "subtract", "i32", product, one)));

    assert(!hunch_write_json(context, module, &json) && !hunch_read_module(context, "again", json.data, &again));
    assert(!hunch_write_text(context, again, &text) && strstr(text.data, "i32 subtract"));
    assert(hunch_run_passes(context, again, (const char *[]){"--passes=none-such", NULL}, &parsed) == HUNCH_BAD_USAGE);
    assert(!hunch_generate_object(context, again, (const char *[]){"--passes=", NULL}, &object));
    assert(!hunch_generate_object(context, again, (const char *[]){"-O2", NULL}, &object));
    FILE *file = fopen("scale.o", "wb");
    assert(fwrite(object.data, 1, object.size, file) == object.size && !fclose(file));
    hunch_free_module(module);
    hunch_free_module(again);
}

// Writes an object in which total(n) adds up 0 to n - 1, but calls skipped(3) in place of adding 3.
static void control_flow_is_analysed_and_edited(void) {
    hunch_module *parsed, *module;
    hunch_bytes object;
    const char *source = "int total(int n) { int s = 0; for (int i = 0; i < n; i++) s ^= i << 8, s += i; return s & 255; }";
    assert(!hunch_parse_c(context, "total.c", source, NULL, &parsed));
    assert(!hunch_run_passes(context, parsed, (const char *[]){"--passes=promote,cfg,dead-code", NULL}, &module));
    hunch_function *total = hunch_first_function(module);
    hunch_value *sum = find(total, "add"), *counter = hunch_operand(sum, 1), *before = hunch_operand(sum, 0);
    hunch_block *entry = hunch_first_block(total), *body = hunch_block_of(sum), *header = hunch_block_of(counter);
    assert(hunch_set_probability(header, 0, 0.75) && hunch_probability(header, 1) == 0.25);
    assert(!hunch_set_probability(header, 0, 2) && !hunch_set_probability(body, 0, 1));

    hunch_analysis *analysis = hunch_analyse(total);
    assert(hunch_immediate_dominator(analysis, body) == header && !hunch_immediate_dominator(analysis, entry));
    assert(hunch_dominates(analysis, entry, body) && !hunch_dominates(analysis, body, header));
    assert(hunch_loop_depth(analysis, body) == 1 && !hunch_loop_depth(analysis, entry));
    assert(hunch_loop_header(analysis, body, 1) == header && !hunch_loop_header(analysis, body, 2));
    assert(hunch_frequency(analysis, header) == 4 && hunch_frequency(analysis, body) == 3);
    assert(hunch_predecessor(analysis, header, 1) == body && hunch_incoming_block(counter, 1) == body);

    hunch_value *next = hunch_next_instruction(sum), *three = hunch_new_integer(total, "i32", 3);
    hunch_value *is_three = hunch_insert_before(next, "equal", "bool", counter, three);
    hunch_block *rest = hunch_split_block(next), *detour = hunch_new_block(total);
    assert(!hunch_split_block(counter) && !hunch_set_jump(detour, entry) && !hunch_frequency(analysis, detour));
    assert(hunch_set_jump(detour, header) && hunch_set_successor(detour, 0, rest));
    assert(hunch_set_branch(body, is_three, detour, rest));
    hunch_value *ending = hunch_last_instruction(detour);
    assert(hunch_remove(hunch_insert_call(ending, "abort", "void", NULL, 0)) && !hunch_remove(ending) && !hunch_remove(sum));
    assert(hunch_insert_call(ending, "skipped", "void", &counter, 1));
    hunch_value *phi = hunch_new_phi(rest, "i32");
    for (hunch_value *old = hunch_first_instruction(header); !strcmp(hunch_opcode(old), "phi"); old = hunch_next_instruction(old))
        if (hunch_operand(old, 1) == sum)
            assert(hunch_set_incoming(old, rest, phi));
    assert(hunch_set_incoming(phi, body, sum));
    assert(hunch_generate_object(context, module, NULL, &object) == HUNCH_BAD_INPUT && says("in 'total'"));
    assert(hunch_set_incoming(phi, detour, before));
    assert(!hunch_generate_object(context, module, (const char *[]){"-O2", NULL}, &object));
    FILE *file = fopen("total.o", "wb");
    assert(fwrite(object.data, 1, object.size, file) == object.size && !fclose(file));
    hunch_free_analysis(analysis);
}

int main(void) {
    signal(SIGINT, on_signal);
    signal(SIGCHLD, SIG_IGN);
    atexit(on_exit_once);
    puts("buffered");
    context = hunch_new_context(NULL);
    errors_are_returned();
    edits_reach_the_object();
    control_flow_is_analysed_and_edited();
    hunch_free_context(context);
    assert(signal(SIGINT, SIG_DFL) == on_signal && !fail && OPCODES == 5);
    puts("alive");
}
