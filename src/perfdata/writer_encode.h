// The encoders of a recording's parts: the fields of feature sections, and the records that the
// kernel did not write. All append to an output, in this machine's byte order.
#pragma once

#include "abi/record.h"
#include "base/out.h"

enum {
	CY_LARGEST_RECORD_BODY = (CY_RECORD_MAX_SIZE - CY_RECORD_HEADER_SIZE) / 8 * 8
};

static inline void cy_encode_u32(struct cy_out *out, uint32_t value)
{
	cy_out_bytes(out, &value, sizeof(value));
}

static inline void cy_encode_u64(struct cy_out *out, uint64_t value)
{
	cy_out_bytes(out, &value, sizeof(value));
}

// The `str` of feature sections.
void cy_encode_text(struct cy_out *out, const char *text);
void cy_encode_record_header(struct cy_out *out, uint32_t type, uint16_t misc, size_t body_size);
void cy_encode_build_id(struct cy_out *out, const struct cy_build_id_record *entry);
// `id` is any of the event's.
void cy_encode_event_name(struct cy_out *out, uint64_t id, const char *name);

// Records of the kernel's types end in a trailer of zeros, which gives them to the first event and
// puts them before everything that has a time.
struct cy_encoder {
	struct cy_out *out;
	size_t trailer_size;
};

void cy_encode_mmap(struct cy_encoder encoder, enum cy_mode mode, const struct cy_mmap_record *map);
void cy_encode_comm(struct cy_encoder encoder, const struct cy_comm_record *comm);
// For a task that already runs: it does not get a copy of its parent's maps.
void cy_encode_past_fork(struct cy_encoder encoder, const struct cy_task_record *task);
void cy_encode_lost_samples(struct cy_encoder encoder, uint64_t count);
