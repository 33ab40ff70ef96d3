softgpu_test_scripts = \
	tests/softgpu/architectures.sh \
	tests/softgpu/decoder.sh \
	tests/softgpu/failures.sh \
	tests/softgpu/families.sh \
	tests/softgpu/instructions.sh \
	tests/softgpu/kernels.sh \
	tests/softgpu/no-exec.sh \
	tests/softgpu/peers.sh \
	tests/softgpu/queues.sh \
	tests/softgpu/random.sh \
	tests/softgpu/semantics.sh \
	tests/softgpu/textures.sh \
	tests/softgpu/topology.sh \
	tests/softgpu/translation.sh
softgpu_test_headers = tests/softgpu/arithmetic.h tests/softgpu/assembly.h tests/softgpu/compare.h \
	tests/softgpu/one_wave.h tests/softgpu/support.h
softgpu_hip_programs = \
	tests/softgpu/semantics-O0 \
	tests/softgpu/semantics-O2 \
	tests/softgpu/instructions-O2 \
	tests/softgpu/lanes-O2 \
	tests/softgpu/matrices-O2 \
	tests/softgpu/kernels-O0 \
	tests/softgpu/kernels-O2 \
	tests/softgpu/failures-O2 \
	tests/softgpu/modes-O2 \
	tests/softgpu/textures-O2

TESTS += $(softgpu_test_scripts)
EXTRA_DIST += $(softgpu_test_scripts) $(softgpu_test_headers) \
	tests/softgpu/.clang-tidy \
	tests/softgpu/apps \
	tests/softgpu/cdna3.hip \
	tests/softgpu/cdna4.hip \
	tests/softgpu/common.sh \
	tests/softgpu/failures.hip \
	tests/softgpu/instructions.hip \
	tests/softgpu/kernels.hip \
	tests/softgpu/lanes.hip \
	tests/softgpu/matrices.hip \
	tests/softgpu/modes.hip \
	tests/softgpu/random_kernels.py \
	tests/softgpu/random_runner.c \
	tests/softgpu/rays.hip \
	tests/softgpu/rdna.hip \
	tests/softgpu/semantics.hip \
	tests/softgpu/textures.hip

check_PROGRAMS += tests/softgpu/candidates tests/softgpu/census tests/softgpu/decoder
softgpu_decoder = tests/softgpu/listing.h src/softgpu/profile.c src/softgpu/wave/decode.c \
	src/softgpu/wave/decoder.c src/softgpu/wave/decode_image.c \
	src/softgpu/wave/decode_memory.c src/softgpu/wave/decode_vector.c src/softgpu/wave/opcodes.c
tests_softgpu_candidates_SOURCES = tests/softgpu/candidates.c $(softgpu_decoder)
tests_softgpu_census_SOURCES = tests/softgpu/census.c $(softgpu_decoder)
tests_softgpu_census_LDADD = $(ZSTD_LIBS)
tests_softgpu_decoder_SOURCES = tests/softgpu/decoder.c $(softgpu_decoder)

check_PROGRAMS += tests/softgpu/queues
tests_softgpu_queues_SOURCES = tests/softgpu/queues.c
tests_softgpu_queues_CFLAGS = $(TEST_CFLAGS)
tests_softgpu_queues_LDADD = $(HSA_LIBS)

AM_TESTS_ENVIRONMENT += export GPU_CC='$(GPU_CC)' HIPCC='$(HIPCC)' OMP_COMMAND='$(OMP_COMMAND)';

tests/softgpu/random_runner: tests/softgpu/random_runner.c
	$(HIP_C_BUILD) -O2 -o $@ $< -lamdhip64 -ldl

if HAVE_HIPCC
check_DATA += $(softgpu_hip_programs) tests/softgpu/random_runner
$(softgpu_hip_programs): $(softgpu_test_headers) $(HIP_HARNESS)
tests/softgpu/failures-O2: HIPFLAGS += $(HSA_LIBS)
endif

# These two are linked with objects of the software GPU, which take minutes to compile.
softgpu_objects = $(filter $1,$(lib_femur_libfemur_softgpu_so_OBJECTS))
wave_machine = $(call softgpu_objects,src/softgpu/wave/% \
	$(addprefix src/softgpu/%-,config.o hooks.o host.o machine.o profile.o))
dot_products = $(call softgpu_objects,%-dot.o %-dot_half.o %-element.o %-simd.o)
check_PROGRAMS += tests/softgpu/half_products tests/softgpu/translation
TESTS += tests/softgpu/half_products
tests_softgpu_half_products_SOURCES = tests/softgpu/half_products.c
tests_softgpu_half_products_CFLAGS = $(TEST_CFLAGS)
tests_softgpu_half_products_LDADD = $(dot_products) -lm
EXTRA_tests_softgpu_half_products_DEPENDENCIES = lib/femur/libfemur-softgpu.so
tests_softgpu_translation_SOURCES = tests/softgpu/translation.c
tests_softgpu_translation_CFLAGS = $(TEST_CFLAGS)
tests_softgpu_translation_LDADD = $(wave_machine) $(lib_femur_libfemur_softgpu_so_LDADD)
EXTRA_tests_softgpu_translation_DEPENDENCIES = lib/femur/libfemur-softgpu.so
