#include "symbols/jitdump.h"

enum {
	MAGIC = 0x4a695444, // "JiTD"
	HEADER_SIZE = 40,
	RECORD_HEADER_SIZE = 16,
	FLAG_ARCH_TIMESTAMP = 1,
	CODE_LOAD = 0,
	CODE_MOVE = 1,
};

bool cy_jitdump_init(struct cy_jitdump *dump, struct cy_text bytes)
{
	struct cy_cursor header = cy_cursor_of(bytes.start, bytes.length, false);
	uint32_t magic = cy_cursor_u32(&header);
	header.swapped = magic != MAGIC;
	cy_cursor_u32(&header); // the version: later ones add kinds of record
	uint32_t size = cy_cursor_u32(&header);
	cy_cursor_bytes(&header, 3 * sizeof(uint32_t)); // the machine, padding and the pid
	dump->size = bytes.length;
	dump->time = cy_cursor_u64(&header);
	dump->counts_cycles = cy_cursor_u64(&header) & FLAG_ARCH_TIMESTAMP;
	cy_cursor_bytes(&header, (uint64_t)size - HEADER_SIZE);
	dump->rest = header;
	return !header.failed && (magic == MAGIC || __builtin_bswap32(magic) == MAGIC);
}

static bool read_code(struct cy_cursor body, size_t end, struct cy_jitdump_code *code)
{
	cy_cursor_bytes(&body, 2 * sizeof(uint32_t) + sizeof(uint64_t)); // pid, tid and vma
	if (code->moved)
		cy_cursor_u64(&body); // where it was
	code->address = cy_cursor_u64(&body);
	code->size = cy_cursor_u64(&body);
	code->index = cy_cursor_u64(&body);
	if (!code->moved) {
		code->name = cy_cursor_string(&body);
		code->offset = end - body.left;
		cy_cursor_bytes(&body, code->size);
	}
	return !body.failed && code->address + code->size > code->address;
}

bool cy_jitdump_next(struct cy_jitdump *dump, struct cy_jitdump_code *ret)
{
	for (;;) {
		struct cy_cursor rest = dump->rest;
		uint32_t kind = cy_cursor_u32(&rest), size = cy_cursor_u32(&rest);
		*ret = (struct cy_jitdump_code){ cy_cursor_u64(&rest), .moved = kind == CODE_MOVE };
		struct cy_cursor body = cy_cursor_split(&rest, (uint64_t)size - RECORD_HEADER_SIZE);
		if (rest.failed)
			return false;
		dump->rest = rest;
		if ((kind == CODE_LOAD || kind == CODE_MOVE) &&
		    read_code(body, cy_jitdump_position(dump), ret))
			return true;
	}
}
