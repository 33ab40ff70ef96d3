#include "server.h"

#include <string.h>

#include "breakpoints.h"
#include "code.h"
#include "disguise.h"
#include "gpu.h"
#include "packet.h"
#include "run.h"
#include "util/vector.h"
#include "view.h"

static struct {
	const char *folder;
	char **argv;
	size_t fixed;
} program;

/* The thread that packets for registers and memory refer to. */
static u32 current = DEBUG_NO_WAVE;

static struct debug_wave current_wave(void)
{
	struct debug_wave wave;

	return gpu_describe(current, &wave) ? wave : (struct debug_wave){ 0 };
}

static void reply_status(FILE *reply, bool succeeded)
{
	fputs(succeeded ? "OK" : "E01", reply);
}

static void list_threads(FILE *out)
{
	fputs("<threads>", out);
	if (run_is_alive())
		fprintf(out, "<thread id='%x'>no wave</thread>", DEBUG_NO_WAVE);
	for (struct debug_wave wave = { 0 }; gpu_find_wave(wave.id + 1, &wave);)
		fprintf(out, "<thread id='%x'>GPU %u, block (%u, %u, %u), wave %u%s</thread>",
			wave.id, wave.gpu, wave.block[0], wave.block[1], wave.block[2], wave.index,
			wave.at_barrier ? ", at a barrier" : "");
	fputs("</threads>", out);
}

/* Sends a part of a document, which is written anew when gdb asks for its start. */
static void send_document(const char *range, FILE *reply, void (*write)(FILE *out))
{
	static char *text;
	static size_t size;
	size_t offset = packet_get_number(&range);
	const size_t end = offset + packet_get_number(&range) / 2;
	FILE *out;

	if (!offset) {
		free(text);
		text = NULL;
		size = 0;
		out = open_memstream(&text, &size);
		if (!out)
			return reply_status(reply, false);
		write(out);
		fclose(out);
	}
	fputc(end < size ? 'm' : 'l', reply);
	for (; offset < MIN(end, size); offset++) {
		if (strchr("#$}*", text[offset]))
			fprintf(reply, "}%c", text[offset] ^ 0x20);
		else
			fputc(text[offset], reply);
	}
}

static void send_target(const char *range, FILE *reply)
{
	send_document(range, reply, view_describe_target);
}

static void send_threads(const char *range, FILE *reply)
{
	send_document(range, reply, list_threads);
}

static void send_libraries(const char *range, FILE *reply)
{
	send_document(range, reply, code_list);
}

static void select_thread(const char *text, FILE *reply)
{
	const u32 id = packet_get_number(&text);

	if (id && id != UINT32_MAX)
		current = id;
	reply_status(reply, true);
}

static void test_thread(const char *text, FILE *reply)
{
	const u32 id = packet_get_number(&text);
	struct debug_wave wave;

	reply_status(reply, id == DEBUG_NO_WAVE ? run_is_alive() : gpu_describe(id, &wave));
}

static void send_registers(FILE *reply, u64 first, u64 last)
{
	const struct debug_wave wave = current_wave();
	u8 bytes[MAX_REGISTER_BYTES];

	for (u64 number = first; number - first <= last - first; number++)
		packet_put_hex(reply, bytes, view_read_register(&wave, number, bytes));
}

static void read_registers(const char *text, FILE *reply)
{
	(void)text;
	send_registers(reply, 0, RISCV_PC);
}

static void read_register(const char *text, FILE *reply)
{
	const u64 number = packet_get_number(&text);

	send_registers(reply, number, number);
}

static void write_register(const char *text, FILE *reply)
{
	const struct debug_wave wave = current_wave();
	const u64 number = packet_get_number(&text);
	u8 bytes[MAX_REGISTER_BYTES];
	const size_t size = packet_get_hex(&text, bytes, sizeof(bytes));

	reply_status(reply, view_write_register(&wave, number, bytes, size));
}

static void read_memory(const char *text, FILE *reply)
{
	const struct debug_wave wave = current_wave();
	const u64 address = packet_get_number(&text), wanted = packet_get_number(&text);
	u8 bytes[DEBUG_MAX_BYTES];

	if (view_read_memory(&wave, address, bytes, MIN(wanted, sizeof(bytes))))
		packet_put_hex(reply, bytes, MIN(wanted, sizeof(bytes)));
	else
		reply_status(reply, false);
}

static void write_memory(const char *text, FILE *reply)
{
	u64 address = packet_get_number(&text);
	u8 bytes[DEBUG_MAX_BYTES];
	bool done = true;

	packet_get_number(&text);
	for (size_t size; done && (size = packet_get_hex(&text, bytes, sizeof(bytes)));
	     address += size)
		done = gpu_write(current, DEBUG_FLAT, address, bytes, size);
	reply_status(reply, done);
}

static void set_breakpoint(const char *text, FILE *reply)
{
	const u64 address = packet_get_number(&text);

	packet_get_number(&text);
	reply_status(reply, breakpoint_set(address, text));
}

static void remove_breakpoint(const char *text, FILE *reply)
{
	breakpoint_remove(packet_get_number(&text));
	reply_status(reply, true);
}

/* The actions are "c", "s" or "rSTART,END", with a signal for "C" and "S", and perhaps a thread. */
static void resume(const char *actions, FILE *reply)
{
	bool resumes_all = false;

	control->alone = control->stepping = 0;
	control->range_start = control->range_end = 0;
	for (const char *next = actions; next; next = strchr(next, ';'), next += next != NULL) {
		const char *thread = next + strcspn(next, ":;"), *range = next + 1;
		const u32 id = *thread == ':' ? strtoul(thread + 1, NULL, 16) : UINT32_MAX;

		if (id == UINT32_MAX)
			resumes_all = true;
		else
			control->alone = id;
		if (*next != 'c' && *next != 'C')
			control->stepping = id;
		if (*next == 'r') {
			control->range_start = packet_get_number(&range);
			control->range_end = packet_get_number(&range);
		}
	}
	if (resumes_all)
		control->alone = 0;
	current = run_until_stop(program.folder, reply);
}

/* The packet has a file's name, which is empty, and then each argument in hexadecimal. */
static void start_program(const char *text, FILE *reply)
{
	FEMUR_VECTOR(char *) argv = { 0 };
	char words[PACKET_BYTES + 1], *word = words;
	bool done = true;

	text = strchrnul(text, ';');
	for (size_t i = 0; program.argv[i] && (i < program.fixed || !*text); i++)
		done &= FEMUR_PUSH(argv, program.argv[i]);
	while (*text++ == ';') {
		done &= FEMUR_PUSH(argv, word);
		word += packet_get_hex(&text, word, PACKET_BYTES / 2);
		*word++ = '\0';
	}
	current = DEBUG_NO_WAVE;
	if (done && FEMUR_PUSH(argv, NULL) && run_start(argv.items))
		fprintf(reply, "T05thread:%x;", DEBUG_NO_WAVE);
	else
		reply_status(reply, false);
	free(argv.items);
}

static void kill_program(const char *text, FILE *reply)
{
	(void)text;
	run_kill();
	reply_status(reply, true);
}

static void run_monitor_command(const char *text, FILE *reply)
{
	char command[32] = "";

	packet_get_hex(&text, command, sizeof(command) - 1);
	if (!strcmp(command, "disassemble"))
		code_disassemble(current_wave().pc);
	else
		packet_print("The only monitor command is disassemble.\n");
	reply_status(reply, true);
}

/* A packet that starts with one of these has either a fixed reply or a handler for its rest. */
static const struct {
	const char *start, *reply;
	void (*handle)(const char *rest, FILE *reply);
} packets[] = {
	{ "qSupported",
	  .reply =
		  "PacketSize=4000;QStartNoAckMode+;swbreak+;vContSupported+;ConditionalBreakpoints+;"
		  "qXfer:features:read+;qXfer:threads:read+;qXfer:libraries:read+" },
	{ "QStartNoAckMode", .reply = "OK" },
	{ "!", .reply = "OK" },
	{ "?", .reply = "W00" },
	{ "qAttached", .reply = "0" },
	{ "vCont?", .reply = "vCont;c;C;s;S;r" },
	{ "Hc", .reply = "OK" },
	{ "Hg", .handle = select_thread },
	{ "T", .handle = test_thread },
	{ "qXfer:features:read:target.xml:", .handle = send_target },
	{ "qXfer:threads:read::", .handle = send_threads },
	{ "qXfer:libraries:read::", .handle = send_libraries },
	{ "g", .handle = read_registers },
	{ "p", .handle = read_register },
	{ "P", .handle = write_register },
	{ "m", .handle = read_memory },
	{ "M", .handle = write_memory },
	{ "Z0,", .handle = set_breakpoint },
	{ "z0,", .handle = remove_breakpoint },
	{ "vCont;", .handle = resume },
	{ "vRun;", .handle = start_program },
	{ "vKill", .handle = kill_program },
	{ "qRcmd,", .handle = run_monitor_command },
};
_Static_assert(PACKET_BYTES == 0x4000, "the reply to qSupported gives this size");

/* An empty reply says that the packet is not supported. */
static void answer(const char *packet, FILE *reply)
{
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		const size_t length = strlen(packets[i].start);

		if (strncmp(packet, packets[i].start, length) != 0)
			continue;
		if (packets[i].reply)
			fputs(packets[i].reply, reply);
		else
			packets[i].handle(packet + length, reply);
		return;
	}
}

void server_run(int connection, const char *folder, char **argv, size_t fixed)
{
	char packet[PACKET_BYTES + 1], *text = NULL;
	size_t length;
	FILE *reply = open_memstream(&text, &length);

	program.folder = folder;
	program.argv = argv;
	program.fixed = fixed;
	packet_open(connection);
	while (reply && packet_receive(packet)) {
		rewind(reply);
		answer(packet, reply);
		fflush(reply);
		packet_send(text, length);
	}
	run_kill();
	if (reply)
		fclose(reply);
	free(text);
}
