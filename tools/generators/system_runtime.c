// Runs the cases of a generated system. GCC always compiles it, after system.h and the table `cases`.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ABORTED = 99 };

volatile int zero;
static u64 deepest, missed, protection_count;

void fill(void *object, u64 size, u64 seed) {
    for (u64 i = 0; i < size; i++)
        ((u8 *)object)[i] = seed + i * 37;
}

u64 digest(const void *object, u64 size) {
    u64 h = 0;
    for (u64 i = 0; i < size; i++)
        NOTE(((const u8 *)object)[i]);
    return h;
}

int mark_stack(void) {
    u64 here = (u64)__builtin_frame_address(0);
    deepest = here < deepest ? here : deepest;
    return 1;
}

void guard_page(const void *address) {
    if (mprotect((void *)address, 4096, PROT_NONE))
        abort();
}

void expect_protection(int is_given) { missed |= (u64)!is_given << protection_count++; }

static void leave(int number) { _exit(number == SIGABRT ? ABORTED : 1); }

int aborts(u64 (*function)(u64), u64 argument) {
    int status;
    pid_t child = fork();
    if (!child) {
        close(STDERR_FILENO);
        signal(SIGABRT, leave);
        function(argument);
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        abort();
    return WIFEXITED(status) && WEXITSTATUS(status) == ABORTED;
}

int main(int count, char **words) {
    u64 top = (u64)__builtin_frame_address(0);
    for (u64 i = count > 1 ? atoi(words[1]) : 0; i < sizeof cases / sizeof *cases; i++) {
        deepest = top;
        missed = protection_count = 0;
        u64 checksum = cases[i]();
        printf("%016lx,stack=%lu,unprotected=%lu\n", checksum, top - deepest, missed);
        fflush(stdout);
    }
}
