// The parser and GCC both recurse, and the limits on nesting need more than the usual 8 MiB of stack. Raising the
// resource limit would not do: the programs that hunch runs would inherit it.
#include "hunch/support.h"

#include <pthread.h>
#include <signal.h>

typedef struct Task {
    int (*function)(void *);
    void *data;
    sigset_t signals;
    int result;
} Task;

static void *run_task(void *data) {
    Task *task = data;
    pthread_sigmask(SIG_SETMASK, &task->signals, NULL);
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
    pthread_attr_setstacksize(&attributes, DEEP_STACK);
    if (pthread_create(&thread, &attributes, run_task, &task) != 0)
        fail("out of memory for the stack");
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &task.signals, NULL);
    return task.result;
}
