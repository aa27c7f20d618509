// IR that the verifier accepts must survive the scalar passes, and print as text and JSON that read back.
#include "analysis/analysis.h"
#include "fuzz.h"
#include "opt/opt.h"

static void parse(Arena *arena, const char *text, size_t size) {
    (void)arena, (void)size;
    static Module from_json; // outlives a refusal, so that the next input can free its memory
    ir_free_module(&from_json);
    from_json = (Module){.source = "fuzz.json"};
    Module *module = *text == '{' ? &from_json : ir_parse_module("/nonexistent/fuzz.hir", text);
    if (module == &from_json)
        ir_parse_json(module, "/nonexistent/fuzz.json", text);
    Text problem = {0}, printed = {0};
    if (verify_module(module, &problem)) {
        FOR_EACH_FUNCTION (function, module)
            clean_function(function);
        if (!verify_module(module, &problem))
            fail_internal("%s", problem.data);
        ir_print_module(module, &printed);
        failure_set_handler(NULL); // a refusal now ends the run, which the fuzzer reports
        ir_free_module(ir_parse_module("printed.hir", printed.data));
        printed.length = 0;
        ir_print_json(module, &printed);
        ir_parse_json(module, "printed.json", printed.data);
    }
    text_free(&problem);
    text_free(&printed);
    if (module != &from_json)
        ir_free_module(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return try_input(parse, data, size); }
