#include "render/script_records.h"

#include <inttypes.h>
#include <sys/mman.h>

// Each writes what follows the record's name, or returns false if the record is too short.
typedef bool record_writer(struct cy_out *out, const struct cy_record *record);

static void write_file_identity(struct cy_out *out, const struct cy_record *record,
				const struct cy_mmap_record *map)
{
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		cy_out_printf(out, " <%s>", cy_build_id_text(&map->build_id).hex);
	else
		cy_out_printf(out, " %02" PRIx32 ":%02" PRIx32 " %" PRIu64 " %" PRIu64, map->major,
			      map->minor, map->inode, map->inode_generation);
}

static bool write_mmap(struct cy_out *out, const struct cy_record *record)
{
	struct cy_mmap_record map;
	if (!cy_mmap_decode(record, &map))
		return false;
	cy_out_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map.pid, map.tid,
		      map.start, map.length, map.pgoff);
	if (record->type == PERF_RECORD_MMAP) {
		cy_out_printf(out, "]: %c ", map.prot & PROT_EXEC ? 'x' : 'r');
	} else {
		write_file_identity(out, record, &map);
		cy_out_printf(out, "]: %c%c%c%c ", map.prot & PROT_READ ? 'r' : '-',
			      map.prot & PROT_WRITE ? 'w' : '-', map.prot & PROT_EXEC ? 'x' : '-',
			      map.flags & MAP_SHARED ? 's' : 'p');
	}
	cy_out_printable(out, map.path);
	return true;
}

static bool write_comm(struct cy_out *out, const struct cy_record *record)
{
	struct cy_comm_record comm;
	if (!cy_comm_decode(record, &comm))
		return false;
	cy_out_string(out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
	cy_out_printable(out, comm.name);
	cy_out_printf(out, ":%d/%d", comm.pid, comm.tid);
	return true;
}

static bool write_task(struct cy_out *out, const struct cy_record *record)
{
	struct cy_task_record task;
	if (!cy_task_decode(record, &task))
		return false;
	cy_out_printf(out, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid, task.parent_tid);
	return true;
}

static bool write_switch(struct cy_out *out, const struct cy_record *record)
{
	bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	cy_out_printf(out, " %-11s", !leaves ? "IN" : preempted ? "OUT preempt" : "OUT");
	if (record->type == PERF_RECORD_SWITCH)
		return true;
	struct cy_cursor body = record->body;
	int32_t pid = (int32_t)cy_cursor_u32(&body);
	int32_t tid = (int32_t)cy_cursor_u32(&body);
	if (!body.failed)
		cy_out_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev", pid, tid);
	return !body.failed;
}

static bool write_namespaces(struct cy_out *out, const struct cy_record *record)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct cy_cursor body = record->body;
	int32_t pid = (int32_t)cy_cursor_u32(&body);
	int32_t tid = (int32_t)cy_cursor_u32(&body);
	uint64_t count = cy_cursor_u64(&body);
	if (body.failed || count > body.left / 16)
		return false;
	cy_out_printf(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
	for (size_t i = 0; i < count; i++) {
		uint64_t device = cy_cursor_u64(&body);
		uint64_t inode = cy_cursor_u64(&body);
		if (i)
			cy_out_string(out, i % 4 ? ", " : ", \n\t\t ");
		cy_out_printf(out, "%zu/%s: %" PRIu64 "/%#" PRIx64, i,
			      i < CY_COUNT(names) ? names[i] : "UNKNOWN", device, inode);
	}
	cy_out_char(out, ']');
	return true;
}

bool cy_cgroup_decode(const struct cy_record *record, uint64_t *id, struct cy_text *path)
{
	struct cy_cursor body = record->body;
	*id = cy_cursor_u64(&body);
	*path = cy_cursor_string(&body);
	return !body.failed;
}

static bool write_cgroup(struct cy_out *out, const struct cy_record *record)
{
	uint64_t id;
	struct cy_text path;
	if (!cy_cgroup_decode(record, &id, &path))
		return false;
	cy_out_printf(out, " cgroup: %" PRIu64 " ", id);
	cy_out_printable(out, path);
	return true;
}

static bool write_lost(struct cy_out *out, const struct cy_record *record)
{
	cy_out_printf(out, " lost %" PRIu64, cy_record_lost_count(record));
	return true;
}

static bool write_ksymbol(struct cy_out *out, const struct cy_record *record)
{
	struct cy_ksymbol_record symbol;
	if (!cy_ksymbol_decode(record, &symbol))
		return false;
	cy_out_printf(out, " addr %" PRIx64 " len %" PRIu32 " type %u flags 0x%x name ",
		      symbol.address, symbol.length, symbol.type, symbol.flags);
	cy_out_printable(out, symbol.name);
	return true;
}

static bool write_bpf_event(struct cy_out *out, const struct cy_record *record)
{
	struct cy_cursor body = record->body;
	unsigned type = cy_cursor_u16(&body);
	unsigned flags = cy_cursor_u16(&body);
	unsigned id = cy_cursor_u32(&body);
	if (!body.failed)
		cy_out_printf(out, " type %u, flags %u, id %u", type, flags, id);
	return !body.failed;
}

static void write_code(struct cy_out *out, const char *label, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (i % 16 == 0)
			cy_out_printf(out, "\n            %s bytes:", label);
		cy_out_printf(out, " %02x", bytes[i]);
	}
}

static bool write_text_poke(struct cy_out *out, const struct cy_record *record)
{
	struct cy_cursor body = record->body;
	uint64_t address = cy_cursor_u64(&body);
	unsigned old_size = cy_cursor_u16(&body);
	unsigned new_size = cy_cursor_u16(&body);
	const uint8_t *bytes = cy_cursor_bytes(&body, old_size + new_size);
	if (body.failed)
		return false;
	cy_out_printf(out, " %" PRIx64 " old len %u new len %u", address, old_size, new_size);
	write_code(out, "Old", bytes, old_size);
	write_code(out, "New", bytes + old_size, new_size);
	return true;
}

static bool write_nothing(struct cy_out *out, const struct cy_record *record)
{
	return true;
}

#define SHOWN_BY(flag) offsetof(struct cy_script_shown, flag)

static const struct {
	record_writer *write;
	size_t flag;
	bool starts_with_task;
} records[CY_RECORD_TYPES] = {
	[PERF_RECORD_MMAP] = { write_mmap, SHOWN_BY(maps), true },
	[PERF_RECORD_MMAP2] = { write_mmap, SHOWN_BY(maps), true },
	[PERF_RECORD_COMM] = { write_comm, SHOWN_BY(tasks), true },
	[PERF_RECORD_FORK] = { write_task, SHOWN_BY(tasks), true },
	[PERF_RECORD_EXIT] = { write_task, SHOWN_BY(tasks), true },
	[PERF_RECORD_SWITCH] = { write_switch, SHOWN_BY(switches) },
	[PERF_RECORD_SWITCH_CPU_WIDE] = { write_switch, SHOWN_BY(switches) },
	[PERF_RECORD_NAMESPACES] = { write_namespaces, SHOWN_BY(namespaces), true },
	[PERF_RECORD_CGROUP] = { write_cgroup, SHOWN_BY(cgroups) },
	[PERF_RECORD_LOST] = { write_lost, SHOWN_BY(losses) },
	[PERF_RECORD_KSYMBOL] = { write_ksymbol, SHOWN_BY(bpf) },
	[PERF_RECORD_BPF_EVENT] = { write_bpf_event, SHOWN_BY(bpf) },
	[PERF_RECORD_TEXT_POKE] = { write_text_poke, SHOWN_BY(text_pokes) },
	[CY_RECORD_FINISHED_ROUND] = { write_nothing, SHOWN_BY(rounds) },
};

bool cy_script_shows(const struct cy_script_shown *show, uint32_t record_type)
{
	return record_type < CY_COUNT(records) && records[record_type].write &&
	       *(const bool *)((const char *)show + records[record_type].flag);
}

bool cy_script_record_subject(const struct cy_record *record, int32_t *pid, int32_t *tid)
{
	struct cy_cursor body = record->body;
	*pid = (int32_t)cy_cursor_u32(&body);
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		cy_cursor_u32(&body); // the parent's pid
	*tid = (int32_t)cy_cursor_u32(&body);
	return records[record->type].starts_with_task && !body.failed;
}

void cy_script_write_record(struct cy_out *out, const struct cy_record *record)
{
	cy_out_string(out, "PERF_RECORD_");
	cy_out_string(out, cy_record_type_name(record->type) ?: "UNKNOWN");
	record_writer *write =
		record->type < CY_COUNT(records) ? records[record->type].write : NULL;
	if (write && !write(out, record))
		cy_out_string(out, " [damaged]");
	cy_out_char(out, '\n');
}
