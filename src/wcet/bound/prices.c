// The price of an instruction. One that the machine file does not name costs as much as the dearest twin that it does.
#include "wcet/wcet.h"

#include <string.h>

// Each row is one operation in its several encodings, widths and operand orders, without the v of AVX. An operation
// that holds two others, such as a fused multiply-add, is in the rows of both.
static const char *const TWINS[] = {"shl sal shlx shld",
                                    "shr shrx shrd",
                                    "sar sarx",
                                    "rol ror rorx rcl rcr",
                                    "add sub adc sbb adcx adox xadd",
                                    "and andn",
                                    "mov movabs movzx movsx movsxd movbe",
                                    "mul imul mulx",
                                    "div idiv",
                                    "bsf bsr tzcnt lzcnt",
                                    "cmpxchg*",
                                    "cmov*",
                                    "set*",
                                    "ja* jb* jc* je* jg* jl* jn* jo jp jrcxz js",
                                    "push*",
                                    "pop popf*",
                                    "call lcall",
                                    "jmp ljmp",
                                    "ret*",
                                    "movaps movapd movups movupd movdqa* movdqu* lddqu",
                                    "movss movsd movd movq",
                                    "addss addps subss subps addsubps haddps hsubps dpps fmadd* fmsub* fnmadd* fnmsub*",
                                    "addsd addpd subsd subpd addsubpd haddpd hsubpd dppd fmadd* fmsub* fnmadd* fnmsub*",
                                    "mulss mulps dpps fmadd* fmsub* fnmadd* fnmsub*",
                                    "mulsd mulpd dppd fmadd* fmsub* fnmadd* fnmsub*",
                                    "divss divps",
                                    "divsd divpd",
                                    "sqrtss sqrtps",
                                    "sqrtsd sqrtpd",
                                    "minss minps maxss maxps minsd minpd maxsd maxpd",
                                    "comiss ucomiss comisd ucomisd cmpss cmpps cmpsd cmppd",
                                    "cvt*",
                                    "round*",
                                    "padd* psub*",
                                    "pmul* pmadd*",
                                    "fadd faddp fiadd fsub fsubp fsubr fsubrp fisub fisubr",
                                    "fmul fmulp fimul",
                                    "fdiv fdivp fdivr fdivrp fidiv fidivr fprem fprem1",
                                    "fild fist fistp fisttp",
                                    "fsqrt fsin fcos fsincos fptan fpatan f2xm1 fyl2x fyl2xp1"};

static const char *without_v(const char *name) { return name + (*name == 'v'); }

static uint32_t dearest_twin(const CostModel *machine, const char *name) {
    uint32_t cycles = machine->default_cycles;
    for (size_t row = 0; row < COUNT_OF(TWINS); row++) {
        if (!is_among(name, TWINS[row]))
            continue;
        for (size_t i = 0; i < machine->mnemonics.count; i++) {
            const char *priced = machine->mnemonics.items[i];
            if (is_among(without_v(priced), TWINS[row]))
                cycles = MAXIMUM(cycles, *(const uint32_t *)map_get(&machine->instructions, priced));
        }
    }
    return cycles;
}

uint32_t instruction_cycles(Arena *arena, const CostModel *machine, const char *printed, const char *name) {
    // The printed name may have a prefix, such as lock, or spell out a comparison's predicate.
    const char *bare = without_v(name);
    const char *spellings[] = {printed, name, bare, arena_format(arena, "v%s", bare)};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const uint32_t *stated = map_get(&machine->instructions, spellings[i]);
        if (stated)
            return *stated;
    }
    return dearest_twin(machine, bare);
}
