// Tests a ray against triangles, and spheres against a box.
#include "cglm.h"

uint32_t task(void) {
    vec3 box[2] = {{-1, -1, -1}, {1, 1, 1}};
    uint32_t hits = 0;
    float distance;
    for (int i = 0; i < 12; i++)
        hits += glm_ray_triangle(readings, readings + 3, readings + i, readings + i + 4, readings + i + 8, &distance);
    for (int i = 0; i < 4; i++)
        hits += glm_aabb_sphere(box, (vec4){readings[i], readings[i + 1], readings[i + 2], 0.5f});
    return hits + glm_aabb_point(box, readings) + (int)glm_aabb_radius(box);
}
