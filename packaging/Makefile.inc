cmakedir = $(libdir)/cmake/femur
nodist_cmake_DATA = femur-config.cmake femur-config-version.cmake
CLEANFILES += $(nodist_cmake_DATA)
EXTRA_DIST += $(nodist_cmake_DATA:%=packaging/%.in) packaging/archives.py packaging/elf_error.c

EXTRA_DIST += tests/apps

$(nodist_cmake_DATA): %: packaging/%.in Makefile
	$(AM_V_GEN)sed -e "s|@bindir[@]|$$(realpath -ms --relative-to='$(cmakedir)' '$(bindir)')|" \
		-e "s|@includedir[@]|$$(realpath -ms --relative-to='$(cmakedir)' '$(includedir)')|" \
		-e 's|@VERSION[@]|$(VERSION)|' $< >$@

# For dist-binary, each program is linked once more, with every library but glibc and ROCr inside it.
# Their symbols are hidden, so that they never replace those of an application's own copies.
LINKED_IN = dw elf jansson msgpackc msgpack-c zstd z bz2 lzma stdc++
PORTABLE_FILES = $(addprefix portable/,$(bin_PROGRAMS) $(femurexec_PROGRAMS))
# This is the program's variable of that name, under the prefix that Automake derives from its path.
program_variable = $($(subst -,_,$(subst .,_,$(subst /,_,$*)))_$1)
make_static = $(foreach word,$(subst :libstdc++.so.6,stdc++,$1),$(if $(filter \
	$(LINKED_IN:%=-l%),$(word)),$(word:-l%=-l:lib%.a),$(word)))

portable/$(CORE): private REPLACEMENTS = -fPIC $(srcdir)/packaging/elf_error.c
# Debian has Zydis only as a shared library, so a copy lies beside the software GPU and its link.
portable/lib/femur/libfemur-softgpu.so: private REPLACEMENTS = -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..'
$(PORTABLE_FILES): portable/%: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(CFLAGS) -pthread -o $@ -Wl,-rpath-link,lib/femur \
		$(LINKED_IN:%=-Xlinker --exclude-libs=lib%.a) $(call program_variable,LDFLAGS) \
		$(filter -L%,$(LDFLAGS)) $(call program_variable,OBJECTS) $(REPLACEMENTS) -static-libgcc \
		$(call make_static,$(call program_variable,LDADD) $(if $(filter -ldw -lelf, \
		$(call program_variable,LDADD)),$(shell $(PKG_CONFIG) --static --libs-only-l libdw)))

# It installs into a folder, and then replaces the programs and the files that name the prefix.
PORTABLE_ROOT = portable/$(PACKAGE)-$(VERSION)
.PHONY: dist-binary
dist-binary: all
	$(MAKE) $(PORTABLE_FILES)
	rm -rf $(PORTABLE_ROOT)
	$(MAKE) -s install DESTDIR="$$PWD/$(PORTABLE_ROOT)" bindir=/bin libdir=/lib includedir=/include \
		mandir=/share/man pkgconfigdir=/lib/pkgconfig >/dev/null
	cp -r portable/bin portable/lib $(PORTABLE_ROOT)
	cp "$$(ldd lib/femur/libfemur-softgpu.so | $(AWK) '/libZydis/ { print $$3 }')" \
		$(PORTABLE_ROOT)/lib/femur
	$(PYTHON) $(srcdir)/packaging/archives.py $(srcdir) $(PORTABLE_ROOT)
