// Turns stack slots into SSA values. A slot qualifies if it is only loaded, stored and cleared, at constant offsets, in
// pieces that do not overlap; each piece becomes a variable, and a vector's lanes may be accessed too.
// Phis go on the iterated dominance frontier, where live.
#include "analysis/analysis.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

typedef struct Variable {
    int64_t offset;
    IrType type;
    Blocks definers, exposed_users; // blocks that store it, and that load it before any store
    Instruction *current;
    const char *name;
    const Instruction *slot; // if it is all of a named one, and a debugger is to be told of it
} Variable;

typedef struct Candidate {
    bool escapes, has_vector;
    VECTOR(Variable *) pieces;
} Candidate;

// What a pointer is known to be.
typedef struct Place {
    Instruction *slot;
    int64_t offset;
} Place;

typedef struct PlacedPhi {
    Instruction *phi;
    Variable *variable;
} PlacedPhi;
typedef VECTOR(PlacedPhi) PlacedPhis;

typedef struct Promotion {
    Arena arena;
    Function *function;
    uint32_t known_values; // the arrays below do not cover values made since
    Place *places;
    Candidate *candidates;
    Variable **accessed; // by load or store
    Dominators dominators;
    PlacedPhis *phis; // by block
    VECTOR(Variable *) variables;
    PlacedPhis *unknowns;            // by block: the variables that would need a phi there, if they were live
    const VariableBinding *bindings; // at the present instruction
    bool binds;
    VECTOR(PlacedPhi) undo; // a variable's earlier value, restored on leaving a dominator subtree
} Promotion;

static Variable *find_piece(Promotion *state, Place place, IrType type) {
    Candidate *candidate = &state->candidates[place.slot->id];
    int64_t size = ir_type_size(type);
    if (place.offset < 0 || (uint64_t)(place.offset + size) > place.slot->slot.size)
        return NULL;
    for (size_t i = 0; i < candidate->pieces.count; i++) {
        Variable *piece = candidate->pieces.items[i];
        int64_t piece_size = ir_type_size(piece->type);
        bool converts =
            piece->type == type || (ir_is_integer(type) && ir_is_integer(piece->type) && size == piece_size);
        int64_t distance = place.offset - piece->offset;
        bool is_lane = ir_is_vector(piece->type) && (ir_is_integer(type) || type == IR_F32 || type == IR_F64) &&
                       distance >= 0 && distance % size == 0 && distance + size <= piece_size;
        if (piece->offset < place.offset + size && place.offset < piece->offset + piece_size)
            return (!distance && converts) || is_lane ? piece : NULL;
    }
    if (candidate->pieces.count == whole_parameter(PARAM_PROMOTE_PIECES))
        return NULL;
    Variable *piece = NEW(&state->arena, Variable);
    *piece = (Variable){.offset = place.offset, .type = type, .name = place.slot->slot.name};
    piece->slot = state->binds && piece->name && (uint64_t)size == place.slot->slot.size ? place.slot : NULL;
    candidate->has_vector |= ir_is_vector(type);
    PUSH(&state->arena, candidate->pieces, piece);
    return piece;
}

static bool is_plain_use(Promotion *state, Instruction *user, uint32_t position, Place place) {
    if (position != 0)
        return false;
    if (user->opcode == OP_ELEMENT && user->operands[1]->opcode == OP_CONSTANT) {
        Int128 offset = place.offset + user->operands[1]->number.integer * user->scale;
        state->places[user->id] = (Place){place.slot, (int32_t)offset};
        return offset == (int32_t)offset;
    }
    if (user->opcode == OP_CLEAR)
        return !user->memory.is_volatile && place.offset == 0 && user->memory.size == place.slot->slot.size &&
               (place.slot->slot.alignment < 16 ||
                state->candidates[place.slot->id].has_vector); // GCC does arrays better
    if ((user->opcode != OP_LOAD && user->opcode != OP_STORE) || user->memory.is_volatile)
        return false;
    state->accessed[user->id] =
        find_piece(state, place, user->opcode == OP_LOAD ? user->type : user->operands[1]->type);
    return state->accessed[user->id];
}

// Pointers must be known before phis use them, and vectors before their lanes are met.
static bool goes_first(const Instruction *user) {
    return user->opcode == OP_SLOT || user->opcode == OP_ELEMENT || ir_is_vector(ir_accessed_type(user));
}

// Returns false if the function calls setjmp, whose second return the graph does not show.
static bool find_candidates(Promotion *state) {
    for (int sweep = 0; sweep < 2; sweep++) {
        FOR_EACH_BLOCK (block, state->function) {
            FOR_EACH_INSTRUCTION (user, block) {
                if (sweep == goes_first(user))
                    continue;
                const Symbol *callee = ir_direct_callee(user);
                if (callee && (callee->flags & SYMBOL_RETURNS_TWICE))
                    return false;
                if (user->opcode == OP_SLOT)
                    state->places[user->id].slot = user;
                for (uint32_t i = 0; i < user->operand_count; i++) {
                    Place place = state->places[user->operands[i]->id];
                    if (place.slot && !is_plain_use(state, user, i, place))
                        state->candidates[place.slot->id].escapes = true;
                }
            }
        }
    }
    return true;
}

// The promoted slot that a pointer lies in, or NULL.
static Candidate *promoted(const Promotion *state, const Instruction *pointer) {
    const Instruction *slot = pointer->id < state->known_values ? state->places[pointer->id].slot : NULL;
    return slot && !state->candidates[slot->id].escapes ? &state->candidates[slot->id] : NULL;
}

static Candidate *promoted_access(const Promotion *state, const Instruction *access) {
    bool is_access = access->opcode == OP_LOAD || access->opcode == OP_STORE || access->opcode == OP_CLEAR;
    return is_access ? promoted(state, access->operands[0]) : NULL;
}

static void note_access(Promotion *state, Variable *variable, Block *block, bool is_store) {
    if (!variable->definers.count && !variable->exposed_users.count)
        PUSH(&state->arena, state->variables, variable);
    Blocks *list = is_store ? &variable->definers : &variable->exposed_users;
    bool is_defined_here = variable->definers.count && LAST(variable->definers) == block;
    if (!is_defined_here && !(list->count && LAST(*list) == block))
        PUSH(&state->arena, *list, block);
}

static bool is_lane_access(const Promotion *state, const Instruction *access) {
    return ir_is_vector(state->accessed[access->id]->type) && !ir_is_vector(ir_accessed_type(access));
}

static void collect_accesses(Promotion *state) {
    FOR_EACH_BLOCK (block, state->function) {
        FOR_EACH_INSTRUCTION (access, block) {
            const Candidate *candidate = promoted_access(state, access);
            if (candidate && access->opcode == OP_STORE && is_lane_access(state, access)) // it keeps the other lanes
                note_access(state, state->accessed[access->id], block, false);
            if (candidate && access->opcode != OP_CLEAR)
                note_access(state, state->accessed[access->id], block, access->opcode == OP_STORE);
            for (size_t i = 0; candidate && access->opcode == OP_CLEAR && i < candidate->pieces.count; i++)
                note_access(state, candidate->pieces.items[i], block, true);
        }
    }
}

static Blocks *find_frontiers(Promotion *state) {
    Blocks *frontiers = NEW_ARRAY(&state->arena, Blocks, state->function->blocks.count);
    Block **parent = state->dominators.parent;
    FOR_EACH_BLOCK (join, state->function) {
        for (size_t i = 0; i < join->predecessors.count; i++) {
            for (Block *runner = join->predecessors.items[i]; runner != parent[join->id]; runner = parent[runner->id]) {
                if (frontiers[runner->id].count && LAST(frontiers[runner->id]) == join)
                    break;
                PUSH(&state->arena, frontiers[runner->id], join);
            }
        }
    }
    return frontiers;
}

// Each field holds the last variable of which it was true, so nothing is cleared between variables.
typedef struct Marks {
    const Variable *defines, *is_live, *is_joined;
} Marks;

static void mark_live_blocks(Promotion *state, const Variable *variable, Marks *marks, Blocks *pending) {
    for (size_t i = 0; i < variable->exposed_users.count; i++)
        PUSH(&state->arena, *pending, variable->exposed_users.items[i]);
    while (pending->count) {
        const Block *block = POP(*pending);
        if (marks[block->id].is_live == variable)
            continue;
        marks[block->id].is_live = variable;
        for (size_t i = 0; i < block->predecessors.count; i++)
            if (marks[block->predecessors.items[i]->id].defines != variable)
                PUSH(&state->arena, *pending, block->predecessors.items[i]);
    }
}

static bool has_one_dominating_store(const Promotion *state, const Variable *variable) {
    const Block *definer = variable->definers.count == 1 ? variable->definers.items[0] : NULL;
    for (size_t i = 0; definer && i < variable->exposed_users.count; i++)
        if (definer == variable->exposed_users.items[i] ||
            !dominates(&state->dominators, definer, variable->exposed_users.items[i]))
            return false;
    return definer;
}

static void place_phis(Promotion *state) {
    const Blocks *frontiers = find_frontiers(state);
    Marks *marks = NEW_ARRAY(&state->arena, Marks, state->function->blocks.count);
    Blocks pending = {0};
    for (size_t v = 0; v < state->variables.count; v++) {
        Variable *variable = state->variables.items[v];
        if (!variable->exposed_users.count || has_one_dominating_store(state, variable))
            continue;
        for (size_t i = 0; i < variable->definers.count; i++)
            marks[variable->definers.items[i]->id].defines = variable;
        mark_live_blocks(state, variable, marks, &pending);
        for (size_t i = 0; i < variable->definers.count; i++)
            PUSH(&state->arena, pending, variable->definers.items[i]);
        while (pending.count) {
            const Blocks *frontier = &frontiers[POP(pending)->id];
            for (size_t i = 0; i < frontier->count; i++) {
                Block *join = frontier->items[i];
                if (marks[join->id].is_joined == variable || marks[join->id].is_live != variable)
                    continue;
                marks[join->id].is_joined = variable;
                PUSH(&state->arena, pending, join);
                Instruction *phi = ir_phi(join, variable->type, (uint32_t)join->predecessors.count);
                phi->operand_count = 0;
                phi->variable = variable->name;
                PUSH(&state->arena, state->phis[join->id], ((PlacedPhi){phi, variable}));
            }
        }
    }
}

// Where two definitions meet and no phi joins them, a debugger must not be shown the one from before both.
static void find_unknowns(Promotion *state) {
    const Blocks *frontiers = find_frontiers(state);
    const Variable **joined = NEW_ARRAY(&state->arena, const Variable *, state->function->blocks.count);
    Blocks pending = {0};
    for (size_t v = 0; v < state->variables.count; v++) {
        Variable *variable = state->variables.items[v];
        for (size_t i = 0; variable->slot && i < variable->definers.count; i++)
            PUSH(&state->arena, pending, variable->definers.items[i]);
        while (pending.count) {
            const Blocks *frontier = &frontiers[POP(pending)->id];
            for (size_t i = 0; i < frontier->count; i++) {
                Block *join = frontier->items[i];
                if (joined[join->id] == variable)
                    continue;
                joined[join->id] = variable;
                PUSH(&state->arena, pending, join);
                if (!(variable->definers.count == 1 &&
                      !dominates(&state->dominators, variable->definers.items[0], join)))
                    PUSH(&state->arena, state->unknowns[join->id], ((PlacedPhi){NULL, variable}));
            }
        }
    }
}

static void bind(Promotion *state, const Variable *variable, Instruction *value) {
    const Instruction *slot = variable->slot;
    if (slot)
        state->bindings =
            arena_copy(&state->function->module->arena,
                       &(VariableBinding){state->bindings, variable->name, slot->location, slot->context, value},
                       sizeof(VariableBinding));
}

static void assign(Promotion *state, Variable *variable, Instruction *value) {
    bind(state, variable, value);
    PUSH(&state->arena, state->undo, ((PlacedPhi){variable->current, variable}));
    variable->current = value;
}

static Instruction *current_value(const Promotion *state, const Variable *variable) {
    return variable->current ? variable->current : ir_undefined(state->function, variable->type);
}

static void rename_lane(Promotion *state, Instruction *access, Variable *variable) {
    Builder builder = ir_builder_before(access);
    uint32_t lane = (uint32_t)(state->places[access->operands[0]->id].offset - variable->offset) /
                    ir_type_size(ir_accessed_type(access));
    if (access->opcode == OP_LOAD) {
        ir_replace(access, ir_extract(&builder, access->type, current_value(state, variable), lane));
        return;
    }
    assign(
        state, variable,
        ir_emit(&builder, OP_INSERT, variable->type, current_value(state, variable), ir_resolve(access->operands[1])));
    variable->current->index = lane;
    ir_remove(access);
}

static void rename_in_block(Promotion *state, Block *block) {
    const Block *above = state->dominators.parent[block->id];
    state->bindings = above && state->binds ? above->last->bindings : NULL;
    for (size_t i = 0; i < state->unknowns[block->id].count; i++)
        bind(state, state->unknowns[block->id].items[i].variable, NULL);
    for (size_t i = 0; i < state->phis[block->id].count; i++)
        assign(state, state->phis[block->id].items[i].variable, state->phis[block->id].items[i].phi);
    FOR_EACH_INSTRUCTION (access, block) {
        const Candidate *candidate = promoted_access(state, access);
        access->bindings = state->binds ? state->bindings : access->bindings;
        if (!candidate) {
            if (promoted(state, access))
                ir_remove(access);
            continue;
        }
        Builder builder = ir_builder_before(access);
        Variable *variable = state->accessed[access->id];
        if (access->opcode != OP_CLEAR && is_lane_access(state, access)) {
            rename_lane(state, access, variable);
            continue;
        }
        if (access->opcode == OP_LOAD) {
            ir_replace(access, ir_convert(&builder, access->type, current_value(state, variable)));
            continue;
        }
        if (access->opcode == OP_STORE)
            assign(state, variable, ir_convert(&builder, variable->type, ir_resolve(access->operands[1])));
        for (size_t i = 0; access->opcode == OP_CLEAR && i < candidate->pieces.count; i++)
            assign(state, candidate->pieces.items[i], ir_zero(&builder, candidate->pieces.items[i]->type));
        ir_remove(access);
    }
    for (uint32_t e = 0; e < block->last->exit.edge_count; e++) {
        const PlacedPhis *phis = &state->phis[block->last->exit.edges[e].target->id];
        for (size_t i = 0; i < phis->count; i++) {
            Instruction *phi = phis->items[i].phi;
            phi->incoming[phi->operand_count] = block;
            phi->operands[phi->operand_count++] = current_value(state, phis->items[i].variable);
        }
    }
}

static void rename_variables(Promotion *state) {
    const Dominators *tree = &state->dominators;
    size_t *undo_depth = NEW_ARRAY(&state->arena, size_t, state->function->blocks.count);
    for (size_t i = 0; i < state->function->blocks.count; i++) {
        Block *block = tree->preorder[i];
        for (size_t kept = i ? undo_depth[tree->parent[block->id]->id] : 0; state->undo.count > kept;) {
            PlacedPhi earlier = POP(state->undo);
            earlier.variable->current = earlier.phi;
        }
        rename_in_block(state, block);
        undo_depth[block->id] = state->undo.count;
    }
}

void promote_slots(Function *function) {
    Promotion state = {.function = function,
                       .known_values = function->value_count,
                       .binds = function->module->debug_units.count && !function->has_bindings};
    function->has_bindings = true;
    state.places = NEW_ARRAY(&state.arena, Place, function->value_count);
    state.candidates = NEW_ARRAY(&state.arena, Candidate, function->value_count);
    state.accessed = NEW_ARRAY(&state.arena, Variable *, function->value_count);
    if (!function->symbol->options.is_unoptimized && find_candidates(&state)) {
        state.dominators = find_dominators(&state.arena, function);
        state.phis = NEW_ARRAY(&state.arena, PlacedPhis, function->blocks.count);
        collect_accesses(&state);
        state.unknowns = NEW_ARRAY(&state.arena, PlacedPhis, function->blocks.count);
        place_phis(&state);
        if (state.binds)
            find_unknowns(&state);
        rename_variables(&state);
        if (state.variables.count)
            remark_on_function(function, REMARK_PASSED, "promote", "address not taken",
                               "variables moved out of memory: %zu", state.variables.count);
        ir_tidy(function);
        forget_needless_scopes(function);
    }
    arena_free(&state.arena);
}
