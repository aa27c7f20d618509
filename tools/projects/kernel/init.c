// The first process of the test kernel. It prints a line for each check, and then turns the machine off.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/io.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

enum { PATTERN_SIZE = 1 << 20, STATUS_AFTER_EXEC = 42 };
enum { POWER_PORT = 0x604, POWER_OFF = 0x2000 }; // of QEMU's PC, whose ACPI tables this kernel does not read

static unsigned char pattern[PATTERN_SIZE], received[PATTERN_SIZE];
static volatile sig_atomic_t caught;

static int status_of(pid_t child) {
    int status;
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

static bool send_pattern(int descriptor) {
    ssize_t step = 1;
    for (size_t done = 0; done < PATTERN_SIZE && step > 0; done += (size_t)step)
        step = write(descriptor, pattern + done, PATTERN_SIZE - done);
    return step > 0;
}

static bool receive_pattern(int descriptor) {
    ssize_t step = 1;
    memset(received, 0, sizeof received);
    for (size_t done = 0; done < PATTERN_SIZE && step > 0; done += (size_t)step)
        step = read(descriptor, received + done, PATTERN_SIZE - done);
    return !memcmp(received, pattern, PATTERN_SIZE);
}

static bool runs_programs(void) {
    pid_t child = fork();
    if (!child)
        _exit(execl("/init", "/init", "again", (char *)NULL));
    return status_of(child) == W_EXITCODE(STATUS_AFTER_EXEC, 0);
}

static bool copies_pages_on_write(void) {
    int *own = mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *own = *shared = 1;
    pid_t child = fork();
    if (!child)
        _exit((*own = 2) - (*shared = 2));
    return !status_of(child) && *own == 1 && *shared == 2;
}

static void note_signal(int number) { caught = number; }

static bool delivers_signals(void) {
    signal(SIGUSR1, note_signal);
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (!child)
        _exit(*forbidden);
    return status_of(child) == SIGSEGV && !kill(getpid(), SIGUSR1) && caught == SIGUSR1;
}

// The kernel faults, and goes on at a label of an asm.
static bool refuses_bad_pointers(void) {
    void *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool refuses_store = ioctl(STDOUT_FILENO, FIONREAD, forbidden) < 0 && errno == EFAULT;
    bool refuses_load = ioctl(STDOUT_FILENO, FIONBIO, forbidden) < 0 && errno == EFAULT;
    return refuses_store && refuses_load && open(forbidden, O_RDONLY) < 0 && errno == EFAULT;
}

static bool keeps_time(void) {
    enum { PAUSE = 20 * 1000 * 1000 };
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    clock_gettime(CLOCK_MONOTONIC, &after);
    return after.tv_sec > before.tv_sec || after.tv_nsec - before.tv_nsec >= PAUSE;
}

static bool has_pipes(void) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (!child)
        _exit(!send_pattern(ends[1]));
    return child > 0 && receive_pattern(ends[0]) && !status_of(child);
}

static bool keeps_files(void) {
    if (mkdir("/tmp", 0777) || mount("none", "/tmp", "tmpfs", 0, NULL) || !send_pattern(creat("/tmp/first", 0666)))
        return false;
    return !rename("/tmp/first", "/tmp/second") && !symlink("second", "/tmp/link") &&
           receive_pattern(open("/tmp/link", O_RDONLY)) && !unlink("/tmp/second") && access("/tmp/link", F_OK);
}

static bool describes_processes(void) {
    char text[256] = "";
    return !mkdir("/proc", 0777) && !mount("none", "/proc", "proc", 0, NULL) &&
           read(open("/proc/self/stat", O_RDONLY), text, sizeof text - 1) > 0 && strstr(text, "1 (init) R 0") == text;
}

// -1 if it cannot be made.
static int bound_socket(int kind, struct sockaddr_in *address) {
    int descriptor = socket(AF_INET, kind, 0);
    *address = (struct sockaddr_in){AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    bool fails = ioctl(descriptor, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}) ||
                 bind(descriptor, (struct sockaddr *)address, sizeof *address) ||
                 getsockname(descriptor, (struct sockaddr *)address, &(socklen_t){sizeof *address});
    return fails ? -1 : descriptor;
}

static bool sends_datagrams(void) {
    enum { SIZE = 999 };
    struct sockaddr_in address;
    int descriptor = bound_socket(SOCK_DGRAM, &address);
    return sendto(descriptor, pattern + 1, SIZE, 0, (struct sockaddr *)&address, sizeof address) == SIZE &&
           recv(descriptor, received, sizeof received, 0) == SIZE && !memcmp(received, pattern + 1, SIZE);
}

static bool sends_streams(void) {
    struct sockaddr_in address;
    int listener = bound_socket(SOCK_STREAM, &address);
    pid_t child = listen(listener, 1) ? -1 : fork();
    if (!child) {
        int sender = socket(AF_INET, SOCK_STREAM, 0);
        _exit(connect(sender, (struct sockaddr *)&address, sizeof address) || !send_pattern(sender));
    }
    return child > 0 && receive_pattern(accept(listener, NULL, NULL)) && !status_of(child);
}

static const struct {
    const char *name;
    bool (*holds)(void);
} CHECKS[] = {{"fork and exec", runs_programs}, {"copy on write", copies_pages_on_write},
              {"signals", delivers_signals},    {"bad pointers", refuses_bad_pointers},
              {"the clock", keeps_time},        {"pipes", has_pipes},
              {"tmpfs", keeps_files},           {"procfs", describes_processes},
              {"UDP", sends_datagrams},         {"TCP", sends_streams}};

int main(int count, char **arguments) {
    if (count > 1 && !strcmp(arguments[1], "again"))
        return STATUS_AFTER_EXEC;
    for (unsigned i = 0; i < PATTERN_SIZE; i++)
        pattern[i] = (unsigned char)(i * 2654435761U >> 24);
    for (size_t i = 0; i < sizeof CHECKS / sizeof *CHECKS; i++) {
        printf("%s: init: %s\n", CHECKS[i].holds() ? "PASS" : "FAIL", CHECKS[i].name);
        fflush(stdout);
    }
    tcdrain(STDOUT_FILENO);
    if (!ioperm(POWER_PORT, 2, 1)) {
        outw(POWER_OFF, POWER_PORT);
        pause();
    }
    return 1;
}
