// Converts between __int128 and long double by a call, since libgccjit crashes when GCC makes that call itself.
#include "legalize.h"

static bool convert(Instruction *conversion, const void *unused) {
    (void)unused;
    IrType to = conversion->type, from = conversion->opcode == OP_CONVERT ? conversion->operands[0]->type : IR_VOID;
    if (ir_type_size(from) != 16 || ir_type_size(to) != 16 || ir_is_float(from) == ir_is_float(to))
        return false;
    const char *name = to == IR_F80    ? (from == IR_I128 ? "__floattixf" : "__floatuntixf")
                       : to == IR_I128 ? "__fixxfti"
                                       : "__fixunsxfti";
    Builder builder = ir_builder_before(conversion);
    ir_replace(conversion, call_named(&builder, name, to, conversion->operands, 1));
    return true;
}

void convert_in_libgcc(Function *function, const BackOptions *options) {
    (void)options;
    rewrite_each(function, convert, NULL);
}
