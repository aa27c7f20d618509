// Where each variable is in optimized code. The IR's bindings say which value a variable is at each place, and GCC's
// own DWARF says where the local that holds each value is at each address. This joins the two.
#include "dwarf.h"
#include "gcc_dwarf.h"

#include <inttypes.h>

enum { LONGEST_HISTORY = 2000, OP_CONSTANT_UNSIGNED = 0x10, OP_STACK_VALUE = 0x9F, LIST_START_END = 7 };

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

typedef struct Tracker {
    Dwarf *dwarf;
    const Function *function;
    VECTOR(CodeStep) steps;
    Map positions; // of labels, plus one
    Map by_key, by_binding;
    VECTOR(TrackedVariable *) variables;
    const Instruction **values; // by id: those that are still in the function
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

static void add_position(Tracker *tracker, size_t position, bool is_end, Text *output) {
    bool is_after = is_end || position % 2;
    CodeStep *step = &tracker->steps.items[is_after ? (position - 1) / 2 : position / 2];
    uint32_t *label = is_after ? &step->after : &step->before;
    if (!*label)
        *label = add_code_label(tracker->dwarf, is_after ? step->last->next : step->first) + 1;
    text_format(output, "\t.quad " CODE_LABEL "%u-%zu\n", *label - 1, position % 2);
}

static void add_entry(Tracker *tracker, size_t start, size_t end, const char *expression, uint64_t size) {
    Text *output = &tracker->dwarf->location_lists;
    bool is_standard = tracker->dwarf->version >= 5;
    if (start >= end)
        return;
    text_format(output, is_standard ? "\t.byte %d\n" : "", LIST_START_END);
    add_position(tracker, start, false, output);
    add_position(tracker, end, true, output);
    text_format(output, "\t.%s %" PRIu64 "\n%s", is_standard ? "uleb128" : "value", size, expression);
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

static void add_stretch(Tracker *tracker, Stretch stretch, bool is_slot) {
    Arena *arena = tracker->dwarf->arena;
    const Instruction *value = stretch.value;
    if (value->opcode == OP_CONSTANT && !ir_is_float(value->type) && ir_type_size(value->type) <= 8 &&
        tracker->dwarf->version >= 4) {
        uint64_t bits = (uint64_t)value->number.integer, size = 3;
        for (uint64_t rest = bits >> 7; rest; rest >>= 7)
            size++;
        add_entry(tracker, stretch.start, stretch.end,
                  arena_format(arena, "\t.byte %d\n\t.uleb128 %" PRIu64 "\n\t.byte %d\n", OP_CONSTANT_UNSIGNED, bits,
                               OP_STACK_VALUE),
                  size);
    }
    bool is_there = value->id < tracker->function->value_count && tracker->values[value->id] == value;
    // A pointer to a slot is not where the slot is.
    if (!is_there || is_slot != (key_of_slot(arena, value) != NULL))
        return;
    const GccVariable *local = find_gcc_variable(tracker->dwarf->plan, tracker->function, value);
    for (size_t i = 0; local && i < local->locations.count; i++) {
        const GccLocation *own = &local->locations.items[i];
        size_t start = own->start.symbol ? position_of(tracker, own->start) : 0,
               end = own->end.symbol ? position_of(tracker, own->end) : SIZE_MAX;
        if (start >= stretch.end || end <= stretch.start)
            continue;
        end = end == SIZE_MAX && own->end.symbol ? end_of_part(tracker, start) : end;
        add_entry(tracker, MAXIMUM(start, stretch.start), MINIMUM(end, stretch.end),
                  print_expression(arena, own->expression), own->expression.size);
    }
}

Map track_variables(Dwarf *dwarf, const Function *function, const MachineFunction *code) {
    Tracker tracker = {dwarf, function, .values = NEW_ARRAY(dwarf->arena, const Instruction *, function->value_count)};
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
