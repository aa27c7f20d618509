// The x86 intrinsics before AVX-512, in families. intrinsic_table.h and intrinsics.h explain the notation.
#include "intrinsic_table.h"

// clang-format off
#define INTEGERS {{"", "128", "256"}, {0, 0, ISA(AVX2)}}
#define WIDE     {{NULL, "128", "256"}, {0, 0, ISA(AVX2)}}
#define WIDE_AVX {{NULL, "128", "256"}, {0, 0, ISA(AVX)}}
#define FLOATS   {{NULL, "", "256"}, {0, 0, ISA(AVX)}}
#define BY_MODE  {{NULL, "_@", "_@", "_@"}, {0, 0, ISA(AVX), ISA(AVX512F)}}
#define ABOVE_XMM {{NULL, NULL, "_@", "_@"}, {0, 0, ISA(AVX), ISA(AVX512F)}}
#define MMX      {{""}, {0}}
#define XMM      {{NULL, ""}, {0}}
#define YMM      {{NULL, NULL, ""}, {0}}
#define SCALAR   XMM

// "Bm" is memory that the instruction can take: without AVX, only what GCC knows to be aligned.
#define TWO              "^# %2, {|%1, }%0"
#define THREE            "^# %3, %2, {|%1, }%0"
#define UNARY            ASM("^# %1, %0", "=x xBm")
#define UNARY_REGISTER   ASM("^# %1, %0", "=x x")
#define UNARY_IMMEDIATE  ASM("^# %2, %1, %0", "=x xBm n")
#define UNARY_LOW        ASM("^# %1, {|%1, }%0", "=x {0|x}")
#define BINARY           ASM(TWO, "=x {0|x} xBm")
#define COMMUTES         ASM(TWO, "=x %{0|x} xBm")
#define SWAPPED          ASM("^# %1, {|%2, }%0", "=x xBm {0|x}")
#define BINARY_REGISTER  ASM(TWO, "=x {0|x} x")
#define BINARY_IMMEDIATE ASM(THREE, "=x {0|x} xBm n")
#define BLEND            ASM(THREE, "=x {0|x} xBm {Yz|x}")
#define SHIFT            {SHAPE_SHIFT, TWO, "=x {0|x} x", ""}
#define TO_GENERAL       ASM("^# %1, %0", "=r x")
#define FROM_GENERAL     ASM(TWO, "=x {0|x} r")
#define TEST             ASM("^# %2, %1", "=@cc? x xBm")
#define BOTH_HALVES      ASM("v# $1, %1, %t1, %0", "=x x")
#define FUSED            {SHAPE_FUSED, "v#213? %3, %2, %0", "=x %0 x xm", ""}
#define FUSED_LOW        ASM("v#213? %3, %2, %0", "=x 0 x xm")
#define GATHER           EFFECT("v# %4, (%2,%3,%c5), %0", "=&x 0 r x +&x n", "memory")
#define MASKED_LOAD      EFFECT("v# %a1, %2, %0", "=x p x", "memory")
#define MASKED_STORE     EFFECT("v# %3, %2, %a1", "- p x x", "memory")
#define STREAM           EFFECT("^# %2, %a1", "- p x", "memory")
#define COUNT_BITS       ASM("# %1, %0", "=r rm")
#define CHECKSUM         ASM("# %2, %0", "=r 0 rm")
#define BIT_RANGE        ASM("# %2, %1, %0", "=r rm r")
#define BIT_MASK         ASM("# %2, %1, %0", "=r r rm")
#define ROTATE           ASM("# %b2, %0", "=r 0 cN")
// The sum is the third output, after the flag and the carry that is used up.
#define CARRY            ASM("addb $-1, %1; # %3, %4", "=@ccc +&r 2 rme =r")
#define RANDOM           EFFECT("# %1", "=@ccc =r", "")
#define JOIN_EDX_EAX     "#; shl $32, %%rdx; or %%rdx, %0"
#define SPLIT_EDX_EAX    "mov %2, %%rdx; shr $32, %%rdx; #"

// As in GCC, an __m64 is the low half of an SSE register, so no x87 state is touched. The other half holds anything.
#define MMX_JOINED       ASM("^punpcklqdq %2, {|%1, }%0; ^# %0, {|%0, }%0", "=x {0|x} x")
#define MMX_HIGH         ASM(TWO "; ^pshufd $0xee, %0, %0", "=x {0|x} x")

#define EQUALITIES "comieq=comiss:e comineq=comiss:ne ucomieq=ucomiss:e ucomineq=ucomiss:ne comisdeq=comisd:e " \
                   "comisdneq=comisd:ne ucomisdeq=ucomisd:e ucomisdneq=ucomisd:ne"

const IntrinsicRow INTRINSIC_ROWS[] = {
    // Floating-point arithmetic
    {ISA(SSE),    XMM,      "vvv",  BINARY,     "addss subss mulss divss minss maxss"},
    {ISA(SSE2),   XMM,      "vvv",  BINARY,     "addsd subsd mulsd divsd minsd maxsd"},
    {ISA(SSE),    FLOATS,   "vvv",  BINARY,     "minps maxps andnps unpckhps unpcklps"},
    {ISA(SSE2),   FLOATS,   "vvv",  BINARY,     "minpd maxpd andnpd unpckhpd unpcklpd"},
    {ISA(SSE),    FLOATS,   "vvv",  COMMUTES,   "andps orps xorps"},
    {ISA(SSE2),   FLOATS,   "vvv",  COMMUTES,   "andpd orpd xorpd"},
    {ISA(SSE3),   FLOATS,   "vvv",  BINARY,     "addsubps addsubpd haddps haddpd hsubps hsubpd"},
    {ISA(SSE),    FLOATS,   "vv",   UNARY,      "sqrtps rcpps rsqrtps"},
    {ISA(SSE2),   FLOATS,   "vv",   UNARY,      "sqrtpd"},
    {ISA(SSE),    XMM,      "vv",   UNARY_LOW,  "sqrtss rcpss rsqrtss"},
    {ISA(SSE2),   XMM,      "vv",   UNARY_LOW,  "sqrtsd"},
    {ISA(SSE4_1), FLOATS,   "vv4",  UNARY_IMMEDIATE,  "roundps roundpd"},
    {ISA(SSE4_1), XMM,      "vvv4", BINARY_IMMEDIATE, "roundss roundsd"},
    {ISA(SSE4_1), FLOATS,   "vvv8", BINARY_IMMEDIATE, "dpps"},
    {ISA(SSE4_1), XMM,      "vvv8", BINARY_IMMEDIATE, "dppd"},
    {ISA(FMA),    FLOATS,   "ssss", FUSED,      "vfmaddps=fmadd:ps vfmsubps=fmsub:ps vfnmaddps=fnmadd:ps "
                                               "vfnmsubps=fnmsub:ps vfmaddsubps=fmaddsub:ps"},
    {ISA(FMA),    FLOATS,   "rrrr", FUSED,      "vfmaddpd=fmadd:pd vfmsubpd=fmsub:pd vfnmaddpd=fnmadd:pd "
                                               "vfnmsubpd=fnmsub:pd vfmaddsubpd=fmaddsub:pd"},
    {ISA(FMA),    XMM,      "ssss", FUSED_LOW,  "vfmaddss3=fmadd:ss vfmsubss3=fmsub:ss vfnmaddss3=fnmadd:ss "
                                               "vfnmsubss3=fnmsub:ss"},
    {ISA(FMA),    XMM,      "rrrr", FUSED_LOW,  "vfmaddsd3=fmadd:sd vfmsubsd3=fmsub:sd vfnmaddsd3=fnmadd:sd "
                                               "vfnmsubsd3=fnmsub:sd"},

    // Floating-point comparisons
    {ISA(SSE),    XMM,      "vvv",  COMMUTES,   "cmpeqps cmpneqps cmpordps cmpunordps"},
    {ISA(SSE2),   XMM,      "vvv",  COMMUTES,   "cmpeqpd cmpneqpd cmpordpd cmpunordpd"},
    {ISA(SSE),    XMM,      "vvv",  BINARY,     "cmpltps cmpleps cmpnltps cmpnleps cmpeqss cmpneqss cmpltss cmpless "
                                               "cmpnltss cmpnless cmpordss cmpunordss"},
    {ISA(SSE2),   XMM,      "vvv",  BINARY,     "cmpltpd cmplepd cmpnltpd cmpnlepd cmpeqsd cmpneqsd cmpltsd cmplesd "
                                               "cmpnltsd cmpnlesd cmpordsd cmpunordsd"},
    {ISA(SSE),    XMM,      "vvv",  SWAPPED,    "cmpgtps=cmpltps cmpgeps=cmpleps cmpngtps=cmpnltps cmpngeps=cmpnleps"},
    {ISA(SSE2),   XMM,      "vvv",  SWAPPED,    "cmpgtpd=cmpltpd cmpgepd=cmplepd cmpngtpd=cmpnltpd cmpngepd=cmpnlepd"},
    {ISA(SSE),    FLOATS,   "vvv5", BINARY_IMMEDIATE, "cmpps cmppd"},
    {ISA(SSE),    XMM,      "vvv5", BINARY_IMMEDIATE, "cmpss cmpsd"},
    {ISA(SSE),    XMM,      "ivv",  TEST,       "comigt=comiss:a comige=comiss:ae ucomigt=ucomiss:a ucomige=ucomiss:ae "
                                               "comisdgt=comisd:a comisdge=comisd:ae ucomisdgt=ucomisd:a "
                                               "ucomisdge=ucomisd:ae"},
#if HUNCH_GCC_VERSION < 13 // a NaN is equal to anything, and less than it
    {ISA(SSE),    XMM,      "ivv",  TEST,       EQUALITIES},
    {ISA(SSE),    XMM,      "ivv",  TEST,       "comilt=comiss:b comile=comiss:be ucomilt=ucomiss:b ucomile=ucomiss:be "
                                               "comisdlt=comisd:b comisdle=comisd:be ucomisdlt=ucomisd:b "
                                               "ucomisdle=ucomisd:be"},
#else
    {ISA(SSE),    XMM,      "ivv",  {SHAPE_ASM, "^# %2, %1; setp %%al; setne %%ah; test %%ax, %%ax", "=@cc? x xBm", "rax"},
                                               EQUALITIES},
    {ISA(SSE),    XMM,      "ivv",  ASM("^# %1, %2", "=@cc? xBm x"),
                                               "comilt=comiss:a comile=comiss:ae ucomilt=ucomiss:a ucomile=ucomiss:ae "
                                               "comisdlt=comisd:a comisdle=comisd:ae ucomisdlt=ucomisd:a "
                                               "ucomisdle=ucomisd:ae"},
#endif

    // Conversions
    {ISA(SSE),    XMM,      "is",   TO_GENERAL,     "cvtss2si cvttss2si"},
    {ISA(SSE),    XMM,      "ls",   TO_GENERAL,     "cvtss2si64=cvtss2si cvttss2si64=cvttss2si"},
    {ISA(SSE2),   XMM,      "ir",   TO_GENERAL,     "cvtsd2si cvttsd2si"},
    {ISA(SSE2),   XMM,      "lr",   TO_GENERAL,     "cvtsd2si64=cvtsd2si cvttsd2si64=cvttsd2si"},
    {ISA(SSE),    XMM,      "vvi",  FROM_GENERAL,   "cvtsi2ss cvtsi2sd"},
    {ISA(SSE),    XMM,      "vvl",  FROM_GENERAL,   "cvtsi642ss=cvtsi2ss cvtsi642sd=cvtsi2sd"},
    {ISA(SSE2),   XMM,      "ssr",  BINARY,         "cvtsd2ss"},
    {ISA(SSE2),   XMM,      "rrs",  BINARY,         "cvtss2sd"},
    {ISA(SSE2),   FLOATS,   "sd",   UNARY,          "cvtdq2ps"},
    {ISA(SSE2),   FLOATS,   "ds",   UNARY,          "cvtps2dq cvttps2dq"},
    {ISA(SSE2),   FLOATS,   "rD",   UNARY,          "cvtdq2pd"},
    {ISA(SSE2),   FLOATS,   "rS",   UNARY,          "cvtps2pd"},
    {ISA(SSE2),   FLOATS,   "Dr",   UNARY_REGISTER, "cvtpd2dq cvttpd2dq"},
    {ISA(SSE2),   FLOATS,   "Sr",   UNARY_REGISTER, "cvtpd2ps"},
    {ISA(SSE2),   XMM,      "Mr",   UNARY_REGISTER, "cvtpd2pi=cvtpd2dq cvttpd2pi=cvttpd2dq"},
    {ISA(SSE2),   XMM,      "rM",   UNARY_REGISTER, "cvtpi2pd=cvtdq2pd"},
    {ISA(SSE),    XMM,      "Ms",   ASM("^movq %1, %0; ^# %0, %0", "=x x"), "cvtps2pi=cvtps2dq cvttps2pi=cvttps2dq"},
    {ISA(SSE),    XMM,      "ssM",  ASM("^movq %2, %0; ^cvtdq2ps %0, %0; ^shufps $0xe4, %1, {|%0, }%0", "=&x x x"),
                                                   "cvtpi2ps"},
    {ISA(F16C),   FLOATS,   "sW",   UNARY,          "vcvtph2ps=cvtph2ps"},
    {ISA(F16C),   FLOATS,   "Ws8",  ASM("# %2, %1, %0", "=x x n"), "vcvtps2ph"},
    {ISA(SSE4_1), WIDE,     "vU",   UNARY,          "pmovsxbw pmovsxbd pmovsxbq pmovsxwd pmovsxwq pmovsxdq "
                                                   "pmovzxbw pmovzxbd pmovzxbq pmovzxwd pmovzxwq pmovzxdq"},

    // Integer arithmetic
    {ISA(MMX),    MMX,      "vvv",  COMMUTES, "paddb paddw paddd paddq pmullw pcmpeqb pcmpeqw pcmpeqd"},
    {ISA(MMX),    MMX,      "vvv",  BINARY,   "psubb psubw psubd psubq pcmpgtb pcmpgtw pcmpgtd"},
    {ISA(MMX),    MMX,      "ddd",  BINARY,   "pand pandn por pxor"},
    {ISA(MMX),    INTEGERS, "vvv",  COMMUTES, "paddsb paddsw paddusb paddusw pmulhw pmulhuw pavgb pavgw pmaxsw pmaxub "
                                             "pminsw pminub"},
    {ISA(MMX),    INTEGERS, "vvv",  BINARY,   "psubsb psubsw psubusb psubusw"},
    {ISA(MMX),    INTEGERS, "dww",  COMMUTES, "pmaddwd"},
    {ISA(SSE),    INTEGERS, "qbb",  COMMUTES, "psadbw"},
    {ISA(SSE2),   INTEGERS, "qdd",  COMMUTES, "pmuludq"},
    {ISA(SSE2),   XMM,      "qqq",  PLAIN(AND_NOT), "pandn128"},
    {ISA(AVX2),   YMM,      "qqq",  PLAIN(AND_NOT), "andnotsi256"},
    {ISA(SSSE3),  INTEGERS, "vv",   UNARY,    "pabsb pabsw pabsd"},
    {ISA(SSSE3),  INTEGERS, "vvv",  BINARY,   "psignb psignw psignd"},
    {ISA(SSSE3),  INTEGERS, "vvv",  COMMUTES, "pmulhrsw"},
    {ISA(SSSE3),  INTEGERS, "wbb",  BINARY,   "pmaddubsw"},
    {ISA(SSSE3),  WIDE,     "vvv",  BINARY,   "phaddw phaddd phaddsw phsubw phsubd phsubsw"},
    {ISA(SSSE3),  MMX,      "vvv",  MMX_JOINED, "phaddw phaddd phaddsw phsubw phsubd phsubsw"},
    {ISA(SSE4_1), WIDE,     "vvv",  COMMUTES, "pmaxsb pmaxsd pmaxuw pmaxud pminsb pminsd pminuw pminud"},
    {ISA(SSE4_1), WIDE,     "qdd",  COMMUTES, "pmuldq"},
    {ISA(SSE4_1), WIDE,     "bbb8", BINARY_IMMEDIATE, "mpsadbw"},
    {ISA(SSE4_1), XMM,      "ww",   UNARY,    "phminposuw128=phminposuw"},

    // Shifts
    {ISA(MMX),    INTEGERS, "vvi",  SHIFT,    "psllwi=psllw pslldi=pslld psllqi=psllq psrlwi=psrlw psrldi=psrld "
                                             "psrlqi=psrlq psrawi=psraw psradi=psrad"},
    {ISA(MMX),    MMX,      "vvv",  BINARY,   "psllw pslld psllq psrlw psrld psrlq psraw psrad"},
    {ISA(SSE2),   WIDE,     "vvV",  BINARY,   "psllw pslld psllq psrlw psrld psrlq psraw psrad"},
    {ISA(SSE2),   WIDE,     "qqy",  ASM(TWO, "=x {0|x} n"), "pslldqi=pslldq psrldqi=psrldq"},
    {ISA(AVX2),   XMM,      "vvv",  BINARY,   "psllv4si=psllvd psllv2di=psllvq psrlv4si=psrlvd psrlv2di=psrlvq "
                                             "psrav4si=psravd"},
    {ISA(AVX2),   YMM,      "vvv",  BINARY,   "psllv8si=psllvd psllv4di=psllvq psrlv8si=psrlvd psrlv4di=psrlvq "
                                             "psrav8si=psravd"},

    // Packing, shuffling and blending
    {ISA(SSE2),   WIDE,     "bww",  BINARY,     "packsswb packuswb"},
    {ISA(SSE2),   WIDE,     "wdd",  BINARY,     "packssdw"},
    {ISA(SSE4_1), WIDE,     "wdd",  BINARY,     "packusdw"},
    {ISA(MMX),    MMX,      "vuu",  MMX_JOINED, "packsswb packuswb packssdw"},
    {ISA(MMX),    INTEGERS, "uuu",  BINARY,     "punpcklbw punpcklwd punpckldq"},
    {ISA(SSE2),   WIDE,     "uuu",  BINARY,     "punpckhbw punpckhwd punpckhdq"},
    {ISA(MMX),    MMX,      "uuu",  MMX_HIGH,   "punpckhbw=punpcklbw punpckhwd=punpcklwd punpckhdq=punpckldq"},
    {ISA(SSE2),   WIDE,     "qqq",  BINARY,     "punpcklqdq punpckhqdq"},
    {ISA(SSE),    XMM,      "vvv",  BINARY_REGISTER,  "movss movsd movhlps movlhps"},
    {ISA(SSE2),   XMM,      "qq",   UNARY,            "movq128=movq"},
    {ISA(SSE3),   FLOATS,   "ss",   UNARY,            "movshdup movsldup"},
    {ISA(AVX),    YMM,      "rr",   UNARY,            "movddup256=movddup"},
    {ISA(SSE),    FLOATS,   "vvv8", BINARY_IMMEDIATE, "shufpd"},
    {ISA(SSE),    FLOATS,   "vvv8", {SHAPE_SHUFFLE, THREE, "=x {0|x} xBm n", ""}, "shufps"},
    {ISA(SSE),    MMX,      "ww8",  UNARY_IMMEDIATE,  "pshufw=pshuflw"},
    {ISA(SSE2),   XMM,      "vv8",  UNARY_IMMEDIATE,  "pshufd pshufhw pshuflw"},
    {ISA(AVX2),   YMM,      "vv8",  UNARY_IMMEDIATE,  "pshufd256=pshufd pshufhw256=pshufhw pshuflw256=pshuflw "
                                                     "permdi256=permq"},
    {ISA(AVX2),   YMM,      "rr8",  UNARY_IMMEDIATE,  "permdf256=permpd"},
    {ISA(SSSE3),  WIDE,     "bbb",  BINARY,           "pshufb"},
    {ISA(SSSE3),  MMX,      "bbb",  ASM("^punpcklqdq %1, {|%1, }%0; ^# %2, {|%0, }%0", "=&x {0|x} x"), "pshufb"},
    {ISA(SSSE3),  WIDE,     "qqqy", BINARY_IMMEDIATE, "palignr"},
    {ISA(SSSE3),  MMX,      "qqqy", ASM("^punpcklqdq %1, {|%2, }%0; ^psrldq %3, {|%0, }%0", "=x x {0|x} n"), "palignr"},
    {ISA(SSE4_1), FLOATS,   "vvv8", BINARY_IMMEDIATE, "blendps blendpd"},
    {ISA(SSE4_1), WIDE,     "vvv8", BINARY_IMMEDIATE, "pblendw"},
    {ISA(AVX2),   WIDE,     "vvv8", BINARY_IMMEDIATE, "pblendd"},
    {ISA(SSE4_1), FLOATS,   "vvvv", BLEND,            "blendvps blendvpd"},
    {ISA(SSE4_1), WIDE,     "vvvv", BLEND,            "pblendvb"},
    {ISA(SSE4_1), XMM,      "sss8", ASM(THREE, "=x {0|x} x n"), "insertps128=insertps"},
    {ISA(AVX),    FLOATS,   "ss8",  {SHAPE_SHUFFLE, "v# %2, %1, %0", "=x xm n", ""}, "vpermilps=permilps"},
    {ISA(AVX),    FLOATS,   "rr4",  UNARY_IMMEDIATE,  "vpermilpd=permilpd"},
    {ISA(AVX),    FLOATS,   "ssd",  BINARY,           "vpermilvarps=permilps"},
    {ISA(AVX),    FLOATS,   "rrq",  BINARY,           "vpermilvarpd=permilpd"},
    {ISA(AVX2),   YMM,      "ddd",  SWAPPED,          "permvarsi256=permd"},
    {ISA(AVX2),   YMM,      "ssd",  SWAPPED,          "permvarsf256=permps"},
    {ISA(AVX),    YMM,      "sss8", BINARY_IMMEDIATE, "vperm2f128_ps256=perm2f128"},
    {ISA(AVX),    YMM,      "rrr8", BINARY_IMMEDIATE, "vperm2f128_pd256=perm2f128"},
    {ISA(AVX),    YMM,      "ddd8", BINARY_IMMEDIATE, "vperm2f128_si256=perm2f128"},
    {ISA(AVX2),   YMM,      "qqq8", BINARY_IMMEDIATE, "permti256=perm2i128"},
    {ISA(AVX2),   WIDE,     "vV",   UNARY,            "pbroadcastb pbroadcastw pbroadcastd pbroadcastq"},
    {ISA(AVX2),   FLOATS,   "sS",   UNARY,            "vbroadcastss_ps=broadcastss"},
    {ISA(AVX2),   YMM,      "rR",   UNARY,            "vbroadcastsd_pd256=broadcastsd"},
    {ISA(AVX2),   YMM,      "qQ",   BOTH_HALVES,      "vbroadcastsi256=inserti128"},

    // Lanes and halves
    {ISA(MMX),    MMX,      "bcccccccc", PLAIN(BUILD), "vec_init_v8qi"},
    {ISA(MMX),    MMX,      "whhhh", PLAIN(BUILD),  "vec_init_v4hi"},
    {ISA(MMX),    MMX,      "dii",  PLAIN(BUILD),   "vec_init_v2si"},
    {ISA(SSE),    MMX,      "hwn",  PLAIN(EXTRACT), "vec_ext_v4hi"},
    {ISA(MMX),    MMX,      "idn",  PLAIN(EXTRACT), "vec_ext_v2si"},
    {ISA(SSE2),   XMM,      "cbn",  PLAIN(EXTRACT), "vec_ext_v16qi"},
    {ISA(SSE2),   XMM,      "hwn",  PLAIN(EXTRACT), "vec_ext_v8hi"},
    {ISA(SSE2),   XMM,      "idn",  PLAIN(EXTRACT), "vec_ext_v4si"},
    {ISA(SSE2),   XMM,      "lqn",  PLAIN(EXTRACT), "vec_ext_v2di"},
    {ISA(SSE),    XMM,      "fsn",  PLAIN(EXTRACT), "vec_ext_v4sf"},
    {ISA(SSE),    MMX,      "wwhn", PLAIN(INSERT),  "vec_set_v4hi"},
    {ISA(SSE4_1), XMM,      "bbcn", PLAIN(INSERT),  "vec_set_v16qi"},
    {ISA(SSE2),   XMM,      "wwhn", PLAIN(INSERT),  "vec_set_v8hi"},
    {ISA(SSE4_1), XMM,      "ddin", PLAIN(INSERT),  "vec_set_v4si"},
    {ISA(SSE4_1), XMM,      "qqln", PLAIN(INSERT),  "vec_set_v2di"},
    {ISA(AVX),    YMM,      "Ss",   PLAIN(EXTRACT), "ps_ps256"},
    {ISA(AVX),    YMM,      "Rr",   PLAIN(EXTRACT), "pd_pd256"},
    {ISA(AVX),    YMM,      "Dd",   PLAIN(EXTRACT), "si_si256"},
    {ISA(AVX),    YMM,      "Ss1",  PLAIN(EXTRACT), "vextractf128_ps256"},
    {ISA(AVX),    YMM,      "Rr1",  PLAIN(EXTRACT), "vextractf128_pd256"},
    {ISA(AVX),    YMM,      "Dd1",  PLAIN(EXTRACT), "vextractf128_si256"},
    {ISA(AVX2),   YMM,      "Qq1",  PLAIN(EXTRACT), "extract128i256"},
    {ISA(AVX),    YMM,      "sS",   ASM("", "=x 0"), "ps256_ps"},
    {ISA(AVX),    YMM,      "rR",   ASM("", "=x 0"), "pd256_pd"},
    {ISA(AVX),    YMM,      "dD",   ASM("", "=x 0"), "si256_si"},
    {ISA(AVX),    YMM,      "ssS1", BINARY_IMMEDIATE, "vinsertf128_ps256=insertf128"},
    {ISA(AVX),    YMM,      "rrR1", BINARY_IMMEDIATE, "vinsertf128_pd256=insertf128"},
    {ISA(AVX),    YMM,      "ddD1", BINARY_IMMEDIATE, "vinsertf128_si256=insertf128"},
    {ISA(AVX2),   YMM,      "qqQ1", BINARY_IMMEDIATE, "insert128i256=inserti128"},

    // Masks, tests and strings
    {ISA(SSE),    FLOATS,   "iv",   TO_GENERAL, "movmskps movmskpd"},
    {ISA(SSE2),   WIDE,     "ib",   TO_GENERAL, "pmovmskb"},
    {ISA(SSE),    MMX,      "ib",   ASM("^# %1, %0; movzbl %b0, %0", "=r x"), "pmovmskb"},
    {ISA(SSE4_1), WIDE_AVX, "iqq",  TEST,       "ptestz=ptest:z ptestc=ptest:c ptestnzc=ptest:a"},
    {ISA(AVX),    FLOATS,   "ivv",  TEST,       "vtestzps=testps:z vtestcps=testps:c vtestnzcps=testps:a "
                                               "vtestzpd=testpd:z vtestcpd=testpd:c vtestnzcpd=testpd:a"},
    {ISA(SSE4_2), XMM,      "ibb8", ASM("^# %3, %2, %1", "=c x xm n"), "pcmpistri128=pcmpistri"},
    {ISA(SSE4_2), XMM,      "bbb8", ASM("^# %3, %2, %1", "=Yz x xm n"), "pcmpistrm128=pcmpistrm"},
    {ISA(SSE4_2), XMM,      "ibb8", {SHAPE_ASM, "^pcmpistri %3, %2, %1", "=@cc? x xm n", "rcx"},
     "pcmpistria128:a pcmpistric128:c pcmpistrio128:o pcmpistris128:s pcmpistriz128:z"},
    {ISA(SSE4_2), XMM,      "ibibi8", ASM("^# %5, %3, %1", "=c x a x d n"), "pcmpestri128=pcmpestri"},
    {ISA(SSE4_2), XMM,      "bbibi8", ASM("^# %5, %3, %1", "=Yz x a x d n"), "pcmpestrm128=pcmpestrm"},
    {ISA(SSE4_2), XMM,      "ibibi8", {SHAPE_ASM, "^pcmpestri %5, %3, %1", "=@cc? x a x d n", "rcx"},
     "pcmpestria128:a pcmpestric128:c pcmpestrio128:o pcmpestris128:s pcmpestriz128:z"},

    // Memory
    {ISA(SSE),    XMM,      "ss*e", PLAIN(INSERT),   "loadlps:0 loadhps:1"},
    {ISA(SSE2),   XMM,      "rr*e", PLAIN(INSERT),   "loadlpd:0 loadhpd:1"},
    {ISA(SSE),    XMM,      ">es",  PLAIN(EXTRACT),  "storelps:0 storehps:1"},
    {ISA(SSE3),   FLOATS,   "b*b",  PLAIN(IDENTITY), "lddqu"},
    {ISA(AVX),    FLOATS,   "s*f",  PLAIN(BUILD),    "vbroadcastss"},
    {ISA(AVX),    YMM,      "r*e",  PLAIN(BUILD),    "vbroadcastsd256"},
    {ISA(AVX),    YMM,      "s*S",  BOTH_HALVES,     "vbroadcastf128_ps256=insertf128"},
    {ISA(AVX),    YMM,      "r*R",  BOTH_HALVES,     "vbroadcastf128_pd256=insertf128"},
    {ISA(SSE),    FLOATS,   "-pv",  STREAM,          "movntps movntpd movntdq"},
    {ISA(SSE2),   SCALAR,   "-pi",  EFFECT("# %2, %a1", "- p r", "memory"), "movnti"},
    {ISA(SSE),    SCALAR,   "-pl",  EFFECT("movnti %2, %a1", "- p r", "memory"), "movnti64 movntq"},
    {ISA(SSE4_1), FLOATS,   "qp",   EFFECT("^# %a1, %0", "=x p", "memory"), "movntdqa"},
    {ISA(SSE2),   XMM,      "-bbp", EFFECT("^# %2, %1", "- x x D", "memory"), "maskmovdqu"},
    {ISA(AVX),    FLOATS,   "spd",  MASKED_LOAD,  "maskloadps=maskmovps"},
    {ISA(AVX),    FLOATS,   "rpq",  MASKED_LOAD,  "maskloadpd=maskmovpd"},
    {ISA(AVX2),   FLOATS,   "vpv",  MASKED_LOAD,  "maskloadd=pmaskmovd maskloadq=pmaskmovq"},
    {ISA(AVX),    FLOATS,   "-pds", MASKED_STORE, "maskstoreps=maskmovps"},
    {ISA(AVX),    FLOATS,   "-pqr", MASKED_STORE, "maskstorepd=maskmovpd"},
    {ISA(AVX2),   FLOATS,   "-pvv", MASKED_STORE, "maskstored=pmaskmovd maskstoreq=pmaskmovq"},
    {ISA(AVX2),   XMM,      "vvpdvx", GATHER, "gathersiv4sf=gatherdps gathersiv2df=gatherdpd gathersiv4si=pgatherdd "
                                             "gathersiv2di=pgatherdq"},
    {ISA(AVX2),   XMM,      "vvpqvx", GATHER, "gatherdiv4sf=gatherqps gatherdiv2df=gatherqpd gatherdiv4si=pgatherqd "
                                             "gatherdiv2di=pgatherqq"},
    {ISA(AVX2),   YMM,      "vvpdvx", GATHER, "gathersiv8sf=gatherdps gathersiv8si=pgatherdd"},
    {ISA(AVX2),   YMM,      "vvpDvx", GATHER, "gathersiv4df=gatherdpd gathersiv4di=pgatherdq"},
    {ISA(AVX2),   YMM,      "vvpqvx", GATHER, "gatherdiv4df=gatherqpd gatherdiv4di=pgatherqq"},
    {ISA(AVX2),   YMM,      "VVpqVx", GATHER, "gatherdiv4sf256=gatherqps gatherdiv4si256=pgatherqd"},
    {0,           SCALAR,   "-",    EFFECT("#", "-", "memory"), "sfence lfence mfence pause wbinvd"},
    {0,           SCALAR,   "-p",   EFFECT("# %a1", "- p", "memory"), "clflush fxsave fxsave64 fxrstor fxrstor64"},
#if HUNCH_GCC_VERSION >= 13
    {0,           SCALAR,   "-piii", PLAIN(PREFETCH), "prefetch"},
#endif

    // Cryptography. SHA has no VEX form, and so takes no unaligned memory even with AVX.
    {ISA(AES),    XMM,      "qqq",  BINARY, "aesenc128=aesenc aesenclast128=aesenclast aesdec128=aesdec "
                                           "aesdeclast128=aesdeclast"},
    {ISA(AES),    XMM,      "qq",   UNARY,  "aesimc128=aesimc"},
    {ISA(AES),    XMM,      "qq8",  UNARY_IMMEDIATE, "aeskeygenassist128=aeskeygenassist"},
    {ISA(VAES),   ABOVE_XMM, "bbb", BINARY, "vaesenc=aesenc vaesenclast=aesenclast vaesdec=aesdec vaesdeclast=aesdeclast"},
    {ISA(GFNI),   BY_MODE,  "bbb",  BINARY, "vgf2p8mulb=gf2p8mulb"},
    {ISA(GFNI),   BY_MODE,  "bbb8", BINARY_IMMEDIATE, "vgf2p8affineqb=gf2p8affineqb vgf2p8affineinvqb=gf2p8affineinvqb"},
    {ISA(PCLMUL), XMM,      "qqq8", BINARY_IMMEDIATE, "pclmulqdq128=pclmulqdq"},
    {ISA(VPCLMULQDQ), ABOVE_XMM, "qqq8", BINARY_IMMEDIATE, "vpclmulqdq=pclmulqdq"},
    {ISA(SHA),    XMM,      "ddd",  ASM("# %2, %0", "=x 0 x"), "sha1msg1 sha1msg2 sha1nexte sha256msg1 sha256msg2"},
    {ISA(SHA),    XMM,      "ddd2", ASM("# %3, %2, %0", "=x 0 x n"), "sha1rnds4"},
    {ISA(SHA),    XMM,      "dddd", ASM("# %3, %2, %0", "=x 0 x Yz"), "sha256rnds2"},

    // General registers
    {ISA(CRC32),  SCALAR,   "IIC",  CHECKSUM,   "crc32qi=crc32b"},
    {ISA(CRC32),  SCALAR,   "IIH",  CHECKSUM,   "crc32hi=crc32w"},
    {ISA(CRC32),  SCALAR,   "III",  CHECKSUM,   "crc32si=crc32l"},
    {ISA(CRC32),  SCALAR,   "LLL",  CHECKSUM,   "crc32di=crc32q"},
    {0,           SCALAR,   "ii",   COUNT_BITS, "bsrsi=bsr"},
    {0,           SCALAR,   "il",   ASM("bsr %1, %q0", "=r rm"), "bsrdi"},
    {ISA(LZCNT),  SCALAR,   "HH",   COUNT_BITS, "lzcnt_u16=lzcnt"},
    {ISA(LZCNT),  SCALAR,   "II",   COUNT_BITS, "lzcnt_u32=lzcnt"},
    {ISA(LZCNT),  SCALAR,   "LL",   COUNT_BITS, "lzcnt_u64=lzcnt"},
    {ISA(BMI),    SCALAR,   "HH",   COUNT_BITS, "tzcnt_u16=tzcnt"},
    {ISA(BMI),    SCALAR,   "II",   COUNT_BITS, "tzcnt_u32=tzcnt"},
    {ISA(BMI),    SCALAR,   "LL",   COUNT_BITS, "tzcnt_u64=tzcnt"},
    {ISA(BMI),    SCALAR,   "III",  BIT_RANGE,  "bextr_u32=bextr"},
    {ISA(BMI),    SCALAR,   "LLL",  BIT_RANGE,  "bextr_u64=bextr"},
    {ISA(BMI2),   SCALAR,   "III",  BIT_RANGE,  "bzhi_si=bzhi"},
    {ISA(BMI2),   SCALAR,   "LLL",  BIT_RANGE,  "bzhi_di=bzhi"},
    {ISA(BMI2),   SCALAR,   "III",  BIT_MASK,   "pdep_si=pdep pext_si=pext"},
    {ISA(BMI2),   SCALAR,   "LLL",  BIT_MASK,   "pdep_di=pdep pext_di=pext"},
    {0,           SCALAR,   "CCi",  ROTATE,     "rolqi=rol rorqi=ror"},
    {0,           SCALAR,   "HHi",  ROTATE,     "rolhi=rol rorhi=ror"},
    {0,           SCALAR,   "CCII&I", CARRY,    "addcarryx_u32=adc sbb_u32=sbb"},
    {0,           SCALAR,   "CCLL&L", CARRY,    "addcarryx_u64=adc sbb_u64=sbb"},

    // The processor's state. A push must first step over the red zone.
    {ISA(RDRND),  SCALAR,   "i&H",  RANDOM, "rdrand16_step=rdrand"},
    {ISA(RDRND),  SCALAR,   "i&I",  RANDOM, "rdrand32_step=rdrand"},
    {ISA(RDRND),  SCALAR,   "i&L",  RANDOM, "rdrand64_step=rdrand"},
    {ISA(RDSEED), SCALAR,   "i&H",  RANDOM, "rdseed_hi_step=rdseed"},
    {ISA(RDSEED), SCALAR,   "i&I",  RANDOM, "rdseed_si_step=rdseed"},
    {ISA(RDSEED), SCALAR,   "i&L",  RANDOM, "rdseed_di_step=rdseed"},
    {0,           SCALAR,   "L",    EFFECT(JOIN_EDX_EAX, "=a", "rdx"), "rdtsc"},
    {0,           SCALAR,   "L&I",  EFFECT(JOIN_EDX_EAX, "=a =c", "rdx"), "rdtscp"},
    {0,           SCALAR,   "Li",   EFFECT(JOIN_EDX_EAX, "=a c", "rdx"), "rdpmc"},
    {ISA(XSAVE),  SCALAR,   "Li",   EFFECT(JOIN_EDX_EAX, "=a c", "rdx"), "xgetbv"},
    {ISA(XSAVE),  SCALAR,   "-il",  EFFECT(SPLIT_EDX_EAX, "- c a", "rdx"), "xsetbv"},
    {ISA(XSAVE),  SCALAR,   "-pl",  EFFECT(SPLIT_EDX_EAX " (%1)", "- r a", "rdx memory"), "xsave xsave64 xrstor xrstor64"},
    {0,           SCALAR,   "-pII", EFFECT("#", "- a c d", "memory"), "monitor"},
    {0,           SCALAR,   "-II",  EFFECT("#", "- c a", "memory"), "mwait"},
    {ISA(SSE),    SCALAR,   "I",    EFFECT("^# %0", "=m", "memory"), "stmxcsr"},
    {ISA(SSE),    SCALAR,   "-I",   EFFECT("^# %1", "- m", "memory"), "ldmxcsr"},
    {0,           SCALAR,   "L",    EFFECT("lea -128(%%rsp), %%rsp; pushfq; pop %0; lea 128(%%rsp), %%rsp", "=r", ""),
                                   "readeflags_u64"},
    {0,           SCALAR,   "-L",   EFFECT("lea -128(%%rsp), %%rsp; push %1; popfq; lea 128(%%rsp), %%rsp", "- r", ""),
                                   "writeeflags_u64"},
    {ISA(MMX),    SCALAR,   "-",    EFFECT("#", "-", "st st(1) st(2) st(3) st(4) st(5) st(6) st(7)"), "emms"},
    {ISA(AVX),    SCALAR,   "-",    EFFECT("#", "-", "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 "
                                                    "xmm12 xmm13 xmm14 xmm15"), "vzeroupper vzeroall"},
    {0}};
// clang-format on
