// Runs a script, which finds the text of the other files in `inputs`: duktape SCRIPT FILE...
#include <duktape.c>

#include "../driver.h"

static duk_ret_t report(duk_context *context) {
    absorb_string(duk_to_string(context, 0));
    return 0;
}

int main(int count, char **arguments) {
    duk_context *context = duk_create_heap_default();
    duk_push_c_function(context, report, 1);
    duk_put_global_string(context, "report");
    duk_push_array(context);
    for (int i = 2; i < count; i++) {
        duk_push_string(context, load_file(arguments[i], NULL));
        duk_put_prop_index(context, -2, i - 2);
    }
    duk_put_global_string(context, "inputs");
    int status = duk_peval_string(context, load_file(arguments[1], NULL));
    require(status == 0, duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return print_checksum();
}
