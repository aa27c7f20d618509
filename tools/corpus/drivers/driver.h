// What the drivers share. A driver folds all that it computes into a checksum, and prints that.
#ifndef DRIVER_H
#define DRIVER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

static uint64_t driver_checksum, driver_random = 1;

static inline void absorb(uint64_t value) {
    driver_checksum = (driver_checksum << 7 | driver_checksum >> 57) + value * 0x9E3779B97F4A7C15U;
}

static inline void absorb_bytes(const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    for (uint64_t word; length >= sizeof word; next += sizeof word, length -= sizeof word) {
        memcpy(&word, next, sizeof word);
        absorb(word);
    }
    while (length--)
        absorb(*next++);
}

static inline void absorb_string(const char *string) { absorb_bytes(string, strlen(string)); }
static inline void absorb_real(double value) { absorb_bytes(&value, sizeof value); }

static inline int print_checksum(void) {
    printf("%016llx\n", (unsigned long long)driver_checksum);
    return 0;
}

static inline uint32_t pick(uint32_t limit) {
    driver_random = driver_random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((driver_random >> 32) * limit >> 32);
}

static inline double pick_real(double low, double high) { return low + (high - low) * pick(1U << 30) / (1U << 30); }

static inline void require(int holds, const char *what) {
    if (!holds) {
        dprintf(2, "failed: %s\n", what);
        exit(1);
    }
}

// The contents end in a NUL.
static inline void *load_file(const char *path, size_t *length) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    require(file && fseek(file, 0, SEEK_END) == 0, path ? path : "an input file is needed");
    size_t size = (size_t)ftell(file);
    char *bytes = calloc(size + 1, 1);
    rewind(file);
    require(bytes && fread(bytes, 1, size, file) == size, path);
    fclose(file);
    if (length)
        *length = size;
    return bytes;
}

typedef struct Pieces {
    char **items;
    size_t count;
} Pieces;

static inline Pieces load_pieces(const char *path, const char *separators) {
    size_t length;
    char *text = load_file(path, &length);
    Pieces pieces = {malloc((length / 2 + 1) * sizeof(char *)), 0};
    for (char *piece = strtok(text, separators); piece; piece = strtok(NULL, separators))
        pieces.items[pieces.count++] = piece;
    return pieces;
}

static inline Pieces load_lines(const char *path) { return load_pieces(path, "\n"); }
static inline Pieces load_words(const char *path) { return load_pieces(path, " \t\n.,;:()[]{}\"'`*=@"); }

#endif
