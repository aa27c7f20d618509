// Samples a smooth path between set points.
#include "cglm.h"

uint32_t task(void) {
    vec3 place, last = {0, 0, 0};
    float length = 0;
    for (int i = 0; i < 16; i++) {
        float time = glm_ease_quad_inout(i / 15.0f);
        glm_vec3_smoothinterpc(readings, readings + 3, glm_ease_bounce_inout(time), place);
        place[2] += glm_bezier(time, readings[6], readings[7], readings[8], readings[9]);
        glm_vec3_clamp(place, -1.5f, 1.5f);
        length += glm_vec3_distance(place, last);
        glm_vec3_copy(place, last);
    }
    return (int)(100 * glm_clamp(length, 0, 50));
}
