// Stream TRIAD, a[i] = b[i] + scalar * c[i], twice: as a plain loop, and through the layers of a portability library
// (views, layouts, ranges and a forall that takes the body as a function). `hunch report` shows what makes them equal.
#include "../../include/target/hunch.h"

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1000 }; // the arrays fit the first-level cache, so memory does not hide the code

static void triad_plain(double *a, const double *b, const double *c, double scalar, long length) {
    for (long i = 0; i < length; i++)
        a[i] = b[i] + scalar * c[i];
}

typedef struct Layout {
    long offset, stride;
} Layout;

typedef struct View {
    double *data;
    Layout layout;
} View;

typedef struct Range {
    long begin, end;
} Range;

typedef struct Triad {
    View a, b, c;
    double scalar;
} Triad;

static inline long layout_index(const Layout *layout, long i) { return layout->offset + layout->stride * i; }
static inline double *view_at(const View *view, long i) { return view->data + layout_index(&view->layout, i); }
static inline double view_get(const View *view, long i) { return *view_at(view, i); }
static inline void view_set(const View *view, long i, double value) { *view_at(view, i) = value; }
static inline long range_size(const Range *range) { return range->end - range->begin; }
static inline long range_at(const Range *range, long position) { return range->begin + position; }

static inline void forall(const Range *range, void (*body)(const void *, long), const void *captured) {
    for (long position = 0; position < range_size(range); position++)
        body(captured, range_at(range, position));
}

static inline void triad_body(const void *captured, long i) {
    const Triad *triad = captured;
    view_set(&triad->a, i, view_get(&triad->b, i) + triad->scalar * view_get(&triad->c, i));
}

static void triad_layered(double *a, double *b, double *c, double scalar, long length) {
    Triad triad = {{a, {0, 1}}, {b, {0, 1}}, {c, {0, 1}}, scalar};
    Range range = {0, length};
    forall(&range, triad_body, &triad);
}

int main(int count, char **arguments) {
    static double a[LENGTH], b[LENGTH], c[LENGTH];
    long repeats = count > 1 ? atol(arguments[1]) : 50000;
    double plain = 0, layered = 0;
    for (int i = 0; i < LENGTH; i++) {
        b[i] = i;
        c[i] = i % 7;
    }

    HUNCH_REGION_BEGIN("plain");
    for (long repeat = 0; repeat < repeats; repeat++) {
        triad_plain(a, b, c, (double)repeat, LENGTH);
        plain += a[repeat % LENGTH];
    }
    HUNCH_REGION_END("plain");

    HUNCH_REGION_BEGIN("layered");
    for (long repeat = 0; repeat < repeats; repeat++) {
        triad_layered(a, b, c, (double)repeat, LENGTH);
        layered += a[repeat % LENGTH];
    }
    HUNCH_REGION_END("layered");

    printf("%.0f %.0f\n", plain, layered);
    return plain != layered;
}
