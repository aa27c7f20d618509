// Counts the primes up to a limit, and finds the longest Collatz chain that starts at one of them.
#include <stdio.h>
#include <stdlib.h>

static int chain_length(unsigned long number) {
    int length = 1;
    for (; number != 1; length++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return length;
}

int main(int count, char **arguments) {
    long limit = count > 1 ? atol(arguments[1]) : 2000000, primes = 0, best = 2;
    char *is_composite = limit >= 2 ? calloc((size_t)limit + 1, 1) : NULL;
    if (!is_composite) {
        fprintf(stderr, "usage: sieve [LIMIT]\n");
        return 1;
    }
    int longest = 0;
    for (long number = 2; number <= limit; number++) {
        if (is_composite[number])
            continue;
        for (long multiple = number * number; multiple <= limit; multiple += number)
            is_composite[multiple] = 1;
        int length = chain_length((unsigned long)number);
        if (length > longest) {
            longest = length;
            best = number;
        }
        primes++;
    }
    printf("%ld primes; the longest chain starts at %ld and has %d terms\n", primes, best, longest);
    free(is_composite);
    return 0;
}
