// Observes the executable itself: runs it to the entry, then single-steps it with ptrace.
#include "wcet/wcet.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

typedef struct Tracee {
    pid_t process;
    int status;
    struct user_regs_struct registers;
} Tracee;

// Waits for the next trap, passing other signals on. Returns false once the program has ended.
static bool await_trap(Tracee *tracee, enum __ptrace_request resumption) {
    for (;;) {
        if (waitpid(tracee->process, &tracee->status, 0) < 0 && errno != EINTR)
            fail("cannot wait for the program: %s", strerror(errno));
        if (!WIFSTOPPED(tracee->status))
            return false;
        if (WSTOPSIG(tracee->status) == SIGTRAP)
            return ptrace(PTRACE_GETREGS, tracee->process, NULL, &tracee->registers) == 0;
        ptrace(resumption, tracee->process, NULL, (void *)(intptr_t)WSTOPSIG(tracee->status));
    }
}

static bool resume(Tracee *tracee, enum __ptrace_request resumption) {
    ptrace(resumption, tracee->process, NULL, NULL);
    return await_trap(tracee, resumption);
}

static uint64_t load_offset(const Listing *listing, pid_t process) {
    ElfFile file;
    size_t length;
    const Elf64_auxv_t *vector = (const Elf64_auxv_t *)file_read(
        listing->arena, arena_format(listing->arena, "/proc/%d/auxv", process), &length);
    for (size_t i = 0; i < length / sizeof *vector; i++)
        if (vector[i].a_type == AT_ENTRY && elf_read(listing->arena, listing->executable, &file))
            return vector[i].a_un.a_val - ((const Elf64_Ehdr *)file.bytes)->e_entry;
    fail("cannot tell where the program was loaded");
}

static bool run_to(Tracee *tracee, uint64_t address) {
    enum { BREAKPOINT = 0xcc };
    unsigned long word = (unsigned long)ptrace(PTRACE_PEEKTEXT, tracee->process, (void *)address, NULL);
    ptrace(PTRACE_POKETEXT, tracee->process, (void *)address, (void *)((word & ~0xffUL) | BREAKPOINT));
    if (!resume(tracee, PTRACE_CONT))
        return false;
    if (--tracee->registers.rip != address)
        fail("the program stopped at a trap of its own");
    ptrace(PTRACE_POKETEXT, tracee->process, (void *)address, (void *)word);
    return ptrace(PTRACE_SETREGS, tracee->process, NULL, &tracee->registers) == 0;
}

static void check_writes(const DecodedInstruction *operation, const struct user_regs_struct *old,
                         const struct user_regs_struct *new) {
#define CHANGED(name) old->name != new->name
    const bool has_changed[] = {CHANGED(rax), CHANGED(rcx), CHANGED(rdx), CHANGED(rbx), CHANGED(rsp), CHANGED(rbp),
                                CHANGED(rsi), CHANGED(rdi), CHANGED(r8),  CHANGED(r9),  CHANGED(r10), CHANGED(r11),
                                CHANGED(r12), CHANGED(r13), CHANGED(r14), CHANGED(r15)};
    for (size_t i = 0; i < COUNT_OF(has_changed); i++)
        if (has_changed[i] && !(operation->writes >> i & 1))
            fail_internal("wcet: '%s' changed register %zu", machine_trimmed_text(operation->point->line), i);
}

static DecodedInstruction decode_step(Decoder *decoder, const Tracee *tracee, uint64_t address) {
    long words[2];
    DecodedInstruction operation = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = ptrace(PTRACE_PEEKTEXT, tracee->process, (void *)(address + i * sizeof(long)), NULL);
    decode_operation(decoder, (const uint8_t *)words, sizeof words, address, &operation);
    return operation;
}

// Steps through one call of the task. Returns false once the program has ended.
static bool step_task(const Listing *listing, Tracee *tracee, uint64_t offset, Observer *observer) {
    Decoder *decoder = decoder_open(listing->machine);
    const External *external = NULL;
    double spent = 0;
    bool is_alive = true;
    observer_enter(observer, tracee->registers.rsp);
    while (is_alive && observer_is_in_task(observer)) {
        struct user_regs_struct before = tracee->registers;
        uint64_t address = before.rip - offset;
        bool is_in_external = observer_is_in_external(observer, before.rsp);
        const DecodedInstruction *operation =
            is_in_external ? NULL : map_find(&listing->operations, &address, sizeof address);
        if (operation) {
            observer_execute(observer, operation, before.rsp, before.rdx);
            external = operation->point->external;
            spent = 0;
        } else if (!is_in_external || !external) {
            fail("the run left the analysed code, at address %#" PRIx64, address);
        } else if (external->is_analysed) {
            DecodedInstruction step = decode_step(decoder, tracee, before.rip);
            observer_execute_library(observer, &step, before.rsp);
            if ((spent += step.cycles) > external->cycles)
                fail_internal("wcet: '%s' took more than its bound of %.0f cycles", external->name, external->cycles);
        }
        is_alive = resume(tracee, PTRACE_SINGLESTEP);
        if (is_alive && operation)
            check_writes(operation, &before, &tracee->registers);
    }
    decoder_close(decoder);
    return is_alive;
}

int step_run(const Listing *listing, const Strings *arguments, Observer *observer) {
    Tracee tracee = {.process = observed_start(listing->executable, arguments, -1)};
    if (!await_trap(&tracee, PTRACE_CONT))
        fail("cannot trace the program");
    uint64_t offset = load_offset(listing, tracee.process);
    const Point *entry = map_get(&listing->labels, listing->entry);
    while (run_to(&tracee, entry->address + offset) && step_task(listing, &tracee, offset, observer))
        continue;
    return WIFSIGNALED(tracee.status) ? -WTERMSIG(tracee.status) : WEXITSTATUS(tracee.status);
}
