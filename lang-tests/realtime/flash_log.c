// A key-value log in flash pages: looks keys up, appends records and collects garbage.
#include "harness.h"

enum { SLOTS = 12, ERASED = 0xffff };
static uint16_t pages[2][SLOTS * 3];
static volatile uint32_t controller;
static int active, requests[3][2];
static uint32_t erasures;

static void command(uint32_t code) { controller = code; }

static void await_ready(int polls) {
#pragma loopbound min 1 max 20
    for (int i = 0; i < polls; i++)
        if (controller & 0x80)
            break;
}

static void unlock(void) {
    command(0x45);
    command(0x2a);
}

static uint16_t read_word(int page, int slot, int word) { return pages[page][slot * 3 + word]; }

static void program_word(int page, int slot, int word, int value) {
    command(1);
    pages[page][slot * 3 + word] &= (uint16_t)value;
    await_ready(3);
}

static void erase(int page) {
    unlock();
    command(2);
    memset(pages[page], 0xff, sizeof pages[page]);
    await_ready(20);
    command(0);
    erasures++;
}

static uint16_t seal(int key, int value) { return (uint16_t)((key * 31 + value) ^ 0x5a5a) & 0x7fff; }

static bool is_free(int page, int slot) { return read_word(page, slot, 0) == ERASED; }

static bool is_valid(int page, int slot) {
    return read_word(page, slot, 2) == seal(read_word(page, slot, 0), read_word(page, slot, 1));
}

static int find(int page, int key) {
    for (int slot = SLOTS - 1; slot >= 0; slot--)
        if (read_word(page, slot, 0) == key && is_valid(page, slot))
            return slot;
    return -1;
}

static int first_free(int page) {
    for (int slot = 0; slot < SLOTS; slot++)
        if (is_free(page, slot))
            return slot;
    return -1;
}

static void write_record(int page, int slot, int key, int value) {
    unlock();
    program_word(page, slot, 0, key);
    program_word(page, slot, 1, value);
    program_word(page, slot, 2, seal(key, value));
    command(0);
}

static int look_up(int key, int fallback) {
    int slot = find(active, key);
    return slot < 0 ? fallback : read_word(active, slot, 1);
}

static void collect(void) {
#pragma marker collection
    erase(!active);
    int next = 0;
    for (int key = 0; key < 5; key++) {
        int value = look_up(key, -1);
        if (value >= 0)
            write_record(!active, next++, key, value);
    }
    active = !active;
}

static void store(int key, int value) {
    if (look_up(key, -1) == value)
        return;
    if (first_free(active) < 0)
        collect();
    write_record(active, first_free(active), key, value);
}

static void sense(void) {
    if (!erasures)
        erase(0);
    for (int i = 0; i < 3; i++) {
        requests[i][0] = noise(0, 3);
        requests[i][1] = noise(0, 999);
    }
}

uint32_t task(void) {
#pragma marker period
    for (int i = 0; i < 3; i++)
        store(requests[i][0], requests[i][1]);
    store(4, (look_up(4, 0) + 1) & 0xfff);
#pragma flowrestriction 1 * collection <= 1 * period
    return (uint32_t)(look_up(0, 7) + look_up(1, 9)) + erasures;
}
