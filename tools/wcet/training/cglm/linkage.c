// Follows the joints of an arm to its tip.
#include "cglm.h"

uint32_t task(void) {
    mat4 frame, back;
    vec3 tip;
    glm_mat4_identity(frame);
    for (int joint = 0; joint < 4; joint++) {
        glm_rotate_z(frame, readings[joint], frame);
        glm_translate(frame, readings + 4 + 3 * joint);
    }
    glm_mat4_copy(frame, back);
    glm_inv_tr(back);
    glm_mat4_mulv3(back, readings + 20, 1, tip);
    return (int)(100 * glm_vec3_norm(tip));
}
