EXTRA_DIST += examples/check.h examples/matmul.hip examples/reduce.hip examples/stencil.hip \
	examples/module.c examples/module_kernels.hip examples/solver.c examples/mixed.c \
	examples/mixed_kernel.hip examples/heat.f90
EXTRA_DIST += examples/cmake/CMakeLists.txt examples/triton/torch.py

HIP_EXAMPLES = examples/matmul examples/reduce examples/stencil examples/module
EXAMPLES = $(HIP_EXAMPLES:=-O2) examples/module-O2.co
EXAMPLES_O0 = $(subst -O2,-O0,$(EXAMPLES))

if HAVE_HIPCC
check_DATA += $(EXAMPLES) $(EXAMPLES_O0)
if HAVE_OMP_CC
OMP_EXAMPLES = examples/solver examples/mixed
check_DATA += $(OMP_EXAMPLES) examples/mixed_kernel.o
OMP_COMMAND = $(OMP_CC) $(OMP_CFLAGS)
endif
endif

$(EXAMPLES) $(EXAMPLES_O0): examples/check.h
examples/module-O%.co: examples/module_kernels.hip
	$(HIP_BUILD) -O$* --genco -o $@ $<
examples/module-O0 examples/module-O2: examples/module-O%: examples/module.c
	$(HIP_C_BUILD) -O$* -o $@ $< -lamdhip64

examples/solver: examples/solver.c
	$(OMP_BUILD) -o $@ $< -lm
examples/mixed_kernel.o: examples/mixed_kernel.hip
	$(HIP_BUILD) -O2 -fPIC -c -o $@ $<
examples/mixed: examples/mixed.c examples/mixed_kernel.o examples/check.h
	$(OMP_BUILD) -D__HIP_PLATFORM_AMD__ $(CPPFLAGS) $(LDFLAGS) -o $@ $< examples/mixed_kernel.o \
		-lamdhip64

.PHONY: examples print-openmp-compiler
examples: all $(EXAMPLES) $(OMP_EXAMPLES)
print-openmp-compiler:
	@echo $(OMP_COMMAND)
