// Peels trips off loops. The loop stays behind them, so nothing rests on a trip count: where that is right, folding
// constants then finds the loop unreachable.
#include "analysis/analysis.h"
#include "opt/opt.h"

typedef struct Peeler {
    Arena arena;
    Function *function;
    const Loops *loops;
    const uint32_t *trips;
    size_t known_blocks;                         // later ones are copies, which `loops` does not cover
    Instruction **slots;                         // by value id
    uint32_t *value_positions, *block_positions; // by id: the place in their loop
} Peeler;

// One trip's blocks and values, by their positions.
typedef struct Trip {
    Block **blocks;
    Instruction **values;
} Trip;

static const Loop *peeled_loop_of(const Peeler *peeler, const Block *block) {
    const Loop *loop = block && block->id < peeler->known_blocks ? peeler->loops->of_block[block->id] : NULL;
    return loop && peeler->trips[loop->id] ? loop : NULL;
}

static Instruction *slot_for(Peeler *peeler, Instruction *value) {
    if (!peeler->slots[value->id]) {
        uint32_t size = ir_type_size(value->type);
        Instruction *after = value->next;
        while (after->opcode == OP_PHI)
            after = after->next;
        Builder builder = ir_builder_before(after);
        ir_store(&builder, peeler->slots[value->id] = ir_slot(peeler->function, size, size, NULL), value);
    }
    return peeler->slots[value->id];
}

// A value that is used after its loop will have a definition in each trip. It goes through memory, and `promote` joins
// them.
static void store_outliving_values(Peeler *peeler) {
    FOR_EACH_BLOCK (block, peeler->function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++) {
                Instruction *value = user->operands[i],
                            *place = user->opcode == OP_PHI ? user->incoming[i]->last : user;
                const Loop *loop = peeled_loop_of(peeler, value->block);
                if (!loop || loop == peeled_loop_of(peeler, place->block))
                    continue;
                Builder builder = ir_builder_before(place);
                user->operands[i] = ir_load(&builder, value->type, slot_for(peeler, value));
            }
        }
    }
}

static Instruction *value_in(const Peeler *peeler, const Loop *loop, Trip trip, Instruction *value) {
    return peeled_loop_of(peeler, value->block) == loop ? trip.values[peeler->value_positions[value->id]] : value;
}

static Block *block_in(const Peeler *peeler, const Loop *loop, Trip trip, Block *block) {
    return peeled_loop_of(peeler, block) == loop ? trip.blocks[peeler->block_positions[block->id]] : block;
}

// Gives `phi` what `original` takes from the loop, once for each of these trips.
static void add_inputs(const Peeler *peeler, const Loop *loop, Instruction *phi, Instruction original,
                       const Trip *trips, uint32_t trip_count) {
    Arena *arena = &peeler->function->module->arena;
    uint32_t added = 0, count = phi->operand_count;
    for (uint32_t i = 0; i < original.operand_count; i++)
        added += peeled_loop_of(peeler, original.incoming[i]) == loop ? trip_count : 0;
    Instruction **operands = NEW_ARRAY(arena, Instruction *, count + added);
    Block **incoming = NEW_ARRAY(arena, Block *, count + added);
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = phi->operands[i];
        incoming[i] = phi->incoming[i];
    }
    for (uint32_t i = 0; i < original.operand_count; i++) {
        for (uint32_t trip = 0; peeled_loop_of(peeler, original.incoming[i]) == loop && trip < trip_count; trip++) {
            operands[count] = value_in(peeler, loop, trips[trip], original.operands[i]);
            incoming[count++] = block_in(peeler, loop, trips[trip], original.incoming[i]);
        }
    }
    phi->operands = operands;
    phi->incoming = incoming;
    phi->operand_count = count;
}

static Trip number_loop(Peeler *peeler, const Loop *loop, uint32_t *value_count) {
    Instructions values = {0};
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        peeler->block_positions[loop->blocks.items[i]->id] = i;
        FOR_EACH_INSTRUCTION (value, loop->blocks.items[i]) {
            peeler->value_positions[value->id] = (uint32_t)values.count;
            PUSH(&peeler->arena, values, value);
        }
    }
    *value_count = (uint32_t)values.count;
    return (Trip){loop->blocks.items, values.items};
}

// Without a trip, this is for the code after the loop, where a value may be that of any trip.
typedef struct TripBinder {
    const Peeler *peeler;
    const Loop *loop;
    const Trip *trip;
} TripBinder;

static void bind_in_trip(VariableBinding *binding, void *data) {
    const TripBinder *binder = data;
    const Block *block = binding->value ? binding->value->block : NULL;
    const Loop *loop =
        block && block->function == binder->peeler->function ? peeled_loop_of(binder->peeler, block) : NULL;
    if (loop && !binder->trip)
        binding->value = loop == binder->loop ? binding->value : NULL;
    else if (loop)
        binding->value = value_in(binder->peeler, binder->loop, *binder->trip, binding->value);
}

static void unbind_outliving_values(Peeler *peeler) {
    TripBinder *binders = NEW_ARRAY(&peeler->arena, TripBinder, peeler->loops->all.count + 1);
    BindingCopier *copiers = NEW_ARRAY(&peeler->arena, BindingCopier, peeler->loops->all.count + 1);
    FOR_EACH_BLOCK (block, peeler->function) {
        const Loop *loop = peeled_loop_of(peeler, block);
        size_t own = loop ? loop->id + 1 : 0;
        binders[own] = (TripBinder){peeler, .loop = loop};
        copiers[own] =
            (BindingCopier){&peeler->arena, peeler->function->module, bind_in_trip, &binders[own], copiers[own].copies};
        FOR_EACH_INSTRUCTION (instruction, block)
            instruction->bindings = ir_copy_bindings(&copiers[own], instruction->bindings);
    }
}

static Trip copy_trip(Peeler *peeler, const Loop *loop, Trip first, uint32_t value_count) {
    Trip trip = {NEW_ARRAY(&peeler->arena, Block *, loop->blocks.count),
                 NEW_ARRAY(&peeler->arena, Instruction *, value_count)};
    for (size_t i = 0; i < loop->blocks.count; i++)
        trip.blocks[i] = ir_new_block(peeler->function);
    for (uint32_t i = 0; i < value_count; i++)
        ir_insert(block_in(peeler, loop, trip, first.values[i]->block), NULL,
                  trip.values[i] = ir_copy_instruction(peeler->function, first.values[i]));
    BindingCopier copier = {&peeler->arena, peeler->function->module, bind_in_trip,
                            .data = &(TripBinder){peeler, loop, &trip}};
    for (uint32_t i = 0; i < value_count; i++) {
        Instruction *copy = trip.values[i];
        copy->bindings = ir_copy_bindings(&copier, copy->bindings);
        if (copy->opcode == OP_PHI && copy->block == trip.blocks[0])
            copy->operand_count = 0;
        for (uint32_t k = 0; k < copy->operand_count; k++) {
            copy->operands[k] = value_in(peeler, loop, trip, copy->operands[k]);
            if (copy->opcode == OP_PHI)
                copy->incoming[k] = block_in(peeler, loop, trip, copy->incoming[k]);
        }
    }
    return trip;
}

static void join_exits(Peeler *peeler, const Loop *loop, const Trip *copies, uint32_t count) {
    Map joined = {0};
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const Instruction *ending = loop->blocks.items[i]->last;
        for (uint32_t e = 0; e < ending->exit.edge_count; e++) {
            Block *target = ending->exit.edges[e].target;
            if (peeled_loop_of(peeler, target) == loop || map_find(&joined, &target, sizeof target))
                continue;
            *map_place(&peeler->arena, &joined, &target, sizeof target) = target;
            FOR_EACH_PHI (phi, target)
                add_inputs(peeler, loop, phi, *phi, copies, count);
        }
    }
}

// The original is the first trip, so the ways into the loop stay as they are. The last copy is the loop that remains.
static void peel(Peeler *peeler, const Loop *loop) {
    uint32_t last = peeler->trips[loop->id], value_count;
    Trip *trips = NEW_ARRAY(&peeler->arena, Trip, last + 1);
    trips[0] = number_loop(peeler, loop, &value_count);
    for (uint32_t trip = 1; trip <= last; trip++)
        trips[trip] = copy_trip(peeler, loop, trips[0], value_count);
    join_exits(peeler, loop, trips + 1, last);
    for (uint32_t trip = 0; trip <= last; trip++) {
        for (uint32_t i = 0; trip && trips[0].values[i]->opcode == OP_PHI; i++)
            add_inputs(peeler, loop, trips[trip].values[i], *trips[0].values[i], &trips[trip - 1],
                       trip == last ? 2 : 1);
        for (size_t i = 0; i < loop->blocks.count; i++) {
            Instruction *ending = trips[trip].blocks[i]->last;
            for (Edge *edge = ending->exit.edges; edge < ending->exit.edges + ending->exit.edge_count; edge++)
                edge->target = edge->target == loop->header ? trips[MINIMUM(trip + 1, last)].blocks[0]
                                                            : block_in(peeler, loop, trips[trip], edge->target);
        }
    }
}

void peel_loops(Function *function, const Loops *loops, const uint32_t *trips) {
    Peeler peeler = {.function = function, .loops = loops, .trips = trips, .known_blocks = function->blocks.count};
    peeler.slots = NEW_ARRAY(&peeler.arena, Instruction *, function->value_count);
    store_outliving_values(&peeler);
    unbind_outliving_values(&peeler);
    peeler.value_positions = NEW_ARRAY(&peeler.arena, uint32_t, function->value_count);
    peeler.block_positions = NEW_ARRAY(&peeler.arena, uint32_t, function->blocks.count);
    for (size_t id = 0; id < loops->all.count; id++)
        if (trips[id])
            peel(&peeler, loops->all.items[id]);
    arena_free(&peeler.arena);
    ir_tidy(function);
}
