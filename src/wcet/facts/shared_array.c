// A sparse array of leaves, kept as a tree whose nodes count their users. A copy costs nothing until it is written to,
// and a join looks only at the parts that differ.
#include "abstract.h"

#include <string.h>

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS, LARGEST_LEAF = 512 };

struct SharedNode {
    size_t users;
    SharedNode *next_free;
    SharedNode *children[]; // or a leaf's bytes
};

static size_t payload_bytes(const SharedPool *pool, int level) {
    return level ? FAN * sizeof(SharedNode *) : pool->leaf_bytes;
}

static size_t child_index(uint64_t leaf, int level) { return leaf >> (level - 1) * FAN_BITS & (FAN - 1); }

int shared_levels(uint64_t leaf_count) {
    int levels = 0;
    while ((uint64_t)1 << levels * FAN_BITS < leaf_count)
        levels++;
    return levels;
}

SharedNode *shared_copy(SharedNode *array) {
    if (array)
        array->users++;
    return array;
}

static void release(SharedPool *pool, SharedNode *node, int level) {
    if (!node || --node->users)
        return;
    for (size_t i = 0; level && i < FAN; i++)
        release(pool, node->children[i], level - 1);
    SharedNode **free_list = level ? &pool->free_branches : &pool->free_leaves;
    node->next_free = *free_list;
    *free_list = node;
    pool->leaf_count -= !level;
}

void shared_free(SharedPool *pool, SharedNode *array) { release(pool, array, pool->levels); }

// Makes the node one that only its place uses.
static SharedNode *own(SharedPool *pool, SharedNode **place, int level) {
    SharedNode *old = *place, **free_list = level ? &pool->free_branches : &pool->free_leaves, *node = *free_list;
    if (old && old->users == 1)
        return old;
    if (node)
        *free_list = node->next_free;
    else
        node = arena_allocate(pool->arena, sizeof *node + payload_bytes(pool, level));
    node->users = 1;
    pool->leaf_count += !level;
    *pool->work += 2;
    if (!old) {
        memset((void *)node->children, 0, payload_bytes(pool, level));
        return *place = node;
    }
    memcpy((void *)node->children, (const void *)old->children, payload_bytes(pool, level));
    for (size_t i = 0; level && i < FAN; i++)
        shared_copy(node->children[i]);
    old->users--;
    return *place = node;
}

const void *shared_read(const SharedPool *pool, const SharedNode *array, uint64_t leaf) {
    for (int level = pool->levels; array && level; level--)
        array = array->children[child_index(leaf, level)];
    return array ? (const void *)array->children : NULL;
}

void *shared_write(SharedPool *pool, SharedNode **array, uint64_t leaf) {
    for (int level = pool->levels; level; level--)
        array = &own(pool, array, level)->children[child_index(leaf, level)];
    return (void *)own(pool, array, 0)->children;
}

// In these two, `first` and `stop` count from the node's first leaf.
static bool has_leaves(const SharedNode *node, int level, int64_t first, int64_t stop) {
    if (!node || !level)
        return node;
    int64_t span = (int64_t)1 << (level - 1) * FAN_BITS;
    for (int64_t i = MAXIMUM(first, 0) / span; i < FAN && i * span < stop; i++)
        if (has_leaves(node->children[i], level - 1, first - i * span, stop - i * span))
            return true;
    return false;
}

static void remove_leaves(SharedPool *pool, SharedNode **place, int level, int64_t first, int64_t stop) {
    if (first <= 0 && stop >= (int64_t)1 << level * FAN_BITS) {
        release(pool, *place, level);
        *place = NULL;
    } else if (has_leaves(*place, level, first, stop)) {
        SharedNode *node = own(pool, place, level);
        int64_t span = (int64_t)1 << (level - 1) * FAN_BITS;
        for (int64_t i = MAXIMUM(first, 0) / span; i < FAN && i * span < stop; i++)
            remove_leaves(pool, &node->children[i], level - 1, first - i * span, stop - i * span);
    }
}

void shared_remove(SharedPool *pool, SharedNode **array, uint64_t first, uint64_t stop) {
    if (first < stop)
        remove_leaves(pool, array, pool->levels, (int64_t)first, (int64_t)stop);
}

typedef struct Joining {
    SharedPool *pool;
    LeafJoin *join;
    double argument;
    bool adds; // so what the two share counts twice, and what the other lacks changes nothing
} Joining;

static bool join_leaves(const Joining *joining, SharedNode **place, const SharedNode *other) {
    static _Alignas(Int128) const char ZEROS[LARGEST_LEAF];
    _Alignas(Int128) char result[LARGEST_LEAF];
    size_t bytes = joining->pool->leaf_bytes;
    const void *old = *place ? (const void *)(*place)->children : ZEROS;
    joining->join(result, old, other ? (const void *)other->children : ZEROS, joining->argument);
    *joining->pool->work += 4;
    if (!memcmp(result, old, bytes))
        return false;
    memcpy((void *)own(joining->pool, place, 0)->children, result, bytes);
    return true;
}

static bool join_nodes(const Joining *joining, SharedNode **place, const SharedNode *other, int level) {
    SharedPool *pool = joining->pool;
    if ((joining->adds ? !other : *place == other) || (pool->absence_prevails && !*place))
        return false;
    if (pool->absence_prevails && !other) {
        release(pool, *place, level);
        *place = NULL;
        return true;
    }
    if (!level)
        return join_leaves(joining, place, other);
    SharedNode *node = own(pool, place, level);
    bool has_changed = false;
    for (size_t i = 0; i < FAN; i++) {
        const SharedNode *child = other ? other->children[i] : NULL;
        has_changed |= (child || node->children[i]) && join_nodes(joining, &node->children[i], child, level - 1);
    }
    *pool->work += 1;
    return has_changed;
}

bool shared_join(SharedPool *pool, SharedNode **array, const SharedNode *other, LeafJoin *join, double argument) {
    return join_nodes(&(Joining){pool, join, argument, false}, array, other, pool->levels);
}

void shared_add(SharedPool *pool, SharedNode **array, const SharedNode *other, LeafJoin *add, double argument) {
    join_nodes(&(Joining){pool, add, argument, true}, array, other, pool->levels);
}
