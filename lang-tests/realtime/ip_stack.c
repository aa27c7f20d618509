// Answers ARP, ping and UDP requests in a small network stack.
#include "harness.h"

static uint8_t packet[96];
static int size;
static struct {
    uint32_t address;
    uint16_t station, age;
} neighbours[4];
static uint16_t statistics[6];
enum { OWN_ADDRESS = 0x0a000007 };

static uint32_t get16(int at) { return (uint32_t)packet[at] << 8 | packet[at + 1]; }

static uint32_t get32(int at) { return get16(at) << 16 | get16(at + 2); }

static void put16(int at, uint32_t value) {
    packet[at] = (uint8_t)(value >> 8);
    packet[at + 1] = (uint8_t)value;
}

static void put32(int at, uint32_t value) {
    put16(at, value >> 16);
    put16(at + 2, value);
}

static uint32_t fold(uint32_t sum) {
    sum = (sum & 0xffff) + (sum >> 16);
    return (sum + (sum >> 16)) & 0xffff;
}

static uint32_t sum_words(int at, int length) {
    uint32_t sum = 0;
#pragma loopbound min 0 max 31
    for (int i = 0; i < length; i += 2)
        sum += get16(at + i);
    return fold(sum);
}

static void seal(int field, int at, int length, uint32_t extra) {
    put16(field, 0);
    put16(field, ~fold(sum_words(at, length) + extra));
}

static void exchange(int a, int b, int length) {
#pragma loopbound min 2 max 10
    for (int i = 0; i < length; i++) {
        uint8_t kept = packet[a + i];
        packet[a + i] = packet[b + i];
        packet[b + i] = kept;
    }
}

static uint32_t count(int event) { return ++statistics[event]; }

static void learn(uint32_t address, uint32_t station) {
    int slot = 0;
    for (int i = 0; i < 4; i++)
        if (neighbours[i].address == address || neighbours[i].age++ > neighbours[slot].age)
            slot = i;
    neighbours[slot].address = address;
    neighbours[slot].station = (uint16_t)station;
    neighbours[slot].age = 0;
}

static uint32_t answer_arp(void) {
    learn(get32(28), get16(26));
    if (get32(38) != OWN_ADDRESS)
        return count(0);
    put16(20, 2);
    exchange(22, 32, 10);
    exchange(0, 6, 6);
    return count(1);
}

static void turn_around(void) {
    put32(30, get32(26));
    put32(26, OWN_ADDRESS);
    put16(22, 64 << 8 | packet[23]);
    seal(24, 14, 20, 0);
    exchange(0, 6, 6);
}

static uint32_t answer_ping(void) {
    put16(34, 0);
    seal(36, 34, size - 34, 0);
    turn_around();
    return count(2);
}

static uint32_t pseudo_header(void) { return sum_words(26, 8) + 17 + get16(38); }

static uint32_t answer_udp(void) {
    if (get16(40) && fold(sum_words(34, size - 34) + pseudo_header()) != 0xffff)
        return count(3);
    exchange(34, 36, 2);
    put32(42, get32(42) + 1);
    turn_around();
    seal(40, 34, size - 34, pseudo_header());
    return count(4);
}

static void sense(void) {
    size = 2 * noise(23, 48);
    for (int i = 0; i < 96; i++)
        packet[i] = (uint8_t)noise(0, 255);
    put16(12, noise(0, 3) ? 0x800 : 0x806);
    packet[23] = noise(0, 1) ? 1 : 17;
    put32(30, OWN_ADDRESS);
    put32(38, OWN_ADDRESS);
    seal(24, 14, 20, 0);
    seal(40, 34, size - 34, pseudo_header());
}

uint32_t task(void) {
    if (get16(12) == 0x806)
        return answer_arp();
    if (sum_words(14, 20) != 0xffff || get32(30) != OWN_ADDRESS)
        return count(5);
    learn(get32(26), get16(10));
    uint32_t replies = packet[23] == 1 ? answer_ping() : answer_udp();
    return replies + get16(24);
}
