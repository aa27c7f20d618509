// Counts primes with a sieve, and sums some greatest common divisors.
long sieve(long *marks, long limit) {
    long i = 0;
    while (i < limit) {
        marks[i] = 0;
        i = i + 1;
    }
    long count = 0;
    i = 2;
    while (i < limit) {
        if (!marks[i]) {
            count = count + 1;
            long multiple = i * i;
            while (multiple < limit) {
                marks[multiple] = 1;
                multiple = multiple + i;
            }
        }
        i = i + 1;
    }
    return count;
}

long divisor(long a, long b) {
    if (b == 0 || a == b)
        return a;
    return divisor(b, a % b);
}

long run() {
    long marks[50000];
    long round = 0;
    long total = 0;
    while (round < 40) {
        total = total + sieve(marks, 50000 - round) + divisor(3000000000 * 7, round + 1);
        round = round + 1;
    }
    print(total);
    return 0;
}
