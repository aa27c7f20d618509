// What holds for one function, from the command line and from its own options.
#include "settings.h"

const char *last_flag(const BackOptions *options, const Symbol *symbol, const char *choices) {
    const char *flag = symbol ? last_among(&symbol->options.flags, choices) : "";
    return *flag ? flag : last_among(&options->flags, choices);
}

bool is_flag_on(const BackOptions *options, const Symbol *symbol, const char *both, const char *off, bool usual) {
    const char *flag = last_flag(options, symbol, both);
    return *flag ? !is_among(flag, off) : usual;
}

bool is_emitted(const Function *function) { return function->symbol->linkage != LINKAGE_INLINE_ONLY; }

bool is_optimized(const BackOptions *options, const Function *function) {
    return options->level && function->optimization_tier != TIER_HUGE;
}

bool uses_alias_types(const BackOptions *options, const Function *function) {
    return is_optimized(options, function) && options->strict_aliasing &&
           is_chosen(function->symbol->options.strict_aliasing, true);
}

bool has_builtins(const BackOptions *options, const Function *function) {
    return is_flag_on(options, function->symbol, FEATURE("-fbuiltin", "-fno-builtin -ffreestanding"),
                      !options->no_builtins);
}

bool protects_stack(const BackOptions *options, const Function *function) {
    return is_flag_on(options, function->symbol, FEATURE("-fstack-protector*", "-fno-stack-protector"), false);
}

bool checks_addresses(const BackOptions *options, const Function *function) {
    return is_flag_on(options, function->symbol, FEATURE("-fsanitize=address", "-fno-sanitize=address"), false);
}

bool has_tail_call(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        if (block->last->previous && ir_is_tail_call(block->last->previous))
            return true;
    return false;
}
