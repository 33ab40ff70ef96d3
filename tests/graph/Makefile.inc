TESTS += tests/graph/cases.sh
EXTRA_DIST += tests/graph/cases.sh tests/graph/helpers.h tests/graph/capture.hip \
	tests/graph/model.hip tests/graph/nodes.hip
GRAPH_CASES = tests/graph/capture-O2 tests/graph/model-O2 tests/graph/nodes-O2
HIP_CASES += $(GRAPH_CASES)
$(GRAPH_CASES): tests/graph/helpers.h

check_PROGRAMS += tests/graph/newest
if HAVE_CMOCKA
check_PROGRAMS += tests/graph/packets_test
TESTS += tests/graph/packets_test
endif
tests_graph_newest_CFLAGS = $(tests_hip_newest_CFLAGS)
tests_graph_newest_LDFLAGS = $(tests_hip_newest_LDFLAGS)
tests_graph_newest_LDADD = $(tests_hip_newest_LDADD)
tests_graph_packets_test_CFLAGS = $(UNIT_FLAGS)
tests_graph_packets_test_LDADD = $(UNIT_LIBS)
tests_graph_packets_test_DEPENDENCIES = $(UNIT_ARCHIVES)
