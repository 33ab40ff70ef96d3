/*
 * What gfx1030 and gfx1100 add or change, in assembly, against the definitions of AMD's RDNA 2 and
 * RDNA 3 ISA guides.
 */
#include "assembly.h"
#include "one_wave.h"

#if WAVE == 32
#define MASK "vcc_lo"
#else
#define MASK "vcc"
#endif

CASE(everywhere, arithmetic)
{
	WORDS("v_xor3_b32 %0, %1, 0x12345678, %2", a ^ b ^ 0x12345678);
	WORDS("v_pk_add_u16 %0, %1, 0x20001", halves(a + 1, (a >> 16) + 2));
	WORDS("v_add_co_u32 %0, " MASK ", %1, %2\nv_add_co_ci_u32 %0, null, %0, null, " MASK,
	      a + b + (a + b < a));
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
	LANES("ds_bpermute_b32 %0, %2, %1 offset:12", from(lane / 32 * 32 + (lane + 3) % 32, 0));
	LANES("v_readlane_b32 s20, %1, 41\nv_mov_b32 %0, s20",
	      WAVE == 64 ? 141 : 109 + lane / 32 * 32);
	LANES("s_mov_b32 m0, 2\nv_movreld_b32 v20, %1\ns_mov_b32 m0, 1\nv_movrels_b32 %0, v21",
	      100 + lane);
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
	LANES("v_mov_b32 v20, -1\nglobal_atomic_csub v21, %2, v20, %3 glc" WAIT
	      "global_load_dword %0, %2, %3",
	      0);
	LANES("global_atomic_fmax %2, %1, %3" WAIT "global_load_dword %0, %2, %3", 100 + lane);
	LANES("global_load_dword_addtid %0, %3 offset:4", word(lane % WAVE + 1));
	LANES(BUFFER(0, 100, 3) "buffer_load_dword %0, %2, s[20:23], 0 offen offset:4",
	      lane < 24 ? word(lane + 1) : 0);
	LANES(BUFFER(8, 40,
		     1) "v_lshrrev_b32 v20, 2, %2\nbuffer_load_dword %0, v20, s[20:23], 0 idxen",
	      lane < 40 ? word(2 * lane) : 0);
}

#ifdef TARGET_gfx1100

f32 bf16(u32 bits, int half)
{
	return flushed(bits_as<f32>((u32)part(bits, 16, half) << 16));
}

CASE(everywhere, own_instructions)
{
	OP3(i32, "v_minmax_i32", std::max(std::min(a, b), c));
	OP3(u32, "v_maxmin_u32", std::min(std::max(a, b), c));
	OP3(f32, "v_maxmin_f32", extreme(false, extreme(true, a, b), c));
	VECTOR(f16, u32, u32, u32, "v_minmax_f16 %0.l, %1.l, %2.l, %3.l",
	       extreme(true, extreme(false, bits_as<f16>(a), bits_as<f16>(b)), bits_as<f16>(c)));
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
	VECTOR(f32, u32, u32, f32, "v_dot2_f32_bf16 %0, %1, %2, %3",
	       flushed<f32>((f64)bf16(a, 0) * bf16(b, 0) + (f64)bf16(a, 1) * bf16(b, 1) +
			    flushed(c)));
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
	VECTOR(f32, f16, f16, u32,
	       "v_pack_b32_f16 v20, %1, %1\nv_pack_b32_f16 v21, %2, %2\nv_dot2_f32_f16 %0, v20, v21, 1.0 neg_lo:[1,0,0] neg_hi:[1,0,0]",
	       1 - 2.0 * a * b);
}

#endif

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
