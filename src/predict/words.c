// Cuts names into words, and hashes them. `xmalloc_failed` and `MallocFailed` share "fail".
#include "schema.h"

#include <math.h>
#include <string.h>

enum { LONGEST_WORD = 16, STEM = 4, MOST_WORDS = 32 };

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// Stored models and samples hold these keys, so the hash never changes.
static void add_key(WordList *list, uint32_t role, const char *word, size_t length, char mark) {
    uint32_t hash = (0x811C9DC5U ^ (unsigned char)mark) * 0x01000193U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)(word[i] | (is_upper(word[i]) ? 0x20 : 0))) * 0x01000193U;
    uint32_t column = (hash >> WORD_ROLE_BITS << WORD_ROLE_BITS) | role;
    for (size_t i = list->row_start; i < list->entries.count; i++)
        if (list->entries.items[i].column == column)
            return;
    if (list->counts[role] < MOST_WORDS) {
        list->counts[role]++;
        PUSH(list->arena, list->entries, ((Entry){list->row, column, 0}));
    }
}

void add_name_words(WordList *list, uint32_t role, const char *name, size_t length) {
    for (size_t i = 0; i < length;) {
        size_t start = i;
        while (i < length && is_upper(name[i]) && (i == start || i + 1 == length || !is_lower(name[i + 1])))
            i++;
        for (bool is_one_word = i <= start + 1; is_one_word && i < length && is_lower(name[i]);)
            i++;
        if (i == start)
            i++;
        else if (i - start <= LONGEST_WORD)
            add_key(list, role, name + start, MINIMUM(i - start, STEM), 0);
        if (i - start > STEM)
            add_key(list, role, name + i - STEM, STEM, '$');
    }
}

void add_phrase_words(WordList *list, const char *phrase, const char *const *markers, const int *roles) {
    int role = -1;
    for (size_t length; phrase && *phrase; phrase += length + (phrase[length] == ' ')) {
        length = strcspn(phrase, " ");
        if (length && phrase[length - 1] == ':') {
            size_t i = 0;
            while (markers[i] && strncmp(markers[i], phrase, length) != 0)
                i++;
            role = roles[i];
        } else if (role >= 0) {
            add_name_words(list, (uint32_t)role, phrase, length);
        }
    }
}

void add_number_word(WordList *list, uint32_t role, Int128 value) {
    if (value >= -1 && value <= UINT8_MAX) {
        char digits[8];
        add_key(list, role, digits, (size_t)snprintf(digits, sizeof digits, "%d", (int)value), '#');
    }
}

// A role's words are summed, and many of them must not shout down a few.
void finish_words(WordList *list) {
    for (; list->row_start < list->entries.count; list->row_start++) {
        Entry *entry = &list->entries.items[list->row_start];
        entry->value = 1 / sqrtf(list->counts[entry->column & ((1U << WORD_ROLE_BITS) - 1)]);
    }
    memset(list->counts, 0, sizeof list->counts);
    list->row++;
}

enum { ROLE_EQUAL = 2, ROLE_UNEQUAL, ROLE_THEN = 8, ROLE_OTHERWISE, ROLE_CASE };

void add_edge_words(WordList *list, const Instruction *ending, uint32_t edge, const SwitchCase *first_case) {
    static const char *const MARKERS[] = {
        "zero:", "nonzero:", "equal:", "unequal:", "less:", "more:", "true:", "false:", "then:", NULL};
    static const int OWN[] = {0, 1, ROLE_EQUAL, ROLE_UNEQUAL, 4, 5, 6, 7, ROLE_THEN, -1};
    static const char *const AHEAD[] = {"then:", NULL};
    const Edge *edges = ending->exit.edges;
    if (ending->opcode == OP_SWITCH) {
        add_phrase_words(list, edges[edge].words, AHEAD, (const int[]){ROLE_CASE, -1});
        if (first_case)
            add_number_word(list, ROLE_CASE, first_case->low);
    } else {
        add_phrase_words(list, edges[edge].words, MARKERS, OWN);
        add_phrase_words(list, edges[!edge].words, AHEAD, (const int[]){ROLE_OTHERWISE, -1});
        Test test = edge_test(ending, edge);
        if (test.relation <= OP_NOT_EQUAL && constant_kind(test.right) != CONSTANT_IS_ZERO &&
            test.right->opcode == OP_CONSTANT && ir_is_integer(test.right->type))
            add_number_word(list, test.relation == OP_EQUAL ? ROLE_EQUAL : ROLE_UNEQUAL, test.right->number.integer);
    }
    finish_words(list);
}
