// What people and build systems ask a compiler about itself.
#include "driver/driver.h"

#include <string.h>

static const char HELP[] =
    "Usage: hunch [options] FILE... [-o OUT]     compile and link, as cc does\n"
    "       hunch COMMAND ...                    each has its own --help\n\n"
    "Commands:\n"
    "  run      compile a program and run it, or interpret its IR\n"
    "  profile  sample a program, or merge profiles into text\n"
    "  bench    time builds against each other and against other compilers\n"
    "  report   join remarks to measured time, and score each optimization\n"
    "  explore  follow a file through every pass, in one HTML page\n"
    "  wcet     bound a program's worst-case execution time\n"
    "  train    train the branch predictors\n"
    "  eval     score the branch predictors\n"
    "  forest   train an inlining forest from labelled call sites\n\n"
    "Files: .c, .i, .hir and .json (hunch's IR), .s, .S, .o, .a, .so\n\n"
    "Options, as in GCC:\n"
    "  -c -S -E -fsyntax-only -o -x @FILE   -I -D -U -include -MD -MMD -MF -MT -MP   -L -l -Wl, -shared -static "
    "-pthread\n"
    "  -O0 -O1 -O2 -O3 -Os -flto -g -std= -W... -fPIC -march= -fwrapv -fno-strict-aliasing -ffast-math\n\n"
    "Decisions (-O2 and up use both networks and the forest):\n"
    "  --predict=gnn|gnn-parse|trees|wu-larus|uniform|backend\n"
    "  --guards=LG,EG_PROBABILITY,EG_SIZE|off\n"
    "  --inline=forest|size:N|none|backend    --inline-at=SITE  --no-inline-at=SITE\n"
    "  --heat=model|branches\n"
    "  --objective=speed|wcet  --memory=scratchpad|flash  --models=DIR\n"
    "  -fprofile-generate[=PATH]  -fprofile-use[=PATH]\n"
    "  --param NAME=VALUE  --list-params      the tuning constants\n\n"
    "Looking inside:\n"
    "  --emit=tokens|ast|ir|ir-json|dot|features|probabilities|sites|regions\n"
    "  --list-passes  --passes=A,B  --disable-pass=A  --dump-after=PASS|all  --time-passes  --verify\n"
    "  --passes=A,exec:PROGRAM,B  --add-pass=AFTER:PROGRAM    a pass of your own, on the JSON IR\n"
    "  --remarks=FILE.json  -Rpass=REGEX  -Rpass-missed=REGEX  -fsave-optimization-record\n\n"
    "Example: hunch -O2 decode.c -o decode -lm\n";

// These are about the toolchain, which is GCC's. Some other options change the answer.
static void ask_toolchain(const Strings *words, size_t question) {
    Arena arena = {0};
    Process process = {0};
    PUSH(&arena, process.arguments, BACK_LINK_DRIVER);
    for (size_t i = 0; i < words->count; i++) {
        if (i != question && !is_among(words->items[i], "-B* --sysroot* -fuse-ld=* -specs=* --specs* -m32 -m64 -mx32"))
            continue;
        PUSH(&arena, process.arguments, words->items[i]);
        if (i + 1 < words->count &&
            is_among(words->items[i], "--print-prog-name --print-file-name -B --sysroot --specs"))
            PUSH(&arena, process.arguments, words->items[++i]);
    }
    if (process_run(&process) != 0)
        fail_with_status(EXIT_BAD_USAGE);
    arena_free(&arena);
}

bool answer_query(const Strings *words, size_t question) {
    const char *argument = words->items[question];
    if (!strcmp(argument, "--help") || !strcmp(argument, "-h")) {
        fputs(HELP, stdout);
    } else if (!strcmp(argument, "--version")) {
        // Meson knows a compiler with GCC's options by the last three words.
        puts("hunch " HUNCH_VERSION
             "\nIt takes GCC's options, and generates code with libgccjit from the Free Software Foundation.");
    } else if (!strcmp(argument, "--list-passes")) {
        pipeline_print_passes();
    } else if (is_among(argument, "-print-* --print-* -dumpmachine -dumpversion -dumpfullversion -dumpspecs")) {
        ask_toolchain(words, question);
    } else {
        return false;
    }
    return true;
}
