// Whatever the front end accepts must be valid IR, before and after the scalar passes.
#include "analysis/analysis.h"
#include "front/front.h"
#include "fuzz.h"
#include "opt/opt.h"

#include <string.h>

static void parse(Arena *arena, const char *text, size_t size) {
    FrontOptions options = {
        .standard = 2017, .no_standard_includes = true, .no_warnings = true, .strict_aliasing = true};
    FrontJob job = {"/nonexistent/fuzz.c", text, size, .arena = arena};
    // Real files are kept out of reach.
    if (memmem(text, size, "includ", strlen("includ")) || !front_run(&options, &job))
        return;
    Text problem = {0};
    if (!verify_module(job.module, &problem))
        fail_internal("%s", problem.data);
    FOR_EACH_FUNCTION (function, job.module)
        clean_function(function);
    if (!verify_module(job.module, &problem))
        fail_internal("%s", problem.data);
    ir_free_module(job.module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return try_input(parse, data, size); }
