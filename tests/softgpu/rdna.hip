/*
 * What each generation of RDNA adds or changes, in assembly, against the definitions of AMD's ISA
 * guides.
 */
#include "arithmetic.h"
#include "assembly.h"
#include "one_wave.h"

#include <cfloat>

#if WAVE == 32
#define MASK "vcc_lo"
#else
#define MASK "vcc"
#endif

#ifdef TARGET_gfx1201
#define RETURNING " th:TH_ATOMIC_RETURN"
#define NO_OFFSET "null"
#else
#define RETURNING " glc"
#define NO_OFFSET "0"
#endif

CASE(everywhere, arithmetic)
{
	WORDS("v_xor3_b32 %0, %1, 0x12345678, %2", a ^ b ^ 0x12345678);
	WORDS("v_pk_add_u16 %0, %1, 0x20001", halves(a + 1, (a >> 16) + 2));
	WORDS("v_add_co_u32 %0, " MASK ", %1, %2\nv_add_co_ci_u32 %0, null, %0, null, " MASK,
	      a + b + (a + b < a));
	WORDS("v_dot2_f32_f16 %0, %1, %2, %3", dot(F32, F16, a, F16, b, c));
	WORDS("v_dot2_f32_f16 %0, %1, %2, %3 neg_lo:[1,0,0] neg_hi:[0,1,1]",
	      dot(F32, F16, a ^ 0x8000, F16, b ^ 1u << 31, c << 1 >> 1));
	OP3(f32, "v_mullit_f32",
	    !(b > -FLT_MAX && c > 0) ? -FLT_MAX
	    : a == 0 || b == 0	     ? 0
				     : a * b);
	OP3(f32, "v_fma_legacy_f32", a == 0 || b == 0 ? c + 0 : fmaf(a, b, c));
	VECTOR(f32, f32, f32, f32, "s_denorm_mode 12\nv_add_f32 %0, %1, %2\ns_denorm_mode 15",
	       flushed(flushed(a) + flushed(b)));
}

u32 place(u64 places, u32 lane)
{
	return lane / 16 * 16 + part(places, 4, lane % 16);
}

#define PLACES "s_mov_b32 s20, 0x5f3210f7\ns_mov_b32 s21, 0x89abcde5\n"

CASE(everywhere, lanes)
{
	LANES("v_mov_b32_dpp %0, %1 row_share:7", from(lane / 16 * 16 + 7, UNTOUCHED));
	LANES("v_mov_b32_dpp %0, %1 row_xmask:6", from(lane ^ 6, UNTOUCHED));
	LANES("v_mov_b32_dpp %0, %1 dpp8:[7,5,5,0,1,2,3,4]",
	      from(lane / 8 * 8 + "\7\5\5\0\1\2\3\4"[lane % 8], 0));
	LANES(PLACES "v_permlane16_b32 %0, %1, s20, s21",
	      from(place(0x89abcde55f3210f7, lane), UNTOUCHED));
	LANES(PLACES "v_permlanex16_b32 %0, %1, s20, s21 op_sel:[0,1]",
	      from(place(0x89abcde55f3210f7, lane ^ 16), 0));
	LANES("ds_bpermute_b32 %0, %2, %1 offset:12",
	      from(RULES == RDNA4 ? lane / WAVE * WAVE + (lane + 3) % WAVE
				  : lane / 32 * 32 + (lane + 3) % 32,
		   0));
	LANES("v_readlane_b32 s20, %1, 41\nv_mov_b32 %0, s20",
	      WAVE == 64 ? 141 : 109 + lane / 32 * 32);
	LANES("s_mov_b32 m0, 2\nv_movreld_b32 v20, %1\ns_mov_b32 m0, 1\nv_movrels_b32 %0, v21",
	      100 + lane);
#if WAVE == 64 && !defined(TARGET_gfx1201)
	LANES("s_mov_b32 s21, 0\ns_subvector_loop_begin s20, 3\ns_add_u32 s21, s21, 1\nv_mov_b32 %0, s21\ns_subvector_loop_end s20, -3\nv_add_nc_u32 %0, 10, %0",
	      11 + lane / 32);
#endif
	/* v_cmpx leaves VCC alone, and in a wave of 32 so does a comparison its upper half. */
	LANES("s_mov_b64 s[20:21], exec\ns_mov_b32 vcc_lo, 7\nv_cmpx_lt_u32 120, %1\nv_mov_b32 %0, vcc_lo\ns_mov_b64 exec, s[20:21]",
	      lane > 20 ? 7 : UNTOUCHED);
	LANES("s_mov_b32 vcc_hi, 7\nv_cmp_eq_u32 " MASK ", 0, %1\nv_mov_b32 %0, vcc_hi",
	      WAVE == 32 ? 7 : 0);
}

/* A descriptor for the memory in s[20:23]. The last argument is OOB_SELECT. */
#define BUFFER(stride, records, bounds) \
	"s_mov_b64 s[20:21], %3\ns_or_b32 s21, s21, " #stride " << 16\ns_mov_b32 s22, " #records \
	"\ns_mov_b32 s23, " #bounds " << 28 | 0x1014000\n"

CASE(everywhere, memory)
{
	LANES("global_load_short_d16_hi %0, %2, %3", (0x8080 + lane) << 16 | UNTOUCHED);
	LANES("v_mov_b32 %0, -1\nds_read_u8_d16 %0, %2", 0xffff0080 + lane);
	LANES("v_add_nc_u32 v20, 8, %2\nglobal_load_dword %0, v20, %3 offset:-4", word(lane + 1));
	LANES("v_mov_b32 v20, -1\nglobal_atomic_csub v21, %2, v20, %3" RETURNING WAIT
	      "global_load_dword %0, %2, %3",
	      0);
	LANES("global_atomic_fmax %2, %1, %3" WAIT "global_load_dword %0, %2, %3", 100 + lane);
	LANES("global_load_dword_addtid %0, %3 offset:4", word(lane % WAVE + 1));
	LANES(BUFFER(0, 100, 3) "buffer_load_dword %0, %2, s[20:23], " NO_OFFSET " offen offset:4",
	      lane < 24 ? word(lane + 1) : 0);
	LANES(BUFFER(8, 40,
		     1) "v_lshrrev_b32 v20, 2, %2\nbuffer_load_dword %0, v20, s[20:23], " NO_OFFSET
			" idxen",
	      lane < 40 ? word(2 * lane) : 0);
}

#if defined(TARGET_gfx1151) || defined(TARGET_gfx1201)

/* Each lane's a and b go to s20 and s21 in turn, and s22 is its result. */
#define SCALAR(R, A, text, ...) \
	compare<R, A, A, u32>( \
		text, \
		[] __device__(A a, A b, u32) { \
			u32 d = 0; \
			for (u32 lane = 0; lane < WAVE; lane++) { \
				u32 result; \
				asm volatile( \
					"v_readlane_b32 s20, %1, %3\nv_readlane_b32 s21, %2, %3\ns_mov_b32 s22, s20\n" text \
					"\nv_mov_b32 %0, s22" \
					: "=v"(result) \
					: "v"(bits_as<u32>(a)), "v"(bits_as<u32>(b)), "s"(lane) \
					: "s20", "s21", "s22", "s23", "scc"); \
				d = lane == __lane_id() ? result : d; \
			} \
			return bits_as<R>(d); \
		}, \
		REFERENCE(R, A, A, u32, __VA_ARGS__))

CASE(everywhere, scalar_floats)
{
	SCALAR(f32, f32, "s_sub_f32 s22, s20, s21", a - b);
	SCALAR(f32, f32, "s_fmac_f32 s22, s21, 2.0", fmaf(b, 2, a));
	SCALAR(f32, f32, "s_fmamk_f32 s22, s20, 0x40400000, s21", fmaf(a, 3, b));
	SCALAR(f16, f16, "s_mul_f16 s22, s20, s21", nearest_half((long double)a * b));
	SCALAR(i32, f32, "s_cvt_i32_f32 s22, s20", to_integer<i32>(a));
	SCALAR(f32, u32, "s_cvt_hi_f32_f16 s22, s20", bits_as<f16>(a >> 16));
	SCALAR(u32, f32, "s_cmp_nge_f32 s20, s21\ns_cselect_b32 s22, 1, 0", !(a >= b));
	SCALAR(f32, f32, "s_denorm_mode 12\ns_add_f32 s22, s20, s21\ns_denorm_mode 15",
	       flushed(flushed(a) + flushed(b)));
	LANES("s_mov_b32 s20, 7\nv_add3_u32_e64_dpp %0, %1, s20, %2 row_xmask:1",
	      from(lane ^ 1, 0) ? from(lane ^ 1, 0) + 7 + 4 * lane : UNTOUCHED);
}

#endif
#ifdef TARGET_gfx1201

/* Runs with every lane on. v20 holds the lane's number in its wave, times a stride. */
#define WHOLE_WAVE(stride, text) \
	"s_mov_b64 s[20:21], exec\ns_mov_b64 exec, -1\nv_mbcnt_lo_u32_b32 v20, -1, 0\nv_mbcnt_hi_u32_b32 v20, -1, v20\nv_mul_u32_u24 v20, " #stride \
	", v20\n" text WAIT "s_mov_b64 exec, s[20:21]\n"

CASE(everywhere, rdna4)
{
	OP2(f32, "v_minimum_f32", a != a || b != b ? NAN : extreme(false, a, b));
	OP2(f64, "v_maximum_f64", a != a || b != b ? NAN : extreme(true, a, b));
	VECTOR(u32, u32, u32, u32, "v_or_b32 v20, 0x7f800001, %1\nv_max_num_f32 %0, v20, v20",
	       a | 0x7fc00001);
	VECTOR(f32, u32, u32, u32, "v_cvt_f32_fp8_e64 %0, %1 byte_sel:1", value_of(FP8, a >> 8));
	WORDS("v_dot4_f32_fp8_bf8 %0, %1, %2, %3", dot(F32, FP8, a, BF8, b, c));
	WORDS("v_dot4_f32_bf8_bf8 %0, %1, %2, %3", dot(F32, BF8, a, BF8, b, c));
	SCALAR(f32, f32, "v_s_sqrt_f32 s22, |s20|", sqrtf(fabsf(flushed(a))));
	SCALAR(u32, u32, "s_mul_u64 s[22:23], s[20:21], -3\ns_mov_b32 s22, s23",
	       ((u64)b << 32 | a) * -3 >> 32);
	LANES("s_load_i8 s20, %3, 5" WAIT "v_mov_b32 %0, s20", 0xffffff80);
	LANES("s_load_u16 s20, %3, 8" WAIT "v_mov_b32 %0, s20", 0x8082);
	LANES("s_load_b96 s[20:22], %3, 8" WAIT "v_mov_b32 %0, s22", word(4));
	LANES("v_add_nc_u32 v20, 0x100000, %2\nglobal_load_b32 %0, v20, %3 offset:-0x100000",
	      word(lane));
	LANES("global_atomic_cond_sub_u32 v20, %2, %1, %3" RETURNING WAIT
	      "global_load_b32 %0, %2, %3",
	      word(0) - 100);
	LANES("s_mov_b32 m0, 5\nv_mov_b32 v21, 1\nglobal_load_block v[20:51], %2, %3" WAIT
	      "v_add_nc_u32 %0, v21, v22",
	      word(lane + 2) + 1);
	LANES("v_add_nc_u32 v20, 3, %1\nv_permlanex16_var_b32 %0, %1, v20",
	      from((lane ^ 16) / 16 * 16 + (lane + 103) % 16, UNTOUCHED));
	/*
	 * Each 8 lanes load a matrix with 8 columns, and each lane gets one column, or half of one.
	 */
#if WAVE == 32
	LANES(WHOLE_WAVE(16, "global_load_tr_b128 v[20:23], v20, %3") "v_and_b32 %0, 0xffff, v23",
	      (u16)(word(lane % 32 / 8 * 32 + 6 * 4 + lane % 8 / 2) >> lane % 2 * 16));
#else
	LANES(WHOLE_WAVE(16, "global_load_tr_b128 v[22:23], v20, %3") "v_and_b32 %0, 0xffff, v23",
	      (u16)(word(lane % 32 / 8 * 32 + (lane / 32 * 4 + 2) * 4 + lane % 8 / 2) >>
		    lane % 2 * 16));
#endif
}

/* The first wave signals the barrier, and then waits for a store that is made after the barrier. */
__global__ void work_between_signal_and_wait(u32 *firsts)
{
	__shared__ volatile u32 passed;
	u32 first;

	passed = 0;
	__syncthreads();
	asm volatile("s_barrier_signal_isfirst -1\ns_wait_kmcnt 0\ns_cselect_b32 %0, 1, 0"
		     : "=s"(first)::"scc", "memory");
	while (threadIdx.x < WAVE && !passed)
		continue;
	asm volatile("s_barrier_wait -1" ::: "memory");
	passed = 1;
	atomicAdd(firsts, first);
}

CASE(everywhere, a_wave_goes_on_after_it_signals_a_barrier)
{
	u32 *firsts = pinned<u32>();

	work_between_signal_and_wait<<<1, 4 * WAVE>>>(firsts);
	finish();
	EQUAL(*firsts, WAVE);
}

#endif
#ifndef TARGET_gfx1030

/* From RDNA 4 on, a signalling NaN loses to a number too. */
template <class T> T pick(bool highest, T a, T b)
{
	return RULES == RDNA4 && (a != a || b != b) ? (a != a ? b : a) : extreme(highest, a, b);
}

CASE(everywhere, own_instructions)
{
	OP3(i32, "v_minmax_i32", std::max(std::min(a, b), c));
	OP3(u32, "v_maxmin_u32", std::min(std::max(a, b), c));
	OP3(f32, "v_maxmin_f32", pick(false, pick(true, a, b), c));
	VECTOR(f16, u32, u32, u32, "v_minmax_f16 %0.l, %1.l, %2.l, %3.l",
	       pick(true, pick(false, bits_as<f16>(a), bits_as<f16>(b)), bits_as<f16>(c)));
	WORDS("v_xor_b16 %0.h, %1.l, %2.h", halves(c, a ^ b >> 16));
	WORDS("v_cvt_i32_i16 %0, %1.h", spart(a, 16, 1));
	VECTOR(f16, u32, u32, u32, "v_fmac_f16 %0.h, %1.h, %2.l\nv_mov_b16 %0.l, %0.h",
	       nearest_half(fmal(bits_as<f16>(a >> 16), bits_as<f16>(b), bits_as<f16>(c >> 16))));
	VECTOR(u32, f32, f32, u32, "v_cvt_pk_i16_f32 %0, %1, %2",
	       halves(to_integer<i16>(a), to_integer<i16>(b)));
	WORDS("v_dot4_i32_iu8 %0, %1, %2, %3 neg_lo:[0,1,0]",
	      c + sum(4, [&](int i) { return part(a, 8, i) * spart(b, 8, i); }));
	WORDS("v_dot8_i32_iu4 %0, %1, %2, %3 neg_lo:[1,0,0]",
	      c + sum(8, [&](int i) { return spart(a, 4, i) * part(b, 4, i); }));
	WORDS("v_dot2_f32_bf16 %0, %1, %2, %3", dot(F32, BF16, a, BF16, b, c));
	WORDS("v_dot2_f32_bf16 %0, %1, 2.0, %3", dot(F32, BF16, a, BF16, 0x40004000, c));
	WORDS("v_dot2_f16_f16 %0.h, %1, %2, %3.l", halves(c, dot(F16, F16, a, F16, b, c)));
	WORDS("v_dot2_bf16_bf16 %0.l, %1, %2, %3.h",
	      halves(dot(BF16, BF16, a, BF16, b, c >> 16), c >> 16));
	WORDS("v_mov_b32 v20, %1\nv_swap_b16 %0.l, v20.h\nv_xor_b32 %0, %0, v20",
	      halves(a >> 16 ^ a, c >> 16 ^ c));
	WORDS("v_mov_b16 %0.h, %1.l\nv_not_b16 %0.l, %1.h", halves(~a >> 16, a));
	LANES("v_add3_u32_e64_dpp %0, %1, %2, %2 row_shr:1",
	      lane % 16 && from(lane - 1, 0) ? 99 + 9 * lane : UNTOUCHED);
	LANES("v_mov_b32 v20, 5\nv_mov_b32 v21, 0x80808080\nds_cmpstore_b32 %2, v20, v21\nds_load_b32 %0, %2",
	      lane ? word(lane) : 5);
#if WAVE == 64
	LANES("v_mov_b32 v20, %1\nv_permlane64_b32 %0, v20\nv_cmp_eq_u32 vcc, 115, %1\nv_cndmask_b32 %0, %0, 0, vcc\nv_cmp_eq_u32 vcc, 137, %1\nv_cndmask_b32 %0, %0, 0, vcc",
	      from(lane ^ 32, 0));
#else
	/* Both halves of a dual instruction read before either writes. */
	WORDS("v_mov_b32 v20, %1\nv_mov_b32 v21, %2\nv_dual_mov_b32 v20, v21 :: v_dual_mov_b32 v21, v20\nv_sub_nc_u32 %0, v20, v21",
	      b - a);
	WORDS("v_mov_b32 v20, %1\nv_dual_mov_b32 v20, 0x1234 :: v_dual_add_nc_u32 v21, 0x1234, v20\nv_xor_b32 %0, v20, v21",
	      (a + 0x1234) ^ 0x1234);
#endif
}

#else

/* A 16-bit result leaves the other half of its register alone. */
CASE(everywhere, own_instructions)
{
	OP2(f16, "v_fmac_f16", nearest_half(fmal(a, b, c)));
	VECTOR(f16, f16, f16, f16, "v_fmaak_f16 %0, %1, %2, 0x4200", nearest_half(fmal(a, b, 3)));
	OP2(u32, "v_add_nc_u16", halves(a + b, c >> 16));
	VECTOR(u32, f32, f32, u32, "v_cvt_f16_f32 %0, 2.0", halves(0x4000, c >> 16));
	WORDS("v_sub_nc_u16 %0, %1, %2 op_sel:[1,0,1]", halves(c, (a >> 16) - b));
	VECTOR(f16, f32, f32, f32, "s_round_mode 12\nv_cvt_f16_f32 %0, %1\ns_round_mode 0",
	       chopped(a));
}

#endif

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
