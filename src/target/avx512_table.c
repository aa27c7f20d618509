// The intrinsics of AVX-512, in families. intrinsic_table.h and intrinsics.h explain the notation.
#include "intrinsic_table.h"

// clang-format off
#define SUFFIXES(x, y, z) {{NULL, x, y, z}, {0, ISA(VL), ISA(VL), 0}}
#define EVERY(tail)  SUFFIXES("128" tail, "256" tail, "512" tail)
#define WIDER(tail)  SUFFIXES(NULL, "256" tail, "512" tail)
#define MODES(tail)  SUFFIXES("@" tail, "@" tail, "@" tail)
#define MASKED       EVERY("_mask")
#define ZEROED       EVERY("_maskz")
#define BARE_XMM     SUFFIXES("_mask", "256_mask", "512_mask")
#define XMM(tail)    SUFFIXES(tail, NULL, NULL)
#define YMM(tail)    SUFFIXES(NULL, tail, NULL)
#define ZMM(tail)    SUFFIXES(NULL, NULL, tail)
#define SCALAR(tail) {{NULL, tail}, {0}}

#define F ISA(AVX512F)
#define BW ISA(BW)
#define DQ ISA(DQ)

#define UNARY            ASM("v# ~%1, %0!", "=v vm")
#define UNARY_REGISTER   ASM("v# ~%1, %0!", "=v v")
#define UNARY_IMMEDIATE  ASM("v# %2, ~%1, %0!", "=v vm n")
#define BINARY           ASM("v# ~%2, %1, %0!", "=v v vm")
#define COMMUTES         ASM("v# ~%2, %1, %0!", "=v %v vm")
#define BINARY_REGISTER  ASM("v# %2, %1, %0!", "=v v v")
#define BINARY_IMMEDIATE ASM("v# %3, ~%2, %1, %0!", "=v v vm n")
#define SWAPPED          ASM("v# ~%1, %2, %0!", "=v vm v")
#define INTO_FIRST       ASM("v# %3, %2, %0!", "=v 0 v vm")
#define INTO_FIRST_IMMEDIATE ASM("v# %4, ~%3, %2, %0!", "=v 0 v vm n")
#define INTO_SECOND      ASM("v# %3, %1, %0!", "=v v 0 vm")
#define FUSED            {SHAPE_FUSED, "v#132? ~%2, %3, %0!", "=v 0 vm v", ""}
#define INTO_FACTOR      ASM("v#132? ~%2, %3, %0!", "=v 0 vm v")
#define INTO_ADDEND      ASM("v#231? ~%2, %1, %0!", "=v v vm 0")
#define SHIFT            {SHAPE_SHIFT, "v# %2, %1, %0!", "=v v v", ""}
#define EXTRACT          ASM("v# %2, %1, %0!", "=v v n")
#define REPEAT(order, as) ASM("v# $" order ", %" as "1, %" as "1, %0!", "=v v")
#define TO_GENERAL       ASM("v# ~%1, %0", "=r v")
#define FROM_GENERAL     ASM("v# %2, ~%1, %0", "=v v r")
#define SPLAT            ASM("v# %k1, %0!", "=v r")
#define COMPARE          ASM("v# %3, ~%2, %1, %0!", "=k v vm n")
#define TEST             ASM("v# %2, %1, %0!", "=k v vm")
#define CLASSIFY         ASM("v# %2, %1, %0!", "=k v n")
#define TO_MASK          ASM("v#2m %1, %0", "=k v")
#define FROM_MASK        ASM("v# %1, %0", "=v k")
#define LOAD             EFFECT("v# %a1, %0!", "=v p", "memory")
#define STORE            EFFECT("v# %2, %a1!", "- p v", "memory")
#define GATHER           EFFECT("v# (%2,%3,%c5), %0[%4]", "=&v 0 r v +Yk n", "memory")
#define SCATTER          EFFECT("v# %4, (%1,%3,%c5)[%2]", "- r +Yk v v n", "memory")

#define FUSED_NAMES(p) "vfmadd" p "=fmadd:" p " vfmsub" p "=fmsub:" p " vfnmadd" p "=fnmadd:" p " vfnmsub" p "=fnmsub:" p \
                       " vfmaddsub" p "=fmaddsub:" p
#define DOT_PRODUCTS "vpdpbusd_=pdpbusd vpdpbusds_=pdpbusds vpdpwssd_=pdpwssd vpdpwssds_=pdpwssds"
#define DOUBLE_SHIFTS(v) "vpshld" v "_=pshld" v "w vpshld" v "_=pshld" v "d vpshld" v "_=pshld" v "q " \
                         "vpshrd" v "_=pshrd" v "w vpshrd" v "_=pshrd" v "d vpshrd" v "_=pshrd" v "q"
#define NARROWINGS(lanes) "pmov" lanes " pmovs" lanes " pmovus" lanes
#define EXPAND(load) "expand" load "df=expandpd expand" load "sf=expandps expand" load "di=pexpandq expand" load "si=pexpandd"
#define EXPAND_NARROW(load) "expand" load "qi=pexpandb expand" load "hi=pexpandw"

// `mode` is GCC's name for the size of the mask, and `size` the assembler's.
#define MASK_LOGIC(sets, test_sets, T, mode, size) \
    {sets, SCALAR(""), T T,     PLAIN(IDENTITY), "kmov" size}, \
    {sets, SCALAR(""), T T,     ASM("# %1, %0", "=k k"), "knot" mode "=knot" size}, \
    {sets, SCALAR(""), T T "8", ASM("# %2, %1, %0", "=k k n"), "kshiftli" mode "=kshiftl" size " kshiftri" mode "=kshiftr" size}, \
    {sets, SCALAR(""), T T T,   ASM("# %2, %1, %0", "=k k k"), "kand" mode "=kand" size " kandn" mode "=kandn" size \
                                " kor" mode "=kor" size " kxor" mode "=kxor" size " kxnor" mode "=kxnor" size}, \
    {sets, SCALAR(""), "i" T T, ASM("kortest" size " %2, %1", "=@cc? k k"), "kortestc" mode ":c kortestz" mode ":z"}, \
    {test_sets, SCALAR(""), "i" T T, ASM("ktest" size " %2, %1", "=@cc? k k"), "ktestc" mode ":c ktestz" mode ":z"}, \
    {test_sets, SCALAR(""), T T T, ASM("# %2, %1, %0", "=k k k"), "kadd" mode "=kadd" size}

const IntrinsicRow AVX512_ROWS[] = {
    // Floating-point arithmetic
    {F,  MASKED,   "vvv=vk~",  BINARY,   "addps addpd subps subpd scalefps scalefpd"},
    {F,  BARE_XMM, "vvv=vk~",  BINARY,   "mulps mulpd divps divpd"},
    {F,  BARE_XMM, "vvv=vk^",  BINARY,   "minps minpd maxps maxpd"},
    {DQ, MASKED,   "vvv=vk",   BINARY,   "andps andpd andnps andnpd orps orpd xorps xorpd"},
    {F,  MASKED,   "vv=vk~",   UNARY,    "sqrtps sqrtpd"},
    {F,  MASKED,   "vv=vk^",   UNARY,    "getexpps getexppd"},
    {F,  MASKED,   "vv=vk",    UNARY,    "rcp14ps rcp14pd rsqrt14ps rsqrt14pd"},
    {F,  MASKED,   "vv4=vk^",  UNARY_IMMEDIATE,  "getmantps getmantpd"},
    {F,  SUFFIXES("_128_mask", "_256_mask", "_mask"), "vv8=vk^", UNARY_IMMEDIATE, "rndscaleps rndscalepd"},
    {DQ, MASKED,   "vv8=vk",   UNARY_IMMEDIATE,  "reduceps reducepd"},
    {DQ, ZMM("512_mask_round"), "vv8=vk^", UNARY_IMMEDIATE, "reduceps reducepd"},
    {DQ, MASKED,   "vvv4=vk^", BINARY_IMMEDIATE, "rangeps rangepd"},
    {F,  MASKED,   "vvvq8k^",  INTO_FIRST_IMMEDIATE, "fixupimmps fixupimmpd"},
    {F,  ZEROED,   "vvvq8k^",  INTO_FIRST_IMMEDIATE, "fixupimmps fixupimmpd"},
    {F,  MASKED,   "ssssk~",   FUSED,    FUSED_NAMES("ps")},
    {F,  MASKED,   "rrrrk~",   FUSED,    FUSED_NAMES("pd")},
    {F,  ZEROED,   "ssssk~",   FUSED,    FUSED_NAMES("ps")},
    {F,  ZEROED,   "rrrrk~",   FUSED,    FUSED_NAMES("pd")},
    {F,  EVERY("_mask3"), "ssssk~", INTO_ADDEND, FUSED_NAMES("ps") " vfmsubaddps=fmsubadd:ps"},
    {F,  EVERY("_mask3"), "rrrrk~", INTO_ADDEND, FUSED_NAMES("pd") " vfmsubaddpd=fmsubadd:pd"},

    // Floating-point arithmetic on the first lane
    {F,  SCALAR("_round"),      "vvv~",     BINARY,  "addss addsd subss subsd mulss mulsd divss divsd"},
    {F,  SCALAR("_mask_round"), "vvv=vk~",  BINARY,  "addss addsd subss subsd mulss mulsd divss divsd scalefss scalefsd"},
    {F,  SCALAR("_round"),      "vvv^",     BINARY,  "minss minsd maxss maxsd getexpss128=getexpss getexpsd128=getexpsd"},
    {F,  SCALAR("_mask_round"), "vvv=vk^",  BINARY,  "minss minsd maxss maxsd getexpss getexpsd"},
    {F,  SCALAR("_mask_round"), "vvv=vk~",  SWAPPED, "sqrtss sqrtsd"},
    {F,  SCALAR(""),            "vvv",      SWAPPED, "rcp14ss rcp14sd rsqrt14ss rsqrt14sd"},
    {F,  SCALAR("_mask"),       "vvv=vk",   SWAPPED, "rcp14ss rcp14sd rsqrt14ss rsqrt14sd"},
    {F,  SCALAR("_round"),      "vvv4^",    BINARY_IMMEDIATE, "getmantss getmantsd"},
    {F,  SCALAR("_mask_round"), "vvv8=vk^", BINARY_IMMEDIATE, "getmantss getmantsd rndscaless rndscalesd"},
    {DQ, SCALAR("_mask_round"), "vvv8=vk^", BINARY_IMMEDIATE, "reducess reducesd rangess128=rangess rangesd128=rangesd"},
    {DQ, SCALAR("_mask"),       "vvv8=vk",  BINARY_IMMEDIATE, "reducess reducesd"},
    {F,  SCALAR("_mask"),       "vvvq8k^",  INTO_FIRST_IMMEDIATE, "fixupimmss fixupimmsd"},
    {F,  SCALAR("_maskz"),      "vvvq8k^",  INTO_FIRST_IMMEDIATE, "fixupimmss fixupimmsd"},
    {F,  SCALAR("_round"),      "ssss~",    INTO_FACTOR, "vfmaddss3=fmadd:ss vfmaddsd3=fmadd:sd"},
    {F,  SCALAR("_mask"),       "ssssk~",   INTO_FACTOR, "vfmaddss3=fmadd:ss vfmaddsd3=fmadd:sd"},
    {F,  SCALAR("_maskz"),      "ssssk~",   INTO_FACTOR, "vfmaddss3=fmadd:ss vfmaddsd3=fmadd:sd"},
    {F,  SCALAR("_mask3"),      "ssssk~",   INTO_ADDEND, "vfmaddss3=fmadd:ss vfmaddsd3=fmadd:sd vfmsubss3=fmsub:ss "
                                                         "vfmsubsd3=fmsub:sd"},

    // Conversions
    {F,  MASKED,   "ds=dk~",   UNARY, "cvtps2dq cvtps2udq"},
    {F,  MASKED,   "ds=dk^",   UNARY, "cvttps2dq cvttps2udq"},
    {F,  MASKED,   "sd=sk~",   UNARY, "cvtdq2ps cvtudq2ps"},
    {F,  MASKED,   "r/d=rk",   UNARY, "cvtdq2pd cvtudq2pd"},
    {F,  MASKED,   "r/s=rk^",  UNARY, "cvtps2pd"},
    {F,  BARE_XMM, "s/w=sk^",  UNARY, "vcvtph2ps=cvtph2ps"},
    {DQ, MASKED,   "qr=qk~",   UNARY, "cvtpd2qq cvtpd2uqq"},
    {DQ, MASKED,   "qr=qk^",   UNARY, "cvttpd2qq cvttpd2uqq"},
    {DQ, MASKED,   "rq=rk~",   UNARY, "cvtqq2pd cvtuqq2pd"},
    {DQ, MASKED,   "q/s=qk~",  UNARY, "cvtps2qq cvtps2uqq"},
    {DQ, MASKED,   "q/s=qk^",  UNARY, "cvttps2qq cvttps2uqq"},
    {F,  MASKED,   "/dr=/dj~", UNARY_REGISTER, "cvtpd2dq cvtpd2udq"},
    {F,  MASKED,   "/dr=/dj^", UNARY_REGISTER, "cvttpd2dq cvttpd2udq"},
    {F,  BARE_XMM, "/sr=/sj~", UNARY_REGISTER, "cvtpd2ps"},
    {DQ, MASKED,   "/sq=/sj~", UNARY_REGISTER, "cvtqq2ps cvtuqq2ps"},
    {F,  BARE_XMM, "/ws8=/wj", EXTRACT,        "vcvtps2ph=cvtps2ph"},
    {F,  SCALAR("_round"),      "ssr~",    BINARY, "cvtsd2ss"},
    {F,  SCALAR("_mask_round"), "ssr=sk~", BINARY, "cvtsd2ss"},
    {F,  SCALAR("_round"),      "rrs^",    BINARY, "cvtss2sd"},
    {F,  SCALAR("_mask_round"), "rrs=rk^", BINARY, "cvtss2sd"},
    {F,  SCALAR("32"), "is~",  TO_GENERAL,   "vcvtss2si=cvtss2si vcvtsd2si=cvtsd2si"},
    {F,  SCALAR("32"), "is^",  TO_GENERAL,   "vcvttss2si=cvttss2si vcvttsd2si=cvttsd2si"},
    {F,  SCALAR("32"), "Is~",  TO_GENERAL,   "vcvtss2usi=cvtss2usi vcvtsd2usi=cvtsd2usi"},
    {F,  SCALAR("32"), "Is^",  TO_GENERAL,   "vcvttss2usi=cvttss2usi vcvttsd2usi=cvttsd2usi"},
    {F,  SCALAR("64"), "ls~",  TO_GENERAL,   "vcvtss2si=cvtss2si vcvtsd2si=cvtsd2si"},
    {F,  SCALAR("64"), "ls^",  TO_GENERAL,   "vcvttss2si=cvttss2si vcvttsd2si=cvttsd2si"},
    {F,  SCALAR("64"), "Ls~",  TO_GENERAL,   "vcvtss2usi=cvtss2usi vcvtsd2usi=cvtsd2usi"},
    {F,  SCALAR("64"), "Ls^",  TO_GENERAL,   "vcvttss2usi=cvttss2usi vcvttsd2usi=cvttsd2usi"},
    {F,  SCALAR("32"), "vvi~", FROM_GENERAL, "cvtsi2ss cvtusi2ss"},
    {F,  SCALAR("32"), "vvI",  FROM_GENERAL, "cvtusi2sd"},
    {F,  SCALAR("64"), "vvl~", FROM_GENERAL, "cvtsi2ss cvtsi2sd cvtusi2ss cvtusi2sd"},
    {F,  MASKED,   "vU=vk",    UNARY, "pmovsxbd pmovzxbd pmovsxbq pmovzxbq pmovsxwq pmovzxwq"},
    {F,  MASKED,   "v/u=vk",   UNARY, "pmovsxwd pmovzxwd pmovsxdq pmovzxdq"},
    {BW, MASKED,   "v/u=vk",   UNARY, "pmovsxbw pmovzxbw"},
    {F,  MASKED,   "Vu=Vj",    UNARY_REGISTER, NARROWINGS("db") " " NARROWINGS("qb") " " NARROWINGS("qw")},
    {F,  MASKED,   "/vu=/vj",  UNARY_REGISTER, NARROWINGS("dw") " " NARROWINGS("qd")},
    {BW, MASKED,   "/vu=/vj",  UNARY_REGISTER, NARROWINGS("wb")},

    // Integer arithmetic
    {F,  MASKED, "vvv=vk",   COMMUTES, "paddd paddq pmulld pandd pandq pord porq pxord pxorq pmaxsd pmaxsq pmaxud pmaxuq "
                                       "pminsd pminsq pminud pminuq"},
    {F,  MASKED, "vvv=vk",   BINARY,   "psubd psubq pandnd pandnq prolvd prolvq prorvd prorvq"},
    {F,  MASKED, "qdd=qk",   COMMUTES, "pmuldq pmuludq"},
    {F,  MASKED, "vv=vk",    UNARY,    "pabsd pabsq"},
    {F,  MASKED, "vvvv8k",   INTO_FIRST_IMMEDIATE, "pternlogd pternlogq"},
    {F,  ZEROED, "vvvv8k",   INTO_FIRST_IMMEDIATE, "pternlogd pternlogq"},
    {DQ, MASKED, "vvv=vk",   COMMUTES, "pmullq"},
    {BW, MASKED, "vvv=vk",   COMMUTES, "paddb paddw paddsb paddsw paddusb paddusw pavgb pavgw pmullw pmulhw pmulhuw pmulhrsw "
                                       "pmaxsb pmaxsw pmaxub pmaxuw pminsb pminsw pminub pminuw"},
    {BW, MASKED, "vvv=vk",   BINARY,   "psubb psubw psubsb psubsw psubusb psubusw"},
    {BW, MASKED, "vv=vk",    UNARY,    "pabsb pabsw"},
    {BW, MASKED, "dww=dk",   COMMUTES, "pmaddwd"},
    {BW, MASKED, "wbb=wk",   BINARY,   "pmaddubsw"},
    {BW, MASKED, "wbb8=wk",  BINARY_IMMEDIATE, "dbpsadbw"},
    {BW, ZMM("512"), "qbb",  COMMUTES, "psadbw"},
    {ISA(CD),        MASKED,          "vv=vk", UNARY, "vpconflictsi_=pconflictd vpconflictdi_=pconflictq vplzcntd_=plzcntd "
                                                      "vplzcntq_=plzcntq"},
    {ISA(VPOPCNTDQ), MODES(""),       "vv",    UNARY, "vpopcountd_=popcntd vpopcountq_=popcntq"},
    {ISA(VPOPCNTDQ), MODES("_mask"),  "vv=vk", UNARY, "vpopcountd_=popcntd vpopcountq_=popcntq"},
    {ISA(BITALG),    MODES(""),       "vv",    UNARY, "vpopcountb_=popcntb vpopcountw_=popcntw"},
    {ISA(BITALG),    MODES("_mask"),  "vv=vk", UNARY, "vpopcountb_=popcntb vpopcountw_=popcntw"},
    {ISA(IFMA),      MASKED,          "qqqqk", INTO_FIRST, "vpmadd52luq=pmadd52luq vpmadd52huq=pmadd52huq"},
    {ISA(IFMA),      ZEROED,          "qqqqk", INTO_FIRST, "vpmadd52luq=pmadd52luq vpmadd52huq=pmadd52huq"},
    {ISA(AVXVNNI),   {{NULL, "@", "@"}, {0}}, "dddd", {SHAPE_VEX_OR_EVEX, "v# %3, %2, %0", "=x 0 x xm", ""}, DOT_PRODUCTS},
    {ISA(VNNI),      ZMM("@"),        "dddd",  INTO_FIRST, DOT_PRODUCTS},
    {ISA(VNNI),      MODES("_mask"),  "ddddk", INTO_FIRST, DOT_PRODUCTS},
    {ISA(VNNI),      MODES("_maskz"), "ddddk", INTO_FIRST, DOT_PRODUCTS},
    {ISA(GFNI) | F,  MODES("_mask"),  "bbb=bk",  BINARY,   "vgf2p8mulb_=gf2p8mulb"},
    {ISA(GFNI) | F,  MODES("_mask"),  "bbb8=bk", BINARY_IMMEDIATE, "vgf2p8affineqb_=gf2p8affineqb "
                                                                   "vgf2p8affineinvqb_=gf2p8affineinvqb"},

    // Shifts
    {F,  MASKED, "vvi=vk",  SHIFT,  "pslldi=pslld psllqi=psllq psrldi=psrld psrlqi=psrlq psradi=psrad psraqi=psraq"},
    {BW, MASKED, "vvi=vk",  SHIFT,  "psllwi=psllw psrlwi=psrlw psrawi=psraw"},
    {F,  MASKED, "vvV=vk",  BINARY, "pslld psllq psrld psrlq psrad psraq"},
    {BW, MASKED, "vvV=vk",  BINARY, "psllw psrlw psraw"},
    {F,  MASKED, "vv8=vk",  UNARY_IMMEDIATE, "prold prolq prord prorq"},
    {F,  MODES("_mask"), "vvv=vk", BINARY, "psll=psllvd psll=psllvq psrl=psrlvd psrl=psrlvq psra=psravd"},
    {F,  SUFFIXES("q128_mask", "q256_mask", "8di_mask"), "qqq=qk", BINARY, "psrav=psravq"},
    {BW, MODES("_mask"), "vvv=vk", BINARY, "psll=psllvw psrl=psrlvw psra=psravw"},
    {BW, ZMM("512"), "qqy", UNARY_IMMEDIATE, "pslldq psrldq"},
    {ISA(VBMI),  MASKED,          "bbb=bk",  BINARY,           "vpmultishiftqb=pmultishiftqb"},
    {ISA(VBMI2), MODES(""),       "vvv8",    BINARY_IMMEDIATE, DOUBLE_SHIFTS("")},
    {ISA(VBMI2), MODES("_mask"),  "vvv8=vk", BINARY_IMMEDIATE, DOUBLE_SHIFTS("")},
    {ISA(VBMI2), MODES(""),       "vvvv",    INTO_FIRST,       DOUBLE_SHIFTS("v")},
    {ISA(VBMI2), MODES("_mask"),  "vvvvk",   INTO_FIRST,       DOUBLE_SHIFTS("v")},
    {ISA(VBMI2), MODES("_maskz"), "vvvvk",   INTO_FIRST,       DOUBLE_SHIFTS("v")},

    // Packing, shuffling and blending
    {BW, MASKED,   "vuu=vk",  BINARY, "packsswb packuswb packssdw packusdw"},
    {F,  MASKED,   "uuu=uk",  BINARY, "punpckldq punpckhdq"},
    {BW, MASKED,   "uuu=uk",  BINARY, "punpcklbw punpckhbw punpcklwd punpckhwd"},
    {F,  MASKED,   "vvv=vk",  BINARY, "punpcklqdq punpckhqdq unpcklps unpckhps unpcklpd unpckhpd"},
    {BW, MASKED,   "vvv=vk",  BINARY, "pshufb"},
    {F,  MASKED,   "ss=sk",   UNARY,  "movshdup movsldup"},
    {F,  MASKED,   "rr=rk",   UNARY,  "movddup"},
    {F,  MASKED,   "vv8=vk",  UNARY_IMMEDIATE,  "pshufd"},
    {BW, MASKED,   "vv8=vk",  UNARY_IMMEDIATE,  "pshufhw pshuflw"},
    {F,  MASKED,   "vvv8=vk", BINARY_IMMEDIATE, "shufps shufpd alignd alignq"},
    {BW, MASKED,   "bbby=bk", BINARY_IMMEDIATE, "palignr"},
    {BW, ZMM("512"), "bbby",  BINARY_IMMEDIATE, "palignr"},
    {F,  SUFFIXES(NULL, "_256_mask", "_mask"), "vvv8=vk", BINARY_IMMEDIATE, "shuf_i32x4=shufi32x4 shuf_i64x2=shufi64x2 "
                                                                            "shuf_f32x4=shuff32x4 shuf_f64x2=shuff64x2"},
    {F,  BARE_XMM, "vv8=vk",  UNARY_IMMEDIATE,  "vpermilps=permilps vpermilpd=permilpd"},
    {F,  BARE_XMM, "vvq=vk",  BINARY,           "vpermilvarps=permilps vpermilvarpd=permilpd"},
    {F,  WIDER("_mask"), "vv8=vk", UNARY_IMMEDIATE, "permdi=permq permdf=permpd"},
    {F,  WIDER("_mask"), "vvq=vk", SWAPPED, "permvarsi=permd permvardi=permq permvarsf=permps permvardf=permpd"},
    {BW, MASKED,         "vvv=vk", SWAPPED, "permvarhi=permw"},
    {ISA(VBMI), MASKED,  "vvv=vk", SWAPPED, "permvarqi=permb"},
    {F,  MASKED, "vqvvk", INTO_SECOND, "vpermt2vard=permt2d vpermt2varq=permt2q vpermt2varps=permt2ps vpermt2varpd=permt2pd"},
    {F,  ZEROED, "vqvvk", INTO_SECOND, "vpermt2vard=permt2d vpermt2varq=permt2q vpermt2varps=permt2ps vpermt2varpd=permt2pd"},
    {F,  MASKED, "vvvvk", INTO_SECOND, "vpermi2vard=permi2d vpermi2varq=permi2q vpermi2varps=permi2ps vpermi2varpd=permi2pd"},
    {BW, MASKED, "vvvvk", INTO_SECOND, "vpermt2varhi=permt2w vpermi2varhi=permi2w"},
    {BW, ZEROED, "vvvvk", INTO_SECOND, "vpermt2varhi=permt2w"},
    {ISA(VBMI), MASKED, "vvvvk", INTO_SECOND, "vpermt2varqi=permt2b vpermi2varqi=permi2b"},
    {ISA(VBMI), ZEROED, "vvvvk", INTO_SECOND, "vpermt2varqi=permt2b"},
    {F,  MASKED, "vv=vk", UNARY_REGISTER, "movaps movapd movdqa32_=movdqa32 movdqa64_=movdqa64 compressdf=compresspd "
                                          "compresssf=compressps compressdi=pcompressq compresssi=pcompressd " EXPAND("")},
    {F,  ZEROED, "vv=vk", UNARY_REGISTER, EXPAND("")},
    {BW, MASKED, "vv=vk", UNARY_REGISTER, "movdquqi=movdqu8 movdquhi=movdqu16"},
    {ISA(VBMI2), MASKED, "vv=vk", UNARY_REGISTER, "compressqi=pcompressb compresshi=pcompressw " EXPAND_NARROW("")},
    {ISA(VBMI2), ZEROED, "vv=vk", UNARY_REGISTER, EXPAND_NARROW("")},
    {F,  MASKED, "v=vvk", ASM("v# %2, %0!", "=v v"), "blendmps_=movaps blendmpd_=movapd blendmd_=movdqa32 blendmq_=movdqa64"},
    {BW, MASKED, "v=vvk", ASM("v# %2, %0!", "=v v"), "blendmb_=movdqu8 blendmw_=movdqu16"},
    {F,  SCALAR("_mask"), "vvv=vk", BINARY_REGISTER, "movess=movss movesd=movsd"},

    // Broadcasts, quarters and halves
    {F,  SUFFIXES("128_mask", "256_mask", "512"), "vV=vk", UNARY, "broadcastss pbroadcastd pbroadcastq"},
    {F,  SUFFIXES(NULL, "256_mask", "512"),       "vV=vk", UNARY, "broadcastsd"},
    {BW, MASKED,             "vV=vk", UNARY, "pbroadcastb pbroadcastw"},
    {DQ, MASKED,             "vV=vk", UNARY, "broadcasti32x2_=broadcasti32x2"},
    {DQ, WIDER("_mask"),     "vV=vk", UNARY, "broadcastf32x2_=broadcastf32x2"},
    {BW, EVERY("_gpr_mask"), "vi=vk", SPLAT, "pbroadcastb pbroadcastw"},
    {F,  EVERY("_gpr_mask"), "vi=vk", SPLAT, "pbroadcastd"},
    {F,  EVERY("_gpr_mask"), "vl=vk", ASM("v# %1, %0!", "=v r"), "pbroadcastq"},
    {F,  YMM("_256_mask"), "vV=vk",  REPEAT("0", "t"),    "broadcastf32x4=shuff32x4 broadcasti32x4=shufi32x4"},
    {DQ, YMM("_256_mask"), "vV=vk",  REPEAT("0", "t"),    "broadcastf64x2=shuff64x2 broadcasti64x2=shufi64x2"},
    {F,  ZMM("_512"),      "vV=vk",  REPEAT("0", "g"),    "broadcastf32x4=shuff32x4 broadcasti32x4=shufi32x4"},
    {DQ, ZMM("_512_mask"), "vV=vk",  REPEAT("0", "g"),    "broadcastf64x2=shuff64x2 broadcasti64x2=shufi64x2"},
    {F,  ZMM("_512"),      "v/v=vk", REPEAT("0x44", "g"), "broadcastf64x4=shuff64x2 broadcasti64x4=shufi64x2"},
    {DQ, ZMM("_512_mask"), "v/v=vk", REPEAT("0x44", "g"), "broadcastf32x8=shuff32x4 broadcasti32x8=shufi32x4"},
    {F,  SUFFIXES(NULL, "_256_mask", "_mask"),     "Vv2=Vk", EXTRACT, "extractf32x4 extracti32x4"},
    {DQ, SUFFIXES(NULL, "_256_mask", "_512_mask"), "Vv2=Vk", EXTRACT, "extractf64x2 extracti64x2"},
    {F,  ZMM("_mask"), "/vv1=/vk", EXTRACT, "extractf64x4 extracti64x4"},
    {DQ, ZMM("_mask"), "/vv1=/vk", EXTRACT, "extractf32x8 extracti32x8"},
    {F,  SUFFIXES(NULL, "_256_mask", "_mask"),     "vvV2=vk", BINARY_IMMEDIATE, "insertf32x4 inserti32x4"},
    {DQ, SUFFIXES(NULL, "_256_mask", "_512_mask"), "vvV2=vk", BINARY_IMMEDIATE, "insertf64x2 inserti64x2"},
    {F,  ZMM("_mask"), "vv/v1=vk", BINARY_IMMEDIATE, "insertf64x4 inserti64x4"},
    {DQ, ZMM("_mask"), "vv/v1=vk", BINARY_IMMEDIATE, "insertf32x8 inserti32x8"},
    {F,  ZMM(""), "vV",  ASM("", "=v 0"), "ps512_ps pd512_pd=movapd si512_si=movd"},
    {F,  ZMM(""), "v/v", ASM("", "=v 0"), "ps512_256ps pd512_256pd=movapd si512_256si=movd"},

    // Comparisons and masks
    {F,  MASKED,    "jvv5j^", COMPARE, "cmpps cmppd"},
    {F,  SCALAR("_mask"), "jvv5j^", COMPARE, "cmpss cmpsd"},
    {F,  SCALAR(""), "ivv5^", {SHAPE_ASM, "v# %3, ~%2, %1, %%k1; kmovw %%k1, %0", "=r v v n", "k1"}, "vcomiss=cmpss vcomisd=cmpsd"},
    {F,  MASKED,    "jvv3j",  COMPARE, "cmpd=pcmpd cmpq=pcmpq ucmpd=pcmpud ucmpq=pcmpuq"},
    {BW, MASKED,    "jvv3j",  COMPARE, "cmpb=pcmpb cmpw=pcmpw ucmpb=pcmpub ucmpw=pcmpuw"},
    {F,  MASKED,    "jvvj",   TEST,    "pcmpeqd pcmpeqq pcmpgtd pcmpgtq"},
    {BW, MASKED,    "jvvj",   TEST,    "pcmpeqb pcmpeqw pcmpgtb pcmpgtw"},
    {F,  EVERY(""), "jvvj",   TEST,    "ptestmd ptestmq ptestnmd ptestnmq"},
    {BW, EVERY(""), "jvvj",   TEST,    "ptestmb ptestmw ptestnmb ptestnmw"},
    {ISA(BITALG), MASKED, "jvvj", TEST, "vpshufbitqmb=pshufbitqmb"},
    {DQ, MASKED,          "jv8j", CLASSIFY, "fpclassps fpclasspd"},
    {DQ, SCALAR("_mask"), "jv8j", CLASSIFY, "fpclassss fpclasssd"},
    {BW, EVERY(""), "jv", TO_MASK,   "cvtb2mask=pmovb cvtw2mask=pmovw"},
    {DQ, EVERY(""), "jv", TO_MASK,   "cvtd2mask=pmovd cvtq2mask=pmovq"},
    {BW, EVERY(""), "vk", FROM_MASK, "cvtmask2b=pmovm2b cvtmask2w=pmovm2w"},
    {DQ, EVERY(""), "vk", FROM_MASK, "cvtmask2d=pmovm2d cvtmask2q=pmovm2q"},
    {ISA(CD), EVERY(""), "vH", FROM_MASK, "broadcastmb=pbroadcastmb2q broadcastmw=pbroadcastmw2d"},
    MASK_LOGIC(DQ, DQ, "C", "qi", "b"),
    MASK_LOGIC(F,  DQ, "H", "hi", "w"),
    MASK_LOGIC(BW, BW, "I", "si", "d"),
    MASK_LOGIC(BW, BW, "L", "di", "q"),
    {F,  SCALAR(""), "HHH", ASM("# %2, %1, %0", "=k k k"), "kunpckhi=kunpckbw"},
    {BW, SCALAR(""), "III", ASM("# %2, %1, %0", "=k k k"), "kunpcksi=kunpckwd"},
    {BW, SCALAR(""), "LLL", ASM("# %2, %1, %0", "=k k k"), "kunpckdi=kunpckdq"},

    // Memory
    {F,  MASKED, "vp=vk", LOAD,  "loadaps=movaps loadapd=movapd loadups=movups loadupd=movupd movdqa32load=movdqa32 "
                                 "movdqa64load=movdqa64 loaddqusi=movdqu32 loaddqudi=movdqu64 " EXPAND("load")},
    {F,  ZEROED, "vp=vk", LOAD,  EXPAND("load")},
    {BW, MASKED, "vp=vk", LOAD,  "loaddquqi=movdqu8 loaddquhi=movdqu16"},
    {ISA(VBMI2), MASKED, "vp=vk", LOAD, EXPAND_NARROW("load")},
    {ISA(VBMI2), ZEROED, "vp=vk", LOAD, EXPAND_NARROW("load")},
    {F,  MASKED, "-pvj",  STORE, "storeaps=movaps storeapd=movapd storeups=movups storeupd=movupd movdqa32store=movdqa32 "
                                 "movdqa64store=movdqa64 storedqusi=movdqu32 storedqudi=movdqu64 "
                                 "compressstoresf=compressps compressstoredf=compresspd compressstoresi=pcompressd "
                                 "compressstoredi=pcompressq"},
    {BW, MASKED, "-pvj",  STORE, "storedquqi=movdqu8 storedquhi=movdqu16"},
    {ISA(VBMI2), MASKED, "-pvj", STORE, "compressstoreuqi=pcompressb compressstoreuhi=pcompressw"},
    {F,  EVERY("mem_mask"), "-puj", STORE, NARROWINGS("db") " " NARROWINGS("dw") " " NARROWINGS("qb") " " NARROWINGS("qw")
                                           " " NARROWINGS("qd")},
    {BW, EVERY("mem_mask"), "-puj", STORE, NARROWINGS("wb")},
    {F,  SCALAR("_mask"), "vp=vk", LOAD,  "loadss=movss loadsd=movsd"},
    {F,  SCALAR("_mask"), "-pvj",  STORE, "storess=movss storesd=movsd"},
    {F,  ZMM("512"), "-pv", STORE, "movntps movntpd movntdq"},
    {F,  ZMM("512"), "qp",  LOAD,  "movntdqa"},
    {F,  SUFFIXES("3si@", "3si@", "si@"), "vvpdkx",  GATHER, "gather=gatherdps gather=pgatherdd"},
    {F,  SUFFIXES("3si@", "3si@", "si@"), "vvp/dkx", GATHER, "gather=gatherdpd gather=pgatherdq"},
    {F,  SUFFIXES("3di@", "3di@", "di@"), "vvpqkx",  GATHER, "gather=gatherqpd gather=pgatherqq"},
    {F,  SUFFIXES("3div4sf", "3div8sf", "div16sf"), "/v/vpqkx", GATHER, "gather=gatherqps"},
    {F,  SUFFIXES("3div4si", "3div8si", "div16si"), "/v/vpqkx", GATHER, "gather=pgatherqd"},
    {F,  SUFFIXES("4sf", "8sf", "16sf"), "-pjdvx",  SCATTER, "scattersiv=scatterdps"},
    {F,  SUFFIXES("4si", "8si", "16si"), "-pjdvx",  SCATTER, "scattersiv=pscatterdd"},
    {F,  SUFFIXES("2df", "4df", "8df"),  "-pj/dvx", SCATTER, "scattersiv=scatterdpd"},
    {F,  SUFFIXES("2di", "4di", "8di"),  "-pj/dvx", SCATTER, "scattersiv=pscatterdq"},
    {F,  SUFFIXES("4sf", "8sf", "16sf"), "-pjq/vx", SCATTER, "scatterdiv=scatterqps"},
    {F,  SUFFIXES("4si", "8si", "16si"), "-pjq/vx", SCATTER, "scatterdiv=pscatterqd"},
    {F,  SUFFIXES("2df", "4df", "8df"),  "-pjqvx",  SCATTER, "scatterdiv=scatterqpd"},
    {F,  SUFFIXES("2di", "4di", "8di"),  "-pjqvx",  SCATTER, "scatterdiv=pscatterqq"},
    {0}};
// clang-format on
