// Types lines into readline, with corrections, searches and completions, and expands history references.
#include "../driver.h"
#include <history.h>
#include <readline.h>

static const char *const EMACS_EDITS[] = {"",
                                          "",
                                          "",
                                          "\177\177",
                                          "\001sudo \005",
                                          "\027word",
                                          "\033b\033b\013\031",
                                          "\002\002\024",
                                          "\025\020\020",
                                          "\025\022the\005",
                                          "\033b\033u",
                                          " lic\t",
                                          "\033[D\033[Dx\033[3~",
                                          "\037",
                                          " \033.",
                                          "\0333\002\033d",
                                          " pro\t\t"};
static const char *const VI_EDITS[] = {"", "\033bbcwnew", "\0330dwA", "\033kk", "\0330fexp", "\033bywPu", "\0333h~rq"};
static const char *const REFERENCES[] = {"!!", "echo !$ !-2:1", "!?the?:s/the/a/", "!-3:0-2 'quoted !' done", "ls -l"};
static Pieces words;
static char keys[512], *next_key;

static int read_key(FILE *stream) { return *next_key ? *next_key++ : '\n'; }
static int has_key(void) { return *next_key != 0; }

static char *complete_word(const char *prefix, int is_continued) {
    static size_t next;
    for (next = is_continued ? next : 0; next < 2000;)
        if (!strncmp(words.items[next++], prefix, strlen(prefix)))
            return strdup(words.items[next - 1]);
    return NULL;
}

int main(int count, char **arguments) {
    Pieces lines = load_lines(arguments[1]);
    words = load_words(arguments[1]);
    rl_outstream = fopen("/dev/null", "w");
    rl_getc_function = read_key;
    rl_input_available_hook = has_key;
    rl_completion_entry_function = complete_word;
    rl_terminal_name = "xterm";
    setenv("INPUTRC", arguments[2], 1);
    stifle_history(200);
    for (size_t i = 0; i < lines.count; i++) {
        int uses_vi = i > lines.count * 4 / 5;
        rl_variable_bind("editing-mode", uses_vi ? "vi" : "emacs");
        snprintf(next_key = keys, sizeof keys, "%.200s%s", lines.items[i],
                 uses_vi ? VI_EDITS[pick(LENGTH_OF(VI_EDITS))] : EMACS_EDITS[pick(LENGTH_OF(EMACS_EDITS))]);
        char *line = readline("user@host:~$ "), *expanded;
        require(line != NULL, keys);
        absorb_string(line);
        add_history(line);
        absorb(history_expand(strcpy(keys, REFERENCES[i % LENGTH_OF(REFERENCES)]), &expanded));
    }
    return print_checksum();
}
