// The options under which joined modules are compiled: each function keeps those of its own object.
#include "stored.h"

#include <string.h>

// These change what code means or where it runs, so the link's do not reach an object that was compiled without them.
static const char BOUND_AT_COMPILATION[] =
    "-m* -p -ffast-math -funsafe-math-optimizations -ffinite-math-only -fassociative-math -freciprocal-math "
    "-fno-signed-zeros -fno-trapping-math -fno-math-errno -ffp-contract=* -fcf-protection* -fstack-protector*";
// These only lay the output out, so if one object asks, all get them.
static const char FOR_ALL[] = "-ffunction-sections -fdata-sections -gdwarf-*";

static Strings code_flags(const Options *link, const StoredModule *stored, Strings *for_all) {
    const Strings *given = stored->has_flags ? &stored->flags : &link->back.flags;
    Strings flags = {0};
    for (size_t i = 0; i < given->count; i++)
        if (is_among(given->items[i], FOR_ALL) && !*last_among(for_all, given->items[i]))
            PUSH(link->arena, *for_all, given->items[i]);
        else if (!is_among(given->items[i], FOR_ALL) && !strpbrk(given->items[i], " \n"))
            PUSH(link->arena, flags, given->items[i]);
    return flags;
}

// Keeps the flags of `common` that `flags` has too, in the same order.
static void intersect(Strings *common, const Strings *flags) {
    size_t kept = 0;
    for (size_t i = 0, start = 0; i < common->count; i++) {
        size_t found = start;
        while (found < flags->count && strcmp(flags->items[found], common->items[i]) != 0)
            found++;
        if (found < flags->count) {
            common->items[kept++] = common->items[i];
            start = found + 1;
        }
    }
    common->count = kept;
}

// A later flag overrides an earlier one, so all are repeated from the first that is not common.
static void give_own_flags(Module *module, const Strings *flags, const Strings *common) {
    size_t first = 0;
    while (first < common->count && !strcmp(flags->items[first], common->items[first]))
        first++;
    Text own = {0};
    for (size_t i = first; i < flags->count; i++)
        text_format(&own, i > first ? " %s" : "%s", flags->items[i]);
    for (size_t i = 0; own.length && i < module->symbols.count; i++) {
        Symbol *symbol = module->symbols.items[i];
        if (symbol->function || ((symbol->flags & SYMBOL_THREAD_LOCAL) && strstr(own.data, "-ftls-model=")))
            symbol->options = ir_options(&module->arena, own.data, symbol->options.text);
    }
    text_free(&own);
}

static Strings combine_flags(const Options *link, const StoredModules *modules) {
    Arena *arena = link->arena;
    Strings combined = {0}, common = {0}, *all = NEW_ARRAY(arena, Strings, modules->count);
    for (size_t i = 0; i < link->back.flags.count; i++)
        if (!is_among(link->back.flags.items[i], BOUND_AT_COMPILATION))
            PUSH(arena, combined, link->back.flags.items[i]);
    for (size_t i = 0; i < modules->count; i++) {
        all[i] = code_flags(link, &modules->items[i], &combined);
        if (!i)
            common = code_flags(link, &modules->items[i], &combined);
        intersect(&common, &all[i]);
    }
    for (size_t i = 0; i < modules->count; i++)
        give_own_flags(modules->items[i].module, &all[i], &common);
    for (size_t i = 0; i < common.count; i++)
        PUSH(arena, combined, common.items[i]);
    return combined;
}

// Of the other settings the most careful wins, and the highest level unless the link names one.
Options combine_options(const Options *link, const StoredModules *modules) {
    Options options = *link;
    if (!link->names_level) {
        options = *link->unsettled;
        options.front.warnings.count = 0; // GCC has checked them
        for (size_t i = 0; i < modules->count; i++) {
            options.back.level = MAXIMUM(options.back.level, modules->items[i].level);
            options.back.for_size |= modules->items[i].for_size;
        }
        options.back.level = options.back.for_size ? 2 : options.back.level;
        options.back.flags = (Strings){0};
        options_settle(&options);
    }
    options.back.flags = combine_flags(link, modules);
    for (const StoredModule *stored = modules->items; stored < END(*modules); stored++) {
        options.back.debug |= stored->debug;
        options.back.wraps |= stored->wraps;
        options.back.no_builtins |= stored->no_builtins;
        options.back.strict_aliasing &= stored->strict_aliasing;
        if (stored->code_model == CODE_PIC && options.is_shared)
            options.back.code_model = CODE_PIC;
    }
    return options;
}
