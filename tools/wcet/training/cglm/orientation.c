// Integrates a gyroscope's rates into a quaternion, and turns gravity by it.
#include "cglm.h"

uint32_t task(void) {
    versor attitude = {0, 0, 0, 1}, step;
    vec3 down = {0, 0, -1}, seen;
    for (int i = 0; i < 6; i++) {
        glm_quatv(step, 0.01f * glm_vec3_norm(readings + 3 * i), readings + 3 * i);
        glm_quat_mul(attitude, step, attitude);
    }
    glm_quat_normalize(attitude);
    glm_quat_rotatev(attitude, down, seen);
    return (int)(1000 * glm_vec3_dot(seen, readings));
}
