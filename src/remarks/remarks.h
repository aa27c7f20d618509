// Remarks: a record of each decision, with its place in the source.
#ifndef HUNCH_REMARKS_H
#define HUNCH_REMARKS_H

#include "ir/ir.h"

typedef enum RemarkKind { REMARK_PASSED, REMARK_MISSED, REMARK_ANALYSIS } RemarkKind;
extern const char *const REMARK_KIND_NAMES[];

typedef struct Remark {
    RemarkKind kind;
    const char *pass;   // "inline"
    const char *reason; // a short fixed phrase, by which remarks are grouped: "callee too large"
    const char *message;
    const char *function, *context;
    Location location;
} Remark;

typedef struct Remarks {
    Arena arena;
    VECTOR(Remark) all;
    Map seen;
} Remarks;

// Copies the remark in, unless an equal one is there.
void remarks_add(Remarks *remarks, Remark added);
// Records a decision about an instruction that is still in its block, if the module collects remarks.
PRINTF_LIKE(5)
void remark(const Instruction *subject, RemarkKind kind, const char *pass, const char *reason, const char *format, ...);
PRINTF_LIKE(5)
void remark_on_function(const Function *function, RemarkKind kind, const char *pass, const char *reason,
                        const char *format, ...);
void remarks_write_json(const Remarks *remarks, const char *source, const char *path);
void remarks_write_yaml(const Remarks *remarks, const char *path);
// Prints the remarks of one kind whose pass matches an extended regular expression.
void remarks_print(const Remarks *remarks, RemarkKind kind, const char *pattern);

#endif
