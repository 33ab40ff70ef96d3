# CMocka programs: the core and the entry layers over a mock, with no ROCr linked.
UNIT_TESTS = tests/unit/device_test tests/unit/failure_test tests/unit/module_test \
	tests/unit/openmp_test tests/unit/ordered_test tests/unit/stream_test
UNIT_FLAGS = $(TEST_CFLAGS) -I$(srcdir)/include $(CMOCKA_CFLAGS)
UNIT_ARCHIVES = tests/unit/libmock.a src/hip/libhip7.a src/omp/llvm/libomp-layer.a src/libcore.a
# The mock comes as objects, since a weak reference takes nothing from an archive.
UNIT_LIBS = $(tests_unit_libmock_a_OBJECTS) $(UNIT_ARCHIVES) $(CORE_LIBS) $(CMOCKA_LIBS) -lm

if HAVE_CMOCKA
check_LIBRARIES = tests/unit/libmock.a
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif

tests_unit_libmock_a_SOURCES = tests/unit/harness.c tests/unit/harness.h tests/unit/mock_hsa.h \
	tests/unit/mock_machine.c tests/unit/mock_queues.c
tests_unit_libmock_a_CFLAGS = $(UNIT_FLAGS)

tests_unit_device_test_CFLAGS = $(UNIT_FLAGS)
tests_unit_device_test_LDADD = $(UNIT_LIBS)
tests_unit_device_test_DEPENDENCIES = $(UNIT_ARCHIVES)

tests_unit_failure_test_CFLAGS = $(UNIT_FLAGS)
tests_unit_failure_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc \
	-Wl,--wrap=reallocarray,--wrap=aligned_alloc,--wrap=strndup
tests_unit_failure_test_LDADD = $(UNIT_LIBS)
tests_unit_failure_test_DEPENDENCIES = $(UNIT_ARCHIVES)

tests_unit_module_test_CFLAGS = $(UNIT_FLAGS)
# Whole, because nothing refers to the code that explains faults.
tests_unit_module_test_LDFLAGS = -Wl,--whole-archive,src/libcore.a,--no-whole-archive
tests_unit_module_test_LDADD = $(UNIT_LIBS)
tests_unit_module_test_DEPENDENCIES = $(UNIT_ARCHIVES)

tests_unit_openmp_test_CFLAGS = $(UNIT_FLAGS)
tests_unit_openmp_test_LDADD = $(UNIT_LIBS)
tests_unit_openmp_test_DEPENDENCIES = $(UNIT_ARCHIVES)

tests_unit_ordered_test_CFLAGS = $(UNIT_FLAGS)
tests_unit_ordered_test_LDADD = $(UNIT_LIBS)
tests_unit_ordered_test_DEPENDENCIES = $(UNIT_ARCHIVES)

tests_unit_stream_test_CFLAGS = $(UNIT_FLAGS)
tests_unit_stream_test_LDADD = $(UNIT_LIBS)
tests_unit_stream_test_DEPENDENCIES = $(UNIT_ARCHIVES)
