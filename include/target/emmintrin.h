/* <emmintrin.h>: the integer part of SSE2, which some libraries assume of every x86-64 compiler. __m128i is opaque:
   it has no operators, and no floating-point vectors go with it. __SSE2__ is not defined, so code that asks first
   takes its portable path. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

typedef __hunch_sse __m128i;
typedef __hunch_sse __m128i_u __attribute__((__aligned__(1)));

#define _MM_SHUFFLE(a, b, c, d) ((a) << 6 | (b) << 4 | (c) << 2 | (d))
#define __HUNCH_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define __HUNCH_BINARY(name, instruction) \
    __HUNCH_INLINE __m128i _mm_##name(__m128i __a, __m128i __b) { \
        return __builtin_hunch_sse(__m128i, #instruction " %2, %0", __a, __b); \
    }
#define __HUNCH_SHIFT(name, kind, instruction) \
    __HUNCH_BINARY(name##_##kind, instruction) \
    __HUNCH_INLINE __m128i _mm_##name##i_##kind(__m128i __a, int __count) { \
        return _mm_##name##_##kind(__a, _mm_cvtsi32_si128(__count)); \
    }

__HUNCH_INLINE __m128i _mm_load_si128(const __m128i *__p) { return *__p; }
__HUNCH_INLINE __m128i _mm_loadu_si128(const __m128i_u *__p) { return *__p; }
__HUNCH_INLINE void _mm_store_si128(__m128i *__p, __m128i __a) { *__p = __a; }
__HUNCH_INLINE void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *__p = __a; }

__HUNCH_INLINE __m128i _mm_set_epi8(char __15, char __14, char __13, char __12, char __11, char __10, char __9, char __8, char __7, char __6, char __5, char __4, char __3, char __2, char __1, char __0) {
    char __lanes[] __attribute__((__aligned__(16))) = {__0, __1, __2, __3, __4, __5, __6, __7, __8, __9, __10, __11, __12, __13, __14, __15};
    return *(__m128i *)__lanes;
}
__HUNCH_INLINE __m128i _mm_setr_epi8(char __0, char __1, char __2, char __3, char __4, char __5, char __6, char __7, char __8, char __9, char __10, char __11, char __12, char __13, char __14, char __15) {
    return _mm_set_epi8(__15, __14, __13, __12, __11, __10, __9, __8, __7, __6, __5, __4, __3, __2, __1, __0);
}
__HUNCH_INLINE __m128i _mm_set1_epi8(char __a) { return _mm_set_epi8(__a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a); }

__HUNCH_INLINE __m128i _mm_set_epi16(short __7, short __6, short __5, short __4, short __3, short __2, short __1, short __0) {
    short __lanes[] __attribute__((__aligned__(16))) = {__0, __1, __2, __3, __4, __5, __6, __7};
    return *(__m128i *)__lanes;
}
__HUNCH_INLINE __m128i _mm_setr_epi16(short __0, short __1, short __2, short __3, short __4, short __5, short __6, short __7) {
    return _mm_set_epi16(__7, __6, __5, __4, __3, __2, __1, __0);
}
__HUNCH_INLINE __m128i _mm_set1_epi16(short __a) { return _mm_set_epi16(__a, __a, __a, __a, __a, __a, __a, __a); }

__HUNCH_INLINE __m128i _mm_set_epi32(int __3, int __2, int __1, int __0) {
    int __lanes[] __attribute__((__aligned__(16))) = {__0, __1, __2, __3};
    return *(__m128i *)__lanes;
}
__HUNCH_INLINE __m128i _mm_setr_epi32(int __0, int __1, int __2, int __3) {
    return _mm_set_epi32(__3, __2, __1, __0);
}
__HUNCH_INLINE __m128i _mm_set1_epi32(int __a) { return _mm_set_epi32(__a, __a, __a, __a); }

__HUNCH_INLINE __m128i _mm_set_epi64x(long long __1, long long __0) {
    long long __lanes[] __attribute__((__aligned__(16))) = {__0, __1};
    return *(__m128i *)__lanes;
}
__HUNCH_INLINE __m128i _mm_set1_epi64x(long long __a) { return _mm_set_epi64x(__a, __a); }

__HUNCH_INLINE __m128i _mm_setzero_si128(void) { return _mm_set1_epi32(0); }
__HUNCH_INLINE __m128i _mm_cvtsi32_si128(int __a) { return _mm_set_epi32(0, 0, 0, __a); }
__HUNCH_INLINE __m128i _mm_cvtsi64_si128(long long __a) { return _mm_set_epi64x(0, __a); }
__HUNCH_INLINE int _mm_cvtsi128_si32(__m128i __a) { return __builtin_hunch_sse(int, "movd %1, %0", __a); }
__HUNCH_INLINE long long _mm_cvtsi128_si64(__m128i __a) { return __builtin_hunch_sse(long long, "movq %1, %0", __a); }
__HUNCH_INLINE int _mm_movemask_epi8(__m128i __a) { return __builtin_hunch_sse(int, "pmovmskb %1, %0", __a); }
__HUNCH_INLINE __m128i _mm_loadl_epi64(const __m128i_u *__p) {
    long long __low;
    __builtin_memcpy(&__low, __p, 8);
    return __builtin_hunch_sse(__m128i, "movq %1, %0", __low);
}
__HUNCH_INLINE void _mm_storel_epi64(__m128i_u *__p, __m128i __a) { __builtin_memcpy(__p, &__a, 8); }

__HUNCH_BINARY(add_epi8, paddb)
__HUNCH_BINARY(sub_epi8, psubb)
__HUNCH_BINARY(unpacklo_epi8, punpcklbw)
__HUNCH_BINARY(unpackhi_epi8, punpckhbw)
__HUNCH_BINARY(cmpeq_epi8, pcmpeqb)
__HUNCH_BINARY(cmpgt_epi8, pcmpgtb)
__HUNCH_BINARY(adds_epi8, paddsb)
__HUNCH_BINARY(adds_epu8, paddusb)
__HUNCH_BINARY(subs_epi8, psubsb)
__HUNCH_BINARY(subs_epu8, psubusb)
__HUNCH_BINARY(avg_epu8, pavgb)
__HUNCH_BINARY(add_epi16, paddw)
__HUNCH_BINARY(sub_epi16, psubw)
__HUNCH_BINARY(unpacklo_epi16, punpcklwd)
__HUNCH_BINARY(unpackhi_epi16, punpckhwd)
__HUNCH_BINARY(cmpeq_epi16, pcmpeqw)
__HUNCH_BINARY(cmpgt_epi16, pcmpgtw)
__HUNCH_BINARY(adds_epi16, paddsw)
__HUNCH_BINARY(adds_epu16, paddusw)
__HUNCH_BINARY(subs_epi16, psubsw)
__HUNCH_BINARY(subs_epu16, psubusw)
__HUNCH_BINARY(avg_epu16, pavgw)
__HUNCH_BINARY(add_epi32, paddd)
__HUNCH_BINARY(sub_epi32, psubd)
__HUNCH_BINARY(unpacklo_epi32, punpckldq)
__HUNCH_BINARY(unpackhi_epi32, punpckhdq)
__HUNCH_BINARY(cmpeq_epi32, pcmpeqd)
__HUNCH_BINARY(cmpgt_epi32, pcmpgtd)
__HUNCH_BINARY(add_epi64, paddq)
__HUNCH_BINARY(sub_epi64, psubq)
__HUNCH_BINARY(unpacklo_epi64, punpcklqdq)
__HUNCH_BINARY(unpackhi_epi64, punpckhqdq)
__HUNCH_BINARY(and_si128, pand)
__HUNCH_BINARY(andnot_si128, pandn)
__HUNCH_BINARY(or_si128, por)
__HUNCH_BINARY(xor_si128, pxor)
__HUNCH_BINARY(madd_epi16, pmaddwd)
__HUNCH_BINARY(mulhi_epi16, pmulhw)
__HUNCH_BINARY(mulhi_epu16, pmulhuw)
__HUNCH_BINARY(mullo_epi16, pmullw)
__HUNCH_BINARY(mul_epu32, pmuludq)
__HUNCH_BINARY(sad_epu8, psadbw)
__HUNCH_BINARY(max_epi16, pmaxsw)
__HUNCH_BINARY(min_epi16, pminsw)
__HUNCH_BINARY(max_epu8, pmaxub)
__HUNCH_BINARY(min_epu8, pminub)
__HUNCH_BINARY(packs_epi16, packsswb)
__HUNCH_BINARY(packs_epi32, packssdw)
__HUNCH_BINARY(packus_epi16, packuswb)
__HUNCH_SHIFT(sll, epi16, psllw)
__HUNCH_SHIFT(srl, epi16, psrlw)
__HUNCH_SHIFT(sra, epi16, psraw)
__HUNCH_SHIFT(sll, epi32, pslld)
__HUNCH_SHIFT(srl, epi32, psrld)
__HUNCH_SHIFT(sra, epi32, psrad)
__HUNCH_SHIFT(sll, epi64, psllq)
__HUNCH_SHIFT(srl, epi64, psrlq)

#define _mm_cmplt_epi8(a, b) _mm_cmpgt_epi8(b, a)
#define _mm_cmplt_epi16(a, b) _mm_cmpgt_epi16(b, a)
#define _mm_cmplt_epi32(a, b) _mm_cmpgt_epi32(b, a)

/* The last operand of these must be a constant. */
#define _mm_slli_si128(a, bytes) __builtin_hunch_sse(__m128i, "pslldq %2, %0", a, (unsigned char)(bytes))
#define _mm_srli_si128(a, bytes) __builtin_hunch_sse(__m128i, "psrldq %2, %0", a, (unsigned char)(bytes))
#define _mm_shuffle_epi32(a, order) __builtin_hunch_sse(__m128i, "pshufd %2, %1, %0", a, (unsigned char)(order))
#define _mm_shufflelo_epi16(a, order) __builtin_hunch_sse(__m128i, "pshuflw %2, %1, %0", a, (unsigned char)(order))
#define _mm_shufflehi_epi16(a, order) __builtin_hunch_sse(__m128i, "pshufhw %2, %1, %0", a, (unsigned char)(order))
#define _mm_extract_epi16(a, lane) __builtin_hunch_sse(int, "pextrw %2, %1, %0", a, (unsigned char)(lane))
#define _mm_insert_epi16(a, value, lane) \
    __builtin_hunch_sse(__m128i, "pinsrw %3, %2, %0", a, (int)(value), (unsigned char)(lane))

#endif
