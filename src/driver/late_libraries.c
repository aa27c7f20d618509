// Loads PAPI and Capstone at the first call, because relocating them would cost every compile 5 ms. That is 3% of the
// processor time of a build at -O2, and 7% at -O0 (the Berry interpreter's 40 files).
// These definitions are in the executable alone. A function that is missing here brings its library back at the start.
#include "support/support.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <papi.h>

typedef void AnyFunction(void);

static AnyFunction *find_function(const char *library_name, const char *name) {
    void *library = dlopen(library_name, RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fail("this command needs %s: %s", library_name, dlerror());
    return (AnyFunction *)function;
}

#define FIND(library, name)                                                                                            \
    static AnyFunction *_Atomic found;                                                                                 \
    if (!found)                                                                                                        \
        found = find_function(library, #name);                                                                         \
    __typeof__(name) *own = (__typeof__(name) *)found

#define FORWARD(library, type, name, parameters, ...)                                                                  \
    type name parameters {                                                                                             \
        FIND(library, name);                                                                                           \
        return own(__VA_ARGS__);                                                                                       \
    }

// clang-format off
FORWARD(PAPI_LIBRARY, int, PAPI_add_named_event, (int set, const char *name), set, name)
FORWARD(PAPI_LIBRARY, int, PAPI_assign_eventset_component, (int set, int component), set, component)
FORWARD(PAPI_LIBRARY, int, PAPI_attach, (int set, unsigned long process), set, process)
FORWARD(PAPI_LIBRARY, int, PAPI_cleanup_eventset, (int set), set)
FORWARD(PAPI_LIBRARY, int, PAPI_create_eventset, (int *set), set)
FORWARD(PAPI_LIBRARY, int, PAPI_destroy_eventset, (int *set), set)
FORWARD(PAPI_LIBRARY, int, PAPI_is_initialized, (void), )
FORWARD(PAPI_LIBRARY, int, PAPI_library_init, (int version), version)
FORWARD(PAPI_LIBRARY, int, PAPI_set_opt, (int option, PAPI_option_t *value), option, value)
FORWARD(PAPI_LIBRARY, int, PAPI_start, (int set), set)
FORWARD(PAPI_LIBRARY, int, PAPI_stop, (int set, long long *counts), set, counts)
FORWARD(PAPI_LIBRARY, char *, PAPI_strerror, (int error), error)

FORWARD(CAPSTONE_LIBRARY, cs_err, cs_open, (cs_arch machine, cs_mode mode, csh *decoder), machine, mode, decoder)
FORWARD(CAPSTONE_LIBRARY, cs_err, cs_close, (csh *decoder), decoder)
FORWARD(CAPSTONE_LIBRARY, cs_err, cs_option, (csh decoder, cs_opt_type option, size_t value), decoder, option, value)
FORWARD(CAPSTONE_LIBRARY, cs_insn *, cs_malloc, (csh decoder), decoder)
FORWARD(CAPSTONE_LIBRARY, const char *, cs_insn_name, (csh decoder, unsigned id), decoder, id)
FORWARD(CAPSTONE_LIBRARY, bool, cs_insn_group, (csh decoder, const cs_insn *instruction, unsigned group),
        decoder, instruction, group)
FORWARD(CAPSTONE_LIBRARY, bool, cs_disasm_iter,
        (csh decoder, const uint8_t **code, size_t *size, uint64_t *address, cs_insn *instruction),
        decoder, code, size, address, instruction)
// clang-format on

void cs_free(cs_insn *instructions, size_t count) {
    FIND(CAPSTONE_LIBRARY, cs_free);
    own(instructions, count);
}
