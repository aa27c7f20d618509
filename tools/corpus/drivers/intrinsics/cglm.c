// Animates a skeleton, and moves points by its joints: cglm FRAMES
#include "../driver.h"
#include <cglm/cglm.h>

enum { JOINTS = 64, POINTS = 256 };

static versor turns[JOINTS], steps[JOINTS];
static mat4 poses[JOINTS], inverses[JOINTS];
static vec4 points[POINTS];

static void pose_joints(void) {
    glm_mat4_identity(poses[0]);
    glm_mat4_identity(inverses[0]);
    for (int joint = 1; joint < JOINTS; joint++) {
        mat4 local;
        glm_quat_mul(turns[joint], steps[joint], turns[joint]);
        glm_quat_normalize(turns[joint]);
        glm_quat_mat4(turns[joint], local);
        glm_translate(local, points[joint]);
        glm_mat4_mul(poses[joint / 2], local, poses[joint]);
        glm_mat4_inv(poses[joint], inverses[joint]);
    }
}

static float move_points(void) {
    float total = 0;
    for (int i = 0; i < POINTS; i++) {
        vec4 moved, back;
        glm_mat4_mulv(poses[i % JOINTS], points[i], moved);
        glm_mat4_mulv(inverses[i / 4], moved, back);
        total += glm_vec4_distance(back, points[i]);
    }
    return total;
}

int main(int count, char **arguments) {
    require(count == 2, "cglm FRAMES");
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 4; axis++)
            points[i][axis] = axis < 3 ? pick_real(-1, 1) : 1;
    for (int joint = 0; joint < JOINTS; joint++) {
        glm_quat_identity(turns[joint]);
        glm_quatv(steps[joint], pick_real(0, 0.1), points[JOINTS + joint]);
    }
    double total = 0;
    for (int frame = atoi(arguments[1]); frame > 0; frame--) {
        pose_joints();
        total += move_points();
    }
    printf("%.3e\n", total); // compilers may fuse different multiplications and additions
    return 0;
}
