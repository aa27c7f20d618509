// IR that the verifier accepts must survive the scalar passes, and print as text that reads back.
#include "fuzz.h"
#include "hunch/analysis.h"
#include "hunch/opt.h"

static void parse(Arena *arena, const char *text, size_t size) {
    (void)arena, (void)size;
    Module *module = ir_parse_module("/nonexistent/fuzz.hir", text);
    Text problem = {0}, printed = {0};
    if (verify_module(module, &problem)) {
        FOR_EACH_FUNCTION (function, module)
            clean_function(function);
        if (!verify_module(module, &problem))
            fail_internal("%s", problem.data);
        ir_print_module(module, &printed);
        failure_set_handler(NULL); // a refusal now ends the run, which the fuzzer reports
        ir_free_module(ir_parse_module("printed.hir", printed.data));
    }
    text_free(&problem);
    text_free(&printed);
    ir_free_module(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return try_input(parse, data, size); }
