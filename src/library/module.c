// Reading and writing modules. Nothing here needs the back end, so a pass links without libgccjit.
#include "job.h"

#include <string.h>

static void read_either_form(const Job *job, Text *output) {
    bool is_json = job->text[strspn(job->text, "\xEF\xBB\xBF \t\r\n")] == '{';
    Module *module = is_json ? ir_new_module(job->name) : ir_parse_module(job->name, job->text);
    if (is_json)
        ir_parse_json(module, job->name, job->text);
    job_verify(module);
    ir_print_module(module, output);
}

static void print_text(const Job *job, Text *output) { ir_print_module(job->module, output); }
static void print_json(const Job *job, Text *output) { ir_print_json(job->module, output); }

hunch_status hunch_read_module(hunch_context *context, const char *name, const char *text, hunch_module **result) {
    return job_make_module(context, (Job){read_either_form, .name = name, .text = text}, result);
}

hunch_status hunch_write_text(hunch_context *context, const hunch_module *module, hunch_bytes *result) {
    return job_make_bytes(context, (Job){print_text, .module = (Module *)module}, result);
}

hunch_status hunch_write_json(hunch_context *context, const hunch_module *module, hunch_bytes *result) {
    return job_make_bytes(context, (Job){print_json, .module = (Module *)module}, result);
}

void hunch_free_module(hunch_module *module) {
    if (module)
        ir_free_module((Module *)module);
}
