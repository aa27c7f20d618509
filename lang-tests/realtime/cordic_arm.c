// Inverse kinematics for a three-joint arm, on CORDIC rotations of several precisions.
#include "harness.h"

typedef struct {
    int32_t x, y, angle;
} Rotor;
static const int16_t ARCS[14] = {8192, 4836, 2555, 1297, 651, 326, 163, 81, 41, 20, 10, 5, 3, 1};
static int32_t goal[3], joints[3];
static volatile uint16_t servos[3];

static int32_t shifted(int32_t x, int n) { return x >> n; }

static int32_t unstretch(int32_t x) { return (int32_t)((int64_t)x * 19898 >> 15); }

static void nudge(Rotor *r, int i, bool forward) {
    int32_t dx = shifted(r->y, i), dy = shifted(r->x, i);
    if (forward) {
        r->x -= dx;
        r->y += dy;
        r->angle -= ARCS[i];
    } else {
        r->x += dx;
        r->y -= dy;
        r->angle += ARCS[i];
    }
}

static void flip(Rotor *r) {
    r->x = -r->x;
    r->y = -r->y;
    r->angle = (int16_t)(r->angle + 32768);
}

static Rotor cordic(Rotor r, bool measures, int steps) {
    if (measures ? r.x < 0 : r.angle > 16384 || r.angle < -16384)
        flip(&r);
#pragma loopbound min 6 max 14
    for (int i = 0; i < steps; i++)
        nudge(&r, i, measures ? r.y < 0 : r.angle >= 0);
    r.x = unstretch(r.x);
    r.y = unstretch(r.y);
    return r;
}

static Rotor polar(int32_t x, int32_t y, int steps) { return cordic((Rotor){x, y, 0}, true, steps); }

static Rotor reach(int32_t length, int32_t angle) { return cordic((Rotor){length, 0, (int16_t)angle}, false, 10); }

static int32_t square(int32_t x) { return x * x; }

static int32_t root(int32_t x) {
    int32_t result = 0;
    for (int bit = 14; bit >= 0; bit--)
        if (square(result | 1 << bit) <= x)
            result |= 1 << bit;
    return result;
}

static int32_t within(int32_t x, int32_t most) { return x > most ? most : x < -most ? -most : x; }

static int32_t corner(int32_t a, int32_t b, int32_t opposite) {
    int32_t along = within((square(a) + square(b) - square(opposite)) / (2 * b + 1), a);
    return polar(along, root(square(a) - square(along)), 12).angle;
}

static void slew(int joint, int32_t wanted, int32_t rate) {
    joints[joint] = within(joints[joint] + within(wanted - joints[joint], rate), 30000);
    servos[joint] = (uint16_t)(1500 + shifted(joints[joint], 6));
}

static bool would_collide(void) {
    Rotor upper = reach(4000, joints[1]), lower = reach(3500, joints[1] + joints[2]);
    return upper.y + lower.y < -2500 || polar(upper.x + lower.x, upper.y + lower.y, 6).x < 900;
}

static void sense(void) {
    for (int i = 0; i < 3; i++)
        goal[i] = noise(-4000, 4000);
}

uint32_t task(void) {
    Rotor base = polar(goal[0], goal[1], 14), line = polar(base.x, goal[2], 14);
    int32_t span = within(line.x, 7400);
    slew(0, base.angle, 900);
    slew(1, line.angle + corner(4000, span, 3500), 600);
    slew(2, corner(4000, 3500, span) - 32768, 1200);
    if (would_collide())
        slew(1, 16384, 600);
    return servos[0] + servos[1] * 3u + servos[2] * 7u;
}
