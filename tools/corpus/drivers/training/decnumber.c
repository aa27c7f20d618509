// Decimal arithmetic: a ledger, or powers and logarithms to 40 digits.
#define DECNUMDIGITS 40
#include <decNumber.c>

#include "../driver.h"

static decContext context;

static decNumber amount(uint32_t limit) {
    char text[32];
    uint32_t whole = 1 + pick(limit);
    sprintf(text, "%u.%02u", whole, pick(100));
    decNumber number;
    return *decNumberFromString(&number, text, &context);
}

static void absorb_number(const decNumber *number) {
    char text[DECNUMDIGITS + 14];
    absorb_string(decNumberToString(number, text));
}

static void keep_ledger(void) {
    decNumber balance, rate, cent, order;
    decNumberZero(&balance);
    decNumberFromString(&rate, "0.0675", &context);
    decNumberFromString(&cent, "0.01", &context);
    for (int i = 0; i < 70000; i++) {
        decNumber price = amount(1U << pick(16)), shares = amount(40), tax;
        decNumberQuantize(&tax, decNumberMultiply(&tax, &price, &rate, &context), &cent, &context);
        decNumberAdd(&price, &price, &tax, &context);
        decNumberCompare(&order, &balance, &price, &context);
        (decNumberIsNegative(&order) ? decNumberAdd : decNumberSubtract)(&balance, &balance, &price, &context);
        absorb_number(decNumberDivide(&shares, &price, &shares, &context));
        absorb_number(&balance);
    }
}

static void tabulate_functions(void) {
    for (int i = 0; i < 300; i++) {
        decNumber base = amount(1000), exponent = amount(6), result;
        absorb_number(decNumberSquareRoot(&result, &base, &context));
        absorb_number(decNumberLn(&result, &base, &context));
        absorb_number(decNumberExp(&result, &exponent, &context));
        absorb_number(decNumberPower(&result, &base, &exponent, &context));
    }
}

int main(int count, char **arguments) {
    int is_ledger = count > 1 && !strcmp(arguments[1], "ledger");
    decContextDefault(&context, DEC_INIT_DECIMAL128);
    context.digits = is_ledger ? 18 : DECNUMDIGITS;
    (is_ledger ? keep_ledger : tabulate_functions)();
    return print_checksum();
}
