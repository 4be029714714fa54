#include "abi/record.h"

#include <sys/mman.h>

#define KERNEL(name) [PERF_RECORD_##name] = #name
#define OWN(name) [CY_RECORD_##name] = #name

static const char *const type_names[CY_RECORD_TYPES] = {
	KERNEL(MMAP),
	KERNEL(LOST),
	KERNEL(COMM),
	KERNEL(EXIT),
	KERNEL(THROTTLE),
	KERNEL(UNTHROTTLE),
	KERNEL(FORK),
	KERNEL(READ),
	KERNEL(SAMPLE),
	KERNEL(MMAP2),
	KERNEL(AUX),
	KERNEL(ITRACE_START),
	KERNEL(LOST_SAMPLES),
	KERNEL(SWITCH),
	KERNEL(SWITCH_CPU_WIDE),
	KERNEL(NAMESPACES),
	KERNEL(KSYMBOL),
	KERNEL(BPF_EVENT),
	KERNEL(CGROUP),
	KERNEL(TEXT_POKE),
	OWN(AUX_OUTPUT_HW_ID),
	OWN(CALLCHAIN_DEFERRED),
	OWN(ATTR),
	OWN(EVENT_TYPE),
	OWN(TRACING_DATA),
	OWN(BUILD_ID),
	OWN(FINISHED_ROUND),
	OWN(ID_INDEX),
	OWN(AUXTRACE_INFO),
	OWN(AUXTRACE),
	OWN(AUXTRACE_ERROR),
	OWN(THREAD_MAP),
	OWN(CPU_MAP),
	OWN(STAT_CONFIG),
	OWN(STAT),
	OWN(STAT_ROUND),
	OWN(EVENT_UPDATE),
	OWN(TIME_CONV),
	OWN(FEATURE),
	OWN(COMPRESSED),
	OWN(FINISHED_INIT),
	OWN(COMPRESSED2),
	OWN(BPF_METADATA),
	OWN(SCHEDSTAT_CPU),
	OWN(SCHEDSTAT_DOMAIN),
};

const char *cy_record_type_name(uint32_t type)
{
	return type < CY_COUNT(type_names) ? type_names[type] : NULL;
}

static int32_t read_id(struct cy_cursor *body)
{
	return (int32_t)cy_cursor_u32(body);
}

static void read_file_identity(struct cy_cursor *body, uint16_t misc, struct cy_mmap_record *map)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = cy_cursor_u8(body);
		cy_cursor_bytes(body, 3);
		map->build_id = cy_build_id_of(cy_cursor_bytes(body, CY_BUILD_ID_MAX), size);
		return;
	}
	map->major = cy_cursor_u32(body);
	map->minor = cy_cursor_u32(body);
	map->inode = cy_cursor_u64(body);
	map->inode_generation = cy_cursor_u64(body);
}

bool cy_mmap_decode(const struct cy_record *record, struct cy_mmap_record *ret)
{
	struct cy_cursor body = record->body;
	*ret = (struct cy_mmap_record){ 0 };
	ret->pid = read_id(&body);
	ret->tid = read_id(&body);
	ret->start = cy_cursor_u64(&body);
	ret->length = cy_cursor_u64(&body);
	ret->pgoff = cy_cursor_u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		read_file_identity(&body, record->misc, ret);
		ret->prot = cy_cursor_u32(&body);
		ret->flags = cy_cursor_u32(&body);
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		ret->prot = PROT_EXEC;
	}
	ret->path = cy_cursor_text(&body, body.left);
	return !body.failed;
}

bool cy_comm_decode(const struct cy_record *record, struct cy_comm_record *ret)
{
	struct cy_cursor body = record->body;
	ret->pid = read_id(&body);
	ret->tid = read_id(&body);
	ret->name = cy_cursor_text(&body, body.left);
	return !body.failed;
}

bool cy_task_decode(const struct cy_record *record, struct cy_task_record *ret)
{
	struct cy_cursor body = record->body;
	ret->pid = read_id(&body);
	ret->parent_pid = read_id(&body);
	ret->tid = read_id(&body);
	ret->parent_tid = read_id(&body);
	ret->time = cy_cursor_u64(&body);
	return !body.failed;
}

bool cy_ksymbol_decode(const struct cy_record *record, struct cy_ksymbol_record *ret)
{
	struct cy_cursor body = record->body;
	ret->address = cy_cursor_u64(&body);
	ret->length = cy_cursor_u32(&body);
	ret->type = cy_cursor_u16(&body);
	ret->flags = cy_cursor_u16(&body);
	ret->name = cy_cursor_text(&body, body.left);
	return !body.failed;
}

bool cy_build_id_decode(const struct cy_record *record, struct cy_build_id_record *ret)
{
	struct cy_cursor body = record->body;
	ret->pid = read_id(&body);
	ret->mode = cy_record_mode(record);
	const void *bytes = cy_cursor_bytes(&body, CY_BUILD_ID_MAX);
	uint8_t size = cy_cursor_u8(&body);
	cy_cursor_bytes(&body, 3);
	ret->id = cy_build_id_of(bytes,
				 record->misc & CY_MISC_BUILD_ID_SIZE ? size : CY_BUILD_ID_MAX);
	ret->path = cy_cursor_text(&body, body.left);
	return !body.failed;
}

uint64_t cy_record_lost_count(const struct cy_record *record)
{
	struct cy_cursor body = record->body;
	if (record->type == PERF_RECORD_LOST)
		cy_cursor_u64(&body); // the event's id
	else if (record->type != PERF_RECORD_LOST_SAMPLES)
		return 0;
	return cy_cursor_u64(&body);
}
