/* What gfx942 adds, in assembly, against the definitions of AMD's MI300 ISA guide. */
#include "arithmetic.h"
#include "assembly.h"
#include "one_wave.h"

#define EIGHT_BITS(name, type) \
	OP1(f32, u32, "v_cvt_f32_" name, value_of(type, a)); \
	VECTOR(f32, u32, u32, u32, "v_cvt_f32_" name "_sdwa %0, %1 src0_sel:BYTE_2", \
	       value_of(type, a >> 16)); \
	VECTOR(f32, u32, u32, u32, \
	       "v_cvt_pk_f32_" name "_sdwa v[20:21], %1 src0_sel:WORD_1\nv_mov_b32 %0, v21", \
	       value_of(type, a >> 24)); \
	VECTOR(u32, f32, f32, u32, "v_cvt_pk_" name "_f32 %0, %1, %2 op_sel:[0,0,1]", \
	       halves(c, rounded(type, a) | rounded(type, b) << 8)); \
	VECTOR(u32, f32, u32, u32, "v_cvt_sr_" name "_f32 %0, %1, %2 op_sel:[0,0,1,0]", \
	       (c & 0xffff00ff) | rounded(type, a, share_below(type, b), false) << 8)

CASE(everywhere, own_instructions)
{
	EIGHT_BITS("fp8", FP8_FNUZ);
	EIGHT_BITS("bf8", BF8_FNUZ);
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
	WORDS("v_dot2_f32_f16 %0, %1, %2, %3", dot(F32, F16, a, F16, b, c));
	/* The lanes that are off leave their dwords of LDS alone. */
	LANES("s_mov_b32 m0, 4\ns_nop 1\nglobal_load_lds_dword %2, %3 offset:8" WAIT
	      "ds_read_b32 %0, %2 offset:12",
	      word(lane + 2));
	LANES("s_mov_b32 m0, 0\ns_nop 1\nglobal_load_lds_sbyte %2, %3" WAIT "ds_read_b32 %0, %2",
	      0xffffff80 + lane);
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
