// A maintenance console: splits a command line, runs it and formats the answer.
#include "harness.h"

static char line[24], answer[64];
static int starts[4], word_count, answer_length;
static int settings[8];

static bool is_space(int c) { return c == ' ' || c == '\t'; }

static int lower(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

static void split(void) {
    word_count = 0;
    bool in_word = false;
    for (int i = 0; i < 23; i++) {
        if (is_space(line[i]))
            line[i] = 0;
        if (line[i] && !in_word && word_count < 4)
            starts[word_count++] = i;
        in_word = line[i];
    }
}

static const char *word(int index) { return index < word_count ? line + starts[index] : ""; }

static bool equals(const char *typed, const char *name) {
#pragma loopbound min 0 max 6
    while (*name && lower(*typed) == *name) {
        typed++;
        name++;
    }
    return !*name && !*typed;
}

static int digit_value(int c) {
    return c >= '0' && c <= '9' ? c - '0' : lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : 99;
}

static int parse(const char *text, int base) {
    int value = 0;
    for (int i = 0; i < 5 && digit_value(text[i]) < base; i++)
        value = value * base + digit_value(text[i]);
    return value;
}

static void put(int c) {
    if (answer_length < 63)
        answer[answer_length++] = (char)c;
}

static void print(const char *text) {
#pragma loopbound min 0 max 12
    while (*text)
        put(*text++);
}

static void print_number(unsigned value, unsigned base, int width) {
    char digits[8];
#pragma loopbound min 1 max 6
    for (int i = 0; i < width; i++) {
        digits[i] = "0123456789abcdef"[value % base];
        value /= base;
    }
#pragma loopbound min 1 max 6
    while (width > 0)
        put(digits[--width]);
}

static void end_line(void) {
    put('\r');
    put('\n');
}

static void show(int index) {
    print("setting ");
    print_number((unsigned)index, 10, 1);
    put('=');
    print_number((unsigned)settings[index], 10, 5);
    end_line();
}

static void dump(int first) {
    for (int i = 0; i < 4; i++) {
        print_number((unsigned)settings[(first + i) & 7], 16, 4);
        put(' ');
    }
    end_line();
}

static void run(void) {
    const char *verb = word(0);
    if (equals(verb, "get"))
        show(parse(word(1), 10) & 7);
    else if (equals(verb, "set")) {
        int index = parse(word(1), 10) & 7;
        settings[index] = parse(word(2), 10);
        show(index);
    } else if (equals(verb, "dump"))
        dump(parse(word(1), 16));
    else if (equals(verb, "reset")) {
        memset(settings, 0, sizeof settings);
        print("done");
        end_line();
    } else {
        print("unknown");
        end_line();
    }
}

static void sense(void) {
    static const char *const VERBS[] = {"GET", "set", "Dump", "reset", "resets"};
    memset(line, 0, sizeof line);
    sprintf(line, "%s  %d %d", VERBS[noise(0, 4)], noise(0, 9), noise(0, 99999));
}

uint32_t task(void) {
    answer_length = 0;
    split();
    run();
    print("> ");
    return (uint32_t)(answer_length * 256 + answer[answer_length / 2]);
}
