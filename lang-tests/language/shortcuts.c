// Narrowed and paired tests, copies of one word, early looks at strings and values saved around rare calls mean the same.
#include "expect.h"
#include <stdint.h>

#define APART __attribute__((noinline))

APART int same_bytes(const uint8_t *a, const uint8_t *b) { return *a == *b ? *a + 300 : -1; }
APART int mixed_signs(const int8_t *a, const uint8_t *b) { return *a == *b; }
APART int out_of_range(const uint8_t *a) { return *a == 256 + 7 || *a < -1; }
APART int as_unsigned(const int8_t *a) { return (unsigned)*a > 200u; }

APART int is_blank(const char *text) { return *text == ' ' || *text == '\t' ? 7 : text[1]; }
// The second test sees another value.
APART int changes_between(char *text, char *other) { return *text != 'a' && (*other = 'b', *text != 'b'); }

APART uint32_t read_word(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

APART void *slide(char *bytes) { return memmove(bytes + 1, bytes, 8); }

APART uint32_t bits_after_store(float *real) {
    uint32_t bits;
    *real = 1;
    memcpy(&bits, real, sizeof bits);
    *real = 2;
    return bits;
}

APART void repeat(uint8_t *out, size_t distance, size_t length) {
    for (const uint8_t *from = out - distance; length--;)
        *out++ = *from++;
}

APART int find(const char *const *words, int count, const char *word) {
    for (int i = 0; i < count; i++)
        if (!strcmp(words[i], word))
            return i;
    return -1;
}

APART int count_prefixes(const char *const *words, int count, const char *word, size_t length) {
    int found = 0;
    for (int i = 0; i < count; i++)
        found += memcmp(words[i], word, length) == 0;
    return found;
}

APART int sum_orders(const char *const *words, int count, const char *word) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += strcmp(words[i], word) < 0;
    return sum;
}

APART int is_operator(int c) { return strchr("+-*/\xE9", c) != NULL; }
APART int is_vowel(int c) { return !!memchr("aeiouy", c, 5); }
APART long position_of(int c) { const char *at = strchr("abc", c); return at ? *at : -1; }

typedef struct { long items[4], count, flushed; } Queue;

APART void flush(Queue *queue) {
    while (queue->count)
        queue->flushed += queue->items[--queue->count];
}

void (*when_full)(Queue *) = flush;

APART long add(Queue *queue, long a, long b, long c) {
    if (__builtin_expect(queue->count == 4, 0))
        when_full(queue);
    queue->items[queue->count++] = a * b + c;
    return a - b - c;
}

int main(void) {
    uint8_t high[] = {0xF0, 0xF0, 7};
    EXPECT(same_bytes(LATE(high + 0), high + 1) == 540 && same_bytes(LATE(high + 0), high + 2) == -1);
    EXPECT(!mixed_signs(LATE((int8_t *)high), high) && mixed_signs(LATE((int8_t *)high + 2), high + 2));
    EXPECT(!out_of_range(LATE(high + 2)) && as_unsigned(LATE((int8_t *)"\x80")) && !as_unsigned(LATE((int8_t *)"\x7F")));

    char letter[] = "m";
    EXPECT(is_blank(LATE(" x")) == 7 && is_blank(LATE("\tx")) == 7 && is_blank(LATE("!x")) == 'x');
    EXPECT(!changes_between(letter, LATE(letter + 0)));

    char bytes[] = "\1\2\3\4\5\6\7\10\11";
    float real;
    EXPECT(read_word(LATE(bytes + 1)) == 0x05040302 && bits_after_store(LATE(&real)) == 0x3F800000);
    EXPECT(slide(LATE(bytes + 0)) == bytes + 1 && !strcmp(bytes, "\1\1\2\3\4\5\6\7\10"));
    uint8_t window[41] = "abc";
    repeat(window + 3, LATE(2u), LATE(37u));
    EXPECT(window[38] == 'c' && window[39] == 'b' && !window[40]);

    const char *words[] = {"", "apple", "\xE9t\xE9", "apricot"}, *nowhere[] = {LATE((const char *)16)};
    EXPECT(is_operator(LATE('*')) && is_operator(LATE(0)) && is_operator(LATE(-23)) && is_operator(LATE(256 + '+')));
    EXPECT(!is_operator(LATE(',')) && is_vowel(LATE('u')) && !is_vowel(LATE('y')) && !is_vowel(LATE(0)));
    EXPECT(position_of(LATE('b')) == 'b' && position_of(LATE('d')) == -1);
    EXPECT(find(words, LATE(4), LATE("apricot")) == 3 && find(words, LATE(4), LATE("")) == 0);
    EXPECT(find(words, LATE(4), LATE("\xE9t\xE9")) == 2 && find(words, LATE(4), LATE("ap")) == -1);
    EXPECT(count_prefixes(words + 1, LATE(3), "apse", LATE(2u)) == 2 && count_prefixes(words, LATE(4), "z", LATE(0u)) == 4);
    EXPECT(count_prefixes(nowhere, LATE(1), "z", LATE(0u)) == 1);
    EXPECT(sum_orders(words, LATE(4), LATE("b")) == 3);

    Queue queue = {0};
    long sum = 0;
    for (long i = 0; i < LATE(10); i++)
        sum = 2 * sum + add(&queue, i, i + 1, LATE(5));
    EXPECT(sum == -6138 && queue.flushed == 208 && queue.count == 2);
    return 0;
}
