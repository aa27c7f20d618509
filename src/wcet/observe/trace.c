// Observes a run through a twin of the program, which reports each point of the listing before it executes it.
// The points are priced at their addresses in the real executable. This is hundreds of times faster than stepping.
#include "wcet/wcet.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Event {
    uint64_t point, stack, size; // the last event's point is all ones
} Event;

enum { TRACE_DESCRIPTOR = 200, BUFFER_EVENTS = 2048 };

// hunch.report finds the point above its return address, and keeps every register and flag.
static const char RUNTIME[] = "\t.text\n"
                              "hunch.report:\n"
                              "\tpushfq; pushq %rax; pushq %rcx\n"
                              "\tleaq hunch.buffer(%rip), %rcx; addq hunch.used(%rip), %rcx\n"
                              "\tmovq 32(%rsp), %rax; movq %rax, (%rcx); movq %rsp, 8(%rcx); movq %rdx, 16(%rcx)\n"
                              "\taddq $24, hunch.used(%rip)\n"
                              "\ttestq %rax, %rax; js 1f\n"
                              "\tcmpq $hunch.capacity, hunch.used(%rip); jb 4f\n"
                              "1:\tpushq %rdi; pushq %rsi; pushq %rdx; pushq %r11\n"
                              "\tmovl $hunch.descriptor, %edi; leaq hunch.buffer(%rip), %rsi\n"
                              "2:\tmovq hunch.used(%rip), %rdx; movl $1, %eax; syscall\n"
                              "\tcmpq $-4, %rax; je 2b\n" // EINTR
                              "\ttestq %rax, %rax; jg 3f; ud2\n"
                              "3:\taddq %rax, %rsi; subq %rax, hunch.used(%rip); jnz 2b\n"
                              "\tpopq %r11; popq %rdx; popq %rsi; popq %rdi\n"
                              "4:\tpopq %rcx; popq %rax; popfq; ret\n"
                              "hunch.finish:\n"
                              "\tpushq $-1; call hunch.report; popq %rax; ret\n"
                              "\t.section .fini_array.00000,\"aw\"\n"
                              "\t.balign 8\n"
                              "\t.quad hunch.finish\n"
                              "\t.lcomm hunch.used, 8\n"
                              "\t.lcomm hunch.buffer, hunch.capacity\n";

void trace_instrument(const Listing *listing, Text *assembly) {
    text_format(assembly, "\t.set hunch.capacity, %zu\n\t.set hunch.descriptor, %d\n", BUFFER_EVENTS * sizeof(Event),
                TRACE_DESCRIPTOR);
    const Point *entry = map_get(&listing->labels, listing->entry);
    const MachineLine *line = listing->code->first;
    for (size_t i = 0; i < listing->points.count; i++) {
        const Point *point = &listing->points.items[i];
        if (!point->operation_count && !point->mark && point != entry)
            continue;
        while (line != (point == entry ? point->line->next : point->line))
            line = print_statement(line, assembly);
        // The 128 bytes below the stack pointer belong to the function.
        text_format(assembly, "\tleaq -128(%%rsp), %%rsp; pushq $%zu; call hunch.report; leaq 136(%%rsp), %%rsp\n", i);
    }
    while (line)
        line = print_statement(line, assembly);
    text_add(assembly, RUNTIME);
}

int observed_start(const char *executable, const Strings *arguments, int pipe) {
    Arena arena = {0};
    const char **words = NEW_ARRAY(&arena, const char *, arguments->count + 2);
    words[0] = executable;
    for (size_t i = 0; i < arguments->count; i++)
        words[i + 1] = arguments->items[i];
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        fail("cannot start the program: %s", strerror(errno));
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        if (pipe < 0 ? ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 : dup2(pipe, TRACE_DESCRIPTOR) >= 0)
            execv(executable, (char **)words);
        perror("hunch: cannot start the program");
        _exit(127);
    }
    arena_free(&arena);
    return child;
}

int trace_run(const Listing *listing, const char *twin, const Strings *arguments, Observer *observer) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        fail("cannot create a pipe: %s", strerror(errno));
    pid_t child = observed_start(twin, arguments, ends[1]);
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    bool is_complete = false;
    for (Event event; fread(&event, sizeof event, 1, stream) == 1;) {
        is_complete |= event.point == UINT64_MAX;
        if (event.point >= listing->points.count)
            continue;
        const Point *point = &listing->points.items[event.point];
        if (point->kind == POINT_FUNCTION)
            observer_enter(observer, event.stack);
        if (point->mark)
            observer_pass(observer, point->mark, event.stack);
        for (uint32_t i = 0; i < point->operation_count; i++)
            observer_execute(observer, &point->operations[i], event.stack, event.size);
    }
    fclose(stream);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status) && !is_complete)
        fail("the program ended without running its exit handlers, so its trace is cut short; use --observe=step");
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}
