// What the cases that commands/test_target_intrinsics.py generates share with driver.c.
enum { OPERAND_BYTES = 64, MOST_OPERANDS = 64, MEMORY_BYTES = 1024 };

typedef struct State {
    _Alignas(64) unsigned char operands[MOST_OPERANDS][OPERAND_BYTES];
    unsigned char memory[MEMORY_BYTES]; // pointers point to its middle
    unsigned char result[OPERAND_BYTES];
} State;

typedef struct Case {
    const char *name;
    void (*run)(State *state);
    int nan_bytes; // of the result's lanes, if the compiler may choose which NaN they get; otherwise 0
} Case;

extern const Case CASES[]; // ends with a null name
