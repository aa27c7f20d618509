// Finds the word that is closest to another by edit distance.
#include "common.h"

enum { WORDS = 40, LONGEST = 12 };
static char words[WORDS][LONGEST + 1];

static int smaller(int a, int b) { return a < b ? a : b; }

static int length_of(const char *word) {
    if (word == NULL)
        return -1;
    int length = 0;
    while (word[length] != '\0')
        length++;
    return length;
}

static int distance(const char *a, const char *b) {
    int row[LONGEST + 1], width = length_of(b);
    if (width < 0)
        give_up("a word is missing");
    for (int j = 0; j <= width; j++)
        row[j] = j;
    for (; *a != '\0'; a++)
        for (int j = 1, diagonal = row[0]++; j <= width; j++) {
            int above = row[j];
            row[j] = *a == b[j - 1] ? diagonal : 1 + smaller(diagonal, smaller(above, row[j - 1]));
            diagonal = above;
        }
    return row[width];
}

static void suggest(const char *word) {
    int best = -1, least = 99;
    for (int i = 0; i < WORDS; i++) {
        int edits = distance(word, words[i]);
        if (edits == 0)
            return;
        if (edits < least)
            best = i, least = edits;
    }
    if (best < 0)
        give_up("there are no words");
    printf("%s: %s, %d edits away\n", word, words[best], least);
}

int main(void) {
    for (int i = 0; i < WORDS; i++)
        for (int j = 0, length = 4 + (int)random_below(8); j < length; j++)
            words[i][j] = (char)('a' + random_below(12));
    suggest("cabbage");
    suggest("fiddle");
    suggest("deckle");
    return 0;
}
