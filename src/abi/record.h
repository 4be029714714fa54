// Records are what a ring buffer and a recording hold: eight bytes of type, flags and size, then a
// body. The kernel writes the types below 64, and the recorder adds the rest. Decoding copies
// nothing, so decoded text points into the record. Each decoder returns false if the body is short.
#pragma once

#include "abi/attr.h"
#include "abi/build_id.h"

enum cy_record_type {
	CY_RECORD_AUX_OUTPUT_HW_ID = 21,
	CY_RECORD_CALLCHAIN_DEFERRED = 22,

	CY_RECORD_FIRST_OF_RECORDER = 64,
	CY_RECORD_ATTR = 64,
	CY_RECORD_EVENT_TYPE,
	CY_RECORD_TRACING_DATA,
	CY_RECORD_BUILD_ID,
	CY_RECORD_FINISHED_ROUND,
	CY_RECORD_ID_INDEX,
	CY_RECORD_AUXTRACE_INFO,
	CY_RECORD_AUXTRACE,
	CY_RECORD_AUXTRACE_ERROR,
	CY_RECORD_THREAD_MAP,
	CY_RECORD_CPU_MAP,
	CY_RECORD_STAT_CONFIG,
	CY_RECORD_STAT,
	CY_RECORD_STAT_ROUND,
	CY_RECORD_EVENT_UPDATE,
	CY_RECORD_TIME_CONV,
	CY_RECORD_FEATURE,
	CY_RECORD_COMPRESSED,
	CY_RECORD_FINISHED_INIT,
	CY_RECORD_COMPRESSED2,
	CY_RECORD_BPF_METADATA,
	CY_RECORD_SCHEDSTAT_CPU,
	CY_RECORD_SCHEDSTAT_DOMAIN,
	CY_RECORD_TYPES,
};

// What the processor was running. The values are those of a record's `misc`.
enum cy_mode {
	CY_MODE_UNKNOWN,
	CY_MODE_KERNEL,
	CY_MODE_USER,
	CY_MODE_HYPERVISOR,
	CY_MODE_GUEST_KERNEL,
	CY_MODE_GUEST_USER,
};

enum {
	CY_RECORD_HEADER_SIZE = 8,
	CY_RECORD_MAX_SIZE = UINT16_MAX
};

struct cy_record {
	uint32_t type;
	uint16_t misc;
	uint16_t size;
	struct cy_cursor body;
};

// Only the header's eight bytes are read; the caller vouches for the rest before using the body.
// The fields are stored one by one: a struct built aside and copied is read back wider than it was
// written, and that stall costs more than the rest of a record's work.
CY_INLINE void cy_record_init(struct cy_record *record, const void *bytes, bool swapped)
{
	struct cy_cursor header = cy_cursor_of(bytes, CY_RECORD_HEADER_SIZE, swapped);
	record->type = cy_cursor_u32(&header);
	record->misc = cy_cursor_u16(&header);
	record->size = cy_cursor_u16(&header);
	record->body.at = header.at;
	record->body.left =
		CY_MAX(record->size, (size_t)CY_RECORD_HEADER_SIZE) - CY_RECORD_HEADER_SIZE;
	record->body.swapped = swapped;
	record->body.failed = false;
}

CY_INLINE struct cy_record cy_record_at(const void *bytes, bool swapped)
{
	struct cy_record record;
	cy_record_init(&record, bytes, swapped);
	return record;
}

static inline enum cy_mode cy_record_mode(const struct cy_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

// "MMAP2" and so on, or null for an unknown type.
const char *cy_record_type_name(uint32_t type);

// MMAP and MMAP2. For the first, `prot` says only whether the map is executable.
struct cy_mmap_record {
	int32_t pid, tid;
	uint64_t start, length, pgoff;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
	struct cy_build_id build_id; // given in place of the four above
	uint32_t prot, flags;
	struct cy_text path;
};

struct cy_comm_record {
	int32_t pid, tid;
	struct cy_text name;
};

// FORK and EXIT.
struct cy_task_record {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct cy_ksymbol_record {
	uint64_t address;
	uint32_t length;
	uint16_t type, flags;
	struct cy_text name;
};

// A BUILD_ID record, and an entry of the header's table of them.
struct cy_build_id_record {
	int32_t pid;
	enum cy_mode mode;
	struct cy_build_id id;
	struct cy_text path;
};

#define CY_MISC_BUILD_ID_SIZE (1 << 15)

bool cy_mmap_decode(const struct cy_record *record, struct cy_mmap_record *ret);
bool cy_comm_decode(const struct cy_record *record, struct cy_comm_record *ret);
bool cy_task_decode(const struct cy_record *record, struct cy_task_record *ret);
bool cy_ksymbol_decode(const struct cy_record *record, struct cy_ksymbol_record *ret);
bool cy_build_id_decode(const struct cy_record *record, struct cy_build_id_record *ret);
// How many records a LOST, or samples a LOST_SAMPLES, stands for; 0 for any other record.
uint64_t cy_record_lost_count(const struct cy_record *record);
