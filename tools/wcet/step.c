// Single-steps each call of a program's tasks, and writes down what ran. It shares nothing with hunch.
//   step TRACE ELF_ENTRY TASK_ADDRESS... -- PROGRAM
// The trace is lines of text: "base OFFSET", "code ADDRESS BYTES" at an address's first visit, and for each call
// "call TASK_ADDRESS STACK_BYTES ADDRESS...".
#define _GNU_SOURCE
#include <elf.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TASKS = 64, SEEN_SLOTS = 1 << 16, MOST_STEPS = 1 << 24, BREAKPOINT = 0xcc };
enum { ENOUGH_STEPS = 40000 }; // after these, a task that has been traced before runs freely

static pid_t child;
static int status;
static FILE *trace;
static uint64_t tasks[MOST_TASKS], steps[MOST_STEPS], seen[SEEN_SLOTS];
static unsigned char first_bytes[MOST_TASKS];
static int task_count;

static _Noreturn void fail(const char *cause) {
    fprintf(stderr, "step: %s\n", cause);
    exit(2);
}

static bool resume(enum __ptrace_request how, struct user_regs_struct *registers) {
    ptrace(how, child, NULL, NULL);
    if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
        return false;
    if (WSTOPSIG(status) != SIGTRAP)
        fail(strsignal(WSTOPSIG(status)));
    return ptrace(PTRACE_GETREGS, child, NULL, registers) == 0;
}

static uint64_t peek(uint64_t address) { return (uint64_t)ptrace(PTRACE_PEEKTEXT, child, (void *)address, NULL); }

static void set_breakpoints(bool are_on) {
    for (int i = 0; i < task_count; i++) {
        uint64_t word = peek(tasks[i]);
        first_bytes[i] = are_on ? (unsigned char)word : first_bytes[i];
        word = (word & ~UINT64_C(0xff)) | (are_on ? BREAKPOINT : first_bytes[i]);
        ptrace(PTRACE_POKETEXT, child, (void *)tasks[i], (void *)word);
    }
}

static uint64_t load_offset(uint64_t entry) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/auxv", child);
    FILE *vector = fopen(path, "rb");
    for (Elf64_auxv_t item; vector && fread(&item, sizeof item, 1, vector);) {
        if (item.a_type == AT_ENTRY) {
            fclose(vector);
            return item.a_un.a_val - entry;
        }
    }
    fail("cannot tell where the program was loaded");
}

// An address that has been pushed out of its slot is only written again.
static void note_code(uint64_t address) {
    if (seen[address % SEEN_SLOTS] == address)
        return;
    seen[address % SEEN_SLOTS] = address;
    fprintf(trace, "code %lx %016lx%016lx\n", address, __builtin_bswap64(peek(address)),
            __builtin_bswap64(peek(address + sizeof(uint64_t))));
}

static size_t step_call(struct user_regs_struct registers) {
    uint64_t top = registers.rsp, lowest = top;
    size_t count = 0;
    while (registers.rsp <= top) {
        if (count == MOST_STEPS)
            fail("the task runs for too long");
        note_code(steps[count++] = registers.rip);
        lowest = registers.rsp < lowest ? registers.rsp : lowest;
        if (!resume(PTRACE_SINGLESTEP, &registers))
            fail("the program ended inside its task");
    }
    fprintf(trace, "call %lx %lx", steps[0], top + sizeof(void *) - lowest);
    for (size_t i = 0; i < count; i++)
        fprintf(trace, " %lx", steps[i]);
    fputc('\n', trace);
    return count;
}

int main(int count, char **arguments) {
    task_count = count - 5;
    if (task_count < 1 || task_count > MOST_TASKS || !(trace = fopen(arguments[1], "w")))
        fail("usage: step TRACE ELF_ENTRY TASK_ADDRESS... -- PROGRAM");
    // The two take turns, which is far quicker on one processor.
    cpu_set_t processor;
    CPU_ZERO(&processor);
    CPU_SET((size_t)sched_getcpu(), &processor);
    sched_setaffinity(0, sizeof processor, &processor);
    if (!(child = fork())) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(arguments[count - 1], arguments + count - 1);
        fail("cannot start the program");
    }
    waitpid(child, &status, 0);
    ptrace(PTRACE_SETOPTIONS, child, NULL, (void *)PTRACE_O_EXITKILL);
    uint64_t offset = load_offset(strtoull(arguments[2], NULL, 16));
    fprintf(trace, "base %lx\n", offset);
    for (int i = 0; i < task_count; i++)
        tasks[i] = offset + strtoull(arguments[3 + i], NULL, 16);
    struct user_regs_struct registers;
    size_t total = 0;
    for (set_breakpoints(true); resume(PTRACE_CONT, &registers); set_breakpoints(true)) {
        set_breakpoints(false);
        registers.rip--;
        ptrace(PTRACE_SETREGS, child, NULL, &registers);
        total += step_call(registers);
        for (int i = 0; i < task_count && total > ENOUGH_STEPS; i++)
            if (tasks[i] == registers.rip)
                tasks[i] = tasks[--task_count];
    }
    return fclose(trace) || !WIFEXITED(status) || WEXITSTATUS(status);
}
