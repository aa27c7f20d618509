// Solves the linear program of implicit path enumeration.
#ifndef HUNCH_WCET_SOLVER_H
#define HUNCH_WCET_SOLVER_H

#include <glpk.h>

// In rational arithmetic. Returns GLPK's status of the solution, which is GLP_UNDEF if it fails.
int solve_exactly(glp_prob *problem);

#endif
