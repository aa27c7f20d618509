// The dominator tree, by Lengauer and Tarjan's algorithm, which stays near linear on huge switches and long chains.
#include "analysis/analysis.h"

#define NONE UINT32_MAX

// Arrays go by depth-first number.
typedef struct Search {
    uint32_t *number; // by block id
    Block **block;
    uint32_t *parent, *semi, *ancestor, *best, *path;
} Search;

static void number_blocks(Arena *scratch, const Function *function, Search *search) {
    uint32_t *next_edge = NEW_ARRAY(scratch, uint32_t, function->blocks.count), count = 1;
    for (size_t i = 1; i < function->blocks.count; i++)
        search->number[i] = NONE;
    search->block[0] = function->blocks.items[0];
    search->parent[0] = NONE;
    for (uint32_t current = 0; current != NONE;) {
        const Instruction *ending = search->block[current]->last;
        if (next_edge[current] == ending->exit.edge_count) {
            current = search->parent[current];
            continue;
        }
        Block *target = ending->exit.edges[next_edge[current]++].target;
        if (search->number[target->id] == NONE) {
            search->block[count] = target;
            search->parent[count] = current;
            current = search->number[target->id] = count++;
        }
    }
}

// The ancestor with the lowest semidominator, compressing the path on the way.
static uint32_t evaluate(Search *search, uint32_t vertex) {
    size_t length = 0;
    for (uint32_t next = vertex; search->ancestor[next] != NONE && search->ancestor[search->ancestor[next]] != NONE;
         next = search->ancestor[next])
        search->path[length++] = next;
    while (length) {
        uint32_t next = search->path[--length], above = search->ancestor[next];
        if (search->semi[search->best[above]] < search->semi[search->best[next]])
            search->best[next] = search->best[above];
        search->ancestor[next] = search->ancestor[above];
    }
    return search->best[vertex];
}

static void find_parents(const Function *function, Block **parents) {
    Arena scratch = {0};
    uint32_t count = (uint32_t)function->blocks.count;
    uint32_t *arrays = NEW_ARRAY(&scratch, uint32_t, 9 * (size_t)count);
    Search search = {arrays,
                     NEW_ARRAY(&scratch, Block *, count),
                     arrays + count,
                     arrays + 2 * count,
                     arrays + 3 * count,
                     arrays + 4 * count,
                     arrays + 5 * count};
    uint32_t *dominator = arrays + 6 * count, *bucket = arrays + 7 * count, *next_in_bucket = arrays + 8 * count;
    number_blocks(&scratch, function, &search);
    for (uint32_t i = 0; i < count; i++) {
        search.semi[i] = search.best[i] = i;
        search.ancestor[i] = bucket[i] = NONE;
    }
    for (uint32_t vertex = count - 1; vertex > 0; vertex--) {
        const Block *block = search.block[vertex];
        for (size_t i = 0; i < block->predecessors.count; i++) {
            uint32_t semi = search.semi[evaluate(&search, search.number[block->predecessors.items[i]->id])];
            search.semi[vertex] = MINIMUM(search.semi[vertex], semi);
        }
        next_in_bucket[vertex] = bucket[search.semi[vertex]];
        bucket[search.semi[vertex]] = vertex;
        uint32_t parent = search.ancestor[vertex] = search.parent[vertex];
        for (uint32_t waiting = bucket[parent]; waiting != NONE; waiting = next_in_bucket[waiting]) {
            uint32_t best = evaluate(&search, waiting);
            dominator[waiting] = search.semi[best] < search.semi[waiting] ? best : parent;
        }
        bucket[parent] = NONE;
    }
    for (uint32_t vertex = 1; vertex < count; vertex++) {
        if (dominator[vertex] != search.semi[vertex])
            dominator[vertex] = dominator[dominator[vertex]];
        parents[search.block[vertex]->id] = search.block[dominator[vertex]];
    }
    arena_free(&scratch);
}

Dominators find_dominators(Arena *arena, const Function *function) {
    size_t count = function->blocks.count;
    Dominators tree = {NEW_ARRAY(arena, Block *, count),  NEW_ARRAY(arena, Block *, count),
                       NEW_ARRAY(arena, Block *, count),  NEW_ARRAY(arena, uint32_t, count),
                       NEW_ARRAY(arena, uint32_t, count), NEW_ARRAY(arena, uint32_t, count),
                       NEW_ARRAY(arena, Block *, count)};
    find_parents(function, tree.parent);
    // A block follows its dominator in reverse postorder, so two sweeps size and then place the subtrees.
    uint32_t *descendants = tree.leave;
    for (size_t id = count - 1; id > 0; id--) {
        uint32_t parent = tree.parent[id]->id;
        tree.next_sibling[id] = tree.first_child[parent];
        tree.first_child[parent] = function->blocks.items[id];
        descendants[parent] += descendants[id] + 1;
    }
    for (size_t id = 0; id < count; id++) {
        uint32_t next = tree.enter[id] + 1;
        for (const Block *child = tree.first_child[id]; child; child = tree.next_sibling[child->id]) {
            tree.depth[child->id] = tree.depth[id] + 1;
            tree.enter[child->id] = next;
            next += descendants[child->id] + 1;
        }
        tree.leave[id] = next - 1;
        tree.preorder[tree.enter[id]] = function->blocks.items[id];
    }
    return tree;
}
