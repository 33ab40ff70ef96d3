/* What gfx942 adds, in assembly, against the definitions of AMD's MI300 ISA guide. */
#include "assembly.h"
#include "one_wave.h"

/* The 8-bit formats have no infinity, and 0x80 is NaN. FP8 has a bias of 8, and BF8 one of 16. */
f32 value_of(int mantissa, u8 bits)
{
	int exponent = (bits & 127) >> mantissa, bias = mantissa == 3 ? 8 : 16;
	f32 size = ldexpf(part(bits, mantissa), -mantissa);

	size = exponent ? ldexpf(1 + size, exponent - bias) : ldexpf(size, 1 - bias);
	return bits == 128 ? NAN : bits > 128 ? -size : size;
}

/* By search. A value goes up once it is past this share of the gap; on it, to the even one. */
u8 rounded(int mantissa, f32 value, f64 share, bool ties_to_even)
{
	u32 below = 0;
	f64 low, gap, past;

	while (below < 127 && value_of(mantissa, below + 1) <= fabsf(value))
		below++;
	low = value_of(mantissa, below);
	gap = below < 127 ? value_of(mantissa, below + 1) - low : low - value_of(mantissa, 126);
	past = (fabsf(value) - low) / gap;
	below += past > share || (past == share && (below % 2 || !ties_to_even));
	return value != value || below > 127 ? 128 : below | (below && value < 0) << 7;
}

#define EIGHT_BITS(name, mantissa) \
	OP1(f32, u32, "v_cvt_f32_" name, value_of(mantissa, a)); \
	VECTOR(f32, u32, u32, u32, "v_cvt_f32_" name "_sdwa %0, %1 src0_sel:BYTE_2", \
	       value_of(mantissa, a >> 16)); \
	VECTOR(f32, u32, u32, u32, \
	       "v_cvt_pk_f32_" name "_sdwa v[20:21], %1 src0_sel:WORD_1\nv_mov_b32 %0, v21", \
	       value_of(mantissa, a >> 24)); \
	VECTOR(u32, f32, f32, u32, "v_cvt_pk_" name "_f32 %0, %1, %2 op_sel:[0,0,1]", \
	       halves(c, rounded(mantissa, a, 0.5, true) | rounded(mantissa, b, 0.5, true) << 8)); \
	VECTOR(u32, f32, u32, u32, "v_cvt_sr_" name "_f32 %0, %1, %2 op_sel:[0,0,1,0]", \
	       (c & 0xffff00ff) | \
		       rounded(mantissa, a, 1 - ldexp(b >> (9 + mantissa), mantissa - 23), false) \
			       << 8)

CASE(everywhere, own_instructions)
{
	EIGHT_BITS("fp8", 3);
	EIGHT_BITS("bf8", 2);
	OP1(u64, u64, "v_mov_b64", a);
	VECTOR(u64, u64, u32, u64, "v_lshl_add_u64 %0, %1, 3, %3", a * 8 + c);
	VECTOR(f32, f32, f32, f32, "v_fmamk_f32 %0, %1, 0x40400000, %2", fmaf(a, 3, b));
	VECTOR(f32, f32, f32, f32, "v_fmaak_f32 %0, %1, %2, 0x40400000", fmaf(a, b, 3));
	/* Beside 1 and 2, what the memory holds is too small to count. */
	LANES("v_mov_b32 v20, 0x40003f80\nglobal_atomic_pk_add_bf16 %2, v20, %3" WAIT
	      "global_load_dword %0, %2, %3 sc1",
	      0x40003f80);
	LANES("v_mov_b32 v20, 0x40003c00\nds_pk_add_f16 %2, v20\nds_read_b32 %0, %2", 0x40003c00);
	LANES("global_atomic_add %0, %2, %1, %3 sc0", word(lane));
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
