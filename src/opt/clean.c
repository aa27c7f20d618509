// The scalar passes, in the order that suits code fresh from the front end or the inliner.
#include "opt/opt.h"

void clean_function(Function *function) {
    ir_tidy(function);
    promote_slots(function);
    propagate_constants(function);
    remove_dead_code(function);
    simplify_cfg(function);
    propagate_constants(function);
    number_values(function);
    remove_dead_code(function);
}
