// Samples a process, its threads and its children with the kernel's software clock, which needs no hardware counter.
#include "sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PERIOD_NANOSECONDS = 2000000, RING_PAGES = 32, POLL_MILLISECONDS = 50, CANNOT_START = 127 };

// Each starts with its header, and all but a sample end with a process, a thread and a time.
typedef struct SampleRecord {
    struct perf_event_header header;
    uint64_t address;
    uint32_t process, thread;
    uint64_t time;
} SampleRecord;

typedef struct MapRecord {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
} MapRecord;

typedef struct TaskRecord {
    struct perf_event_header header;
    uint32_t process, parent;
} TaskRecord;

typedef VECTOR(const struct perf_event_header *) Records;
typedef VECTOR(struct perf_event_mmap_page *) Rings;

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

// Events that children inherit can be mapped only for one processor each. Returns errno if there is none.
static int open_rings(Arena *arena, pid_t child, Rings *rings) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = PERIOD_NANOSECONDS,
                                    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                    .disabled = 1,
                                    .inherit = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .mmap = 1,
                                    .mmap2 = 1,
                                    .task = 1,
                                    .enable_on_exec = 1,
                                    .sample_id_all = 1};
    int cause = 0;
    for (long processor = 0; processor < sysconf(_SC_NPROCESSORS_CONF); processor++) {
        int descriptor = (int)syscall(SYS_perf_event_open, &event, child, processor, -1, PERF_FLAG_FD_CLOEXEC);
        void *ring = descriptor < 0 ? MAP_FAILED
                                    : mmap(NULL, (RING_PAGES + 1) * page_size(), PROT_READ | PROT_WRITE, MAP_SHARED,
                                           descriptor, 0);
        if (ring == MAP_FAILED)
            cause = errno;
        else
            PUSH(arena, *rings, ring);
    }
    return rings->count ? 0 : cause;
}

static void drain(Arena *arena, struct perf_event_mmap_page *ring, Records *records) {
    const char *data = (char *)ring + page_size();
    size_t size = RING_PAGES * page_size();
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
    while (tail < head) {
        size_t start = tail % size, length = ((const struct perf_event_header *)(data + start))->size;
        char *record = arena_allocate(arena, length + 1);
        memcpy(record, data + start, MINIMUM(length, size - start));
        memcpy(record + MINIMUM(length, size - start), data, length - MINIMUM(length, size - start));
        PUSH(arena, *records, (struct perf_event_header *)record);
        tail += length;
    }
    __atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

// ---- From addresses to files

typedef struct Mapping {
    const MapRecord *record;
    SampledFile *file;
    const struct Mapping *earlier; // of the same process; a later one hides it
} Mapping;

static uint64_t time_of(const struct perf_event_header *record) {
    return *(const uint64_t *)((const char *)record + record->size - sizeof(uint64_t));
}

static int by_time(const void *left, const void *right) {
    uint64_t a = time_of(*(const struct perf_event_header *const *)left),
             b = time_of(*(const struct perf_event_header *const *)right);
    return (a > b) - (a < b);
}

static SampledFile *file_for(Arena *arena, Map *by_path, const MapRecord *map, SampledFiles *files) {
    const char *key = arena_format(arena, "%llu %s", (unsigned long long)map->inode, map->path);
    if (!map_get(by_path, key)) {
        PUSH(arena, *files, arena_copy(arena, &(SampledFile){map->path, .inode = map->inode}, sizeof(SampledFile)));
        map_put(arena, by_path, key, LAST(*files));
    }
    return map_get(by_path, key);
}

static void place_records(Arena *arena, Records records, SampledFiles *files) {
    Map mappings = {0}, by_path = {0};
    if (records.count)
        qsort(records.items, records.count, sizeof *records.items, by_time);
    for (size_t i = 0; i < records.count; i++) {
        const MapRecord *map = (const MapRecord *)records.items[i];
        const TaskRecord *task = (const TaskRecord *)records.items[i];
        const SampleRecord *sample = (const SampleRecord *)records.items[i];
        if (records.items[i]->type == PERF_RECORD_MMAP2) {
            Mapping mapping = {map, file_for(arena, &by_path, map, files),
                               map_find(&mappings, &map->process, sizeof(uint32_t))};
            *map_place(arena, &mappings, &map->process, sizeof(uint32_t)) = arena_copy(arena, &mapping, sizeof mapping);
        } else if (records.items[i]->type == PERF_RECORD_FORK) {
            void *inherited = map_find(&mappings, &task->parent, sizeof(uint32_t));
            *map_place(arena, &mappings, &task->process, sizeof(uint32_t)) = inherited;
        } else if (records.items[i]->type == PERF_RECORD_SAMPLE) {
            const Mapping *in = map_find(&mappings, &sample->process, sizeof(uint32_t));
            while (in && sample->address - in->record->start >= in->record->length)
                in = in->earlier;
            if (in)
                add_count(arena, &in->file->offsets,
                          (int64_t)(sample->address - in->record->start + in->record->offset), 1);
        }
    }
}

// ---- The run

// It waits until the parent closes `gate`, and writes the cause to `report` if it cannot start.
static _Noreturn void start_program(Arena *arena, Strings command, int gate, int report) {
    char byte;
    PUSH(arena, command, NULL);
    if (read(gate, &byte, 1) == 0)
        execvp(command.items[0], (char *const *)command.items);
    int cause = errno;
    _exit(CANNOT_START + (write(report, &cause, sizeof cause) < 0));
}

int run_sampled(Arena *arena, Strings command, SampledFiles *files) {
    int gate[2], report[2], status = 0;
    fflush(NULL);
    pid_t child = pipe2(gate, O_CLOEXEC) || pipe2(report, O_CLOEXEC) ? -1 : fork();
    if (child < 0)
        fail("cannot start '%s': %s", command.items[0], strerror(errno));
    if (!child) {
        close(gate[1]);
        start_program(arena, command, gate[0], report[1]);
    }
    close(report[1]);
    Rings rings = {0};
    int cause = open_rings(arena, child, &rings);
    if (cause) {
        kill(child, SIGKILL);
        fail("the kernel refuses to sample (%s); it needs kernel.perf_event_paranoid at 2 or less", strerror(cause));
    }
    close(gate[1]);
    if (read(report[0], &cause, sizeof cause) > 0)
        fail("cannot run '%s': %s", command.items[0], strerror(cause));
    // Ctrl-C ends the program, and what was sampled until then is kept.
    void (*on_interrupt)(int) = signal(SIGINT, SIG_IGN);
    Records records = {0};
    for (bool has_ended = false; !has_ended;) {
        poll(NULL, 0, POLL_MILLISECONDS);
        has_ended = waitpid(child, &status, WNOHANG) == child;
        for (size_t i = 0; i < rings.count; i++)
            drain(arena, rings.items[i], &records);
    }
    signal(SIGINT, on_interrupt);
    place_records(arena, records, files);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
