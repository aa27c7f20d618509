// The compiler's memory. The heap lies in huge pages, which saves page faults: about 2% of the processor time of a
// build at -O2 (the Berry interpreter, 3.5 ms for each of its 40 files).
#include "driver/driver.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, HEAP_BYTES = 64 << 20, LARGEST_FROM_HEAP = 8 << 20, USUAL_PADDING = 128 << 10 };

// Gives the top of the heap room in huge pages. A block that does not fit makes it grow, by the padding too.
static void extend_heap(void) {
    mallopt(M_TOP_PAD, HEAP_BYTES);
    char *start = sbrk(0), *volatile block = malloc(LARGEST_FROM_HEAP / 2);
    mallopt(M_TOP_PAD, USUAL_PADDING);
    free(block);
    start += -(uintptr_t)start % HUGE_PAGE;
    if ((char *)sbrk(0) > start)
        madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
}

// What the parent has freed would otherwise stay resident for as long as GCC runs.
static void release_free_pages(void) { malloc_trim(0); }

void heap_prepare(void) {
    mallopt(M_ARENA_MAX, 1); // the compiler runs on a thread, for its deep stack
    if (memory_limit() != SIZE_MAX)
        return;
    mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    extend_heap();
    pthread_atfork(release_free_pages, NULL, NULL);
}
