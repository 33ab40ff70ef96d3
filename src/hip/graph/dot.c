/* A graph in Graphviz's language: one cluster for it, and one for each graph within it. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "hip/graph/node.h"
#include "hip/graph/node_type.h"
#include "hip/module/launch.h"

/* Returns A for an array, D for device memory, and H for host memory. */
static char letter_of(hipArray_t array, const void *pointer)
{
	return array ? 'A' : hip_device_of(pointer) ? 'D' : 'H';
}

/* Writes what distinguishes a node from others of its kind. */
static void write_summary(FILE *file, const struct femur_node *node)
{
	const struct femur_node_work *work = node->work;

	if (work->kind == FEMUR_NODE_LAUNCH && !femur_node_work_check(work)) {
		fputs("\\n", file);
		for (const char *c = work->operation.launch.kernel->name; *c; c++)
			fprintf(file, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
	} else if (work->kind == FEMUR_NODE_COPY) {
		const hipMemcpy3DParms params = hip_copy_params(work);

		fprintf(file, "\\n%cto%c", letter_of(params.srcArray, params.srcPtr.ptr),
			letter_of(params.dstArray, params.dstPtr.ptr));
	} else if (node->child) {
		fprintf(file, "\\ngraph %" PRIu64, node->child->serial);
	}
}

static void write_box(FILE *file, struct femur_extent extent, const struct femur_pitched *to)
{
	fprintf(file, "\\n%zu x %zu x %zu bytes\\nto %p, pitch %zu", extent.width, extent.height,
		extent.depth, (void *)to->start, to->row_pitch);
}

static void write_parameters(FILE *file, const struct femur_node_work *work)
{
	const struct femur_operation *operation = &work->operation;
	const uint32_t *blocks = operation->launch.blocks, *threads = operation->launch.threads;

	switch (work->kind) {
	case FEMUR_NODE_LAUNCH:
		fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %zu>>> on device %d", blocks[0],
			blocks[1], blocks[2], threads[0], threads[1], threads[2],
			operation->launch.shared_bytes, work->device->ordinal);
		break;
	case FEMUR_NODE_COPY:
		write_box(file, operation->copy.extent, &operation->copy.to);
		fprintf(file, "\\nfrom %p, pitch %zu", (void *)operation->copy.from.start,
			operation->copy.from.row_pitch);
		break;
	case FEMUR_NODE_FILL:
		write_box(file, operation->fill.extent, &operation->fill.to);
		fprintf(file, "\\nvalue %#x of %u bytes", operation->fill.value,
			operation->fill.element_bytes);
		break;
	case FEMUR_NODE_HOST_FUNCTION:
		fprintf(file, "\\nfunction %#" PRIxPTR ", data %p",
			(uintptr_t)operation->call.function, operation->call.data);
		break;
	case FEMUR_NODE_VALUES:
		fprintf(file, "\\n%zu operations", operation->values.count);
		break;
	case FEMUR_NODE_RECORD:
	case FEMUR_NODE_AWAIT:
		fprintf(file, "\\nevent %p", (void *)work->event);
		break;
	case FEMUR_NODE_ALLOCATE:
	case FEMUR_NODE_FREE:
		fprintf(file, "\\n%zu bytes at %p", work->memory.allocation->memory->size,
			(void *)work->memory.allocation->memory->base);
		break;
	default:
		break;
	}
}

static void write_node(FILE *file, const struct femur_node *node, unsigned int flags)
{
	const struct femur_node_work *work = node->work;
	const bool verbose = flags & hipGraphDebugDotFlagsVerbose;

	fprintf(file, "\t\tn%" PRIu64 " [label=\"%u\\n%s", node->serial, node->id,
		hip_node_types[work->kind].dot_name);
	write_summary(file, node);
	if (verbose || flags & hip_node_types[work->kind].dot_flag)
		write_parameters(file, work);
	if (work->kind == FEMUR_NODE_LAUNCH &&
	    (verbose || flags & hipGraphDebugDotFlagsKernelNodeAttributes)) {
		const struct hip_kernel_params *params = API_PARAMS(struct hip_kernel_params, work);

		fprintf(file, "\\ncooperative %d, priority %d", params->attributes.cooperative,
			params->attributes.priority);
	}
	if (verbose || flags & hipGraphDebugDotFlagsHandles)
		fprintf(file, "\\nnode %p", (const void *)node);
	fputs("\"];\n", file);
	for (const struct femur_graph_edge *edge = TAILQ_FIRST(&node->out); edge;
	     edge = TAILQ_NEXT(edge, among_out))
		fprintf(file, "\t\tn%" PRIu64 " -> n%" PRIu64 ";\n", node->serial,
			edge->to->serial);
}

static void write_cluster(FILE *file, const struct femur_graph *graph, unsigned int flags)
{
	fprintf(file, "\tsubgraph cluster_%" PRIu64 " {\n\t\tlabel=\"graph %" PRIu64 "\";\n",
		graph->serial, graph->serial);
	for (size_t i = 0; i < graph->nodes.count; i++) {
		if (graph->nodes.items[i])
			write_node(file, graph->nodes.items[i], flags);
	}
	fputs("\t}\n", file);
}

static hipError_t print(const struct femur_graph *graph, const char *path, unsigned int flags)
{
	if (!graph || !path)
		return hipErrorInvalidValue;

	FILE *file = fopen(path, "we");

	if (!file)
		return femur_fail(hipErrorOperatingSystem, "cannot open %s: %s", path,
				  strerror(errno));
	fputs("digraph dot {\n\tnode [shape=box];\n", file);
	write_cluster(file, graph, flags);
	for (const struct femur_node *node = NULL; (node = femur_graph_next(graph, node));) {
		if (node->child)
			write_cluster(file, node->child, flags);
	}
	fputs("}\n", file);

	const bool failed = ferror(file);

	return fclose(file) || failed ? femur_fail(hipErrorOperatingSystem, "cannot write %s", path)
				      : hipSuccess;
}

hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char *path, unsigned int flags)
{
	return WITH_GPU(LOCKED(print(hip_graph(graph), path, flags)));
}
