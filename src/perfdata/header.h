// The header is all that a recording says about itself: its events, and its features, which are
// numbered sections about the machine and the session. A file's header is whole once it is open. A
// pipe's arrives as records, so it can still grow while the pipe is read; events never move.
#pragma once

#include "abi/sample.h"
#include "base/map.h"

enum cy_feature {
	CY_FEATURE_TRACING_DATA = 1,
	CY_FEATURE_BUILD_ID,
	CY_FEATURE_HOSTNAME,
	CY_FEATURE_OSRELEASE,
	CY_FEATURE_VERSION,
	CY_FEATURE_ARCH,
	CY_FEATURE_NRCPUS,
	CY_FEATURE_CPUDESC,
	CY_FEATURE_CPUID,
	CY_FEATURE_TOTAL_MEM,
	CY_FEATURE_CMDLINE,
	CY_FEATURE_EVENT_DESC,
	CY_FEATURE_CPU_TOPOLOGY,
	CY_FEATURE_NUMA_TOPOLOGY,
	CY_FEATURE_BRANCH_STACK,
	CY_FEATURE_PMU_MAPPINGS,
	CY_FEATURE_GROUP_DESC,
	CY_FEATURE_AUXTRACE,
	CY_FEATURE_STAT,
	CY_FEATURE_CACHE,
	CY_FEATURE_SAMPLE_TIME,
	CY_FEATURE_MEM_TOPOLOGY,
	CY_FEATURE_CLOCKID,
	CY_FEATURE_DIR_FORMAT,
	CY_FEATURE_BPF_PROG_INFO,
	CY_FEATURE_BPF_BTF,
	CY_FEATURE_COMPRESSED,
	CY_FEATURE_CPU_PMU_CAPS,
	CY_FEATURE_CLOCK_DATA,
	CY_FEATURE_HYBRID_TOPOLOGY,
	CY_FEATURE_PMU_CAPS,
	CY_FEATURE_CPU_DOMAIN_INFO,
	CY_FEATURE_E_MACHINE,
	CY_FEATURE_CLN_SIZE,
	CY_FEATURE_BITS = 256,
};

// "PERFILE2", in the writer's byte order.
#define CY_PERFDATA_MAGIC UINT64_C(0x32454c4946524550)

enum {
	CY_FILE_HEADER_SIZE = 104,
	CY_PIPE_HEADER_SIZE = 16,
	CY_MAX_EVENTS = 1 << 16,
	CY_EVENT_UPDATE_NAME = 2, // the kind of EVENT_UPDATE record that names an event
};

struct cy_event {
	struct cy_attr attr;
	size_t index;
	const char *name; // printable, and never null
	struct cy_u64_vec ids;
	struct cy_event *leader; // itself, outside a group
	size_t group_size;	 // on a leader: itself and the members, which follow it; else 0
	const char *group_name;	 // on a leader, if the group has a name
	struct cy_field_place time_place;
	bool synthetic; // not recorded, but made of a hardware trace
};

CY_DEFINE_VEC(cy_event_vec, struct cy_event *);
CY_DEFINE_VEC(cy_build_id_vec, struct cy_build_id_record);
CY_DEFINE_MAP(cy_event_map, uint64_t, struct cy_event *, cy_hash_integer, cy_equal_integer);

enum cy_layout {
	CY_LAYOUT_FILE,
	CY_LAYOUT_PIPE,
	CY_LAYOUT_DIRECTORY
};

// Zeroed, it is empty.
struct cy_header {
	struct cy_arena arena;
	enum cy_layout layout;
	bool swapped;
	uint64_t data_offset, data_size; // as the file states them
	int64_t modified;		 // the file's date, in seconds

	const char *damage; // what opening the file showed to be wrong with it, or null

	struct cy_event_vec events;
	struct cy_event_map by_id;
	struct cy_field_place id_place;
	struct cy_build_id_vec build_ids; // their paths end in a NUL
	struct cy_cursor features[CY_FEATURE_BITS];
	// The bodies of AUXTRACE_INFO and TIME_CONV, which in any layout are among the first
	// records.
	struct cy_cursor trace_info, time_conversion;
};

void cy_header_deinit(struct cy_header *header);

// The event gets a name made from its attr, until a feature or a record gives it one.
struct cy_error *cy_header_add_event(struct cy_header *header, const struct cy_attr *attr,
				     struct cy_event **ret);
struct cy_error *cy_header_add_id(struct cy_header *header, struct cy_event *event, uint64_t id);
struct cy_error *cy_header_name_event(struct cy_header *header, struct cy_event *event,
				      struct cy_text name);
// Keeps a copy of the section, and takes from it the names, groups and build ids that it holds.
struct cy_error *cy_header_add_feature(struct cy_header *header, unsigned bit,
				       struct cy_cursor section);
// Takes in a record that is part of a pipe's header, and ignores any other.
struct cy_error *cy_header_add_record(struct cy_header *header, const struct cy_record *record);
// Takes in a record that describes hardware traces, and ignores any other.
struct cy_error *cy_header_add_trace_record(struct cy_header *header,
					    const struct cy_record *record);
// Reads the header of the file layout, and finds the records. What is wrong past the events is no
// error here, since the records may still be good: it is noted in `damage`.
struct cy_error *cy_header_read_file(struct cy_header *header, struct cy_cursor file,
				     struct cy_cursor *records);

// For those who read the header alone: `damage` as an error, if there is any.
static inline struct cy_error *cy_header_check(const struct cy_header *header)
{
	return header->damage ? cy_error_damaged("the recording is incomplete: %s", header->damage)
			      : NULL;
}

static inline bool cy_header_has(const struct cy_header *header, enum cy_feature bit)
{
	return header->features[bit].at;
}

// The `str` of feature sections: a u32 length, then that many bytes, padded with NULs.
static inline struct cy_text cy_feature_text(struct cy_cursor *section)
{
	return cy_cursor_text(section, cy_cursor_u32(section));
}

// A feature that is one `str`, such as ARCH; empty if the recording lacks it.
static inline struct cy_text cy_header_text(const struct cy_header *header, enum cy_feature bit)
{
	struct cy_cursor section = header->features[bit];
	return cy_feature_text(&section);
}

// The recording's name for the PMU of an attr's type, or empty.
struct cy_text cy_header_pmu_name(const struct cy_header *header, uint32_t type);

static inline struct cy_event *cy_header_event_by_id(const struct cy_header *header, uint64_t id)
{
	struct cy_event **event = cy_event_map_find(&header->by_id, id);
	return event ? *event : NULL;
}

// The event of a kernel's record, or null if its id is unknown.
CY_INLINE struct cy_event *cy_header_event_of(const struct cy_header *header,
					      const struct cy_record *record)
{
	uint64_t id = header->events.count > 1 ? cy_record_field(record, header->id_place) : 0;
	if (id)
		return cy_header_event_by_id(header, id);
	return header->events.count ? header->events.items[0] : NULL;
}
