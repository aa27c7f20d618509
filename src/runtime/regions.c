// Linked into the annotated executable of `hunch report`.
//
// A mark reads no clock: it only moves its thread through the tree of regions. A timer on each thread's processor time
// records the region and the program counter, so a region may be far shorter than a clock could time. Such a timer is
// silent while its thread sleeps, and does not outlive exec. Samples go straight to a shared file, so _exit loses none.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "regions.h"

#include <elf.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SAMPLE_SIGNAL SIGURG // ignored by default, so harmless to a program that resets its handlers
enum { MOST_FRAMES = 48 };
enum { PERIOD_NANOSECONDS = 1000000 }; // the kernel rounds this up to its tick

typedef struct Start {
    void *(*routine)(void *);
    void *argument;
    uint32_t mark;
} Start;

void __hunch_region_begin(const char *name);
void __hunch_region_end(const char *name);
// The linker's --wrap sends the program's calls here.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument);
extern const Elf64_Ehdr __ehdr_start;
extern const char __etext[];

static SampleFile *file;
static pthread_key_t timer_key;
static _Thread_local timer_t timer;
static _Thread_local volatile uint32_t current;
static _Thread_local uint32_t unrecorded_depth; // of open regions that the tree had no room for

static bool has_name(uint32_t mark, const char *name) {
    return !strncmp(file->marks[mark].name, name, MARK_NAME_SIZE - 1);
}

// Two threads may add the same child at once. The reader merges them.
static uint32_t add_mark(uint32_t parent, const char *name) {
    uint32_t added = file->mark_count < MOST_MARKS ? __sync_fetch_and_add(&file->mark_count, 1) : MOST_MARKS;
    if (added >= MOST_MARKS) {
        file->has_lost_marks = true;
        return 0;
    }
    Mark *mark = &file->marks[added];
    mark->parent = parent;
    strncpy(mark->name, name, MARK_NAME_SIZE - 1);
    do
        mark->next_sibling = file->marks[parent].first_child;
    while (!__sync_bool_compare_and_swap(&file->marks[parent].first_child, mark->next_sibling, added));
    return added;
}

void __hunch_region_begin(const char *name) {
    if (!file)
        return;
    name = name ? name : "";
    uint32_t child = file->marks[current].first_child;
    while (child && !has_name(child, name))
        child = file->marks[child].next_sibling;
    if (!unrecorded_depth && (child || (child = add_mark(current, name))))
        current = child;
    else
        unrecorded_depth++;
}

void __hunch_region_end(const char *name) {
    if (!file)
        return;
    if (unrecorded_depth)
        unrecorded_depth--;
    else if (current && has_name(current, name ? name : ""))
        current = file->marks[current].parent;
    else
        file->has_unmatched_end = true;
}

// As the executable's file has it; 0 for an address in a library.
static uint32_t own_address(uintptr_t address) {
    uintptr_t start = (uintptr_t)&__ehdr_start, bias = __ehdr_start.e_type == ET_DYN ? start : 0;
    return address >= start && address < (uintptr_t)__etext ? (uint32_t)(address - bias) : 0;
}

// The innermost call that the executable has made on the way to `counter`, or 0. The first frames are this handler's.
static uint32_t calling_address(uintptr_t counter) {
    int saved_errno = errno;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), i = 0;
    errno = saved_errno;
    while (i < count && (uintptr_t)frames[i] != counter)
        i++;
    while (i < count && !own_address((uintptr_t)frames[i]))
        i++;
    return i < count ? own_address((uintptr_t)frames[i]) - 1 : 0; // a return address lies after its call
}

static void take_sample(int signal_number, siginfo_t *information, void *context) {
    (void)signal_number;
    if (information->si_code != SI_TIMER)
        return;
    uintptr_t counter = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    uint32_t index = __sync_fetch_and_add(&file->tick_count, 1), address = own_address(counter);
    if (index < MOST_SAMPLES)
        file->ticks[index] = (Tick){address ? address : calling_address(counter), (uint16_t)current, !address};
}

static void start_timer(void) {
    int saved_errno = errno;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = gettid();
    struct itimerspec period = {{0, PERIOD_NANOSECONDS},
                                {0, PERIOD_NANOSECONDS / 10}}; // a short run can still meet a tick
    bool has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
    if (has_timer)
        timer_settime(timer, 0, &period, NULL);
    pthread_setspecific(timer_key, has_timer ? &timer : NULL);
    errno = saved_errno;
}

static void stop_timer(void *own) { timer_delete(*(timer_t *)own); }

static void *run_thread(void *data) {
    Start start = *(Start *)data;
    free(data);
    current = start.mark;
    start_timer();
    return start.routine(start.argument);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument) {
    Start *start = file ? malloc(sizeof *start) : NULL;
    if (!start)
        return __real_pthread_create(thread, attributes, routine, argument);
    *start = (Start){routine, argument, current};
    int error = __real_pthread_create(thread, attributes, run_thread, start);
    if (error)
        free(start);
    return error;
}

static SampleFile *map_file(void) {
    char path[PATH_MAX + sizeof SAMPLE_FILE_SUFFIX];
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    if (length < 0)
        return NULL;
    memcpy(path + length, SAMPLE_FILE_SUFFIX, sizeof SAMPLE_FILE_SUFFIX);
    int descriptor = open(path, O_RDWR);
    if (descriptor < 0)
        return NULL;
    SampleFile *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (mapped != MAP_FAILED) // or the first touch would read megabytes ahead
        madvise(mapped, sizeof *mapped, MADV_RANDOM);
    return mapped != MAP_FAILED && mapped->version == SAMPLE_FILE_VERSION ? mapped : NULL;
}

__attribute__((constructor(101))) static void start_sampling(void) {
    int saved_errno = errno;
    if (pthread_key_create(&timer_key, stop_timer) == 0 && (file = map_file())) {
        calling_address(0); // the first backtrace loads the unwinder, which a signal handler must not do
        struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
        sigaction(SAMPLE_SIGNAL, &action, NULL);
        pthread_atfork(NULL, NULL, start_timer);
        start_timer();
    }
    errno = saved_errno;
}
