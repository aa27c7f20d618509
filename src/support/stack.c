// The parser and GCC both recurse, and the limits on nesting need more than the usual 8 MiB of stack. Raising the
// resource limit would not do: the programs that hunch runs would inherit it.
#include "support/support.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

// Under a limit, the stack gets a quarter of what the libraries and a small file leave.
enum { LARGEST_STACK = 256 << 20, SMALLEST_STACK = 4 << 20, OTHER_NEEDS = 230 << 20, STACK_SHARE = 4 };
enum { GUARD_BYTES = 256 << 10, HANDLER_STACK = 64 << 10 };

static uintptr_t stack_end; // the guard lies below it

size_t memory_limit(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MINIMUM(space.rlim_cur, data.rlim_cur);
}

size_t deep_stack_size(void) {
    size_t spare = MAXIMUM(memory_limit(), OTHER_NEEDS) - OTHER_NEEDS;
    return round_up(MINIMUM(MAXIMUM(spare / STACK_SHARE, SMALLEST_STACK), LARGEST_STACK), GUARD_BYTES);
}

// After any other fault it returns, and the fault is repeated with the default action.
static void report_overflow(int number, siginfo_t *fault, void *context) {
    static const char MESSAGE[] = "hunch: error: out of memory for the stack\n";
    (void)context;
    signal(number, SIG_DFL);
    if (fault->si_code <= 0) // sent by a process
        raise(number);
    if (stack_end - (uintptr_t)fault->si_addr <= GUARD_BYTES && write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1)) {
        remove_leftovers();
        _exit(EXIT_BAD_INPUT);
    }
}

// The front end's limits fit only the largest stack.
static void watch_for_overflow(void) {
    static char handler_stack[HANDLER_STACK];
    pthread_attr_t attributes;
    void *end = NULL;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        fail_out_of_memory();
    pthread_attr_getstack(&attributes, &end, &size);
    pthread_attr_destroy(&attributes);
    stack_end = (uintptr_t)end;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report_overflow, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
}

typedef struct Task {
    int (*function)(void *);
    void *data;
    sigset_t signals;
    int result;
} Task;

static void *run_task(void *data) {
    Task *task = data;
    pthread_sigmask(SIG_SETMASK, &task->signals, NULL);
    if (deep_stack_size() < LARGEST_STACK)
        watch_for_overflow();
    task->result = task->function(task->data);
    return NULL;
}

int run_on_deep_stack(int (*function)(void *), void *data) {
    Task task = {function, .data = data};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &task.signals); // so that signals reach the thread that does the work
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, deep_stack_size());
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    if (pthread_create(&thread, &attributes, run_task, &task) != 0)
        fail_out_of_memory();
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &task.signals, NULL);
    return task.result;
}
