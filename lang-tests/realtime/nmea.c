// Parses a satellite receiver's position sentence, field by field.
#include "harness.h"

static char line[64];
static int cursor;
static bool is_bad;
static struct { int32_t seconds, latitude, longitude, satellites, altitude; } fix;

static int peek(void) { return line[cursor & 63]; }

static int take(void) {
    int c = peek();
    cursor++;
    return c;
}

static bool is_digit(int c) { return c >= '0' && c <= '9'; }

static bool accept(int c) {
    if (peek() != c)
        return false;
    take();
    return true;
}

static void expect(int c) {
    if (!accept(c))
        is_bad = true;
}

static int32_t digits(int count) {
    int32_t value = 0;
#pragma loopbound min 1 max 4
    for (int i = 0; i < count; i++) {
        int c = take();
        is_bad |= !is_digit(c);
        value = value * 10 + (c & 15);
    }
    return value;
}

static int32_t number(void) {
    int32_t value = 0;
    for (int i = 0; i < 5 && is_digit(peek()); i++)
        value = value * 10 + take() - '0';
    return value;
}

static int hex_digit(int c) { return is_digit(c) ? c - '0' : (c - 'A' + 10) & 15; }

static int32_t clock_time(void) {
    int32_t hours = digits(2), minutes = digits(2), seconds = digits(2);
    expect(',');
    return (hours * 60 + minutes) * 60 + seconds;
}

static int32_t angle(int degree_digits, int positive, int negative) {
    int32_t degrees = digits(degree_digits), minutes = digits(2);
    expect('.');
    int32_t value = degrees * 600000 + minutes * 10000 + digits(4);
    expect(',');
    if (accept(negative))
        value = -value;
    else
        expect(positive);
    expect(',');
    return value;
}

static int parity(int end) {
    int sum = 0;
#pragma loopbound min 0 max 62
    for (int i = 1; i < end && i < 63; i++)
        sum ^= line[i];
    return sum;
}

static void heading(void) {
    expect('$');
    expect('G');
    if (!accept('N'))
        expect('P');
    expect('G');
    expect('G');
    expect('A');
    expect(',');
}

static void trailer(void) {
    int sum = parity(cursor);
    expect('*');
    int high = hex_digit(take());
    is_bad |= high * 16 + hex_digit(take()) != sum;
}

static void sense(void) {
    memset(line, 0, sizeof line);
    int length =
        sprintf(line, "$GPGGA,%06d,%04d.%04d,%c,%05d.%04d,E,%d,%d", noise(0, 235959), noise(0, 8959), noise(0, 9999),
                noise(0, 1) ? 'N' : 'S', noise(0, 17959), noise(0, 9999), noise(0, 12), noise(-400, 18000));
    sprintf(line + length, "*%02X", parity(length));
    if (!noise(0, 5))
        line[noise(0, 40)] = 'x';
}

uint32_t task(void) {
    cursor = 0;
    is_bad = false;
    heading();
    fix.seconds = clock_time();
    fix.latitude = angle(2, 'N', 'S');
    fix.longitude = angle(3, 'E', 'W');
    fix.satellites = number();
    expect(',');
    fix.altitude = accept('-') ? -number() : number();
    trailer();
    return is_bad ? 0 : (uint32_t)(fix.seconds + fix.latitude + fix.longitude + fix.altitude);
}
