// How stack slots are used, and when they are alive.
#include "analysis/analysis.h"

#include <stdlib.h>

bool lets_escape(const Instruction *user, uint32_t position) {
    switch (user->opcode) {
    case OP_LOAD:
    case OP_COPY:
    case OP_CLEAR:
        return false;
    case OP_STORE:
    case OP_ELEMENT:
        return position != 0;
    case OP_CALL: // a struct's address stands for its value, and so does the place of one that comes back
        return !position || (position <= user->signature->count && !user->signature->parameters[position - 1].size);
    case OP_RETURN:
        return !user->block->function->signature.result.size;
    default:
        return true;
    }
}

static SlotUse use_by(const Instruction *user, uint32_t position) {
    if (user->opcode == OP_ELEMENT && !position)
        return user->operands[1]->opcode == OP_CONSTANT ? 0 : SLOT_COMPUTED;
    if (!lets_escape(user, position))
        return user->opcode >= OP_LOAD && user->opcode <= OP_CLEAR && user->memory.is_volatile ? SLOT_VOLATILE : 0;
    const Symbol *callee = ir_direct_callee(user);
    bool is_call = user->opcode == OP_CALL && !(callee && (ir_is_builtin(callee) || ir_builtin_function(callee)));
    return is_call || user->opcode == OP_STORE || user->opcode == OP_EXTENDED_ASM ? SLOT_PASSED : SLOT_COMPUTED;
}

const SlotUse *find_slot_uses(Arena *arena, const Function *function) {
    SlotUse *uses = NEW_ARRAY(arena, SlotUse, function->value_count);
    const Instruction **bases = NEW_ARRAY(arena, const Instruction *, function->value_count);
    // A phi's operand may be defined further down.
    for (int sweep = 0; sweep < 2; sweep++) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (user, block) {
                if (user->opcode == OP_SLOT || user->opcode == OP_PARAMETER)
                    bases[user->id] = user;
                else if (user->opcode == OP_ELEMENT)
                    bases[user->id] = bases[user->operands[0]->id];
                for (uint32_t i = 0; sweep && i < user->operand_count; i++) {
                    const Instruction *base = bases[user->operands[i]->id];
                    if (base)
                        uses[base->id] |= use_by(user, i);
                }
            }
        }
    }
    return uses;
}

uint64_t frame_size(const Function *function) {
    uint64_t size = 0;
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0])
        size += slot->opcode == OP_SLOT ? slot->slot.size : 0;
    return size;
}

bool is_alive_at(const Instruction *slot, const Instruction *call) {
    uint32_t scope = call->scope;
    const Context *context = call->context;
    for (; context && context != slot->context; context = context->parent)
        scope = context->scope;
    if (context != slot->context)
        return false;
    return !scope || !slot->slot.scope_end || (scope >= slot->slot.scope_start && scope <= slot->slot.scope_end);
}

void forget_needless_scopes(Function *function) {
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0])
        if (slot->opcode == OP_SLOT && slot->slot.scope_end)
            return;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (call->opcode == OP_CALL)
                call->scope = 0;
}

// ---- Lifetimes. Scopes and inlined calls nest in each other, and one walk of that tree numbers them all.

typedef struct Body Body;

// A slot, or an inlined call that has slots, with its scope in the body that holds it.
typedef struct Resident {
    uint32_t start, end, order;
    const Instruction *slot;
    Body *inner;
} Resident;

// What one inlining context holds.
struct Body {
    VECTOR(Resident) residents;
    bool has_unplaced_call; // during which any of its slots may be alive
};

typedef struct Numbering {
    Arena *arena;
    Map bodies; // by context
    Lifetime *lifetimes;
    uint32_t count;
} Numbering;

static Body *body_of(Numbering *numbering, const Context *context) {
    Body *body = map_find(&numbering->bodies, &context, sizeof context);
    if (body)
        return body;
    body = *map_place(numbering->arena, &numbering->bodies, &context, sizeof context) = NEW(numbering->arena, Body);
    if (context) {
        Body *outer = body_of(numbering, context->parent);
        outer->has_unplaced_call |= !context->scope;
        PUSH(numbering->arena, outer->residents,
             ((Resident){context->scope, context->scope, context->id, .inner = body}));
    }
    return body;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static int outermost_first(const void *left, const void *right) {
    const Resident *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(b->end, a->end);
    order = order ? order : ORDER(!a->slot, !b->slot);
    return order ? order : ORDER(a->order, b->order);
}

static void number_body(Numbering *numbering, Body *body) {
    Resident *residents = body->residents.items;
    for (size_t i = 0; i < body->residents.count; i++)
        if (residents[i].slot && (body->has_unplaced_call || !residents[i].end))
            residents[i].start = 0, residents[i].end = UINT32_MAX;
    qsort(residents, body->residents.count, sizeof *residents, outermost_first);
    VECTOR(const Resident *) alive = {0};
    for (size_t i = 0; i < body->residents.count; i++) {
        while (alive.count && LAST(alive)->end < residents[i].start)
            numbering->lifetimes[POP(alive)->slot->id].end = numbering->count;
        if (residents[i].inner) {
            number_body(numbering, residents[i].inner);
        } else {
            numbering->lifetimes[residents[i].slot->id].start = ++numbering->count;
            PUSH(numbering->arena, alive, &residents[i]);
        }
    }
    while (alive.count)
        numbering->lifetimes[POP(alive)->slot->id].end = numbering->count;
}

const Lifetime *find_lifetimes(Arena *arena, const Function *function) {
    Numbering numbering = {arena, .lifetimes = NEW_ARRAY(arena, Lifetime, function->value_count)};
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0]) {
        if (slot->opcode != OP_SLOT)
            continue;
        Body *body = body_of(&numbering, slot->context);
        PUSH(arena, body->residents,
             ((Resident){slot->slot.scope_start, slot->slot.scope_end, slot->id, .slot = slot}));
    }
    if (numbering.bodies.count)
        number_body(&numbering, body_of(&numbering, NULL));
    return numbering.lifetimes;
}
