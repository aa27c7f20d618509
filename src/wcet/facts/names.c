// Gives each name in a flow restriction one meaning, before any pass has run. A marker belongs to its file, so markers
// that share a name get new ones. A function's count must survive inlining, so it becomes a marker at its top.
#include "wcet/wcet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A header is the same file in every module, and so has none.
typedef struct NameScope {
    const Module *module;
    const char *file;
} NameScope;

// The markers of one name and file, or the copies of one function.
typedef struct Meaning {
    const char *name, *unique_name;
    NameScope scope;
    Instructions markers;
    VECTOR(Function *) functions;
    struct Meaning *next; // of the same name
} Meaning;

typedef struct Resolver {
    Arena arena;
    Map meanings;     // name to the first Meaning
    Map overrides;    // the names of each restriction from a facts file
    Map repeated;     // the unique names that several markers have
    uint32_t renamed; // how many so far
    bool has_failed;
} Resolver;

static NameScope scope_at(const Module *module, Location location) {
    const char *file = location.file ? location.file : module->source;
    return (NameScope){strcmp(file, module->source) ? NULL : module, file};
}

static bool is_same_scope(NameScope a, NameScope b) { return a.module == b.module && !strcmp(a.file, b.file); }

static Meaning *meaning_of(Resolver *resolver, const char *name, NameScope scope, bool is_function) {
    Meaning *first = map_get(&resolver->meanings, name), *meaning = first;
    while (meaning && !(is_same_scope(meaning->scope, scope) && (meaning->functions.count > 0) == is_function))
        meaning = meaning->next;
    if (!meaning) {
        meaning = arena_copy(&resolver->arena, &(Meaning){name, .scope = scope, .next = first}, sizeof *meaning);
        map_put(&resolver->arena, &resolver->meanings, name, meaning);
    }
    return meaning;
}

static void collect(Resolver *resolver, Function *function, Instructions *restrictions) {
    const Symbol *symbol = function->symbol;
    NameScope scope =
        symbol->linkage == LINKAGE_INTERNAL ? scope_at(function->module, symbol->location) : (NameScope){NULL, ""};
    Meaning *own = meaning_of(resolver, symbol->source_name, scope, true);
    PUSH(&resolver->arena, own->functions, function);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (fact, block) {
            if (is_fact(fact, FACT_RESTRICTION) && !fact->fact.maximum)
                PUSH(&resolver->arena, *restrictions, fact);
            if (!is_fact(fact, FACT_MARKER))
                continue;
            Meaning *marker = meaning_of(resolver, fact->fact.text, scope_at(function->module, fact->location), false);
            PUSH(&resolver->arena, marker->markers, fact);
        }
    }
}

// 0 for a marker of the restriction's own file, then a function that it sees, a marker of its headers, and all else.
static int distance(const Meaning *meaning, const Instruction *restriction) {
    const Module *module = restriction->block->function->module;
    if (meaning->markers.count && is_same_scope(meaning->scope, scope_at(module, restriction->location)))
        return 0;
    for (size_t i = 0; i < meaning->functions.count; i++)
        if (meaning->functions.items[i]->module == module)
            return 1;
    for (size_t i = 0; i < meaning->markers.count; i++)
        if (meaning->markers.items[i]->block->function->module == module)
            return 2;
    return 3;
}

static const char *file_of(const Meaning *meaning) {
    return meaning->markers.count ? meaning->scope.file : meaning->functions.items[0]->module->source;
}

static Meaning *nearest_meaning(Resolver *resolver, const char *name, const Instruction *restriction) {
    Meaning *best = map_get(&resolver->meanings, name), *rival = NULL;
    for (Meaning *other = best ? best->next : NULL; other; other = other->next) {
        int lead = distance(best, restriction) - distance(other, restriction);
        rival = lead > 0 ? NULL : lead == 0 ? other : rival;
        best = lead > 0 ? other : best;
    }
    if (!best)
        diagnose(SEVERITY_ERROR, restriction->location, "'%s' is no marker or function of the program", name);
    else if (rival)
        diagnose(SEVERITY_ERROR, restriction->location, "both %s and %s have a '%s'; rename one", file_of(rival),
                 file_of(best), name);
    resolver->has_failed |= !best || rival;
    return best;
}

static void name_fact(Instruction *fact, const char *text) {
    fact->fact.text = arena_format(&fact->block->function->module->arena, "%s", text);
}

static const char *unique_name(Resolver *resolver, Meaning *meaning) {
    if (meaning->unique_name)
        return meaning->unique_name;
    const Meaning *first = map_get(&resolver->meanings, meaning->name);
    const char *name = meaning->name;
    while (first->next && map_get(&resolver->meanings, name))
        name = arena_format(&resolver->arena, "%s-%u", meaning->name, ++resolver->renamed);
    for (size_t i = 0; i < meaning->markers.count; i++)
        name_fact(meaning->markers.items[i], name);
    for (size_t i = 0; i < meaning->functions.count; i++) {
        Builder builder = ir_builder_before(first_ordinary(meaning->functions.items[i]->blocks.items[0]));
        Instruction *marker = ir_emit(&builder, OP_FACT, IR_VOID, NULL, NULL);
        marker->fact.kind = FACT_MARKER;
        name_fact(marker, name);
    }
    if (meaning->markers.count > 1)
        map_put(&resolver->arena, &resolver->repeated, name, meaning);
    return meaning->unique_name = name;
}

static void resolve(Resolver *resolver, Instruction *fact) {
    Restriction restriction = restriction_parse(&resolver->arena, fact->fact.text, fact->location);
    bool is_renamed = false;
    for (Term *term = restriction.terms.items; term < END(restriction.terms); term++) {
        Meaning *meaning = nearest_meaning(resolver, term->name, fact);
        term->name = meaning ? unique_name(resolver, meaning) : term->name;
        is_renamed |= meaning && term->name != meaning->name;
    }
    if (is_renamed)
        name_fact(fact, restriction_format(&resolver->arena, &restriction));
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Term *)left)->name, ((const Term *)right)->name);
}

// The restriction without its factors.
static const char *shape_of(Arena *arena, const Instruction *fact) {
    Restriction restriction = restriction_parse(arena, fact->fact.text, fact->location);
    qsort(restriction.terms.items, restriction.terms.count, sizeof(Term), compare_names);
    for (size_t i = 0; i < restriction.terms.count; i++)
        restriction.terms.items[i].factor = copysign(1, restriction.terms.items[i].factor);
    restriction.is_equation = false;
    return restriction_format(arena, &restriction);
}

static void drop_corrected(Resolver *resolver, Instructions restrictions) {
    for (size_t i = 0; i < restrictions.count; i++)
        if (restrictions.items[i]->fact.minimum == FACT_OVERRIDES)
            map_put(&resolver->arena, &resolver->overrides, shape_of(&resolver->arena, restrictions.items[i]),
                    resolver);
    for (size_t i = 0; i < restrictions.count; i++)
        if (restrictions.items[i]->fact.minimum != FACT_OVERRIDES &&
            map_get(&resolver->overrides, shape_of(&resolver->arena, restrictions.items[i])))
            ir_remove(restrictions.items[i]);
}

// Two restrictions on the same names were written for two sets of markers, which would be counted as one.
static void refuse_merged_markers(Resolver *resolver, Instructions restrictions) {
    Map by_shape = {0};
    for (size_t i = 0; i < restrictions.count; i++) {
        const Instruction *fact = restrictions.items[i];
        if (!fact->block)
            continue;
        const char *shape = shape_of(&resolver->arena, fact);
        const Instruction *other = map_get(&by_shape, shape);
        map_put(&resolver->arena, &by_shape, shape, (void *)fact);
        if (!other || !strcmp(other->fact.text, fact->fact.text))
            continue;
        Restriction restriction = restriction_parse(&resolver->arena, fact->fact.text, fact->location);
        for (size_t term = 0; term < restriction.terms.count; term++)
            if (map_get(&resolver->repeated, restriction.terms.items[term].name))
                fail_at(fact->location,
                        "line %u restricts the same names, and this file has several markers '%s', whose counts add "
                        "up; give each a name of its own",
                        other->location.line, restriction.terms.items[term].name);
    }
}

// Leaves a function with one depth at most.
static void settle_depth(Function *function) {
    Instruction *depth = NULL;
    bool calls_itself = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (fact, block) {
            calls_itself |= ir_direct_callee(fact) == function->symbol;
            if (!is_fact(fact, FACT_RESTRICTION) || !fact->fact.maximum)
                continue;
            if (depth && depth->fact.minimum == fact->fact.minimum && depth->fact.maximum != fact->fact.maximum)
                fail_at(fact->location, "this function has another depth already");
            bool prevails = !depth || fact->fact.minimum == FACT_OVERRIDES;
            if (depth)
                ir_remove(prevails ? depth : fact);
            depth = prevails ? fact : depth;
        }
    }
    if (depth && !calls_itself)
        fail_at(depth->location, "a depth bounds only a function that calls itself by name; use a marker and a "
                                 "flowrestriction");
}

void resolve_fact_names(Module *const *modules, size_t count) {
    Resolver resolver = {0};
    Instructions restrictions = {0};
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_FUNCTION (function, modules[i]) {
            settle_depth(function);
            collect(&resolver, function, &restrictions);
        }
    }
    for (size_t i = 0; i < restrictions.count; i++)
        resolve(&resolver, restrictions.items[i]);
    drop_corrected(&resolver, restrictions);
    refuse_merged_markers(&resolver, restrictions);
    for (size_t i = 0; i < count; i++)
        FOR_EACH_FUNCTION (function, modules[i])
            ir_tidy(function);
    arena_free(&resolver.arena);
    if (resolver.has_failed)
        fail_with_status(EXIT_BAD_INPUT);
}
