/*
 * Single instructions, in assembly, against the definitions of AMD's MI200 ISA guide written out
 * in plain C++. This is for what compilers seldom or never choose in semantics.hip.
 */
#include "assembly.h"

#include <cfenv>

CASE(everywhere, bits)
{
	OP2(u32, "v_xnor_b32", ~a ^ b);
	OP2(u32, "v_bfm_b32", bits_where(32, [&](u32 i) { return i - b % 32 < a % 32; }));
	OP3(u32, "v_bfe_u32", part(a >> b % 32, c % 32));
	OP3(u32, "v_bfe_i32", c % 32 ? spart((i32)a >> b % 32, c % 32) : 0);
	OP3(u32, "v_alignbit_b32", ((u64)a << 32 | b) >> c % 32);
	OP3(u32, "v_alignbyte_b32", ((u64)a << 32 | b) >> c % 4 * 8);
	OP3(u32, "v_xad_u32", (a ^ b) + c);
	OP3(u32, "v_add_lshl_u32", (a + b) << c % 32);
	OP3(u32, "v_lshl_or_b32", a << b % 32 | c);
	OP1(u32, u32, "v_ffbh_i32", distance_to(!(a >> 31), a, 32, true));
	OP1(u32, u32, "v_ffbh_u32", distance_to(true, a, 32, true));
	OP1(u32, u32, "v_ffbl_b32", distance_to(true, a, 32, false));
	WORDS("v_and_b32 %0, 0xf0f1f0f, %3\nv_perm_b32 %0, %1, %2, %0", sum(4, [&](int i) {
		      u64 both = (u64)a << 32 | b;
		      int pick = part(c & 0xf0f1f0f, 8, i);

		      if (pick >= 12)
			      return (pick == 12 ? 0ll : 255ll) << 8 * i;
		      return (pick < 8 ? part(both, 8, pick)
				       : (spart(both, 16, pick - 8) < 0) * 255)
			     << 8 * i;
	      }));
	WORDS("v_mov_b32 %0, %1\nv_swap_b32 %0, %2\nv_swap_b32 %2, %0\nv_sub_u32 %0, %0, %2",
	      a - b);
}

CASE(everywhere, integers)
{
	WORDS("v_add_u32 %0, %1, %2 clamp", sat<u32>((i64)a + b));
	WORDS("v_sub_u32 %0, %1, %2 clamp", sat<u32>((i64)a - b));
	WORDS("v_add_i32 %0, %1, %2 clamp", sat<i32>(spart(a, 32) + spart(b, 32)));
	WORDS("v_sub_i32 %0, %1, %2 clamp", sat<i32>(spart(a, 32) - spart(b, 32)));
	WORDS("v_subrev_co_u32 %0, vcc, %1, %2\nv_subbrev_co_u32 %0, vcc, %3, %0, vcc\n"
	      "v_addc_co_u32 %0, s[20:21], %0, 0, vcc",
	      b - a - c - (a > b) + ((u64)c + (a > b) > b - a));
	VECTOR(u32, i32, i32, i64, "v_mad_i64_i32 %3, vcc, %1, %2, %3\nv_cndmask_b32 %0, 0, 1, vcc",
	       (i128)a * b + c < 0);
	VECTOR(u32, u32, u32, u64, "v_mad_u64_u32 %3, vcc, %1, %2, %3\nv_cndmask_b32 %0, 0, 1, vcc",
	       ((i128)a * b + c) >> 64);
	OP2(u32, "v_mul_hi_i32_i24", spart(a, 24) * spart(b, 24) >> 32);
	OP2(u32, "v_mul_hi_u32_u24", part(a, 24) * part(b, 24) >> 32);
	OP3(u32, "v_mad_i32_i24", spart(a, 24) * spart(b, 24) + c);
	OP3(u32, "v_lerp_u8", sum(4, [&](int i) {
		    return (part(a, 8, i) + part(b, 8, i) + part(c, 8, i) % 2) / 2 << 8 * i;
	    }));
	OP3(u32, "v_sad_u8",
	    c + sum(4, [&](int i) { return llabs(part(a, 8, i) - part(b, 8, i)); }));
	OP3(u32, "v_sad_hi_u8",
	    c + 65536 * sum(4, [&](int i) { return llabs(part(a, 8, i) - part(b, 8, i)); }));
	OP3(u32, "v_sad_u16",
	    c + sum(2, [&](int i) { return llabs(part(a, 16, i) - part(b, 16, i)); }));
	OP3(u32, "v_sad_u32", c + llabs((i64)a - b));
	OP2(u32, "v_cvt_pk_u16_u32", halves(sat<u16>(a), sat<u16>(b)));
	OP2(i32, "v_cvt_pk_i16_i32", halves(sat<i16>(a), sat<i16>(b)));

#define OF_THREE(T) \
	OP3(T, "v_min3_" #T, std::min({ a, b, c })); \
	OP3(T, "v_max3_" #T, std::max({ a, b, c })); \
	OP3(T, "v_med3_" #T, median(a, b, c))
	OF_THREE(i32);
	OF_THREE(u32);
	OF_THREE(i16);
	OF_THREE(u16);

#define DOT(field, count) \
	c + sum(count, [&](int i) { return field(a, 32 / count, i) * field(b, 32 / count, i); })
	OP2(i32, "v_dot2c_i32_i16", DOT(spart, 2));
	OP2(i32, "v_dot4c_i32_i8", DOT(spart, 4));
	OP2(i32, "v_dot8c_i32_i4", DOT(spart, 8));
	OP3(i32, "v_dot4_i32_i8", DOT(spart, 4));
	OP3(i32, "v_dot8_i32_i4", DOT(spart, 8));
	OP3(u32, "v_dot4_u32_u8", DOT(part, 4));
	OP3(u32, "v_dot8_u32_u4", DOT(part, 8));
	VECTOR(i32, i32, i32, i32, "v_dot2_i32_i16 %0, %1, %2, %3 clamp", sat<i32>(DOT(spart, 2)));
	WORDS("v_dot2_u32_u16 %0, %1, %2, %3 clamp", sat<u32>(DOT(part, 2)));
}

/* The old 16-bit instructions clear the upper half; those with op_sel keep the other half. */
CASE(everywhere, sixteen_bits)
{
	OP2(u32, "v_subrev_u16", u16(b - a));
	OP3(u32, "v_mad_legacy_u16", u16(a * b + c));
	OP3(u32, "v_mad_legacy_i16", u16(a * b + c));
	WORDS("v_add_u16 %0, %1, %2 clamp", sat<u16>(part(a, 16) + part(b, 16)));
	WORDS("v_mad_u16 %0, %1, %2, %3 op_sel:[1,0,1,0]",
	      halves((a >> 16) * b + (c >> 16), c >> 16));
	WORDS("v_mad_i16 %0, %1, %2, %3 op_sel:[0,1,0,1] clamp",
	      halves(c, sat<i16>(spart(a, 16) * spart(b, 16, 1) + spart(c, 16))));
	WORDS("v_add_i16 %0, %1, %2 clamp", halves(sat<i16>(spart(a, 16) + spart(b, 16)), c >> 16));
	WORDS("v_sub_i16 %0, %1, %2 op_sel:[1,1,1]", halves(c, (a >> 16) - (b >> 16)));
	WORDS("v_mad_u32_u16 %0, %1, %2, %3 op_sel:[1,0,0,0]", (a >> 16) * part(b, 16) + c);
	WORDS("v_mad_i32_i16 %0, %1, %2, %3", spart(a, 16) * spart(b, 16) + c);

#define BOTH(...) \
	halves([&](int i) { return __VA_ARGS__; }(0), [&](int i) { return __VA_ARGS__; }(1))
	WORDS("v_pk_add_i16 %0, %1, %2 clamp", BOTH(sat<i16>(spart(a, 16, i) + spart(b, 16, i))));
	WORDS("v_pk_sub_u16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,0] clamp",
	      BOTH(sat<u16>(part(a, 16, !i) - part(b, 16))));
	OP3(u32, "v_pk_mad_i16", BOTH(spart(a, 16, i) * spart(b, 16, i) + spart(c, 16, i)));
	OP3(u32, "v_pk_mad_u16", BOTH(part(a, 16, i) * part(b, 16, i) + part(c, 16, i)));
	VECTOR(u64, u64, u64, u64, "v_pk_mov_b32 %0, %1, %2 op_sel:[1,0]", a >> 32 | b << 32);
}

CASE(everywhere, sdwa)
{
	WORDS("v_add_u32_sdwa %0, sext(%1), %2 dst_sel:DWORD src0_sel:BYTE_2 src1_sel:WORD_1",
	      spart(a, 8, 2) + part(b, 16, 1));
	WORDS("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:BYTE_3",
	      part(a, 8, 3) << 8);
	WORDS("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD",
	      spart(a, 8) * 256);
	WORDS("v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0",
	      (c & 0xff00ffff) | part(a ^ b, 8) << 16);
	WORDS("v_cmp_lt_i32_sdwa s[20:21], sext(%1), sext(%2) src0_sel:WORD_0 src1_sel:BYTE_1\n"
	      "v_cndmask_b32 %0, 0, 1, s[20:21]",
	      spart(a, 16) < spart(b, 8, 1));
}

#define PREDICATE(T, name, ...) \
	VECTOR(u32, T, T, u32, "v_cmp_" name "_" #T " vcc, %1, %2\nv_cndmask_b32 %0, 0, 1, vcc", \
	       __VA_ARGS__)

#define REALS(T, below_one) \
	OP2(T, "v_min_" #T, extreme(false, a, b)); \
	OP2(T, "v_max_" #T, extreme(true, a, b)); \
	OP1(T, T, "v_fract_" #T, fraction(a, below_one)); \
	OP1(T, T, "v_frexp_mant_" #T, std::ldexp((f64)a, -exponent_of(a))); \
	VECTOR(T, T, T, T, "v_mul_" #T " %0, -|%1|, %2 clamp", \
	       T(-(T)std::fabs((f64)a) * b) > 0 ? std::min<T>(-(T)std::fabs((f64)a) * b, 1) : 0); \
	VECTOR(u32, T, u32, u32, "v_cmp_class_" #T " vcc, %1, %2\nv_cndmask_b32 %0, 0, 1, vcc", \
	       b >> class_of(a) & 1); \
	PREDICATE(T, "lg", a<b || a> b); \
	PREDICATE(T, "nlg", !(a < b || a > b)); \
	PREDICATE(T, "o", a == a && b == b); \
	PREDICATE(T, "u", a != a || b != b); \
	PREDICATE(T, "nge", !(a >= b)); \
	PREDICATE(T, "ngt", !(a > b)); \
	PREDICATE(T, "nle", !(a <= b)); \
	PREDICATE(T, "nlt", !(a < b))

#define WITH_DENORMALS(mode, text) \
	"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), " #mode "\n" text \
	"\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15"

CASE(everywhere, reals)
{
	REALS(f16, 1 - 0x1p-11);
	REALS(f32, 1 - 0x1p-24);
	REALS(f64, 1 - 0x1p-53);
	OP3(f32, "v_min3_f32", extreme(false, extreme(false, a, b), c));
	OP3(f16, "v_max3_f16", extreme(true, extreme(true, a, b), c));
	VECTOR(f32, f32, f32, f32, "v_med3_f32 %0, %1, %2, %3\nv_add_f32 %0, 0, %0",
	       0 + (a != a || b != b || c != c ? extreme(false, extreme(false, a, b), c)
					       : median(a, b, c)));
	OP2(f32, "v_mul_legacy_f32", a == 0 || b == 0 ? 0 : a * b);
	OP2(f32, "v_mac_f32", flushed(flushed(flushed(a) * flushed(b)) + flushed(c)));
	VECTOR(f32, f32, f32, f32, "v_madmk_f32 %0, %1, 0x40400000, %2",
	       flushed(flushed(a) * 3 + flushed(b)));
	VECTOR(f32, f32, f32, f32, "v_madak_f32 %0, %1, %2, 0x40400000",
	       flushed(a) * flushed(b) + 3);
	OP3(f16, "v_mad_f16", flushed<f16>(flushed<f16>(flushed(a) * flushed(b)) + flushed(c)));
	OP3(f16, "v_fma_f16", nearest_half(fmal(a, b, c)));
	OP3(f16, "v_fma_legacy_f16", nearest_half(fmal(a, b, c)));
	VECTOR(f16, f16, f16, f16, "v_pk_fma_f16 %0, %1, %2, %3 neg_lo:[1,0,0]",
	       nearest_half(fmal(-a, b, c)));
	VECTOR(f32, f16, f32, f16, "v_fma_mix_f32 %0, -%1, |%2|, %3 op_sel_hi:[1,0,1]",
	       fmaf(-a, fabsf(b), c));
	VECTOR(f16, f32, f32, f32, "v_fma_mixhi_f16 %0, %1, %2, %3\nv_lshrrev_b32 %0, 16, %0",
	       fmaf(a, b, c));
	VECTOR(f16, f16, i16, f16, "v_ldexp_f16 %0, %1, %2", (f32)std::ldexp((f64)a, b));
	OP2(f32, "v_subrev_f32", b - a);
	OP2(f16, "v_subrev_f16", b - a);
	OP3(f32, "v_max3_f32", extreme(true, extreme(true, a, b), c));
	OP3(f16, "v_min3_f16", extreme(false, extreme(false, a, b), c));
	OP2(f16, "v_pk_min_f16", extreme(false, a, b));
	OP2(f16, "v_pk_max_f16", extreme(true, a, b));
	OP2(f16, "v_pk_fmac_f16", nearest_half(fmal(a, b, c)));
	OP2(f16, "v_mac_f16", flushed<f16>(flushed<f16>(flushed(a) * flushed(b)) + flushed(c)));
	VECTOR(f16, f32, f32, f32, "v_fma_mixlo_f16 %0, %1, %2, %3", fmaf(a, b, c));
	VECTOR(f16, f16, f16, f16, "v_pack_b32_f16 %0, %1, -%2\nv_lshrrev_b32 %0, 16, %0", -b);
	VECTOR(f32, u64, u64, u64,
	       "v_pk_fma_f32 v[20:21], %1, %2, %3 op_sel_hi:[1,0,1] neg_hi:[0,0,1]\nv_mov_b32 %0, v21",
	       fmaf(bits_as<f32>(a >> 32), bits_as<f32>(b), -bits_as<f32>(c >> 32)));
	VECTOR(f32, f16, f16, u32,
	       "v_pack_b32_f16 v20, %1, %1\nv_pack_b32_f16 v21, %2, %2\nv_dot2_f32_f16 %0, v20, v21, 1.0",
	       2.0 * flushed(a) * flushed(b) + 1);
	OP1(f16, f16, "v_rndne_f16", nearbyintf(a));
	OP1(f16, f16, "v_floor_f16", floorf(a));
	OP1(f16, f16, "v_ceil_f16", ceilf(a));
	OP1(f16, f16, "v_trunc_f16", truncf(a));
	OP1(i16, f16, "v_frexp_exp_i16_f16", exponent_of(a));

	VECTOR(f32, f32, f32, f32, WITH_DENORMALS(12, "v_add_f32 %0, %1, %2"),
	       flushed(flushed(a) + flushed(b)));
	VECTOR(f32, f32, f32, f32, WITH_DENORMALS(13, "v_mul_f32 %0, %1, %2"), flushed(a * b));
	VECTOR(f64, f64, f64, f64, WITH_DENORMALS(3, "v_add_f64 %0, %1, %2"),
	       flushed(flushed(a) + flushed(b)));
	VECTOR(f16, f16, f16, f16, WITH_DENORMALS(11, "v_sub_f16 %0, %1, %2"),
	       flushed(a) - flushed(b));
}

CASE(everywhere, conversions)
{
	OP1(i32, f32, "v_cvt_i32_f32", to_integer<i32>(a));
	OP1(u32, f32, "v_cvt_u32_f32", to_integer<u32>(a));
	OP1(i32, f64, "v_cvt_i32_f64", to_integer<i32>(a));
	OP1(u32, f64, "v_cvt_u32_f64", to_integer<u32>(a));
	OP1(i16, f16, "v_cvt_i16_f16", to_integer<i16>(a));
	OP1(u16, f16, "v_cvt_u16_f16", to_integer<u16>(a));
	OP1(f16, i16, "v_cvt_f16_i16", (f32)a);
	OP1(f16, u16, "v_cvt_f16_u16", (f32)a);
	OP1(i32, f32, "v_cvt_flr_i32_f32", to_integer<i32>(floorf(a)));
	OP1(i32, f32, "v_cvt_rpi_i32_f32", to_integer<i32>(floor(a + 0.5)));
	OP1(f32, u32, "v_cvt_off_f32_i4", spart(a, 4) * 0.0625);
	VECTOR(f16, f32, f32, f32, "v_cvt_pkrtz_f16_f32 %0, %1, %2\nv_lshrrev_b32 %0, 16, %0",
	       chopped(b));
}

/* The host does the same operation in the same rounding mode. */
template <class T, class F> T rounded(int mode, F operation)
{
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	F *volatile opaque = &operation;
	volatile T result;

	fesetround(modes[mode]);
	result = (*opaque)();
	fesetround(FE_TONEAREST);
	return result;
}

/* Steps from the nearest half to the one on the side that a directed mode wants. */
f16 half_toward(int mode, long double exact)
{
	f16 nearest = nearest_half(exact);
	bool outward = mode == (exact < 0 ? 2 : 1);

	if (exact != exact || nearest == exact)
		return nearest;
	return bits_as<f16>(bits_as<u16>(nearest) + outward - (fabsl(nearest) > fabsl(exact)));
}

#define IN_MODE(low, width, value, text) \
	"s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #low ", " #width "), " #value "\ns_nop 4\n" text \
	"\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, " #low ", " #width "), 0"
#define ROUNDED(mode, low, R, A, text, ...) \
	VECTOR(R, A, A, A, IN_MODE(low, 2, mode, text), \
	       rounded<R>(mode, [=] { return __VA_ARGS__; }))
#define ROUNDING(mode) \
	ROUNDED(mode, 0, f32, f32, "v_add_f32 %0, %1, %2", a + b); \
	ROUNDED(mode, 0, f32, f32, "v_fma_f32 %0, %1, %2, %3", fmaf(a, b, c)); \
	ROUNDED(mode, 0, f32, u32, "v_cvt_f32_u32 %0, %1", (f32)(i64)a); \
	ROUNDED(mode, 2, f64, f64, "v_mul_f64 %0, %1, %2", a *b); \
	VECTOR(f32, f32, f32, f32, IN_MODE(0, 2, mode, "v_rndne_f32 %0, %1"), nearbyintf(a)); \
	VECTOR(f16, f32, f32, f32, IN_MODE(2, 2, mode, "v_cvt_f16_f32 %0, %1"), \
	       half_toward(mode, a)); \
	VECTOR(f16, f16, f16, f16, IN_MODE(2, 2, mode, "v_mul_f16 %0, %1, %2"), \
	       half_toward(mode, (f64)a *b))

CASE(everywhere, modes)
{
	ROUNDING(1);
	ROUNDING(2);
	ROUNDING(3);
	VECTOR(f16, f32, f32, f32, IN_MODE(23, 1, 1, "v_cvt_f16_f32 %0, %1"),
	       std::isfinite(a) ? std::clamp(a, -65504.0f, 65504.0f) : a);
	/* An output modifier needs IEEE mode off and denormals flushed. */
	VECTOR(f32, f32, f32, f32,
	       WITH_DENORMALS(
		       12,
		       "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0\n"
		       "v_max_f32 %0, 1.0, |%1| mul:4\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1"),
	       4 * fmaxf(1, fabsf(a)));
}

i64 masked_differences(u32 a, u32 reference)
{
	return sum(4, [&](int i) {
		return part(reference, 8, i) ? llabs(part(a, 8, i) - part(reference, 8, i)) : 0;
	});
}

i64 fraction_of(f64 value, f64 lowest, f64 scale)
{
	return value != value ? 0 : llrint(std::clamp(value, lowest, 1.0) * scale);
}

CASE(everywhere, media)
{
	OP3(u32, "v_msad_u8", c + masked_differences(a, b));
	VECTOR(u32, f32, u32, u32, "v_cvt_pkaccum_u8_f32 %0, %1, 0",
	       (c & ~0xff) | to_integer<u8>(nearbyintf(a)));
	/* The flag depends on the exponent fields alone, even those of zeros (rocjitsu,
	 * division.h). */
	VECTOR(u32, f32, f32, u32,
	       "v_div_scale_f32 v20, vcc, %1, %1, %2\ns_nop 4\nv_cndmask_b32 %0, 0, 1, vcc",
	       std::abs(part(bits_as<u32>(a) >> 23, 8) - part(bits_as<u32>(b) >> 23, 8)) >= 96);
	VECTOR(u64, u64, u32, u64, "v_mqsad_pk_u16_u8 %0, %1, %2, %3", sum(4, [&](int i) {
		       return i64(u64(u16(part(c, 16, i) + masked_differences(a >> 8 * i, b)))
				  << 16 * i);
	       }));
	VECTOR(u32, f32, u32, u32, "v_cvt_pk_u8_f32 %0, %1, 2, %3",
	       (c & 0xff00ffff) | to_integer<u8>(nearbyintf(a)) << 16);
	VECTOR(u32, f32, f32, u32, "v_cvt_pknorm_i16_f32 %0, %1, %2",
	       halves(fraction_of(a, -1, 32767), fraction_of(b, -1, 32767)));
	VECTOR(u32, f16, f16, u32, "v_cvt_pknorm_u16_f16 %0, %1, %2",
	       halves(fraction_of(a, 0, 65535), fraction_of(b, 0, 65535)));
	OP1(u32, u32, "v_sat_pk_u8_i16", sat<u8>(spart(a, 16)) | sat<u8>(spart(a, 16, 1)) << 8);
	/* Each half of the result overwrites a source of the other. */
	VECTOR(u64, u64, u64, u64, "v_pk_mov_b32 %0, %0, %0 op_sel:[1,0]", c >> 32 | c << 32);
}

/* Of a whole number of turns and a rest. Beside a zero, only the absolute error is small. */
long double sine_of_turns(long double turns)
{
	long double rest = fmodl(turns, 1);

	return fmodl(rest, 0.5) == 0 ? 0 : sinl(2 * M_PIl * rest);
}

#define ROUGHLY(T, name, ...) \
	VECTOR_WITH(within_ulps{ 1 }, long double, T, T, T, T, name " %0, %1", __VA_ARGS__)

CASE(everywhere, approximations)
{
	ROUGHLY(f32, "v_rcp_f32", flushed<f32>(1.0L / flushed(a)));
	ROUGHLY(f32, "v_rsq_f32", 1 / sqrtl(flushed(a)));
	ROUGHLY(f32, "v_sqrt_f32", sqrtl(flushed(a)));
	ROUGHLY(f32, "v_exp_f32", flushed<f32>(exp2l(a)));
	ROUGHLY(f32, "v_log_f32", log2l(flushed(a)));
	ROUGHLY(f32, "v_sin_f32", sine_of_turns(a));
	ROUGHLY(f32, "v_cos_f32", sine_of_turns(fmodl(a, 1) + 0.25));
	ROUGHLY(f16, "v_rcp_f16", 1.0L / a);
	ROUGHLY(f16, "v_rsq_f16", 1 / sqrtl(a));
	ROUGHLY(f16, "v_sqrt_f16", sqrtl(a));
	ROUGHLY(f16, "v_exp_f16", exp2l(a));
	ROUGHLY(f16, "v_log_f16", log2l(a));
	ROUGHLY(f16, "v_sin_f16", sine_of_turns(a));
	ROUGHLY(f16, "v_cos_f16", sine_of_turns(fmodl(a, 1) + 0.25));
	ROUGHLY(f64, "v_sqrt_f64", sqrtl(a));
}

template <class T> __device__ T uniform(T value)
{
	u64 low = (u32)__builtin_amdgcn_readfirstlane(value);

	return low | (u64)__builtin_amdgcn_readfirstlane((u64)value >> 32) << 32;
}

struct scalar_result {
	u64 value, scc;

	bool operator==(const scalar_result &other) const
	{
		return value == other.value && scc == other.scc;
	}
};

/* %0 is the result, which starts as c; %2 and %3 are a and b. SCC starts as c's lowest bit. */
#define SCALAR(R, A, B, text, result, condition) \
	compare<scalar_result, A, B, R>( \
		text, \
		[] __device__(A a, B b, R c) { \
			R d = uniform(c); \
			u32 scc = uniform((u32)c); \
			asm("s_bitcmp1_b32 %1, 0\n" text "\ns_cselect_b32 %1, 1, 0" \
			    : "+&s"(d), "+&s"(scc) \
			    : "s"(uniform(a)), "s"(uniform(b)) \
			    : "scc", "s20", "s21", "s22", "s23"); \
			return scalar_result{ (u64)d, scc }; \
		}, \
		[](A a, B b, R c) { \
			const bool scc = c & 1; \
			const R d = result; \
			return scalar_result{ (u64)d, bool(condition) }; \
		}, \
		identical{}, 1)
#define SOP1(R, A, name, ...) SCALAR(R, A, A, name " %0, %2", __VA_ARGS__)
#define SOP2(R, A, B, name, ...) SCALAR(R, A, B, name " %0, %2, %3", __VA_ARGS__)

/* A field of the first operand, placed and sized by the second. */
template <class T> T extracted(T value, u32 where)
{
	int offset = where % (8 * sizeof(T)), width = std::min<int>(part(where >> 16, 7), 100);
	i128 field = (i128)value >> offset & (((i128)1 << width) - 1);

	return std::is_signed<T>::value && width && field >> (width - 1)
		       ? field - ((i128)1 << width)
		       : field;
}

CASE(everywhere, scalars)
{
	SOP2(u32, u32, u32, "s_sub_u32", a - b, b > a);
	SOP2(u32, u32, u32, "s_addc_u32", a + b + scc, (u64)a + b + scc > UINT32_MAX);
	SOP2(u32, u32, u32, "s_subb_u32", a - b - scc, (u64)b + scc > a);
	SOP2(i32, i32, i32, "s_add_i32", (u32)a + b, d != (i64)a + b);
	SOP2(i32, i32, i32, "s_sub_i32", (u32)a - b, d != (i64)a - b);
	SOP2(i32, i32, i32, "s_min_i32", std::min(a, b), a < b);
	SOP2(i32, i32, i32, "s_max_i32", std::max(a, b), a > b);
	SOP2(u32, u32, u32, "s_min_u32", std::min(a, b), a < b);
	SOP2(u32, u32, u32, "s_max_u32", std::max(a, b), a > b);
	SOP2(i32, i32, i32, "s_mul_hi_i32", (i64)a * b >> 32, scc);
	SOP2(u32, u32, u32, "s_mul_hi_u32", (u64)a * b >> 32, scc);
	SOP2(u32, u32, u32, "s_absdiff_i32", llabs(spart(a - b, 32)), d);
	SOP2(u32, u32, u32, "s_lshl3_add_u32", a * 8 + b, a * 8ull + b > UINT32_MAX);
	SOP2(u32, u32, u32, "s_lshl1_add_u32", a * 2 + b, a * 2ull + b > UINT32_MAX);
	SOP2(u32, u32, u32, "s_lshl2_add_u32", a * 4 + b, a * 4ull + b > UINT32_MAX);
	SOP2(u32, u32, u32, "s_lshl4_add_u32", a * 16 + b, a * 16ull + b > UINT32_MAX);
	SOP2(u32, u32, u32, "s_orn2_b32", a | ~b, d);
	SOP2(u64, u64, u64, "s_nand_b64", ~a | ~b, d);
	SOP2(u32, u32, u32, "s_nor_b32", ~a & ~b, d);
	SOP2(u64, u64, u64, "s_xnor_b64", ~a ^ b, d);
	SOP2(i64, i64, u32, "s_ashr_i64", a >> b % 64, d);
	SOP2(u64, u64, u32, "s_lshr_b64", a >> b % 64, d);
	SOP2(u32, u32, u32, "s_bfm_b32", bits_where(32, [&](u32 i) { return i - b % 32 < a % 32; }),
	     scc);
	SOP2(u64, u32, u32, "s_bfm_b64", bits_where(64, [&](u32 i) { return i - b % 64 < a % 64; }),
	     scc);
	SOP2(u32, u32, u32, "s_bfe_u32", extracted(a, b), d);
	SOP2(i32, i32, u32, "s_bfe_i32", extracted(a, b), d);
	SOP2(u64, u64, u32, "s_bfe_u64", extracted(a, b), d);
	SOP2(i64, i64, u32, "s_bfe_i64", extracted(a, b), d);
	SOP2(u32, u32, u32, "s_pack_ll_b32_b16", halves(a, b), scc);
	SOP2(u32, u32, u32, "s_pack_lh_b32_b16", halves(a, b >> 16), scc);
	SOP2(u32, u32, u32, "s_pack_hh_b32_b16", halves(a >> 16, b >> 16), scc);

	SOP1(u64, u64, "s_cmov_b64", scc ? a : c, scc);
	SOP1(u32, u32, "s_not_b32", ~a, d);
	SOP1(u32, i32, "s_abs_i32", llabs(a), d);
	SOP1(i32, i32, "s_sext_i32_i8", spart(a, 8), scc);
	SOP1(i32, i32, "s_sext_i32_i16", spart(a, 16), scc);
	SOP1(u64, u64, "s_brev_b64", bits_where(64, [&](int i) { return part(a, 1, 63 - i); }),
	     scc);
	SOP1(u64, u64, "s_wqm_b64", bits_where(64, [&](int i) { return part(a, 4, i / 4); }), d);
	SOP1(u64, u64, "s_quadmask_b64", bits_where(16, [&](int i) { return part(a, 4, i); }), d);
	SOP1(u64, u32, "s_bitreplicate_b64_b32",
	     bits_where(64, [&](int i) { return part(a, 1, i / 2); }), scc);
	SOP1(u32, u32, "s_bcnt0_i32_b32", sum(32, [&](int i) { return !part(a, 1, i); }), d);
	SOP1(u32, u64, "s_bcnt1_i32_b64", sum(64, [&](int i) { return part(a, 1, i); }), d);
	SOP1(u32, u32, "s_ff0_i32_b32", distance_to(false, a, 32, false), scc);
	SOP1(u32, u64, "s_ff1_i32_b64", distance_to(true, a, 64, false), scc);
	SOP1(u32, u32, "s_flbit_i32_b32", distance_to(true, a, 32, true), scc);
	SOP1(u32, u64, "s_flbit_i32_b64", distance_to(true, a, 64, true), scc);
	SOP1(u32, i32, "s_flbit_i32", distance_to(a >= 0, a, 32, true), scc);
	SOP1(u32, i64, "s_flbit_i32_i64", distance_to(a >= 0, a, 64, true), scc);
	SOP1(u32, u32, "s_bitset0_b32", c & ~(1u << a % 32), scc);
	SOP1(u64, u32, "s_bitset1_b64", c | 1ull << a % 64, scc);

	SCALAR(u32, i32, i32, "s_cmp_ge_i32 %2, %3", c, a >= b);
	SCALAR(u32, u32, u32, "s_cmp_le_u32 %2, %3", c, a <= b);
	SCALAR(u32, u32, u32,
	       "s_call_b64 s[20:21], 2\ns_mov_b32 %0, %2\ns_branch 1\ns_setpc_b64 s[20:21]", a,
	       scc);
	/* With no debugger attached, a debug trap does nothing. */
	SCALAR(u32, u32, u32, "s_trap 3\ns_mov_b32 %0, %3", b, scc);
	SCALAR(u32, u64, u32, "s_bitcmp0_b64 %2, %3", c, !part(a, 1, b % 64));
	SCALAR(u32, i32, u32, "s_cmpk_lt_i32 %2, 0xfff0", c, a < -16);
	SCALAR(u32, u32, u32, "s_cmpk_le_u32 %2, 0xffff", c, a <= 65535);
	SCALAR(i32, u32, u32, "s_addk_i32 %0, 0x8000", c - 32768u, d != c - 32768ll);
	SCALAR(i32, u32, u32, "s_mulk_i32 %0, 0xfffd", c * -3u, scc);
	SCALAR(i32, u32, u32, "s_cmovk_i32 %0, 0xfffd", scc ? -3 : c, scc);
	SCALAR(u32, u32, u32,
	       "s_mov_b32 m0, 2\ns_movreld_b32 s20, %2\ns_mov_b32 m0, 1\ns_movrels_b32 %0, s21", a,
	       scc);
	SCALAR(u64, u64, u64,
	       "s_mov_b64 s[20:21], exec\ns_mov_b64 exec, %3\ns_andn1_saveexec_b64 s[22:23], %2\n"
	       "s_mov_b64 %0, exec\ns_mov_b64 exec, s[20:21]",
	       ~a & b, d);
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
