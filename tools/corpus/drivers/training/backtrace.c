// Finds the source lines of addresses, or expands debug sections: backtrace lines|zlib|xz FILE
#include "../driver.h"
#include <backtrace.h>
#include <internal.h>

static void complain(void *data, const char *message, int number) { require(0, message); }

static int found_line(void *data, uintptr_t address, const char *file, int line, const char *function) {
    absorb(line);
    return 0;
}

static void found_symbol(void *data, uintptr_t address, const char *name, uintptr_t start, uintptr_t size) {
    absorb(size);
}

int main(int count, char **arguments) {
    struct backtrace_state *state = backtrace_create_state(arguments[2], 0, complain, NULL);
    if (!strcmp(arguments[1], "lines")) {
        for (int i = 0; i < 3000; i++) {
            uintptr_t address = 0x401000 + pick(60000); // where the linker puts code that is not position-independent
            backtrace_pcinfo(state, address, found_line, complain, NULL);
            backtrace_syminfo(state, address, found_symbol, complain, NULL);
        }
        return print_checksum();
    }
    size_t length, size;
    unsigned char *bytes = load_file(arguments[2], &length), *expanded = NULL;
    (strcmp(arguments[1], "xz") ? backtrace_uncompress_zdebug
                                : backtrace_uncompress_lzma)(state, bytes, length, complain, NULL, &expanded, &size);
    require(expanded != NULL, arguments[2]);
    absorb_bytes(expanded, size);
    return print_checksum();
}
