// Describes the calls in the finished assembly, from which a debugger finds the functions that left by a tail call. It
// follows tail calls from a return address to the function in hand, and shows a chain only if no other is possible. So
// every tail call must be listed, even one whose target is unknown; any other call may be left out.
// A call's arguments are listed too, since a parameter that has been overwritten is still what its caller passed.
#include "dwarf.h"

#include <string.h>

static const GccCall *find_gcc_call(const Dwarf *dwarf, const MachineLine *call) {
    const GccCall *known = NULL;
    for (const MachineLine *line = call->next;
         !known && (takes_no_room(line) || line->kind == LINE_ALIGN || line->kind == LINE_UNWIND); line = line->next)
        known = line->symbol ? map_find(&dwarf->plan->gcc_calls, &line->symbol, sizeof line->symbol) : NULL;
    return known;
}

void note_call(Dwarf *dwarf, Routine *caller, MachineLine *line) {
    const MachineSymbol *target = machine_target(line);
    bool is_tail = (line->operation == MACHINE_JUMP || line->operation == MACHINE_BRANCH) && !line->stays_inside;
    if (line->is_inline || is_local_symbol(target) || !(is_tail || line->operation == MACHINE_CALL))
        return;
    const GccCall *known = find_gcc_call(dwarf, line);
    PUSH(dwarf->arena, caller->calls,
         ((CallSite){target ? target->name : "", add_code_label(dwarf, line->next), is_tail, known}));
    caller->has_tail_calls |= is_tail;
}

// The debugger looks the name up in the program, so the linker never sees a reference.
static DebugEntry *declaration_of(Dwarf *dwarf, const char *name) {
    void **entry = map_place(dwarf->arena, &dwarf->declarations, name, strlen(name));
    if (!*entry) {
        debug_add_text(dwarf->arena, *entry = debug_new_entry(dwarf->arena, NULL, DEBUG_FUNCTION), AT_NAME, name);
        debug_add(dwarf->arena, *entry, AT_EXTERNAL, DEBUG_FLAG, true);
        debug_add(dwarf->arena, *entry, AT_DECLARATION, DEBUG_FLAG, true);
    }
    return *entry;
}

// gdb takes each range of a function for a possible target, and gives up at the cold one. A name avoids that, but
// another file may have a static function's name too, so that function's origin is a nameless label on its first byte.
static DebugEntry *origin_here(Dwarf *dwarf, Routine *callee) {
    if (callee->is_split && !callee->start && callee->first_scope) {
        callee->start = debug_new_entry(dwarf->arena, callee->first_scope, DEBUG_LABEL);
        callee->start->number = ++dwarf->label_count;
        add_address(dwarf, callee->start, AT_LOW_PC, callee->start_label, 0);
        add_address(dwarf, callee->start, AT_HIGH_PC, callee->start_label, 1);
    }
    return callee->start ? callee->start : callee->entry;
}

static const char *directives_for(Dwarf *dwarf, GccExpression expression) {
    return expression_directives(dwarf->arena, expression_from_gcc(expression, dwarf->version));
}

static void add_arguments(Dwarf *dwarf, DebugEntry *site, const GccCall *known) {
    bool is_standard = dwarf->version >= 5;
    for (const GccArgument *argument = known->arguments.items; argument < END(known->arguments); argument++) {
        const char *place = directives_for(dwarf, argument->place), *value = directives_for(dwarf, argument->value);
        if (!place || !value)
            continue;
        DebugEntry *entry =
            debug_new_entry(dwarf->arena, site, is_standard ? DEBUG_CALL_ARGUMENT : DEBUG_GNU_CALL_ARGUMENT);
        add_expression(dwarf, entry, AT_LOCATION, place);
        add_expression(dwarf, entry, is_standard ? AT_CALL_VALUE : AT_GNU_CALL_VALUE, value);
    }
}

static void add_call_site(Dwarf *dwarf, const Routine *caller, CallSite site) {
    const Symbol *symbol = ir_find_symbol(dwarf->plan->module, site.callee);
    Routine *callee = map_get(&dwarf->routines, site.callee);
    bool is_global = symbol ? symbol->linkage != LINKAGE_INTERNAL : *site.callee && !strchr(site.callee, '.');
    bool is_here = callee && callee->entry && (!is_global || (symbol && ir_definition_is_final(symbol)));
    const char *target = site.known && !*site.callee ? directives_for(dwarf, site.known->target) : NULL;
    bool has_arguments = site.known && site.known->arguments.count;
    if (!site.is_tail && (is_here ? !callee->has_tail_calls && !has_arguments : !is_global && !target))
        return;
    DebugEntry *origin = is_global && (!is_here || callee->is_split) ? declaration_of(dwarf, site.callee)
                         : is_here                                   ? origin_here(dwarf, callee)
                                                                     : NULL;
    bool is_standard = dwarf->version >= 5;
    DebugEntry *entry =
        debug_new_entry(dwarf->arena, caller->entry, is_standard ? DEBUG_CALL_SITE : DEBUG_GNU_CALL_SITE);
    add_address(dwarf, entry, is_standard ? AT_RETURN_PC : AT_LOW_PC, site.return_label, 0);
    bool is_label = origin && origin->tag == DEBUG_LABEL; // an abstract origin must be a function
    debug_add_reference(dwarf->arena, entry, is_standard || is_label ? AT_CALL_ORIGIN : AT_ORIGIN, origin);
    debug_add(dwarf->arena, entry, is_standard ? AT_TAIL_CALL : AT_GNU_TAIL_CALL, DEBUG_FLAG, site.is_tail);
    if (target)
        add_expression(dwarf, entry, is_standard ? AT_CALL_TARGET : AT_GNU_CALL_TARGET, target);
    if (has_arguments)
        add_arguments(dwarf, entry, site.known);
}

void add_call_sites(Dwarf *dwarf, const Routine *caller) {
    debug_add(dwarf->arena, caller->entry, dwarf->version >= 5 ? AT_ALL_TAIL_CALLS : AT_GNU_ALL_TAIL_CALLS, DEBUG_FLAG,
              true);
    for (size_t i = 0; i < caller->calls.count; i++)
        add_call_site(dwarf, caller, caller->calls.items[i]);
}
