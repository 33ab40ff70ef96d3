lib_femur_libfemur_softgpu_so_SOURCES += \
	src/softgpu/wave/translate/access.c \
	src/softgpu/wave/translate/access.h \
	src/softgpu/wave/translate/address.c \
	src/softgpu/wave/translate/address.h \
	src/softgpu/wave/translate/algebra.c \
	src/softgpu/wave/translate/algebra.h \
	src/softgpu/wave/translate/alu.c \
	src/softgpu/wave/translate/alu.h \
	src/softgpu/wave/translate/arena.c \
	src/softgpu/wave/translate/arena.h \
	src/softgpu/wave/translate/block.c \
	src/softgpu/wave/translate/block.h \
	src/softgpu/wave/translate/builtins.c \
	src/softgpu/wave/translate/builtins.h \
	src/softgpu/wave/translate/emit.c \
	src/softgpu/wave/translate/emit.h \
	src/softgpu/wave/translate/emit_loop.c \
	src/softgpu/wave/translate/emit_loop.h \
	src/softgpu/wave/translate/emit_memory.c \
	src/softgpu/wave/translate/emit_memory.h \
	src/softgpu/wave/translate/emit_uniform.c \
	src/softgpu/wave/translate/emit_uniform.h \
	src/softgpu/wave/translate/emit_vector.c \
	src/softgpu/wave/translate/emit_vector.h \
	src/softgpu/wave/translate/emitter.h \
	src/softgpu/wave/translate/evaluate.c \
	src/softgpu/wave/translate/evaluate.h \
	src/softgpu/wave/translate/ir.c \
	src/softgpu/wave/translate/ir.h \
	src/softgpu/wave/translate/liveness.c \
	src/softgpu/wave/translate/liveness.h \
	src/softgpu/wave/translate/lower.c \
	src/softgpu/wave/translate/lower.h \
	src/softgpu/wave/translate/permute.c \
	src/softgpu/wave/translate/permute.h \
	src/softgpu/wave/translate/registers.c \
	src/softgpu/wave/translate/registers.h \
	src/softgpu/wave/translate/schedule.c \
	src/softgpu/wave/translate/schedule.h \
	src/softgpu/wave/translate/site.h \
	src/softgpu/wave/translate/term.c \
	src/softgpu/wave/translate/term.h \
	src/softgpu/wave/translate/tokens.c \
	src/softgpu/wave/translate/tokens.h \
	src/softgpu/wave/translate/translator.c \
	src/softgpu/wave/translate/translator.h \
	src/softgpu/wave/translate/usage.c \
	src/softgpu/wave/translate/usage.h \
	src/softgpu/wave/translate/wide.c \
	src/softgpu/wave/translate/wide.h \
	src/softgpu/wave/translate/x86.c \
	src/softgpu/wave/translate/x86.h
EXTRA_DIST += src/softgpu/wave/translate/quote.awk src/softgpu/wave/translate/source.in

BUILT_SOURCES += src/softgpu/wave/translate/source.inc
src/softgpu/wave/translate/source.inc: src/softgpu/wave/translate/source.in \
		src/softgpu/wave/translate/quote.awk src/softgpu/types.h \
		$(filter src/softgpu/wave/fp%.h src/softgpu/wave/integer.h src/softgpu/wave/isa%, \
		$(lib_femur_libfemur_softgpu_so_SOURCES))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) -std=c11 -E -x c -o $@.i $< && \
		$(AWK) -f $(srcdir)/src/softgpu/wave/translate/quote.awk $@.i >$@ && rm $@.i
