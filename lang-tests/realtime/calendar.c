// A clock's tick: civil dates, daylight saving, alarms and the text for its display.
#include "harness.h"

typedef struct {
    int year, month, day, hour, minute, second, weekday;
} Date;
static uint32_t seconds;
static char text[24];
static volatile uint8_t backup[7];

static bool divides(int n, int x) { return x % n == 0; }

static bool is_leap(int year) { return divides(4, year) && (!divides(100, year) || divides(400, year)); }

static int year_length(int year) { return 365 + is_leap(year); }

static int month_length(int year, int month) {
    return month == 2 ? 28 + is_leap(year) : 30 + ((month + month / 8) & 1);
}

static int split(uint32_t *rest, uint32_t unit) {
    int part = (int)(*rest % unit);
    *rest /= unit;
    return part;
}

static Date to_date(uint32_t time) {
    Date d = {.year = 2020, .month = 1};
    d.second = split(&time, 60);
    d.minute = split(&time, 60);
    d.hour = split(&time, 24);
    d.weekday = (int)((time + 3) % 7);
    int days = (int)time;
#pragma loopbound min 0 max 4
    while (days >= year_length(d.year))
        days -= year_length(d.year++);
#pragma loopbound min 0 max 11
    while (days >= month_length(d.year, d.month))
        days -= month_length(d.year, d.month++);
    d.day = days + 1;
    return d;
}

static bool is_past_last_sunday(const Date *d) { return d->day - d->weekday + 7 > month_length(d->year, d->month); }

static bool is_summer(const Date *d) {
    return d->month == 3    ? is_past_last_sunday(d)
           : d->month == 10 ? !is_past_last_sunday(d)
                            : d->month > 3 && d->month < 10;
}

static uint8_t to_decimal_code(int x) { return (uint8_t)(x / 10 * 16 + x % 10); }

static void keep(int index, int value) { backup[index] = to_decimal_code(value); }

static char *put_number(char *out, int value, int width, char after) {
#pragma loopbound min 2 max 4
    for (int i = width - 1; i >= 0; i--) {
        out[i] = (char)('0' + value % 10);
        value /= 10;
    }
    out[width] = after;
    return out + width + 1;
}

static void format(const Date *d) {
    char *out = put_number(text, d->year, 4, '-');
    out = put_number(out, d->month, 2, '-');
    out = put_number(out, d->day, 2, ' ');
    out = put_number(out, d->hour, 2, ':');
    out = put_number(out, d->minute, 2, ':');
    put_number(out, d->second, 2, 0);
}

static void save(const Date *d) {
    keep(0, d->second);
    keep(1, d->minute);
    keep(2, d->hour);
    keep(3, d->weekday);
    keep(4, d->day);
    keep(5, d->month);
    keep(6, d->year % 100);
}

static bool matches(int pattern, int value) { return pattern < 0 || pattern == value; }

static bool rings(const Date *d, int days, int hour, int minute) {
    return (days >> d->weekday & 1) && matches(hour, d->hour) && matches(minute, d->minute);
}

static void sense(void) { seconds = (uint32_t)noise(0, 126000000); }

uint32_t task(void) {
    Date universal = to_date(seconds);
    save(&universal);
    Date local = to_date(seconds + (is_summer(&universal) ? 7200 : 3600));
    format(&local);
    int alarms = rings(&local, 0x3e, 6, 30) + 2 * rings(&local, 0x41, 9, 0) + 4 * rings(&local, 0x7f, -1, 0);
    return (uint32_t)(alarms + text[9] * 8 + text[12] * 512 + backup[5]);
}
