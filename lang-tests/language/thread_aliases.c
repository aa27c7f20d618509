// A thread-local alias is its target, even if the linker may yet replace either.
__attribute__((weak)) __thread int target[4];
extern __thread int alias[4] __attribute__((alias("target")));
static __thread int hidden[4];
extern __thread int shown[4] __attribute__((weak, alias("hidden")));

__attribute__((noipa)) static int through_both(int value) {
    int before = alias[1] + hidden[2];
    target[1] = value;
    shown[2] = 2 * value;
    return before + alias[1] + hidden[2];
}

int main(void) { return through_both(5) != 15 || through_both(1) != 18; }
