/*
 * Instructions that involve several lanes or an address, in assembly, against the definitions of
 * AMD's MI200 ISA guide.
 */
#define MORE_CLOBBERS , "a0", "a1"
#include <chrono>
#include <thread>

#include "one_wave.h"

#define DPP(control, source) \
	LANES("v_mov_b32_dpp %0, %1 " control, from(source, UNTOUCHED)); \
	LANES("v_sub_u32_dpp %0, %1, %2 " control " bound_ctrl:0", from(source, 0) - 4 * lane)

CASE(everywhere, dpp)
{
	DPP("quad_perm:[1,3,0,0]", lane / 4 * 4 + "\1\3\0\0"[lane % 4]);
	DPP("row_shl:3", lane % 16 < 13 ? lane + 3 : NOTHING);
	DPP("row_shr:2", lane % 16 > 1 ? lane - 2 : NOTHING);
	DPP("row_ror:5", lane % 16 < 5 ? lane + 11 : lane - 5);
	DPP("wave_shl:1", lane + 1);
	DPP("wave_rol:1", lane == 63 ? 0 : lane + 1);
	DPP("wave_shr:1", lane - 1);
	DPP("wave_ror:1", lane == 0 ? 63 : lane - 1);
	DPP("row_mirror", lane / 16 * 16 + 15 - lane % 16);
	DPP("row_half_mirror", lane / 8 * 8 + 7 - lane % 8);
	DPP("row_newbcast:7", lane / 16 * 16 + 7);
	LANES("v_mov_b32_dpp %0, %1 row_bcast:15 row_mask:0xa",
	      lane / 16 % 2 ? from(lane / 16 * 16 - 1, UNTOUCHED) : UNTOUCHED);
	LANES("v_mov_b32_dpp %0, %1 row_bcast:31 row_mask:0xc bank_mask:0x2",
	      lane >= 32 && lane % 16 / 4 == 1 ? 131 : UNTOUCHED);
}

CASE(everywhere, permutes)
{
	LANES("ds_bpermute_b32 %0, %2, %1 offset:12", from((lane + 3) % 64, 0));
	LANES("ds_permute_b32 %0, %2, %1 offset:12", from((lane + 61) % 64, 0));
	LANES("ds_swizzle_b32 %0, %1 offset:swizzle(SWAP,4)", from(lane ^ 4, 0));
	LANES("ds_swizzle_b32 %0, %1 offset:swizzle(BROADCAST,8,5)", from(lane / 8 * 8 + 5, 0));
	LANES("ds_swizzle_b32 %0, %1 offset:swizzle(QUAD_PERM,3,2,1,0)", from(lane ^ 3, 0));
	/* A rotation left by 3, one right by 1 within each 8 lanes, and the order of a Fourier
	 * transform. */
	LANES("ds_swizzle_b32 %0, %1 offset:0xc060", from(lane / 32 * 32 + (lane + 3) % 32, 0));
	LANES("ds_swizzle_b32 %0, %1 offset:0xc438", from(lane / 8 * 8 + (lane + 7) % 8, 0));
	LANES("ds_swizzle_b32 %0, %1 offset:0xe010",
	      from(lane / 16 * 16 + (0xf7b3d591e6a2c480 >> lane % 16 * 4 & 15), 0));
	LANES("v_readlane_b32 s20, %1, 40\nv_writelane_b32 %0, s20, 9",
	      lane == 9 ? 140 : UNTOUCHED);
	LANES("v_mbcnt_lo_u32_b32 %0, exec_lo, 0\nv_mbcnt_hi_u32_b32 %0, exec_hi, %0",
	      lane - (lane > 5) - (lane > 47));
	LANES("s_mov_b64 s[20:21], exec\nv_cmpx_lt_u32 vcc, 120, %1\nv_readfirstlane_b32 s22, %1\n"
	      "v_mov_b32 %0, s22\ns_mov_b64 exec, s[20:21]",
	      lane > 20 ? 121 : UNTOUCHED);
	LANES("v_mov_b32 v22, %1\ns_set_gpr_idx_on 2, gpr_idx(SRC0)\nv_readlane_b32 s20, v20, 3\ns_set_gpr_idx_off\nv_mov_b32 %0, s20",
	      103);
	LANES("v_accvgpr_write_b32 a0, %1\nv_accvgpr_mov_b32 a1, a0\nv_accvgpr_read_b32 %0, a1",
	      100 + lane);
}

CASE(everywhere, lds)
{
	LANES("ds_read2st64_b32 v[20:21], %2 offset1:1" WAIT "v_sub_u32 %0, v21, v20", 64);
	LANES("ds_write2_b32 %2, %1, %2 offset1:64\nds_read_b32 %0, %2 offset:256", 4 * lane);
	LANES("ds_read_i8 %0, %2", 0xffffff80 + lane);
	LANES("ds_read_i16 %0, %2", 0xffff8080 + lane);
	LANES("ds_write_b16_d16_hi %2, %1\nds_read_b32 %0, %2", 0x80800000);
	LANES("ds_read_i8_d16_hi %0, %2", (0xff80 + lane) << 16);
	LANES("ds_read_b96 v[20:22], %2" WAIT "v_mov_b32 %0, v22", word(lane + 2));
	LANES("ds_wrxchg_rtn_b32 %0, %2, %1", word(lane));
	LANES("v_mov_b32 v20, 7\nds_wrxchg2st64_rtn_b32 v[20:21], %2, %1, v20 offset1:1" WAIT
	      "ds_read_b32 %0, %2 offset:256" WAIT "v_add3_u32 %0, %0, v20, v21",
	      7 + word(lane) + word(lane + 64));
	LANES("v_mov_b32 v20, -1\nds_wrap_rtn_b32 v21, %2, v20, %1\nds_read_b32 %0, %2",
	      word(lane) + 100 + lane);
	LANES("s_mov_b32 m0, 8\ns_nop 1\nds_append v20 offset:4\nds_consume %0 offset:4",
	      word(3) + __builtin_popcountll(ACTIVE));
}

/* Past the allocation, a write is lost and a read gives 0. Strict mode forbids the write. */
CASE(everywhere, beyond_lds)
{
	if (!getenv("FEMUR_SOFT_STRICT"))
		LANES("ds_write_b32 %2, %1 offset:384\nds_read_b32 %0, %2 offset:384",
		      lane < 32 ? 100 + lane : 0);
	LANES("ds_read_b32 %0, %2 offset:384", lane < 32 ? word(96 + lane) : 0);
}

/* Each checks what the atomic returns, and what it leaves. */
#define LDS_ATOMIC(text, left) \
	LANES(text "\nds_read_b32 v21, %2" WAIT "v_xor_b32 %0, v20, v21", word(lane) ^ (left))
#define ATOMIC(name, left) \
	LANES("global_atomic_" name " v20, %2, %1, %3 glc" WAIT \
	      "global_load_dword v21, %2, %3" WAIT "v_xor_b32 %0, v20, v21", \
	      word(lane) ^ (left))
#define BOTH_ATOMICS(name, lds_name, left) \
	ATOMIC(name, left); \
	LDS_ATOMIC("ds_" lds_name " v20, %2, %1", left)

CASE(everywhere, atomics)
{
	BOTH_ATOMICS("swap", "wrxchg_rtn_b32", 100 + lane);
	BOTH_ATOMICS("sub", "sub_rtn_u32", word(0) - 100);
	BOTH_ATOMICS("smin", "min_rtn_i32", word(lane));
	BOTH_ATOMICS("umin", "min_rtn_u32", 100 + lane);
	BOTH_ATOMICS("smax", "max_rtn_i32", 100 + lane);
	BOTH_ATOMICS("umax", "max_rtn_u32", word(lane));
	BOTH_ATOMICS("and", "and_rtn_b32", word(lane) & (100 + lane));
	BOTH_ATOMICS("or", "or_rtn_b32", word(lane) | (100 + lane));
	BOTH_ATOMICS("inc", "inc_rtn_u32", 0);
	BOTH_ATOMICS("dec", "dec_rtn_u32", 100 + lane);
	LDS_ATOMIC("ds_rsub_rtn_u32 v20, %2, %1", 100 - word(0));
	LDS_ATOMIC("ds_mskor_rtn_b32 v20, %2, %1, %2", (word(lane) & ~(100 + lane)) | 4 * lane);
	LDS_ATOMIC("ds_max_rtn_f32 v20, %2, %1", 100 + lane);
	LANES("v_mov_b32 v20, 2.0\nglobal_atomic_add_f32 %2, v20, %3" WAIT
	      "global_load_dword %0, %2, %3",
	      0x40000000);
}

/* The operand is 1.5 as an f64. Each checks the upper word that is left, where the sign is. */
#define WIDE_ATOMIC(name, lds_name, left) \
	LANES(WIDE_OPERANDS "global_atomic_" name " v22, v[20:21], %3" WAIT \
			    "global_load_dword %0, v22, %3 offset:4", \
	      left); \
	LANES(WIDE_OPERANDS "ds_" lds_name " v22, v[20:21]\nds_read_b32 %0, v22 offset:4", left)
#define WIDE_OPERANDS "v_mov_b32 v20, 0\nv_mov_b32 v21, 0x3ff80000\nv_add_u32 v22, %2, %2\n"

CASE(everywhere, wide_atomics)
{
	WIDE_ATOMIC("sub_x2", "sub_u64", word(2 * lane + 1) - 0x3ff80000);
	WIDE_ATOMIC("smin_x2", "min_i64", word(2 * lane + 1));
	WIDE_ATOMIC("umin_x2", "min_u64", 0x3ff80000);
	WIDE_ATOMIC("add_f64", "add_f64", 0x3ff80000);
	WIDE_ATOMIC("min_f64", "min_f64", word(2 * lane + 1));
	WIDE_ATOMIC("max_f64", "max_f64", 0x3ff80000);
}

/* A descriptor for the memory in s[20:23]. */
#define BUFFER(stride, records) \
	"s_mov_b64 s[20:21], %3\ns_or_b32 s21, s21, " #stride " << 16\ns_mov_b32 s22, " #records \
	"\ns_mov_b32 s23, 0x20000\n"

CASE(everywhere, buffers)
{
	LANES(BUFFER(0, 100) "buffer_load_dword %0, %2, s[20:23], 8 offen offset:4",
	      lane < 22 ? word(lane + 3) : 0);
	LANES(BUFFER(0, 100) "buffer_load_dwordx2 v[20:21], %2, s[20:23], 0 offen" WAIT
			     "v_add_u32 %0, v20, v21",
	      (lane < 25 ? word(lane) : 0) + (lane < 24 ? word(lane + 1) : 0));
	LANES(BUFFER(0, 100) "buffer_store_dword %1, %2, s[20:23], 0 offen" WAIT
			     "global_load_dword %0, %2, %3",
	      lane < 25 ? 100 + lane : word(lane));
	LANES(BUFFER(8,
		     40) "v_lshrrev_b32 v20, 2, %2\nbuffer_load_dword %0, v20, s[20:23], 0 idxen",
	      lane < 40 ? word(2 * lane) : 0);
	LANES(BUFFER(0,
		     100) "s_mov_b32 m0, 16\ns_nop 0\nbuffer_load_dword %2, s[20:23], 8 offen lds" WAIT
			  "ds_read_b32 %0, %2 offset:16",
	      lane < 23 ? word(lane + 2) : 0);
	/* The format is one signed short, and the store's records are one dword for each lane. */
	LANES(BUFFER(0,
		     512) "s_mov_b32 s23, 0x15004\ns_mov_b32 m0, 16\ns_nop 0\nbuffer_load_format_x %2, s[20:23], 0 offen lds" WAIT
			  "ds_read_b32 %0, %2 offset:16",
	      (i16)word(lane));
	LANES(BUFFER(4,
		     512) "s_mov_b32 s23, 0x800000\ns_mov_b32 m0, 16\ns_nop 0\nbuffer_store_lds_dword s[20:23], 0 offset:8 lds" WAIT
			  "global_load_dword %0, %2, %3 offset:8",
	      word(lane + 6));
	LANES("s_mov_b32 m0, 8\ns_nop 0\nds_write_addtid_b32 %1 offset:4\nds_read_b32 %0, %2 offset:12",
	      100 + lane);
	LANES("s_mov_b32 m0, 8\ns_nop 0\nds_read_addtid_b32 %0 offset:4", word(lane + 3));
	LANES(BUFFER(0, 12) "s_buffer_load_dwordx2 s[20:21], s[20:23], 8" WAIT
			    "v_mov_b32 %0, s20\nv_add_u32 %0, s21, %0",
	      word(2));
}

/* The memory is read as four bytes that are signed numbers, and written as two f32. */
CASE(everywhere, typed_and_swizzled_buffers)
{
	LANES(BUFFER(0,
		     512) "tbuffer_load_format_xy v[20:21], %2, s[20:23], 0 format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_SINT] offen" WAIT
			  "v_add_u32 %0, v20, v21",
	      (i16)word(lane) + (i16)0x8080);
	/*
	 * Each 8 records of 8 bytes have their first dwords together, and then their second ones.
	 */
	LANES(BUFFER(8,
		     64) "s_bitset1_b32 s21, 31\nv_lshrrev_b32 v20, 2, %2\nbuffer_load_dword %0, v20, s[20:23], 0 idxen offset:4",
	      word(lane / 8 * 16 + 8 + lane % 8));
}

CASE(everywhere, scalar_stores_and_atomics)
{
	LANES("s_mov_b64 s[20:21], 9\ns_store_dwordx2 s[20:21], %3, 8" WAIT "s_dcache_wb" WAIT
	      "global_load_dword %0, %2, %3 glc",
	      lane == 2	  ? 9
	      : lane == 3 ? 0
			  : word(lane));
	LANES("s_mov_b32 s20, 5\ns_atomic_add s20, %3, 4 glc" WAIT "s_dcache_wb" WAIT
	      "global_load_dword %0, %2, %3 glc" WAIT "v_subrev_u32 %0, s20, %0",
	      lane == 1 ? 5 : lane - 1);
}

CASE(everywhere, formats_of_16_bits)
{
	LANES(BUFFER(0, 512) "s_mov_b32 s23, 10 << 15 | 5 << 12 | 07654\n"
			     "buffer_load_format_d16_xy %0, %2, s[20:23], 0 offen",
	      0xff80ff80 + lane);
	LANES(BUFFER(0,
		     512) "s_mov_b32 s23, 11 << 15 | 7 << 12 | 07654\nv_mov_b32 v20, 0x40003c00\nv_add_u32 v21, %2, %2\n"
			  "buffer_store_format_d16_xy v20, v21, s[20:23], 0 offen" WAIT
			  "global_load_dword %0, v21, %3 offset:4",
	      0x40000000);
}

CASE(everywhere, globals)
{
	LANES("global_load_sbyte %0, %2, %3", 0xffffff80 + lane);
	/* With ECC on, these clear the other half. */
	LANES("global_load_sbyte_d16 %0, %2, %3", 0xff80 + lane);
	LANES("global_load_short_d16_hi %0, %2, %3", (0x8080 + lane) << 16);
	LANES("v_mov_b32 v20, 0x40003c00\nglobal_atomic_pk_add_f16 %2, v20, %3" WAIT
	      "global_load_dword %0, %2, %3",
	      0x40003c00);
	LANES("global_load_sshort %0, %2, %3 offset:2", 0xffff8080);
	LANES("global_load_dword %0, %2, %3 offset:1", word(lane + 1) << 24 | 0x808080);
	LANES("v_add_u32 v20, 8, %2\nglobal_load_dword a0, v20, %3 offset:-4" WAIT
	      "v_accvgpr_read_b32 %0, a0",
	      word(lane + 1));
	LANES("v_lshlrev_b32 v20, 16, %1\nglobal_store_byte_d16_hi %2, v20, %3" WAIT
	      "global_load_dword %0, %2, %3",
	      0x80808000 + 100 + lane);
}

__global__ void wait_for_clocks(u32 *done)
{
	u64 cycles = __builtin_readcyclecounter(), ticks = __builtin_amdgcn_s_memrealtime();

	while (__builtin_readcyclecounter() < cycles + 1000 ||
	       __builtin_amdgcn_s_memrealtime() < ticks + 1000)
		continue;
	*done = 1;
}

CASE(everywhere, control_without_a_compiler)
{
	LANES("s_setvskip 1, 0\nv_mov_b32 %0, 1\ns_mov_b32 s20, 7\ns_setvskip 1, 1\nv_add_u32 %0, s20, %0",
	      UNTOUCHED + 7);
	LANES("s_cbranch_cdbgsys 1\nv_mov_b32 %0, 1\ns_setkill 0", 1);
	/* The stack of a fork is in s[0:3]. Either side may be the smaller. */
#define FORK(limit) \
	LANES("s_mov_b64 s[20:21], s[0:1]\ns_mov_b64 s[22:23], s[2:3]\nv_writelane_b32 v20, exec_lo, 0\nv_writelane_b32 v20, exec_hi, 1\n" \
	      "v_cmp_gt_u32 vcc, " #limit \
	      ", %1\ns_cbranch_i_fork vcc, 2\nv_add_u32 %0, 1, %0\ns_branch 1\nv_add_u32 %0, 2, %0\n" \
	      "s_mov_b32 vcc_lo, 0\ns_cbranch_join vcc_lo\nv_readlane_b32 vcc_lo, v20, 0\nv_readlane_b32 vcc_hi, v20, 1\n" \
	      "s_mov_b64 exec, vcc\ns_mov_b64 s[0:1], s[20:21]\ns_mov_b64 s[2:3], s[22:23]", \
	      UNTOUCHED + (100 + lane < limit ? 2 : 1))
	FORK(110);
	FORK(150);
	FORK(200);
}

CASE(everywhere, clocks)
{
	u32 *done = pinned<u32>();

	wait_for_clocks<<<1, 1>>>(done);
	finish();
	EXPECT(*done == 1);
}

__global__ void read_cycles(u64 *cycles)
{
	*cycles = __builtin_readcyclecounter();
}

/* The host's times bracket each reading, so a busy machine only widens the bounds. */
CASE(everywhere, cycles_pass_at_the_devices_clock_rate)
{
	using clock = std::chrono::steady_clock;
	using milliseconds = std::chrono::duration<double, std::milli>;
	u64 *cycles = pinned<u64>(2);
	clock::time_point before[2], after[2];
	int kilohertz;

	OK(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeClockRate, 0));
	for (int i = 0; i < 2; i++) {
		std::this_thread::sleep_for(milliseconds(50 * i));
		before[i] = clock::now();
		read_cycles<<<1, 1>>>(cycles + i);
		finish();
		after[i] = clock::now();
	}

	const milliseconds measured(double(cycles[1] - cycles[0]) / kilohertz);

	EXPECT(before[1] - after[0] < measured && measured < after[1] - before[0]);
}

/* The array makes the compiler set scratch memory up. */
__global__ void use_scratch_instructions(u32 *out, u32 index)
{
	volatile u32 array[16];
	u32 *place = (u32 *)&array[index];

	asm volatile("" : "+v"(place)::"memory");
	place[1] = threadIdx.x;
	asm volatile("scratch_load_dword v20, %0, off offset:4" WAIT "v_lshlrev_b32 v20, 16, v20\n"
		     "scratch_store_dword %0, v20, off offset:6" WAIT ::"v"((u32)(u64)place)
		     : "v20", "memory");
	out[threadIdx.x] = (u16)place[2] + place[1];
}

/* The store is not aligned, so it spans two of the lane's dwords. */
CASE(everywhere, scratch)
{
	u32 *out = pinned<u32>(128);

	use_scratch_instructions<<<1, 128>>>(out, 3);
	finish();
	for (u32 i = 0; i < 128; i++)
		EXPECT(out[i] == 2 * i);
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
