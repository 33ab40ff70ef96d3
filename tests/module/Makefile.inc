TESTS += tests/module/cases.sh
EXTRA_DIST += tests/module/cases.sh tests/module/kernels.hip
HIP_CASES += tests/module/kernels-O0 tests/module/kernels-O2 \
	$(OTHER_CODE_VERSIONS:%=tests/module/kernels-v%)

# hipcc 5.2 builds version 4 and knows 5; later ones build 6.
if OLD_HIPCC
OTHER_CODE_VERSIONS = 5
# Left alone, Debian's may take an older lld from the PATH.
tests/module/kernels-v5: HIPFLAGS += -B/usr/lib/llvm-15/bin
else
OTHER_CODE_VERSIONS = 4 5
endif

tests/module/kernels-v%: tests/module/kernels.hip
	$(HIP_BUILD) -O2 -mcode-object-version=$* -o $@ $<
