// Goes into each object that is built with -fprofile-generate, so that any driver can link it. The linker picks one
// copy.
//
// The counters live in the profile file itself, mapped shared and raised atomically. So threads, forked children and
// simultaneous runs all add up, and nothing is lost to _exit, exec or a fatal signal.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED __attribute__((weak, visibility("hidden")))

// As src/profile/keys.h describes.
typedef struct Header {
    uint64_t magic, version, hash, description_words, counter_count;
} Header;

typedef struct Table {
    uint64_t *counters, *dumped; // the second is what they were at the start, or at the last __gcov_dump
    struct Table *next;
    Header header;
    uint64_t description[]; // followed by the file's path
} Table;

SHARED void __hunch_profile_attach(Table *table);
SHARED void __hunch_profile_count(Table *table, uint64_t index);
SHARED uint64_t __hunch_profile_case(const int64_t *ranges, uint64_t count, int64_t value);
SHARED void __gcov_dump(void);
SHARED void __gcov_reset(void);

static off_t counters_offset(const Header *header) {
    return (off_t)(sizeof *header + header->description_words * sizeof(uint64_t));
}

static off_t section_size(const Header *header) {
    return counters_offset(header) + (off_t)(header->counter_count * sizeof(uint64_t));
}

static off_t append_section(int file, const Header *own, off_t end) {
    errno = posix_fallocate(file, end, section_size(own));
    if (!errno && pwrite(file, own, (size_t)counters_offset(own), end) == counters_offset(own))
        return end;
    int cause = errno;
    if (ftruncate(file, end) == 0)
        errno = cause;
    return -1;
}

static int is_section_of(const Header *header, const Header *own) { return !memcmp(header, own, sizeof *own); }

// Modules attach in the same order in every run, so a section most often follows the last one that was found.
static off_t likely_start;

// Where the module's section starts, or -1. With errno 0, the file is damaged or is something else.
static off_t find_section(int file, const Header *own) {
    off_t end = lseek(file, 0, SEEK_END), start = 0;
    Header likely;
    if (pread(file, &likely, sizeof likely, likely_start) == sizeof likely && is_section_of(&likely, own) &&
        section_size(own) <= end - likely_start)
        return likely_start;
    for (Header header; start < end; start += section_size(&header)) {
        errno = 0;
        if (pread(file, &header, sizeof header, start) != sizeof header || header.magic != own->magic ||
            header.version > own->version || header.description_words > (uint64_t)end ||
            header.counter_count > (uint64_t)end || section_size(&header) > end - start)
            return -1;
        if (is_section_of(&header, own))
            return start;
    }
    return end < 0 ? -1 : append_section(file, own, end);
}

// As under GCC, the path may be a directory, and those on the way to it are made.
static int open_profile(const char *path) {
    char other[PATH_MAX];
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), cause = errno;
    if (file >= 0 || (cause != EISDIR && cause != ENOENT))
        return file;
    snprintf(other, sizeof other, cause == EISDIR ? "%s/hunch.profile" : "%s", path);
    for (char *slash = other; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(other, 0777);
    }
    return open(other, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

static uint64_t *map_counters(const char *path, const Header *header) {
    int file = open_profile(path), locked = -1;
    while (file >= 0 && (locked = flock(file, LOCK_EX)) != 0 && errno == EINTR)
        continue;
    off_t start = locked == 0 ? find_section(file, header) : -1;
    likely_start = start + section_size(header);
    off_t first = start + counters_offset(header), skipped = first % sysconf(_SC_PAGESIZE);
    char *pages = start < 0 ? MAP_FAILED
                            : mmap(NULL, (size_t)skipped + header->counter_count * sizeof(uint64_t),
                                   PROT_READ | PROT_WRITE, MAP_SHARED, file, first - skipped);
    if (pages == MAP_FAILED)
        dprintf(STDERR_FILENO, "hunch: warning: this run is not counted in %s: %s\n", path,
                errno ? strerror(errno) : "the file is damaged, or is not a profile of this version");
    if (file >= 0) {
        flock(file, LOCK_UN); // the mapping would keep the lock
        close(file);
    }
    return pages == MAP_FAILED ? NULL : (uint64_t *)(pages + skipped);
}

static Table *tables;
static pid_t owner;

static size_t counter_bytes(const Table *table) { return table->header.counter_count * sizeof(uint64_t); }

void __hunch_profile_attach(Table *table) {
    int program_errno = errno;
    const char *path = getenv("HUNCH_PROFILE");
    uint64_t *counters = map_counters(
        path && *path ? path : (const char *)(table->description + table->header.description_words), &table->header);
    table->dumped = mmap(NULL, counter_bytes(table), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (counters && table->dumped != MAP_FAILED) {
        memcpy(table->dumped, counters, counter_bytes(table));
        table->next = tables;
        tables = table;
        owner = getpid();
    }
    __atomic_store_n(&table->counters, counters, __ATOMIC_RELEASE);
    errno = program_errno;
}

void __hunch_profile_count(Table *table, uint64_t index) {
    uint64_t *counters = __atomic_load_n(&table->counters, __ATOMIC_ACQUIRE);
    if (counters)
        __atomic_fetch_add(&counters[index], 1, __ATOMIC_RELAXED);
}

#ifndef WITH_GCOV
// The counts are in the file already. This only keeps them from a later reset.
void __gcov_dump(void) {
    for (Table *table = tables; table; table = table->next)
        memcpy(table->dumped, table->counters, counter_bytes(table));
}

// A forked child resets so as not to count its parent's past again, which it never does here.
void __gcov_reset(void) {
    for (Table *table = getpid() == owner ? tables : NULL; table; table = table->next)
        memcpy(table->counters, table->dumped, counter_bytes(table));
}
#endif

uint64_t __hunch_profile_case(const int64_t *ranges, uint64_t count, int64_t value) {
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (value < ranges[2 * middle])
            high = middle;
        else if (value > ranges[2 * middle + 1])
            low = middle + 1;
        else
            return middle;
    }
    return count;
}
