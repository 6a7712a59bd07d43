// Functions that must give the same words on the GPU as on the CPU. Each takes two 64-bit inputs.
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef unsigned __int128 u128;
typedef _Float16 f16;
typedef i16 i16x4 __attribute__((vector_size(8)));
typedef u8 u8x8 __attribute__((vector_size(8)));

#define FUNCTION(name) static u64 name(u64 a, u64 b)
#define CALLED __attribute__((noinline)) static
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

static u64 mix(u64 sum, u64 value) { return (sum ^ value) * 0x9e3779b97f4a7c15 + (sum >> 29); }
static u64 bits32(float x) { return x != x ? 1 : __builtin_bit_cast(u32, x); }
static u64 bits64(double x) { return x != x ? 1 : __builtin_bit_cast(u64, x); }
static u64 bits16(f16 x) { return x != x ? 1 : __builtin_bit_cast(u16, x); }
static float any32(u64 x) { return __builtin_bit_cast(float, (u32)x); }
static double any64(u64 x) { return __builtin_bit_cast(double, x); }
static float tame32(u64 x) { return (float)(i32)x / 1024; }
static double tame64(u64 x) { return (double)(i64)x / 1048576; }

#define INTEGERS(name, S, U) FUNCTION(name) {                                                    \
    S x = a, y = b; U p = a, q = b, saturated; int width = 8 * sizeof(U), shift = b % width;     \
    u64 r = mix((U)((u64)p + q), (U)((u64)p * q));                                               \
    r = mix(mix(r, (U)((u64)p << shift)), mix(x >> shift, p >> shift));                          \
    r = mix(mix(r, MIN(x, y)), mix(MAX(p, q), (x < y) + 2 * (p < q)));                           \
    r = mix(r, __builtin_add_overflow(p, q, &saturated) ? (U)-1 : saturated);                    \
    r = mix(r, p > q ? p - q : 0);                                                               \
    r = mix(r, __builtin_mul_overflow(x, y, &x));                                                \
    if (q) r = mix(mix(r, p / q), p % q);                                                        \
    if (y && y != -1) r = mix(mix(r, (S)a / y), (S)a % y);                                       \
    return mix(mix(r, p / 7), (S)a % 11); }
INTEGERS(bytes, i8, u8)
INTEGERS(shorts, i16, u16)
INTEGERS(ints, i32, u32)
INTEGERS(longs, i64, u64)

FUNCTION(wide) {
    u128 product = (u128)a * b + ((u128)b << (a & 127));
    return mix(mix(product >> 64, product >> (b & 127)), ((__int128)(i64)a * (i64)b) >> 64);
}

// There is no 64-bit byte swap here: clang 22 gets it wrong for gfx1100 at -O0.
FUNCTION(bit_tricks) {
    u64 r = mix(__builtin_popcountl(a), __builtin_bitreverse64(b));
    r = mix(r, mix(a ? __builtin_clzl(a) : 64, (u32)b ? __builtin_ctz(b) : 32));
    r = mix(r, mix(__builtin_bswap32(a), __builtin_rotateleft32(a, b & 31)));
    r = mix(r, mix((a >> 5 & 0x7ff) * (b & 0xffffff), (i32)((u32)a << 9) >> 20));
    return mix(r, mix((a & b) | (~a & r), __builtin_rotateright64(a, b & 63)));
}

FUNCTION(vectors) {
    i16x4 x = (i16x4)(a & 0x007f007f007f007f), y = (i16x4)b >> 8;
    u8x8 p = (u8x8)a, q = (u8x8)b;
    u64 r = mix((u64)(x * y + x), (u64)__builtin_elementwise_max(x, y));
    r = mix(r, (u64)__builtin_elementwise_add_sat((i16x4)a, (i16x4)b));
    return mix(r, (u64)(__builtin_shufflevector(p, q, 9, 0, 15, 2, 7, 8, 4, 4) + q));
}

FUNCTION(floats) {
    float x = any32(a), y = any32(b), s = tame32(a), t = tame32(b);
    u64 r = mix(mix(bits32(x + y), bits32(x * y)), mix(bits32(x / y), bits32(s / t)));
    r = mix(r, mix(bits32(__builtin_sqrtf(x)), bits32(__builtin_fmaf(s, t, x))));
    r = mix(r, mix(bits32(__builtin_floorf(s)), bits32(__builtin_rintf(t) - __builtin_ceilf(x))));
    r = mix(r, mix(bits32(__builtin_copysignf(x, y)), bits32(__builtin_ldexpf(s, (i8)b))));
    return mix(r, (x < y) + 2 * (x == y) + 4 * __builtin_isnormal(x) + 8 * !(x >= y));
}

FUNCTION(doubles) {
    double x = any64(a), y = any64(b), s = tame64(a), t = tame64(b);
    u64 r = mix(mix(bits64(x - y), bits64(x * y)), mix(bits64(x / y), bits64(s / t)));
    r = mix(r, mix(bits64(__builtin_sqrt(x)), bits64(__builtin_fma(s, t, x))));
    r = mix(r, mix(bits64(__builtin_trunc(s)), bits64(__builtin_round(t))));
    return mix(r, (x <= y) + 2 * (x != y) + 4 * !!__builtin_isinf(x * y));
}

FUNCTION(halves) {
    f16 x = __builtin_bit_cast(f16, (u16)a), y = __builtin_bit_cast(f16, (u16)b);
    u64 r = mix(mix(bits16(x + y), bits16(x * y)), mix(bits32(x), bits16(any32(b))));
    return mix(r, mix(x < y, bits16((i16)a)));
}

FUNCTION(conversions) {
    u64 r = mix(mix(bits32((i64)a), bits32(b)), mix(bits64((i64)a), bits64(b)));
    r = mix(r, mix(mix(bits32((u8)a), bits32((u32)b)), mix(bits64(any32(a)), bits32(any64(b)))));
    r = mix(r, mix((i32)tame32(a), (i64)(tame32(b) * 65536)));
    return mix(r, mix((i64)tame64(a), (u64)__builtin_fabs(tame64(b))));
}

FUNCTION(arrays) {
    u32 words[40];
    i8 small[9];
    for (int i = 0; i < 40; i++) words[i] = a >> i;
    for (int i = 0; i < 9; i++) small[i] = b >> 7 * i;
    for (int i = 1; i < 40; i++)
        for (int j = i; j > 0 && words[j - 1] > words[j]; j--) {
            u32 lower = words[j];
            words[j] = words[j - 1];
            words[j - 1] = lower;
        }
    small[a % 9] += 3;
    return mix(words[b % 40], small[b % 9]);
}

static const u16 squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};

FUNCTION(switches) {
    for (int turn = b & 15; turn >= 0; turn--) {
        switch (a % 11) {
        case 0: a += b; break;
        case 1: a ^= a >> 9;
        case 2: a *= 5; break;
        case 4: continue;
        case 7: return a + squares[b & 7];
        default: a = mix(a, turn);
        }
        if ((a & 31) == 3) break;
    }
    return a;
}

struct pair { u64 whole; float part[5]; };
CALLED u64 steps(u32 n, u64 sum) { return n < 2 ? sum + n : mix(steps(n / 3, sum + 1), n); }
CALLED struct pair shifted(struct pair it, u64 *total) { it.part[*total % 5] += 1; *total += it.whole; return it; }
CALLED u64 twice(u64 x) { return 2 * x; }
CALLED u64 flipped(u64 x) { return ~x; }

FUNCTION(calls) {
    u64 (*const choices[2])(u64) = {twice, flipped};
    struct pair it = {a, {1, 2, 3, 4, tame32(b)}};
    it = shifted(it, &b);
    return mix(mix(steps(a & 0xfff, b), bits32(it.part[a % 5])), choices[b & 1](a));
}

#define ALL(EACH) EACH(bytes) EACH(shorts) EACH(ints) EACH(longs) EACH(wide) EACH(bit_tricks)    \
    EACH(vectors) EACH(floats) EACH(doubles) EACH(halves) EACH(conversions) EACH(arrays)         \
    EACH(switches) EACH(calls)

#ifdef __AMDGCN__
#define GLOBAL __attribute__((address_space(1)))
// The second call's inputs are the same in all lanes, so it becomes scalar code.
__attribute__((amdgpu_kernel)) void all(GLOBAL u64 *restrict in, GLOBAL u64 *restrict out) {
    u32 group = __builtin_amdgcn_workgroup_id_x(), item = 64 * group + __builtin_amdgcn_workitem_id_x();
    out += 32 * item;
#define STORE(name) *out++ = name(in[2 * item], in[2 * item + 1]); *out++ = name(in[2 * group], in[2 * group + 1]);
    ALL(STORE)
}
#else
long read(int, void *, unsigned long), write(int, const void *, unsigned long);
int main(void) {
    static u64 in[2 * ITEMS], results[32 * ITEMS];
    if (read(0, in, sizeof in) != sizeof in) return 1;
    for (u32 item = 0; item < ITEMS; item++) {
        u64 *out = results + 32 * item, group = item / 64;
#define STORE(name) *out++ = name(in[2 * item], in[2 * item + 1]); *out++ = name(in[2 * group], in[2 * group + 1]);
        ALL(STORE)
    }
    return write(1, results, sizeof results) != sizeof results;
}
#endif
