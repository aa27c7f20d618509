// Bodies that attract each other, in three dimensions.
#include "kernel.h"

static void advance(int n, double (*place)[3], double (*speed)[3], const double *mass) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double apart[3], square = 0.01;
            for (int axis = 0; axis < 3; axis++) {
                apart[axis] = place[j][axis] - place[i][axis];
                square += apart[axis] * apart[axis];
            }
            double pull = 1e-4 * mass[j] / (square * sqrt(square));
            for (int axis = 0; axis < 3; axis++)
                speed[i][axis] += pull * apart[axis];
        }
    for (int i = 0; i < n; i++)
        for (int axis = 0; axis < 3; axis++)
            place[i][axis] += 1e-4 * speed[i][axis];
}

int main(void) {
    int n = at_run_time(200);
    double *place = random_doubles(3 * n), *speed = random_doubles(3 * n), *mass = random_doubles(n);
    for (int round = 0; round < 500; round++)
        advance(n, (double(*)[3])place, (double(*)[3])speed, mass);
    return print_sum(place, 3 * n);
}
