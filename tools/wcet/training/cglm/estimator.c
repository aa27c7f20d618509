// Updates the covariance of a filter with three states.
#include "cglm.h"

uint32_t task(void) {
    mat3 covariance, step, turned, gain;
    vec3 state = {1, 0, 0};
    glm_mat3_identity(covariance);
    memcpy(step, readings, sizeof step);
    for (int i = 0; i < 3; i++) {
        glm_mat3_transpose_to(step, turned);
        glm_mat3_mul(step, covariance, covariance);
        glm_mat3_mul(covariance, turned, covariance);
        glm_mat3_scale(covariance, 0.1f);
        glm_mat3_mulv(step, state, state);
        glm_vec3_muladds(readings + 9 + 3 * i, 0.5f, state);
    }
    glm_mat3_inv(covariance, gain);
    return (glm_mat3_trace(gain) > 1) + (int)glm_vec3_max(state);
}
