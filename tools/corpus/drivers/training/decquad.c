// Compound interest in the 128-bit decimal format.
#include <decQuad.c>

#include "../driver.h"

int main(void) {
    decContext context;
    decQuad cent, months, balance, rate, payment, interest, order;
    char text[DECQUAD_String];
    decContextDefault(&context, DEC_INIT_DECQUAD);
    decQuadFromString(&cent, "0.01", &context);
    decQuadFromInt32(&months, 1200);
    for (int loan = 0; loan < 4500; loan++) {
        decQuadFromUInt32(&balance, 1000 + pick(400000));
        sprintf(text, "%u.%02u", 1 + loan % 9, pick(100));
        decQuadDivide(&rate, decQuadFromString(&rate, text, &context), &months, &context);
        decQuadFromUInt32(&payment, 300 + pick(4000));
        for (int month = 0; month < 60 && !decQuadIsSigned(decQuadCompare(&order, &balance, &payment, &context));
             month++) {
            decQuadQuantize(&interest, decQuadMultiply(&interest, &balance, &rate, &context), &cent, &context);
            decQuadSubtract(&balance, decQuadAdd(&balance, &balance, &interest, &context), &payment, &context);
            absorb_string(decQuadToString(&balance, text));
        }
    }
    return print_checksum();
}
