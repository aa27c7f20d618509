// Commands are split as a shell would split them, but no shell runs them.
#include "measure/measure.h"

#include <ctype.h>
#include <string.h>

typedef struct Splitter {
    const char *next;
    char *output;
    Strings words;
    bool is_unclosed;
    const char *shell_operator, *special; // the first word that is an operator, and that a shell would have changed
} Splitter;

static void read_quoted(Splitter *splitter, char quote) {
    while (*splitter->next && *splitter->next != quote) {
        const char *next = splitter->next;
        splitter->next += quote == '"' && *next == '\\' && next[1] && strchr("\"\\$`", next[1]);
        *splitter->output++ = *splitter->next++;
    }
    splitter->is_unclosed = !*splitter->next;
    splitter->next += !splitter->is_unclosed;
}

// Inside a word these characters are more often meant for the program, as in -DLIST=a;b.
static bool is_operator_at(const char *start, const char *place) {
    bool starts_word = place == start + strspn(start, "0123456789");
    bool ends_word = !place[1] || isspace((unsigned char)place[1]);
    return strchr("|&;<>", *place) && (starts_word || ends_word || starts_with(place, "&&"));
}

static void read_word(Splitter *splitter) {
    const char *start = splitter->next, *word = splitter->output;
    while (*splitter->next && !isspace((unsigned char)*splitter->next)) {
        const char *place = splitter->next++;
        if (*place == '"' || *place == '\'') {
            read_quoted(splitter, *place);
        } else if (*place == '\\' && *splitter->next) {
            *splitter->output++ = *splitter->next++;
        } else {
            if (!splitter->shell_operator && is_operator_at(start, place))
                splitter->shell_operator = word;
            if (!splitter->special && (strchr("|&;<>$`*", *place) || (*place == '~' && place == start)))
                splitter->special = word;
            *splitter->output++ = *place;
        }
    }
    *splitter->output++ = '\0';
}

static Splitter split(Arena *arena, const char *text) {
    Splitter splitter = {.next = text, .output = arena_allocate(arena, strlen(text) + 1)};
    while (*(splitter.next += strspn(splitter.next, " \t\r\n\f\v"))) {
        PUSH(arena, splitter.words, splitter.output);
        read_word(&splitter);
    }
    return splitter;
}

Strings words_split(Arena *arena, const char *text) { return split(arena, text).words; }

Strings words_of_command(Arena *arena, const char *place, const char *text) {
    Splitter splitter = split(arena, text);
    if (!splitter.words.count)
        fail_usage("%s: the command is empty", place);
    if (splitter.is_unclosed)
        fail_usage("%s: a quote is not closed in: %s", place, text);
    if (splitter.shell_operator)
        fail_usage("%s takes one command, which no shell sees, so '%s' cannot work; quote it, or write sh -c '...'",
                   place, splitter.shell_operator);
    if (splitter.special)
        diagnose(SEVERITY_WARNING, (Location){0},
                 "%s: no shell sees the command, so '%s' is passed as it is; quote it, or write sh -c '...'", place,
                 splitter.special);
    return splitter.words;
}

bool words_equal(Strings left, Strings right) {
    for (size_t i = 0; i < left.count && left.count == right.count; i++)
        if (strcmp(left.items[i], right.items[i]) != 0)
            return false;
    return left.count == right.count;
}

void words_append(Arena *arena, Strings *to, Strings words) {
    for (size_t i = 0; i < words.count; i++)
        PUSH(arena, *to, words.items[i]);
}

const char *replace_all(Arena *arena, const char *text, const char *name, const char *value) {
    const char *found = strstr(text, name);
    return found ? arena_format(arena, "%.*s%s%s", (int)(found - text), text, value,
                                replace_all(arena, found + strlen(name), name, value))
                 : text;
}
