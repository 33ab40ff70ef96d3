/* Writes an AQL packet to the log of packets and driver calls. */
#include <inttypes.h>

#include "packet.h"
#include "softgpu/record.h"

/* No compiler allows a kernel this many bytes of arguments. */
enum {
	MAX_ARGUMENT_BYTES = 16 << 10
};

static const char *type_name(const union packet *packet)
{
	switch (packet_type(packet->header)) {
	case HSA_PACKET_TYPE_KERNEL_DISPATCH:
		return "dispatch";
	case HSA_PACKET_TYPE_BARRIER_AND:
		return "barrier-and";
	case HSA_PACKET_TYPE_BARRIER_OR:
		return "barrier-or";
	default:
		return packet->vendor_format == VENDOR_PM4 ? "pm4" : "barrier-value";
	}
}

static void put_dispatch(struct tlb *tlb, const hsa_kernel_dispatch_packet_t *packet)
{
	struct kernel_descriptor kernel;
	u8 arguments[MAX_ARGUMENT_BYTES];
	u32 size;

	fprintf(record_file, " dimensions=%u grid=%u,%u,%u group=%u,%u,%u lds=%u stack=%u",
		field(packet->setup, 1, 0), packet->grid_size_x, packet->grid_size_y,
		packet->grid_size_z, packet->workgroup_size_x, packet->workgroup_size_y,
		packet->workgroup_size_z, packet->group_segment_size, packet->private_segment_size);
	fprintf(record_file, " kernel=%#" PRIx64 " arguments=", packet->kernel_object);
	if (!vm_read(tlb, packet->kernel_object, &kernel, sizeof(kernel)))
		return;
	size = MIN(kernel.kernarg_size, sizeof(arguments));
	if (!vm_read(tlb, (u64)packet->kernarg_address, arguments, size))
		return;
	for (u32 i = 0; i < size; i++)
		fprintf(record_file, "%02x", arguments[i]);
}

void packet_record(const struct aql_context *context, const union packet *packet, u64 id)
{
	static const char *const scopes[] = { "none", "agent", "system", "reserved" };

	flockfile(record_file);
	fprintf(record_file,
		"packet gpu=%u queue=%u id=%" PRIu64
		" type=%s barrier=%d acquire=%s release=%s signal=%d",
		context->queue->gpu->index, context->queue->id, id, type_name(packet),
		packet_has_barrier_bit(packet->header), scopes[packet_acquires(packet->header)],
		scopes[packet_releases(packet->header)], packet->completion_signal.handle != 0);
	if (packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
		put_dispatch(context->tlb, &packet->dispatch);
	fputc('\n', record_file);
	funlockfile(record_file);
}
