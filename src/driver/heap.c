// The compiler's memory. A short compile spends a quarter of its time on page faults, so the heap lies in huge pages.
// GCC, in a forked child, also gets an allocator of its own: it is faster, and leaves the parent's pages shared.
// This file replaces functions of the C library, so it is part of the executable and not of libhunch.
#include "hunch/driver.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer)

void heap_prepare(void) {} // the sanitizer has its own

#else

enum { HUGE_PAGE = 2 << 20, HEAP_BYTES = 64 << 20, LARGEST_FROM_HEAP = 8 << 20, USUAL_PADDING = 128 << 10 };
enum { POOL_BYTES = 1 << 30, GRAIN = 16, LARGEST_POOLED = 1000 };

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier)

// GCC's small blocks. Each follows a word that holds the size of both. Free blocks wait in a list for each size, and
// are never merged. There is no lock, because a forked child has one thread.
static struct {
    char *start, *next, *end;
    void *free[LARGEST_POOLED / GRAIN + 2];
} pool;

static bool is_pooled(const void *block) {
    return (uintptr_t)block - (uintptr_t)pool.start < (uintptr_t)pool.end - (uintptr_t)pool.start;
}

static size_t *header_of(void *block) { return (size_t *)block - 1; }

// NULL if the C library must serve it.
static inline void *take(size_t size) {
    if (!pool.start || size > LARGEST_POOLED)
        return NULL;
    size = (size + sizeof(size_t) + GRAIN - 1) / GRAIN * GRAIN;
    void **list = &pool.free[size / GRAIN], *block = *list;
    if (block) {
        *list = *(void **)block;
    } else if (size < (size_t)(pool.end - pool.next)) {
        *header_of(block = pool.next) = size;
        pool.next += size;
    }
    return block;
}

void *malloc(size_t size) {
    void *block = take(size);
    return block ? block : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    void *block = (count | size) <= LARGEST_POOLED ? take(count * size) : NULL;
    return block ? memset(block, 0, count * size) : __libc_calloc(count, size);
}

void free(void *block) {
    if (!is_pooled(block)) {
        __libc_free(block);
        return;
    }
    void **list = &pool.free[*header_of(block) / GRAIN];
    *(void **)block = *list;
    *list = block;
}

void *realloc(void *block, size_t size) {
    if (!is_pooled(block))
        return block ? __libc_realloc(block, size) : malloc(size);
    size_t room = *header_of(block) - sizeof(size_t);
    void *grown = size <= room ? block : malloc(size);
    if (grown && grown != block) {
        memcpy(grown, block, room);
        free(block);
    }
    return grown;
}

// These three keep a preloaded allocator from making blocks that our `free` would get.
void *memalign(size_t alignment, size_t size) { return __libc_memalign(alignment, size); }

void *aligned_alloc(size_t alignment, size_t size) { return __libc_memalign(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = __libc_memalign(alignment, size);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

static void *map(void *address, size_t size, long protection, long flags, long descriptor, off_t offset) {
    return (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}

static char *map_huge_pages(size_t size, int flags) {
    char *mapped = map(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped == MAP_FAILED)
        return mapped;
    size_t before = -(uintptr_t)mapped % HUGE_PAGE;
    if (before)
        munmap(mapped, before);
    munmap(mapped + before + size, HUGE_PAGE - before);
    madvise(mapped + before, size, MADV_HUGEPAGE);
    return mapped + before;
}

// GCC's garbage collector maps its memory a huge page's worth at a time.
void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (pool.start && !address && size == HUGE_PAGE && protection == (PROT_READ | PROT_WRITE) &&
        flags == (MAP_PRIVATE | MAP_ANONYMOUS))
        return map_huge_pages(size, flags);
    return map(address, size, protection, flags, descriptor, offset);
}

// Gives the top of the heap room in huge pages. A block that does not fit makes it grow, by the padding too.
static void extend_heap(void) {
    mallopt(M_TOP_PAD, HEAP_BYTES);
    char *start = sbrk(0), *block = __libc_malloc(LARGEST_FROM_HEAP / 2);
    mallopt(M_TOP_PAD, USUAL_PADDING);
    start += -(uintptr_t)start % HUGE_PAGE;
    if ((char *)sbrk(0) > start)
        madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
    // The block is kept, but cut to end where the huge pages start.
    if (block && start > block && start - block < LARGEST_FROM_HEAP / 2)
        __libc_realloc(block, (size_t)(start - block));
    else
        __libc_free(block);
}

// What the parent has freed would otherwise stay resident for as long as GCC runs.
static void release_free_pages(void) { malloc_trim(0); }

static void prepare_child(void) {
    char *start = pool.start ? MAP_FAILED : map_huge_pages(POOL_BYTES, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
    if (start == MAP_FAILED)
        return;
    pool.start = start;
    pool.next = start + GRAIN;
    pool.end = start + POOL_BYTES;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void heap_prepare(void) {
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) // which count what is only reserved
        return;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    extend_heap();
    pthread_atfork(release_free_pages, NULL, prepare_child);
}

#endif
