# Assembly for `count` empty kernels, k0, k1 and so on, that each take one 8-byte argument.
BEGIN {
	for (i = 0; i < count; i++) {
		printf ".text\n.p2align 8\n.globl k%d\n.type k%d,@function\nk%d: s_endpgm\n", i, i, i
		printf ".rodata\n.p2align 6\n.amdhsa_kernel k%d\n.amdhsa_accum_offset 4\n", i
		print ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel"
	}
	print ".amdgpu_metadata\n---\namdhsa.version: [1, 1]\namdhsa.kernels:"
	for (i = 0; i < count; i++) {
		printf "  - { .name: k%d, .symbol: k%d.kd, .wavefront_size: 64,\n", i, i
		print "      .args: [{ .offset: 0, .size: 8, .value_kind: by_value }],"
		print "      .kernarg_segment_size: 8, .kernarg_segment_align: 8,"
		print "      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,"
		print "      .sgpr_count: 1, .vgpr_count: 1, .max_flat_workgroup_size: 64 }"
	}
	print "...\n.end_amdgpu_metadata"
}
