/* What gfx950 adds, in assembly, against the definitions of AMD's CDNA 4 ISA guide. */
#include "arithmetic.h"
#include "assembly.h"
#include "one_wave.h"

/* Which NaN a conversion gives is not checked, so each becomes the same one. */
template <element type> struct same_elements {
	bool operator()(u64 got, u64 wanted) const
	{
		for (u32 bit = 0; bit + width_of(type) <= 64; bit += width_of(type)) {
			if (part(got >> bit, width_of(type)) !=
				    part(wanted >> bit, width_of(type)) &&
			    !(std::isnan(value_of(type, got >> bit)) &&
			      std::isnan(value_of(type, wanted >> bit))))
				return false;
		}
		return true;
	}
};

#define GIVES_ELEMENTS(type, A, B, ...) \
	VECTOR_WITH(same_elements<type>{}, u32, u32, A, B, u32, __VA_ARGS__)

/* With a scale of 4. */
#define EIGHT_BITS(name, type) \
	OP1(f32, u32, "v_cvt_f32_" name, value_of(type, a)); \
	GIVES_ELEMENTS(type, f32, f32, "v_cvt_pk_" name "_f32 %0, %1, %2", \
		       halves(rounded(type, a) | rounded(type, b) << 8, c >> 16)); \
	GIVES_ELEMENTS(type, f32, f32, \
		       "v_cvt_scalef32_pk_" name "_f32 %0, %1, -%2, 4.0 op_sel:[0,0,0,1]", \
		       halves(c, rounded(type, a / 4.0L) | rounded(type, -b / 4.0L) << 8)); \
	GIVES_ELEMENTS( \
		type, f32, u32, "v_cvt_scalef32_sr_" name "_f32 %0, %1, %2, 4.0 op_sel:[0,0,1,0]", \
		(c & 0xffff00ff) | rounded(type, a / 4.0L, share_below(type, b), false) << 8); \
	GIVES_ELEMENTS(type, u32, u32, "v_cvt_scalef32_pk_" name "_bf16 %0, %1, 4.0", \
		       halves(rounded(type, value_of(BF16, a) / 4) | \
				      rounded(type, value_of(BF16, a >> 16) / 4) << 8, \
			      c >> 16)); \
	GIVES_ELEMENTS(F16, u32, u32, "v_cvt_scalef32_pk_f16_" name " %0, %1, 4.0 op_sel:[1,0,0]", \
		       halves(rounded(F16, 4 * value_of(type, a >> 16)), \
			      rounded(F16, 4 * value_of(type, a >> 24)))); \
	VECTOR(f32, u32, u32, u32, "v_cvt_scalef32_f32_" name " %0, %1, 4.0 op_sel:[1,0,0]", \
	       4 * value_of(type, a >> 8))

CASE(everywhere, conversions)
{
	EIGHT_BITS("fp8", FP8);
	EIGHT_BITS("bf8", BF8);
	VECTOR(u32, i16, i16, u32,
	       "v_cvt_f32_i32 v20, sext(%1) src0_sel:WORD_0\nv_cvt_f32_i32 v21, sext(%2) src0_sel:BYTE_0\nv_cvt_scalef32_pk_fp4_f32 %0, v20, v21, 4.0",
	       (c & ~0xff) | rounded(FP4, a / 4.0L) | rounded(FP4, (i8)b / 4.0L) << 4);
	VECTOR(u64, u32, u32, u64, "v_cvt_scalef32_pk_f32_fp4 %0, %1, 0.5 op_sel:[0,1,0]",
	       bits_as<u32>((f32)value_of(FP4, a >> 16) / 2) |
		       (u64)bits_as<u32>((f32)value_of(FP4, a >> 20) / 2) << 32);
	GIVES_ELEMENTS(BF16, f32, f32, "v_cvt_pk_bf16_f32 %0, %1, %2",
		       halves(rounded(BF16, a), rounded(BF16, b)));
	GIVES_ELEMENTS(F16, f32, f32, "v_cvt_pk_f16_f32 %0, %1, %2",
		       halves(rounded(F16, a), rounded(F16, b)));
	GIVES_ELEMENTS(BF16, f32, u32, "v_cvt_sr_bf16_f32 %0, %1, %2 op_sel:[0,0,1]",
		       halves(c, rounded(BF16, a, share_below(BF16, b), false)));
	VECTOR(f32, u32, u32, u32, "v_cvt_f32_bf16_sdwa %0, %1 src0_sel:WORD_1",
	       value_of(BF16, a >> 16));
}

/* 32 values of 6 bits become halves and come back. The eleventh lies across two registers. */
CASE(everywhere, six_bits)
{
	using six = u32 __attribute__((ext_vector_type(6)));
	using sixteen = u32 __attribute__((ext_vector_type(16)));

	compare<u32, u32, u32, u32>(
		"pk32",
		[] __device__(u32 a, u32 b, u32 c) {
			six packed = { c, a, b, c, c, c };
			sixteen wide;

			asm("v_cvt_scalef32_pk32_f16_fp6 %0, %1, 2.0\ns_nop 4"
			    : "=&v"(wide)
			    : "v"(packed));
			asm("v_cvt_scalef32_pk32_bf6_f16 %0, %1, 1.0\ns_nop 4"
			    : "=&v"(packed)
			    : "v"(wide));
			return packed[1] >> 28 | (packed[2] & 3) << 4;
		},
		[](u32 a, u32 b, u32) {
			return rounded(BF6, 2 * value_of(FP6, a >> 28 | b << 4));
		});
}

u32 byte_at(u32 offset)
{
	return part(word(offset / 4), 8, offset % 4);
}

/* Runs with every lane on, at addresses of 8 bytes for each lane. */
#define WHOLE_WAVE(text) \
	"s_mov_b64 s[20:21], exec\ns_mov_b64 exec, -1\nv_mbcnt_lo_u32_b32 v20, -1, 0\nv_mbcnt_hi_u32_b32 v20, -1, v20\nv_lshlrev_b32 v20, 3, v20\n" text \
		WAIT "s_mov_b64 exec, s[20:21]\n"

CASE(everywhere, own_instructions)
{
	WORDS("v_bitop3_b32 %0, %1, %2, %3 bitop3:0xca", (a & b) | (~a & c));
	WORDS("v_bitop3_b16 %0, %1, %2, %3 bitop3:0x1e op_sel:[1,0,0,1]",
	      halves(c, a >> 16 ^ (b | c)));
	OP1(u32, u32, "v_prng_b32", a << 1 ^ (a >> 31 ? 197 : 0));
	VECTOR(u32, i32, i32, u32, "v_ashr_pk_i8_i32 %0, %1, %2, 3",
	       halves((u8)sat<i8>(a >> 3) | (u8)sat<i8>(b >> 3) << 8, c >> 16));
	OP3(f32, "v_minimum3_f32",
	    a != a || b != b || c != c ? NAN : extreme(false, extreme(false, a, b), c));
	WORDS("v_dot2_f32_bf16 %0, %1, %2, %3", dot(F32, BF16, a, BF16, b, c));
	LANES(WHOLE_WAVE(
		      "v_add_u32 v21, 1, v20\ns_nop 4\nv_permlane16_swap_b32 v20, v21") "v_lshl_or_b32 %0, v21, 16, v20",
	      lane & 16 ? halves(8 * (lane - 16) + 1, 8 * lane + 1)
			: halves(8 * lane, 8 * (lane + 16)));
	LANES(WHOLE_WAVE(
		      "v_add_u32 v21, 1, v20\ns_nop 4\nv_permlane32_swap_b32 v20, v21") "v_mov_b32 %0, v20",
	      lane & 32 ? 8 * (lane - 32) + 1 : 8 * lane);
	/* Each 16 lanes read a matrix with 16 columns, and each lane gets one column. */
	LANES(WHOLE_WAVE("ds_read_b64_tr_b16 v[22:23], v20") "v_mov_b32 %0, v23",
	      halves(word(lane / 16 * 32 + 16 + lane % 16 / 2) >> lane % 2 * 16,
		     word(lane / 16 * 32 + 24 + lane % 16 / 2) >> lane % 2 * 16));
	LANES(WHOLE_WAVE("ds_read_b64_tr_b8 v[22:23], v20") "v_lshrrev_b32 %0, 24, v22",
	      byte_at(lane / 16 * 128 + 3 * 16 + lane % 16));
	LANES("s_mov_b32 m0, 0\nv_and_b32 v21, 31, %2\nv_lshlrev_b32 v20, 2, %2\nglobal_load_lds_dwordx4 v21, %3" WAIT
	      "ds_read_b32 %0, v20 offset:12",
	      word(lane % 8 + 3));
}

__global__ void fill_all_of_lds(u32 *out)
{
	constexpr u32 count = 160 << 8;
	__shared__ u32 lds[count];

	for (u32 i = threadIdx.x; i < count; i += blockDim.x)
		lds[i] = i;
	__syncthreads();
	out[threadIdx.x] = lds[count - 1 - 100 * threadIdx.x];
}

CASE(everywhere, lds_has_160_kib)
{
	u32 *out = pinned<u32>(256);

	fill_all_of_lds<<<1, 256>>>(out);
	finish();
	for (u32 i = 0; i < 256; i++)
		EQUAL(out[i], (160 << 8) - 1 - 100 * i);
}

__global__ void sum_through_the_stack(u32 *sum)
{
	volatile u32 words[500];

	for (u32 i = 0; i < 500; i++)
		words[i] = i;
	for (u32 i = 0; i < 500; i++)
		atomicAdd(sum, words[(i + threadIdx.x) % 500]);
}

#if HIP_VERSION_MAJOR >= 7
/* ROCr refuses the limit unless the firmware can give scratch memory back. */
CASE(everywhere, scratch_is_taken_back_between_running_kernels)
{
	u32 *sum = pinned<u32>();
	size_t usual;

	OK(hipDeviceGetLimit(&usual, hipExtLimitScratchCurrent));
	for (size_t limit : { (size_t)4096, usual, (size_t)4096, usual }) {
		for (int i = 0; i < 5; i++)
			sum_through_the_stack<<<2, 64>>>(sum);
		while (!*(volatile u32 *)sum)
			continue;
		OK(hipDeviceSetLimit(hipExtLimitScratchCurrent, limit));
		finish();
		EQUAL(*sum, 5 * 2 * 64 * (499 * 500 / 2));
		*sum = 0;
	}
}
#endif

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
