#include <hunch/library.h>
#include <stdio.h>

int main(void) {
    const char *options[] = {"-O2", "-DFACTOR=3", NULL};
    hunch_context *context = hunch_new_context(NULL);
    hunch_module *module;
    hunch_bytes assembly;
    if (hunch_parse_c(context, "scale.c", "int scale(int x) { return x * FACTOR; }", options, &module) ||
        hunch_generate_assembly(context, module, options, &assembly))
        return fputs(hunch_messages(context), stderr), 1;
    fputs(assembly.data, stdout);
}
