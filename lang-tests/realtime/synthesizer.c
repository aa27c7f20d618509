// A three-voice synthesizer with envelopes, a resonant filter and an echo.
#include "harness.h"

enum { SAW, SQUARE, TRIANGLE, HISS };
enum { ATTACK, DECAY, SUSTAIN, RELEASE };
typedef struct {
    uint32_t phase, pitch;
    int32_t level;
    int stage;
} Voice;
static Voice voices[3];
static uint8_t notes[3], gates;
static int32_t low, band, echo[64];
static uint32_t hiss = 1, echo_at, wobble;
static int16_t audio[12];

static int32_t amplify(int32_t x, int32_t gain) { return (int32_t)((int64_t)x * gain >> 15); }

static int32_t clip(int32_t x) { return x > 32767 ? 32767 : x < -32767 ? -32767 : x; }

static int32_t next_hiss(void) {
    hiss = hiss * 1664525 + 1013904223;
    return (int32_t)(hiss >> 16) - 32768;
}

static int32_t wave(int shape, uint32_t phase) {
    int32_t ramp = (int32_t)(phase >> 16) - 32768;
    switch (shape) {
    case SAW:
        return ramp;
    case SQUARE:
        return ramp < 0 ? -24000 : 24000;
    case TRIANGLE:
        return 2 * (ramp < 0 ? -ramp : ramp) - 32768;
    default:
        return next_hiss();
    }
}

static int32_t approach(int32_t x, int32_t goal, int32_t rate) { return x + amplify(goal - x, rate); }

static int32_t shape_level(Voice *v) {
    if (v->stage == ATTACK) {
        v->level = approach(v->level, 36000, 3000);
        if (v->level > 32000)
            v->stage = DECAY;
    } else if (v->stage == DECAY) {
        v->level = approach(v->level, 18000, 900);
        if (v->level < 19000)
            v->stage = SUSTAIN;
    } else if (v->stage == RELEASE)
        v->level = approach(v->level, 0, 500);
    return v->level;
}

static uint32_t pitch_of(int note) { return (uint32_t)(4096 + note % 12 * 310) << (8 + note / 12); }

static void press(int index) {
    Voice *v = &voices[index];
    bool down = gates >> index & 1;
    if (down && v->stage == RELEASE) {
        v->stage = ATTACK;
        v->pitch = pitch_of(notes[index]);
    } else if (!down)
        v->stage = RELEASE;
}

static int32_t play(Voice *v, int shape, int32_t bend) {
    v->phase += v->pitch + (uint32_t)amplify((int32_t)(v->pitch >> 8), bend);
    return amplify(wave(shape, v->phase), shape_level(v));
}

static int32_t resonate(int32_t x, int32_t cutoff) {
    low = clip(low + amplify(band, cutoff));
    band = clip(band + amplify(x - low - amplify(band, 12000), cutoff));
    return low;
}

static int32_t reverberate(int32_t x) {
    int32_t *cell = &echo[echo_at++ & 63], old = *cell;
    *cell = clip(x + amplify(old, 14000));
    return x + amplify(old, 9000);
}

static int32_t soften(int32_t x) {
    x = clip(x);
    return clip(x * 3 / 2 - amplify(amplify(x, x), x) / 2);
}

static void sense(void) {
    gates = (uint8_t)noise(0, 7);
    for (int i = 0; i < 3; i++)
        notes[i] = (uint8_t)noise(20, 100);
}

uint32_t task(void) {
    press(0);
    press(1);
    press(2);
    for (int i = 0; i < 12; i++) {
        int32_t swing = wave(TRIANGLE, wobble += 900000);
        int32_t sum =
            play(&voices[0], SAW, swing) + play(&voices[1], SQUARE, 0) + amplify(play(&voices[2], HISS, 0), 8000);
        audio[i] = (int16_t)soften(reverberate(resonate(sum / 2, 9000 + amplify(swing, 4000))));
    }
    return (uint32_t)(audio[3] + audio[11]);
}
