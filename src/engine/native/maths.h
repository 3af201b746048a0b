/* Maths on vectors of float32, with the interpreter's results to the bit.

   The interpreter calls the `libm` crate, so these functions round the same sums and products in the same order. The
   methods and their coefficients are those of Sun Microsystems' fdlibm, as FreeBSD adapted it to floats. Where a scalar
   library branches, a vector computes both sides, and a mask chooses for each lane. A mask has -1 for yes and 0 for no.

   Lanes that a function does not cover get -1 in `*is_unusual`, and any value. The caller has the host compute those.

   This file is a template. The emitter pastes the sections that a program needs, once for each number of lanes, with
   vector types in place of the names in capitals. `tests/maths.hir` compares the two engines. */

/* == masks */
/* The bits of |a|. As integers they are in the order of the floats, with infinity and then the NaNs on top. */
INLINE I32 magnitude_bits_F32(F32 a) { return (I32)a & INT32_MAX; }
INLINE I32 sign_mask_F32(F32 a) { return (I32)a >> 31; }

/* Whether a > limit, where neither is negative. GCC would do `>` lane by lane in a vector wider than a register. */
INLINE I32 exceeds_F32(I32 a, i32 limit) { return (limit - a) >> 31; }
INLINE I32 is_exactly_F32(F32 a, f32 b) {
  const I32 difference = (I32)a ^ (I32)(b - (F32){0});
  return ~(exceeds_F32(difference & INT32_MAX, 0) | difference >> 31);
}

INLINE F32 blend_F32(I32 mask, F32 yes, F32 no) { return (F32)((mask & (I32)yes) | (~mask & (I32)no)); }
INLINE F32 blend_constant_F32(I32 mask, f32 yes, F32 no) { return blend_F32(mask, yes - (F32){0}, no); }
INLINE F32 zero_where_F32(I32 mask, F32 a) { return (F32)(~mask & (I32)a); }
INLINE F32 negate_where_F32(I32 mask, F32 a) { return (F32)((I32)a ^ (mask & INT32_MIN)); }

/* == scaling needs masks */
/* The nearest integer, with halves away from zero. It must fit. */
INLINE I32 nearest_integer_F32(F32 a) {
  return __builtin_convertvector(a + negate_where_F32(sign_mask_F32(a), 0.5f - (F32){0}), I32);
}

/* 2^n for n from -126 to 127, made by writing n into the exponent's field. */
INLINE F32 two_to_the_F32(I32 n) { return (F32)((U32)(n + 127) << 23); }

/* a * 2^n for an a near 1. Two steps reach further than one, and only the second can round. */
INLINE F32 times_two_to_the_F32(F32 a, I32 n) { return a * two_to_the_F32(n >> 1) * two_to_the_F32(n - (n >> 1)); }

/* The multiple of ln 2 that is nearest to a. The bits of a decide between 0 and 1, and between 1 and 2. */
INLINE I32 multiple_of_ln2_F32(F32 a, i32 last_for_one) {
  const I32 size = magnitude_bits_F32(a), is_many = exceeds_F32(size, last_for_one);
  const I32 few = exceeds_F32(size, 0x3eb17218 /* ln 2 / 2 */) & (sign_mask_F32(a) | 1);
  return (is_many & nearest_integer_F32(1.4426950216f * a)) | (~is_many & few);
}

/* == exp needs scaling */
/* With a = k ln 2 + r, exp(a) is 2^k exp(r), and r is small enough for a short formula.
   NaN and overflow are unusual. */
INLINE F32 usual_exp_F32(F32 a, I32 *is_unusual) {
  const I32 size = magnitude_bits_F32(a), is_negative = sign_mask_F32(a);
  const I32 overflows = ~is_negative & exceeds_F32(size, 0x42b17217 /* 88.7 */);
  const I32 vanishes = is_negative & exceeds_F32(size, 0x42cff1b4 /* 104.0 */);
  const I32 is_tiny = ~exceeds_F32(size, 0x39000000 /* 2^-13 */);
  *is_unusual = overflows | exceeds_F32(size, 0x7f800000 /* infinity */);
  const F32 x = zero_where_F32(overflows | vanishes | is_tiny, a);

  /* ln 2 is split into a short part, whose product with k is exact, and the rest. */
  const I32 k = multiple_of_ln2_F32(x, 0x3f851592 /* 1.5 ln 2 */);
  const F32 multiple = __builtin_convertvector(k, F32);
  const F32 high = x - multiple * 6.9314575195e-1f, low = multiple * 1.4286067653e-6f;
  const F32 r = high - low, r2 = r * r;

  /* exp(r) = 1 + r + r c / (2 - c), for a c that a polynomial fits well. */
  const F32 c = r - r2 * (1.6666625440e-1f + r2 * -2.7667332906e-3f);
  const F32 exp_r = 1.0f + (r * c / (2.0f - c) - low + high);
  return blend_F32(is_tiny, 1.0f + a, zero_where_F32(vanishes, times_two_to_the_F32(exp_r, k)));
}

/* == log needs masks */
/* With a = 2^k (1 + f), log(a) is k ln 2 + log(1 + f). Only zero and positive normal numbers are usual. */
INLINE F32 usual_log_F32(F32 a, I32 *is_unusual) {
  const I32 size = magnitude_bits_F32(a), is_zero = ~exceeds_F32(size, 0);
  const I32 is_normal = exceeds_F32(size, 0x007fffff) & ~exceeds_F32(size, 0x7f7fffff);
  *is_unusual = ~is_zero & (sign_mask_F32(a) | ~is_normal);

  /* Counting the bits from those of sqrt(1/2) puts 1 + f between sqrt(1/2) and sqrt(2). */
  const i32 root_of_half = 0x3f3504f3;
  const I32 offset = size - root_of_half;
  const F32 k = __builtin_convertvector(offset >> 23, F32);
  const F32 f = (F32)((offset & 0x007fffff) + root_of_half) - 1.0f;

  /* log(1 + f) = 2s + 2s^3/3 + 2s^5/5 + ..., and 2s = f - f^2/2 + s f^2/2. The smallest terms are added first. */
  const F32 s = f / (2.0f + f), s2 = s * s, s4 = s2 * s2;
  const F32 series = s2 * (0.66666662693f + s4 * 0.28498786688f) + s4 * (0.40000972152f + s4 * 0.24279078841f);
  const F32 half_square = 0.5f * f * f;
  const F32 sum = s * (half_square + series) + k * 9.0580006145e-6f - half_square + f + k * 6.9313812256e-1f;
  return blend_constant_F32(is_zero, -__builtin_inff(), sum);
}

/* == pow needs scaling */
/* The first 12 of a float's 24 binary digits. The product of two such numbers is exact. */
INLINE F32 leading_half_F32(F32 a) { return (F32)((U32)a & 0xfffff000u); }

/* log2 of the normal number with these bits, to more digits than a float has: it is the result plus `*rest`. */
INLINE F32 long_log2_F32(I32 bits, F32 *rest) {
  /* The number is 2^n m, with m between sqrt(3)/2 and sqrt(3). The series starts from 1 or 1.5, whichever is nearer. */
  const I32 fraction = bits & 0x007fffff, is_halved = exceeds_F32(fraction, 0x5db3d6 /* sqrt(3) */);
  const I32 is_upper = exceeds_F32(fraction, 0x1cc471 /* sqrt(1.5) */) & ~is_halved;
  const F32 n = __builtin_convertvector((bits >> 23) - 127 - is_halved, F32);
  const I32 m_bits = (fraction | 0x3f800000) - (is_halved & 0x00800000);
  const F32 m = (F32)m_bits, centre = blend_constant_F32(is_upper, 1.5f, 1.0f - (F32){0});
  const F32 log_centre_high = blend_constant_F32(is_upper, 5.84960938e-1f, (F32){0});
  const F32 log_centre_low = blend_constant_F32(is_upper, 1.56322085e-6f, (F32){0});

  /* s = (m - centre) / (m + centre). From here on, each `low` is what its `high` leaves out. */
  const F32 difference = m - centre, reciprocal = 1.0f / (m + centre);
  const F32 s = difference * reciprocal, s_high = leading_half_F32(s);
  const F32 sum_high = (F32)(((m_bits >> 1 & ~0xfff) | 0x20000000) + 0x00400000 + (is_upper & 0x00200000));
  const F32 sum_low = m - (sum_high - centre);
  const F32 s_low = reciprocal * ((difference - s_high * sum_high) - s_high * sum_low);

  /* ln(m / centre) = 2/3 s t, where t = 3 + s^2 + 3s^4/5 + 3s^6/7 + ... */
  const F32 s2 = s * s, s2_high = s_high * s_high;
  const F32 last_terms = 2.7272811532e-1f + s2 * (2.3066075146e-1f + s2 * 2.0697501302e-1f);
  const F32 terms = 6.0000002384e-1f + s2 * (4.2857143283e-1f + s2 * (3.3333334327e-1f + s2 * last_terms));
  const F32 tail = s2 * s2 * terms + s_low * (s_high + s);
  const F32 t_high = leading_half_F32(3.0f + s2_high + tail), t_low = tail - ((t_high - 3.0f) - s2_high);
  const F32 exact = s_high * t_high, correction = s_low * t_high + t_low * s;
  const F32 st_high = leading_half_F32(exact + correction), st_low = correction - (st_high - exact);

  /* A factor of 2 / (3 ln 2), which is split too, turns s t into log2(m / centre). */
  const F32 high = 9.6191406250e-1f * st_high;
  const F32 low = -1.1736857402e-4f * st_high + st_low * 9.6179670095e-1f + log_centre_low;
  const F32 total = leading_half_F32(high + low + log_centre_high + n);
  *rest = low - (((total - n) - log_centre_high) - high);
  return total;
}

/* 2^(high + low), for a sum between about -1/2 and 1/2. It is exp(r) for r = (high + low) ln 2. */
INLINE F32 long_exp2_F32(F32 high, F32 low) {
  const F32 lead = (F32)((U32)(low + high) & 0xffff8000u);
  const F32 exact = lead * 6.93145752e-1f;
  const F32 correction = (low - (lead - high)) * 6.9314718246e-1f + lead * 1.42860654e-6f;
  const F32 r = exact + correction, r_low = correction - (r - exact), r2 = r * r;
  const F32 last_terms = 6.6137559770e-5f + r2 * (-1.6533901999e-6f + r2 * 4.1381369442e-8f);
  const F32 c = r - r2 * (1.6666667163e-1f + r2 * (-2.7777778450e-3f + r2 * last_terms));
  return 1.0f - ((r * c / (c - 2.0f) - (r_low + r * r_low)) - r);
}

/* a^b = 2^(b log2 a). An error in the logarithm grows with b, which is why that has extra digits.
   The base must be +0 or a positive normal number, unless it is squared. Huge exponents and results are unusual. */
INLINE F32 usual_pow_F32(F32 a, F32 b, I32 *is_unusual) {
  const I32 size = magnitude_bits_F32(a), is_zero = ~exceeds_F32(size, 0);
  F32 log_low;
  const F32 log_high = long_log2_F32(size, &log_low), b_high = leading_half_F32(b);
  const F32 high = b_high * log_high, low = (b - b_high) * log_high + b * log_low, power = low + high;

  /* The whole part of the power goes straight into the result's exponent. */
  const I32 power_size = magnitude_bits_F32(power), is_fraction = sign_mask_F32(power);
  const I32 vanishes = is_fraction & exceeds_F32(power_size, 0x43160000 /* 150 */);
  const I32 is_extreme = (~is_fraction & exceeds_F32(power_size, 0x42fe0000 /* 127 */)) |
                         exceeds_F32(power_size, 0x4315ffff /* just under 150 */);
  const I32 n = nearest_integer_F32(zero_where_F32(is_extreme | ~exceeds_F32(power_size, 0x3f000000 /* 0.5 */), power));
  F32 result = times_two_to_the_F32(long_exp2_F32(high - __builtin_convertvector(n, F32), low), n);
  result = zero_where_F32(vanishes, result);

  const I32 b_size = magnitude_bits_F32(b);
  const F32 power_of_zero = blend_constant_F32(sign_mask_F32(b), __builtin_inff(), (F32){0});
  result = blend_F32(is_zero & exceeds_F32(b_size, 0), power_of_zero, result);

  /* Four exponents have a formula that rounds only once. If b is a constant, the compiler drops the others. */
  F32 root = a;
  const int lanes = sizeof a / sizeof(f32);
  _Pragma("GCC unroll 1") for (int lane = 0; lane < lanes; lane++) root[lane] = __builtin_sqrtf(a[lane]);
  const I32 is_square = is_exactly_F32(b, 2.0f);
  result = blend_F32(is_exactly_F32(b, 0.5f), root, result);
  result = blend_F32(is_exactly_F32(b, 1.0f), a, result);
  result = blend_F32(is_exactly_F32(b, -1.0f), 1.0f / a, result);
  result = blend_F32(is_square, a * a, result);

  const I32 is_out_of_reach = ~is_zero & (~exceeds_F32(size, 0x007fffff /* subnormal */) | (is_extreme & ~vanishes));
  *is_unusual = exceeds_F32(size, 0x7f7fffff /* finite */) | exceeds_F32(b_size, 0x4d000000 /* 2^27 */) |
                (~is_square & (sign_mask_F32(a) | is_out_of_reach));
  return result;
}

/* == tanh needs scaling */
/* exp(x) - 1 for x from -0.52 to 0, or from 0.51 to 20. Near 0, subtracting the 1 last would lose most digits. */
INLINE F32 exp_minus_one_F32(F32 x) {
  const I32 k = multiple_of_ln2_F32(x, 0x3f851591 /* just under 1.5 ln 2 */);
  const F32 multiple = __builtin_convertvector(k, F32);
  const F32 high = x - multiple * 6.9313812256e-1f, low = multiple * 9.0580006145e-6f;
  const F32 r = high - low, r_low = (high - r) - low;

  /* exp(r) - 1 = r - excess. */
  const F32 half = 0.5f * r, half_square = r * half;
  const F32 series = 1.0f + half_square * (-3.3333212137e-2f + half_square * 1.5807170421e-3f);
  const F32 t = 3.0f - series * half, ratio = half_square * ((series - t) / (6.0f - r * t));
  const F32 excess = (r * (ratio - r_low) - r_low) - half_square, reduced = r - excess;

  /* The result is 2^k (reduced + 1) - 1, in the order that loses least for each k. */
  const F32 scale = two_to_the_F32(k), inverse = two_to_the_F32(-k);
  const I32 is_scaled_up = ~sign_mask_F32(x);
  const F32 for_small = blend_F32(k >> 31, 0.5f * reduced - 0.5f, reduced);
  const F32 for_large = blend_F32((22 - k) >> 31, r - (excess + inverse) + 1.0f, reduced + (1.0f - inverse)) * scale;
  return blend_F32(is_scaled_up, for_large, for_small);
}

/* tanh(x) = t / (t + 2) for t = exp(2x) - 1, in one of three forms by the size of x. Only NaN is unusual. */
INLINE F32 usual_tanh_F32(F32 a, I32 *is_unusual) {
  const I32 size = magnitude_bits_F32(a);
  const I32 is_tiny = ~exceeds_F32(size, 0x327fffff /* 2^-26 */), is_small = ~exceeds_F32(size, 0x3e82c578 /* 0.255 */);
  const I32 is_large = exceeds_F32(size, 0x3f0c9f54 /* 0.549 */), is_flat = exceeds_F32(size, 0x41200000 /* 10 */);
  *is_unusual = exceeds_F32(size, 0x7f800000 /* infinity */);
  const F32 t = exp_minus_one_F32(negate_where_F32(is_small, 2.0f * zero_where_F32(is_tiny | is_flat, (F32)size)));
  const F32 quotient = blend_constant_F32(is_large, 2.0f, negate_where_F32(is_small, t)) / (t + 2.0f);
  const F32 result = blend_constant_F32(is_flat, 1.0f, blend_F32(is_large, 1.0f - quotient, quotient));
  return blend_F32(is_tiny, a, negate_where_F32(sign_mask_F32(a), result));
}

/* == wave needs masks */
/* sin(|a| + quarters pi/2), worked out in float64. Past 2^28 quarter turns is unusual: pi needs more digits. */
INLINE F32 shifted_sine_F32(F32 a, i32 quarters, I32 *is_unusual) {
  *is_unusual = exceeds_F32(magnitude_bits_F32(a), 0x4dc90fda);
  const I32 size = ~*is_unusual & magnitude_bits_F32(a);
  const F64 x = __builtin_convertvector((F32)size, F64);

  /* x = n pi/2 + r. Up to 9 pi/4, n is the number of odd multiples of pi/4 below x: each mask counts as -1. Further
     out, adding and subtracting 1.5 * 2^52 rounds x / (pi/2) to a whole number, and pi/2 comes in two parts. */
  const I32 is_far = exceeds_F32(size, 0x40e231d5);
  const I32 n_near = ~is_far & -(exceeds_F32(size, 0x3f490fda) + exceeds_F32(size, 0x4016cbe3) +
                                 exceeds_F32(size, 0x407b53d1) + exceeds_F32(size, 0x40afeddf));
  const I32 n_far = is_far & __builtin_convertvector((x * 6.36619772367581382433e-1 + 0x1.8p52) - 0x1.8p52, I32);
  const F64 turns_near = __builtin_convertvector(n_near, F64), turns_far = __builtin_convertvector(n_far, F64);
  const F64 r = x - turns_near * 1.57079632679489661923 - turns_far * 1.57079631090164184570 -
                turns_far * 1.58932547735281966916e-8;

  /* These are close to the Taylor series. */
  const F64 r2 = r * r, r3 = r2 * r, r4 = r2 * r2;
  const F64 sine = (r + r3 * (-0.166666666416265235595 + r2 * 0.0083333293858894631756)) +
                   r3 * r4 * (-0.000198393348360966317347 + r2 * 0.0000027183114939898219064);
  const F64 cosine = ((1.0 + r2 * -0.499999997251031003120) + r4 * 0.0416666233237390631894) +
                     r4 * r2 * (-0.00138867637746099294692 + r2 * 0.0000243904487962774090654);

  /* Each quarter turn leads on through sin r, cos r, -sin r and -cos r. */
  const I32 n = n_near + n_far + quarters;
  const F32 value = blend_F32(-(n & 1), __builtin_convertvector(cosine, F32), __builtin_convertvector(sine, F32));
  return negate_where_F32(-(n >> 1 & 1), value);
}

/* == sin needs wave */
INLINE F32 usual_sin_F32(F32 a, I32 *is_unusual) {
  return negate_where_F32(sign_mask_F32(a), shifted_sine_F32(a, 0, is_unusual));
}

/* == cos needs wave */
INLINE F32 usual_cos_F32(F32 a, I32 *is_unusual) { return shifted_sine_F32(a, 1, is_unusual); }
