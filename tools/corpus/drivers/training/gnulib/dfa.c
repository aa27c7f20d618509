// Counts matching lines, as grep does.
#include "support.h"

#include "../patterns.h"
#include <dfa.h>
#include <localeinfo.h>

void dfawarn(const char *message) {}
void dfaerror(const char *message) { abort(); }

int main(int count, char **arguments) {
    struct localeinfo locale;
    init_localeinfo(&locale);
    for (int file = 1; file < count; file++)
        for (size_t i = 0, length; i < LENGTH_OF(PATTERNS); i++) {
            char *text = load_file(arguments[file], &length), *end = text + length;
            struct dfa *automaton = dfaalloc();
            dfasyntax(automaton, &locale, RE_SYNTAX_POSIX_EGREP | (i % 5 == 4 ? RE_ICASE : 0), 0);
            dfaparse(PATTERNS[i], strlen(PATTERNS[i]), automaton);
            absorb(dfamust(automaton) != NULL);
            dfacomp(NULL, 0, automaton, true);
            idx_t lines = 0;
            bool needs_backtracking;
            while (text && text < end && (text = dfaexec(automaton, text, end, true, &lines, &needs_backtracking)))
                text = memchr(text + 1, '\n', end - text), absorb(lines);
            dfafree(automaton);
        }
    return print_checksum();
}
