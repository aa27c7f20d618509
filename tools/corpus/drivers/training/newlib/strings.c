// Searches, compares and copies the lines of a text.
#include "support.h"
#include <fnmatch.h>
#include <strings.h>

int main(int count, char **arguments) {
    Pieces lines = load_lines(arguments[1]), words = load_words(arguments[1]);
    char copy[512], *rest;
    for (size_t i = 1; i < lines.count; i++) {
        const char *line = lines.items[i], *word = words.items[pick(words.count)];
        absorb(!strstr(line, word) + !strcasestr(line, word) + !memmem(line, strlen(line), word, strlen(word)));
        absorb(!strchr(line, ',') + !strrchr(line, '/') + !memchr(line, '(', strlen(line)) + !strpbrk(line, "<>&"));
        absorb(strspn(line, " \t") + strcspn(line, ".;") + strnlen(line, 60) + !fnmatch("*[Cc]opy*", line, 0));
        absorb(strcmp(line, lines.items[i - 1]) + strncmp(line, "  ", 2) + strcasecmp(word, "license"));
        strlcpy(copy, line, 200);
        strncat(strcat(copy, " "), word, 20);
        memmove(copy + 4, copy, strlen(copy) + 1);
        for (char *token = strtok_r(copy, " ,", &rest); token; token = strtok_r(NULL, " ,", &rest))
            absorb(*token);
        absorb(*strncpy(copy, word, 24));
    }
    return print_checksum();
}
