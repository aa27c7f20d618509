// Searches files line by line through the POSIX interface, which three projects implement.
#ifdef REGEX_SUPPORT
#include REGEX_SUPPORT
#endif
#include "../driver.h"
#include "patterns.h"
#include <sys/types.h>

#include REGEX_HEADER

int main(int count, char **arguments) {
    for (int file = 1; file < count; file++) {
        Pieces lines = load_lines(arguments[file]);
        for (size_t i = 0; i < LENGTH_OF(PATTERNS); i++) {
            regex_t pattern;
            regmatch_t groups[4];
            require(!regcomp(&pattern, PATTERNS[i], REG_EXTENDED | (i % 5 == 4 ? REG_ICASE : 0)), PATTERNS[i]);
            for (size_t line = 0; line < lines.count; line++)
                if (!regexec(&pattern, lines.items[line], i % 2 ? 1 : LENGTH_OF(groups), groups, 0))
                    absorb(groups[0].rm_so);
            regfree(&pattern);
        }
    }
    return print_checksum();
}
