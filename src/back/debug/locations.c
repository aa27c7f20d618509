// Where each variable is in optimized code. The IR's bindings say which value a variable is at each place, and GCC's
// own DWARF says where the local that holds each value is at each address. This joins the two.
#include "dwarf.h"

enum { LONGEST_HISTORY = 2000, LONGEST_COMPUTATION = 4, LIST_START_END = 7 };

// An instruction, or all of one asm, inside which there can be no label.
typedef struct CodeStep {
    MachineLine *first, *last;
    const VariableBinding *bindings;
    bool starts_part;
    uint32_t before, after; // one more than the numbers of their labels, once there are any
} CodeStep;

// Step n covers the positions from 2n to 2n + 2. An odd position is the last byte of a step: GCC ends a location there
// if a call destroys it, since a debugger looks a caller's frame up one byte before its return address.
typedef struct Stretch {
    size_t start, end;
    const Instruction *value;
} Stretch;

typedef struct TrackedVariable {
    const char *key;
    VECTOR(Stretch) stretches;
    size_t seen_at;
} TrackedVariable;

// How a value that GCC has no name for follows from one that it has. The last step comes first.
typedef struct Computation {
    const Instruction *steps[LONGEST_COMPUTATION];
    size_t count;
    bool is_constant;
} Computation;

typedef struct Tracker {
    Dwarf *dwarf;
    const Function *function;
    VECTOR(CodeStep) steps;
    Map positions; // of labels, plus one
    Map by_key, by_binding;
    VECTOR(TrackedVariable *) variables;
    const Instruction **values; // by id: those that are still in the function
    const GccVariable **locals; // by id, once they have been looked up
} Tracker;

static const VariableBinding *bindings_at(const Tracker *tracker, const MachineLine *line) {
    const BackPlan *plan = tracker->dwarf->plan;
    const CodePlace *place = line->place.number ? &plan->places.items[line->place.number - 1] : NULL;
    return place && place->function == tracker->function ? place->bindings : NULL;
}

static void find_steps(Tracker *tracker, const MachineFunction *code) {
    Arena *arena = tracker->dwarf->arena;
    bool starts_part = false;
    for (size_t i = 0; i < code->blocks.count; i++) {
        starts_part |= code->blocks.items[i]->starts_part;
        FOR_EACH_BLOCK_LINE (line, code->blocks.items[i]) {
            if (line->kind == LINE_LABEL && line->symbol)
                *map_place(arena, &tracker->positions, &line->symbol, sizeof line->symbol) =
                    (void *)(2 * tracker->steps.count + 1);
            if (line->is_inline && tracker->steps.count && LAST(tracker->steps).last == line->previous &&
                line->previous->is_inline) {
                LAST(tracker->steps).last = line;
                LAST(tracker->steps).bindings =
                    takes_no_room(line) ? LAST(tracker->steps).bindings : bindings_at(tracker, line);
            } else if (line->kind == LINE_INSTRUCTION || line->is_inline) {
                PUSH(arena, tracker->steps,
                     ((CodeStep){line, line, bindings_at(tracker, line), .starts_part = starts_part}));
                starts_part = false;
            }
        }
    }
}

static TrackedVariable *variable_for(Tracker *tracker, const char *key) {
    Arena *arena = tracker->dwarf->arena;
    if (!map_get(&tracker->by_key, key)) {
        PUSH(arena, tracker->variables, arena_copy(arena, &(TrackedVariable){.key = key}, sizeof(TrackedVariable)));
        map_put(arena, &tracker->by_key, key, LAST(tracker->variables));
    }
    return map_get(&tracker->by_key, key);
}

static void extend(Tracker *tracker, TrackedVariable *variable, Stretch stretch) {
    Stretch *last = variable->stretches.count ? &LAST(variable->stretches) : NULL;
    if (last && last->end == stretch.start && last->value == stretch.value &&
        !tracker->steps.items[stretch.start / 2].starts_part)
        last->end = stretch.end;
    else
        PUSH(tracker->dwarf->arena, variable->stretches, stretch);
}

// The newest binding of each variable counts.
static void follow_bindings(Tracker *tracker) {
    Arena *arena = tracker->dwarf->arena;
    const CodeStep *steps = tracker->steps.items;
    for (size_t start = 0, end = 1; start < tracker->steps.count; start = end++) {
        while (end < tracker->steps.count && steps[end].bindings == steps[start].bindings && !steps[end].starts_part)
            end++;
        size_t left = LONGEST_HISTORY;
        for (const VariableBinding *binding = steps[start].bindings; binding && left--; binding = binding->earlier) {
            void **known = map_place(arena, &tracker->by_binding, &binding, sizeof binding);
            if (!*known)
                *known = variable_for(tracker, variable_key(arena, binding->context, binding->name,
                                                            binding->declared.line, binding->declared.column));
            TrackedVariable *variable = *known;
            if (variable->seen_at != end && binding->value)
                extend(tracker, variable, (Stretch){2 * start, 2 * end, ir_resolve(binding->value)});
            variable->seen_at = end;
        }
    }
}

// A variable that is still a slot is that slot throughout.
static void follow_slots(Tracker *tracker) {
    for (const Instruction *slot = tracker->function->blocks.items[0]->first; slot; slot = slot->next) {
        const char *key = key_of_slot(tracker->dwarf->arena, slot);
        if (!key || variable_for(tracker, key)->stretches.count)
            continue;
        for (size_t step = 0; step < tracker->steps.count; step++)
            extend(tracker, variable_for(tracker, key), (Stretch){2 * step, 2 * step + 2, slot});
        variable_for(tracker, key)->seen_at = SIZE_MAX;
    }
}

static uint32_t label_at(Tracker *tracker, size_t position, bool is_end) {
    bool is_after = is_end || position % 2;
    CodeStep *step = &tracker->steps.items[is_after ? (position - 1) / 2 : position / 2];
    uint32_t *label = is_after ? &step->after : &step->before;
    if (!*label)
        *label = add_code_label(tracker->dwarf, is_after ? step->last->next : step->first) + 1;
    return *label - 1;
}

static void add_entry(Tracker *tracker, size_t start, size_t end, DwarfExpression place,
                      const Computation *computation) {
    for (size_t i = computation->count; i-- > 0;)
        compute(&place, computation->steps[i]);
    bool is_standard = tracker->dwarf->version >= 5,
         needs_version_4 = place.shape == SHAPE_VALUE || computation->is_constant;
    if (start >= end || !place.is_known || (needs_version_4 && tracker->dwarf->version < 4))
        return;
    Text *output = &tracker->dwarf->location_lists;
    uint32_t first = label_at(tracker, start, false), last = label_at(tracker, end, true);
    text_format(output, is_standard ? "\t.byte %d\n" : "", LIST_START_END);
    text_format(output, "\t.quad " CODE_LABEL "%u%s, " CODE_LABEL "%u%s\n\t.%s %zu\n", first, start % 2 ? "-1" : "",
                last, end % 2 ? "-1" : "", is_standard ? "byte" : "value", place.size);
    print_expression(&place, output);
}

// SIZE_MAX if the label is in another function.
static size_t position_of(const Tracker *tracker, MachineValue address) {
    const MachineSymbol *label = machine_resolve(address.symbol);
    size_t found = (size_t)map_find(&tracker->positions, &label, sizeof label);
    return found && (found > 1 || !address.number) ? found - 1 - (address.number != 0) : SIZE_MAX;
}

// GCC ends a function's last range at a label that follows its last block.
static size_t end_of_part(const Tracker *tracker, size_t start) {
    size_t step = start / 2 + 1;
    while (step < tracker->steps.count && !tracker->steps.items[step].starts_part)
        step++;
    return 2 * MINIMUM(step, tracker->steps.count);
}

// NULL if GCC has no place for the value. It has one for a parameter that we have removed as unused.
static const GccVariable *local_for(Tracker *tracker, const Instruction *value) {
    const Signature *signature = &tracker->function->signature;
    if (ir_is_unused_parameter(value) && value->index < signature->count && !signature->parameters[value->index].size)
        return find_gcc_variable(tracker->dwarf->plan, tracker->function, value);
    if (value->id >= tracker->function->value_count || tracker->values[value->id] != value)
        return NULL;
    if (!tracker->locals[value->id])
        tracker->locals[value->id] = find_gcc_variable(tracker->dwarf->plan, tracker->function, value);
    return tracker->locals[value->id];
}

static DwarfExpression constant_place(Tracker *tracker, const Instruction *value) {
    if (value->opcode == OP_CONSTANT && !ir_is_vector(value->type))
        return constant_expression(value->type, value->number);
    bool is_fixed = value->opcode == OP_ADDRESS && ir_definition_is_final(value->symbol) && !value->symbol->alias_of &&
                    !(value->symbol->flags & SYMBOL_THREAD_LOCAL) &&
                    ir_find_symbol(tracker->dwarf->plan->module, value->symbol->name) == value->symbol;
    MachineSymbol *label = is_fixed ? label_of(tracker->dwarf, value->symbol) : NULL;
    return label ? symbol_expression(label) : (DwarfExpression){0};
}

static void add_stretch(Tracker *tracker, Stretch stretch, bool is_slot) {
    const Instruction *value = stretch.value;
    Computation computation = {0};
    const GccVariable *local;
    while (!(local = local_for(tracker, value)) && computation.count < LONGEST_COMPUTATION && is_computable(value)) {
        computation.steps[computation.count++] = value;
        value = ir_resolve(value->operands[0]);
    }
    if ((computation.is_constant = OPCODES[value->opcode].flags & OPCODE_FLOATS))
        add_entry(tracker, stretch.start, stretch.end, constant_place(tracker, value), &computation);
    bool points_to_slot = local && !is_slot && is_in_memory(value);
    for (size_t i = 0; local && i < local->locations.count; i++) {
        const GccLocation *own = &local->locations.items[i];
        size_t start = own->start.symbol ? position_of(tracker, own->start) : 0,
               end = own->end.symbol ? position_of(tracker, own->end) : SIZE_MAX;
        if (start >= stretch.end || end <= stretch.start)
            continue;
        end = end == SIZE_MAX && own->end.symbol ? end_of_part(tracker, start) : end;
        DwarfExpression place = expression_from_gcc(own->expression, tracker->dwarf->version);
        if (points_to_slot) {
            place.is_known &= !own->start.symbol; // otherwise GCC moves it about, and it has no address
            take_address(&place);
        }
        add_entry(tracker, MAXIMUM(start, stretch.start), MINIMUM(end, stretch.end), place, &computation);
    }
}

Map track_variables(Dwarf *dwarf, const Function *function, const MachineFunction *code) {
    Tracker tracker = {dwarf, function, .values = NEW_ARRAY(dwarf->arena, const Instruction *, function->value_count),
                       NEW_ARRAY(dwarf->arena, const GccVariable *, function->value_count)};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (value, block)
            tracker.values[value->id] = value;
    find_steps(&tracker, code);
    follow_bindings(&tracker);
    follow_slots(&tracker);
    Map lists = {0};
    Text *output = &dwarf->location_lists;
    for (size_t i = 0; i < tracker.variables.count; i++) {
        const TrackedVariable *variable = tracker.variables.items[i];
        const char *label = arena_format(dwarf->arena, ".Lhunch_list%u", dwarf->label_count++);
        size_t before = output->length;
        text_format(output, "%s:\n", label);
        size_t empty = output->length;
        for (size_t s = 0; s < variable->stretches.count; s++)
            add_stretch(&tracker, variable->stretches.items[s], variable->seen_at == SIZE_MAX);
        if (output->length == empty) {
            output->data[output->length = before] = '\0';
            continue;
        }
        text_add(output, dwarf->version >= 5 ? "\t.byte 0\n" : "\t.quad 0, 0\n");
        map_put(dwarf->arena, &lists, variable->key, (void *)label);
    }
    return lists;
}
