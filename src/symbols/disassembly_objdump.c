// Runs objdump, GNU's or LLVM's, on one function and reads its listing.
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/optional.h"
#include "symbols/disassembly.h"

// GNU's objdump knows one family of processors, and has such a name where that is not the host's.
static const char *cross_objdump(uint16_t machine)
{
	switch (machine) {
	case EM_X86_64:
	case EM_386:
		return "x86_64-linux-gnu-objdump";
	case EM_AARCH64:
		return "aarch64-linux-gnu-objdump";
	case EM_ARM:
		return "arm-linux-gnueabihf-objdump";
	case EM_RISCV:
		return "riscv64-linux-gnu-objdump";
	case EM_PPC64:
		return "powerpc64le-linux-gnu-objdump";
	case EM_S390:
		return "s390x-linux-gnu-objdump";
	default:
		return NULL;
	}
}

// The binary is its standard input, so no name out of a recording is among its arguments.
static struct cy_error *run(const char *const *words, int binary, int listing)
{
	posix_spawn_file_actions_t actions;
	CY_TRY_ALLOC(posix_spawn_file_actions_init(&actions) == 0);
	pid_t child = 0;
	int errnum = posix_spawn_file_actions_adddup2(&actions, binary, STDIN_FILENO);
	if (!errnum)
		errnum = posix_spawn_file_actions_adddup2(&actions, listing, STDOUT_FILENO);
	if (!errnum)
		errnum = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
							  O_WRONLY, 0);
	if (!errnum)
		errnum = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words,
				      environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum)
		return cy_error_system(errnum, "cannot run %s", words[0]);
	int status = 0;
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status ? cy_error_new("%s cannot disassemble this binary", words[0]) : NULL;
}

static int open_binary(const struct cy_elf *binary)
{
	if (binary->path)
		return cy_open_regular(binary->path);
	struct cy_text image = cy_elf_contents(binary);
	CY_AUTO_CLOSE int fd = memfd_create("binary", MFD_CLOEXEC);
	return fd >= 0 && cy_write_all(fd, image.start, image.length) ? cy_steal_fd(&fd) : -1;
}

// An address is written as "1030 <puts@plt>": as the last operand, or in a comment. This cuts it
// off.
static void take_reference(struct cy_text *text, struct cy_instruction *instruction)
{
	const char *start = text->start, *name = memmem(start, text->length, " <", 2),
		   *number = name;
	if (!name)
		return;
	while (number > start && (isxdigit((unsigned char)number[-1]) || number[-1] == 'x'))
		number--;
	struct cy_text digits = { number, (size_t)(name - number) };
	if (number - start < 2 || !cy_text_take_hex(&digits, &instruction->target))
		return;
	text->length = (size_t)(number - start);
	if (number[-1] == ' ' && strchr("#@;", number[-2])) {
		*text = cy_text_trim((struct cy_text){ start, text->length - 2 });
		bool branches = memmem(start, text->length, "call", 4) ||
				memmem(start, text->length, "jmp", 3);
		instruction->reference = branches ? CY_REFERS_TO_POINTER : CY_REFERS_TO_DATA;
	} else if (cy_starts_with(start, "adr") || cy_starts_with(start, "ld")) {
		text->length = (size_t)(name - start);
	} else {
		instruction->reference = CY_REFERS_TO_CODE;
	}
}

// Lines of other shapes than "1160:   push   %r13" are headings.
static struct cy_error *read_line(struct cy_disassembly *disassembly, struct cy_text line)
{
	struct cy_instruction_vec *all = &disassembly->instructions;
	struct cy_instruction instruction = { 0 };
	if (!cy_text_take_hex(&line, &instruction.address) || !cy_text_take_prefix(&line, ":") ||
	    instruction.address - disassembly->code.address >= disassembly->code.bytes.length ||
	    (all->count && instruction.address <= all->items[all->count - 1].address))
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (struct cy_text field; cy_text_take_item(&line, '\t', &field);) {
		if (out.at != out.start)
			cy_out_repeat(&out, ' ', CY_MAX(7 - (out.at - out.start), 1));
		cy_out_printable(&out, field);
	}
	struct cy_text text = cy_out_contents(&out);
	take_reference(&text, &instruction);
	CY_TRY_ALLOC(instruction.text =
			     cy_arena_copy(&disassembly->arena, text.start, text.length));
	CY_TRY_ALLOC(cy_instruction_vec_push(all, instruction));
	return NULL;
}

static struct cy_error *try_program(struct cy_disassembly *disassembly, const char *program)
{
	const struct cy_code *code = &disassembly->code;
	uint16_t machine = code->binary->header.e_machine;
	bool intel = disassembly->intel_syntax && (machine == EM_X86_64 || machine == EM_386);
	const char *start =
		cy_arena_printf(&disassembly->arena, "--start-address=0x%" PRIx64, code->address);
	const char *stop = cy_arena_printf(&disassembly->arena, "--stop-address=0x%" PRIx64,
					   code->address + code->bytes.length);
	CY_TRY_ALLOC(start && stop);
	const char *words[] = { program, "-d", "-z",	     "--no-show-raw-insn",
				start,	 stop, "/dev/stdin", intel ? "-Mintel" : NULL,
				NULL };
	CY_AUTO_CLOSE int binary = open_binary(code->binary);
	CY_AUTO_CLOSE int fd = binary < 0 ? -1 : memfd_create("listing", MFD_CLOEXEC);
	if (fd < 0)
		return cy_error_system(errno, "cannot hand the binary to %s", program);
	CY_TRY(run(words, binary, fd));
	lseek(fd, 0, SEEK_SET);
	CY_SCOPED(cy_file) listing = { 0 };
	CY_TRY(cy_file_init_fd(&listing, fd, "objdump's listing"));
	for (struct cy_text rest = cy_file_text(&listing), line; cy_text_take_line(&rest, &line);)
		CY_TRY(read_line(disassembly, line));
	return disassembly->instructions.count ? NULL
					       : cy_error_new("%s lists no instructions", program);
}

struct cy_error *cy_disassemble_with_objdump(struct cy_disassembly *disassembly)
{
	if (disassembly->objdump)
		return try_program(disassembly, disassembly->objdump);
	const char *cross = cross_objdump(disassembly->code.binary->header.e_machine);
	const char *programs[] = { cross, "objdump", "llvm-objdump" };
	for (size_t i = cross ? 0 : 1; i < CY_COUNT(programs); i++) {
		CY_AUTO(cy_error) *err = try_program(disassembly, programs[i]);
		if (!err || err == &cy_error_no_memory)
			return CY_STEAL(err);
	}
	const char *why =
		CY_IS_STATIC ? "; this cyclops is static, so it cannot load libZydis" : "";
	return cy_error_advise(
		cy_error_new("no disassembler here knows this binary's processor%s", why),
		"install %s or llvm-objdump, or name one with --objdump", cross ?: "binutils");
}
