// Has nanovg turn shapes, curves and strokes into triangles, which go into the checksum and not onto a screen.
#include "../driver.h"

#include <nanovg.h>
typedef enum NVGtexture NVGtexture; // this copy of the library is compiled as C++
#include <nanovg.c>

static void absorb_paths(const NVGpath *paths, int count) {
    for (int i = 0; i < count; i++)
        absorb((uint64_t)paths[i].nfill << 32 | (uint64_t)paths[i].nstroke);
}

static void fill(void *user, NVGpaint *paint, NVGcompositeOperationState state, NVGscissor *scissor, float fringe,
                 const float *bounds, const NVGpath *paths, int count) {
    absorb_paths(paths, count);
}

static void stroke(void *user, NVGpaint *paint, NVGcompositeOperationState state, NVGscissor *scissor, float fringe,
                   float width, const NVGpath *paths, int count) {
    absorb_paths(paths, count);
}

static int succeed(void) { return 1; }
static float place(void) { return (float)pick_real(0, 500); }

static void add_shape(NVGcontext *canvas) {
    switch (pick(6)) {
    case 0:
        nvgRoundedRect(canvas, place(), place(), place(), place(), 8);
        break;
    case 1:
        nvgEllipse(canvas, place(), place(), place() / 4, place() / 4);
        break;
    case 2:
        nvgArc(canvas, place(), place(), place() / 3, 0, place() / 80, pick(2) ? NVG_CW : NVG_CCW);
        break;
    case 3:
        nvgRect(canvas, place(), place(), place(), place());
        break;
    default:
        nvgMoveTo(canvas, place(), place());
        for (uint32_t pieces = 2 + pick(8); pieces; pieces--)
            pick(2) ? nvgLineTo(canvas, place(), place())
                    : nvgBezierTo(canvas, place(), place(), place(), place(), place(), place());
    }
}

int main(void) {
    NVGparams renderer = {.edgeAntiAlias = 1, .renderFill = fill, .renderStroke = stroke};
    renderer.renderCreate = (void *)succeed;
    renderer.renderCreateTexture = (void *)succeed;
    renderer.renderViewport = (void *)succeed;
    NVGcontext *canvas = nvgCreateInternal(&renderer, NULL);
    nvgBeginFrame(canvas, 500, 500, 1);
    for (int shape = 0; shape < 6000; shape++) {
        nvgSave(canvas);
        nvgRotate(canvas, pick(4) ? 0 : place() / 100);
        nvgLineJoin(canvas, pick(3) ? NVG_MITER : NVG_ROUND);
        nvgLineCap(canvas, pick(3) ? NVG_BUTT : NVG_ROUND);
        nvgStrokeWidth(canvas, 1 + (float)pick(5));
        nvgBeginPath(canvas);
        add_shape(canvas);
        pick(2) ? nvgFill(canvas) : nvgStroke(canvas);
        nvgRestore(canvas);
    }
    return print_checksum();
}
