CLEANFILES += tests/hip/properties.inc tests/hip/attributes.inc
tests/hip/properties.inc tests/hip/attributes.inc: tests/hip/%.inc: tests/hip/list_facts.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <hip/hip_runtime_api.h>' | \
		$(CC) -D__HIP_PLATFORM_AMD__ $(CPPFLAGS) -E -P - | $(AWK) -v emit=$* -f $< >$@
tests/hip/differential-O2: tests/hip/properties.inc tests/hip/attributes.inc
tests/hip/differential-O2: HIPFLAGS += -Itests/hip
