#include "view.h"

#include <string.h>

#include "code.h"
#include "disguise.h"
#include "gpu.h"
#include "softgpu/machine.h"

/* The recorded calls seem to be a stack that grows down from here, where a GPU has no memory. */
#define CALLS_TOP (3ull << 48)

enum {
	RISCV_SYSTEM_OPCODE = 0x73,
	SCALARS = 106,
	VECTORS = 256,
	LANES = 64,
	VECTOR_BYTES = LANES * sizeof(u32)
};

#define FIELD(name, member) \
	{ \
		name, offsetof(struct debug_wave, member), sizeof((struct debug_wave){ 0 }.member) \
	}
/* The registers that are fields of a wave's description. */
static const struct {
	const char *name;
	size_t offset, size;
} fields[] = {
	FIELD("lane", lane),
	FIELD("wave", id),
	FIELD("thread_x", thread[0]),
	FIELD("thread_y", thread[1]),
	FIELD("thread_z", thread[2]),
	FIELD("block_x", block[0]),
	FIELD("block_y", block[1]),
	FIELD("block_z", block[2]),
	FIELD("active", active),
	FIELD("exec", exec),
	FIELD("vcc", vcc),
	FIELD("scc", scc),
	FIELD("m0", m0),
};

/* gdb's numbers for the registers that follow RISC-V's. */
enum {
	FIRST_FIELD = RISCV_PC + 1,
	REGISTER_LANE = FIRST_FIELD,
	REGISTER_LDS = FIRST_FIELD + ARRAY_SIZE(fields),
	REGISTER_SCALARS,
	FIRST_VECTOR,
	REGISTER_COUNT = FIRST_VECTOR + 2 * VECTORS
};

static void describe(FILE *out, const char *name, size_t bytes, const char *type, const char *group)
{
	fprintf(out, "<reg name='%s' bitsize='%zu' type='%s' group='%s'/>", name, 8 * bytes, type,
		group);
}

void view_describe_target(FILE *out)
{
	char name[16];

	fputs("<target><architecture>riscv:rv64</architecture>"
	      "<feature name='org.gnu.gdb.riscv.cpu'>",
	      out);
	for (int i = 0; i < RISCV_PC; i++)
		fprintf(out, "<reg name='x%d' bitsize='64'/>", i);
	fprintf(out,
		"<reg name='pc' bitsize='64' type='code_ptr'/></feature><feature name='femur.wave'>"
		"<vector id='scalars' type='uint32' count='%d'/>"
		"<vector id='lanes' type='uint32' count='%d'/>",
		SCALARS, LANES);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		describe(out, fields[i].name, fields[i].size,
			 fields[i].size == sizeof(u64) ? "uint64" : "uint32", "gpu");
	describe(out, "lds", sizeof(u64), "data_ptr", "gpu");
	describe(out, "sgpr", SCALARS * sizeof(u32), "scalars", "gpu");
	for (int i = 0; i < 2 * VECTORS; i++) {
		snprintf(name, sizeof(name), "%s%d", i < VECTORS ? "v" : "acc", i % VECTORS);
		describe(out, name, VECTOR_BYTES, "lanes", "vector");
	}
	fputs("</feature></target>", out);
}

/* A function returns its result in v0 and up, and RISC-V has two registers of twice the size. */
static u64 result_register(const struct debug_wave *wave, u64 index)
{
	u32 words[2] = { 0 };

	for (u64 i = 0; i < 2; i++)
		gpu_read(wave->id, DEBUG_VECTOR_REGISTERS,
			 (2 * index + i) * VECTOR_BYTES + wave->lane * sizeof(u32), &words[i],
			 sizeof(u32));
	return join(words[0], words[1]);
}

static u64 stack_pointer(const struct debug_wave *wave)
{
	return CALLS_TOP - (wave->call_depth + 1) * sizeof(struct debug_call);
}

static u64 computed_register(const struct debug_wave *wave, u64 number)
{
	switch (number) {
	case RISCV_PC:
		return wave->pc;
	case RISCV_STACK_POINTER:
		return stack_pointer(wave);
	case RISCV_FRAME_POINTER:
		return wave->frame;
	case RISCV_FIRST_RESULT:
	case RISCV_FIRST_RESULT + 1:
		return result_register(wave, number - RISCV_FIRST_RESULT);
	case REGISTER_LDS:
		return LDS_APERTURE;
	default:
		return 0;
	}
}

size_t view_read_register(const struct debug_wave *wave, u64 number,
			  u8 out[static MAX_REGISTER_BYTES])
{
	const u64 field = number - FIRST_FIELD;

	memset(out, 0, MAX_REGISTER_BYTES);
	if (field < ARRAY_SIZE(fields)) {
		memcpy(out, (const u8 *)wave + fields[field].offset, fields[field].size);
		return fields[field].size;
	}
	if (number <= REGISTER_LDS) {
		memcpy(out, &(u64){ computed_register(wave, number) }, sizeof(u64));
		return sizeof(u64);
	}
	if (number == REGISTER_SCALARS) {
		gpu_read(wave->id, DEBUG_SCALAR_REGISTERS, 0, out, SCALARS * sizeof(u32));
		return SCALARS * sizeof(u32);
	}
	if (number >= REGISTER_COUNT)
		return 0;
	gpu_read(wave->id, DEBUG_VECTOR_REGISTERS, (number - FIRST_VECTOR) * VECTOR_BYTES, out,
		 wave->width * sizeof(u32));
	return VECTOR_BYTES;
}

bool view_write_register(const struct debug_wave *wave, u64 number, const u8 *bytes, size_t size)
{
	u32 lane;

	if (number == REGISTER_LANE && size == sizeof(lane)) {
		memcpy(&lane, bytes, sizeof(lane));
		return gpu_focus(wave->id, lane);
	}
	if (number == REGISTER_SCALARS)
		return gpu_write(wave->id, DEBUG_SCALAR_REGISTERS, 0, bytes, size);
	return number >= FIRST_VECTOR &&
	       gpu_write(wave->id, DEBUG_VECTOR_REGISTERS, (number - FIRST_VECTOR) * VECTOR_BYTES,
			 bytes, MIN(size, wave->width * sizeof(u32)));
}

/* The kernel's own frame, at the top, has no record. */
static bool read_call(const struct debug_wave *wave, u64 address, void *out, size_t size)
{
	const u64 record = sizeof(struct debug_call), level = (CALLS_TOP - 1 - address) / record;

	memset(out, 0, size);
	return !level ||
	       gpu_read(wave->id, DEBUG_CALLS, (level - 1) * record + address % record, out, size);
}

/* The GPU's instructions are hidden, or gdb would take some for a prologue and break past them. */
bool view_read_memory(const struct debug_wave *wave, u64 address, void *out, size_t size)
{
	if (address >= stack_pointer(wave) && address < CALLS_TOP)
		return read_call(wave, address, out, size);
	if (!code_has_instruction(address))
		return gpu_read(wave->id, DEBUG_FLAT, address, out, size);
	memset(out, RISCV_SYSTEM_OPCODE, size);
	return true;
}
