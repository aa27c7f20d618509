// A pivot in rational arithmetic takes a hundred times as long as one in floating point, so that finds a basis first.
// In a deep nest the counts span more digits than it has, and it stalls. But the worst path changes little with the
// loops' bounds, so it then starts from the same problem with small bounds, and raises them step by step.
#include "solver.h"

#include "support/support.h"

#include <math.h>

enum { STAGES = 4, SPARE_ITERATIONS = 500 };

// It needs about one iteration for every two rows.
static bool find_optimal_basis(glp_prob *problem) {
    glp_smcp parameters;
    glp_init_smcp(&parameters);
    parameters.msg_lev = GLP_MSG_OFF;
    parameters.it_lim = glp_get_num_rows(problem) + SPARE_ITERATIONS;
    glp_scale_prob(problem, GLP_SF_AUTO);
    return glp_simplex(problem, &parameters) == 0 && glp_get_status(problem) == GLP_OPT;
}

// The same power of every factor and limit keeps the proportions of their products.
static void raise_to_power(glp_prob *problem, double power) {
    Arena arena = {0};
    int *columns = NEW_ARRAY(&arena, int, glp_get_num_cols(problem) + 1);
    double *factors = NEW_ARRAY(&arena, double, glp_get_num_cols(problem) + 1);
    for (int row = 1; row <= glp_get_num_rows(problem); row++) {
        int count = glp_get_mat_row(problem, row, columns, factors);
        for (int i = 1; i <= count; i++)
            factors[i] = copysign(pow(fabs(factors[i]), power), factors[i]);
        glp_set_mat_row(problem, row, count, columns, factors);
        double limit = pow(glp_get_row_ub(problem, row), power);
        glp_set_row_bnds(problem, row, glp_get_row_type(problem, row), limit, limit);
    }
    arena_free(&arena);
}

static void copy_basis(glp_prob *to, glp_prob *from) {
    for (int row = 1; row <= glp_get_num_rows(to); row++)
        glp_set_row_stat(to, row, glp_get_row_stat(from, row));
    for (int column = 1; column <= glp_get_num_cols(to); column++)
        glp_set_col_stat(to, column, glp_get_col_stat(from, column));
}

static void approach_basis(glp_prob *problem) {
    glp_adv_basis(problem, 0);
    for (int stage = 1; stage <= STAGES; stage++) {
        glp_prob *easier = glp_create_prob();
        glp_copy_prob(easier, problem, GLP_OFF);
        raise_to_power(easier, (double)stage / STAGES);
        if (find_optimal_basis(easier))
            copy_basis(problem, easier);
        glp_delete_prob(easier);
    }
}

int solve_exactly(glp_prob *problem) {
    glp_smcp parameters;
    glp_init_smcp(&parameters);
    parameters.msg_lev = GLP_MSG_OFF;
    glp_scale_prob(problem, GLP_SF_AUTO);
    glp_adv_basis(problem, 0);
    if (!find_optimal_basis(problem))
        approach_basis(problem);
    int error = glp_exact(problem, &parameters);
    if (error == GLP_ESING) { // the basis was one only within rounding
        glp_adv_basis(problem, 0);
        error = glp_exact(problem, &parameters);
    }
    return error ? GLP_UNDEF : glp_get_status(problem);
}
