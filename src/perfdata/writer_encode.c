#include "perfdata/writer_encode.h"

#include <limits.h>
#include <sys/mman.h>

#include "perfdata/header.h"

enum {
	FEATURE_TEXT_ALIGNMENT = 64,
};

// The 24 bytes of an MMAP2 that say which file it is.
union file_identity {
	struct {
		uint32_t major, minor;
		uint64_t inode, generation;
	};
	struct {
		uint8_t id_size, reserved[3], id[CY_BUILD_ID_MAX];
	};
};

static void encode_padded(struct cy_out *out, struct cy_text text, size_t size)
{
	cy_out_text(out, text);
	cy_out_repeat(out, '\0', (ptrdiff_t)(size - text.length));
}

void cy_encode_text(struct cy_out *out, const char *text)
{
	size_t size = CY_ALIGN_UP(strlen(text) + 1, FEATURE_TEXT_ALIGNMENT);
	cy_encode_u32(out, (uint32_t)size);
	encode_padded(out, cy_text_of(text), size);
}

void cy_encode_record_header(struct cy_out *out, uint32_t type, uint16_t misc, size_t body_size)
{
	struct perf_event_header header = { type, misc, (uint16_t)(sizeof(header) + body_size) };
	cy_out_bytes(out, &header, sizeof(header));
}

// Every record here is some fields, perhaps a name, and the trailer.
static void encode_record(struct cy_encoder encoder, uint32_t type, uint16_t misc,
			  const void *fields, size_t size, struct cy_text name)
{
	name.length = CY_MIN(name.length, PATH_MAX - 1);
	size_t body_size = CY_ALIGN_UP(size + name.length + !!name.start, 8) + encoder.trailer_size;
	cy_encode_record_header(encoder.out, type, misc, body_size);
	cy_out_bytes(encoder.out, fields, size);
	encode_padded(encoder.out, name, body_size - size);
}

void cy_encode_build_id(struct cy_out *out, const struct cy_build_id_record *entry)
{
	struct {
		int32_t pid;
		uint8_t id[CY_BUILD_ID_MAX], id_size, reserved[3];
	} fields = { .pid = entry->pid, .id_size = entry->id.size };
	memcpy(fields.id, entry->id.bytes, sizeof(fields.id));
	encode_record((struct cy_encoder){ out, 0 }, CY_RECORD_BUILD_ID,
		      (uint16_t)(entry->mode | CY_MISC_BUILD_ID_SIZE), &fields, sizeof(fields),
		      entry->path);
}

void cy_encode_event_name(struct cy_out *out, uint64_t id, const char *name)
{
	uint64_t fields[] = { CY_EVENT_UPDATE_NAME, id };
	encode_record((struct cy_encoder){ out, 0 }, CY_RECORD_EVENT_UPDATE, 0, fields,
		      sizeof(fields), cy_text_of(name));
}

void cy_encode_mmap(struct cy_encoder encoder, enum cy_mode mode, const struct cy_mmap_record *map)
{
	struct {
		int32_t pid, tid;
		uint64_t start, length, pgoff;
		union file_identity file;
		uint32_t prot, flags;
	} fields = { map->pid,	 map->tid,	    map->start,		map->length,
		     map->pgoff, .prot = map->prot, .flags = map->flags };
	uint16_t misc = (uint16_t)mode;
	if (!(map->prot & PROT_EXEC))
		misc |= PERF_RECORD_MISC_MMAP_DATA;
	if (map->build_id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		fields.file.id_size = map->build_id.size;
		memcpy(fields.file.id, map->build_id.bytes, CY_BUILD_ID_MAX);
	} else {
		fields.file = (union file_identity){ { map->major, map->minor, map->inode,
						       map->inode_generation } };
	}
	encode_record(encoder, PERF_RECORD_MMAP2, misc, &fields, sizeof(fields), map->path);
}

void cy_encode_comm(struct cy_encoder encoder, const struct cy_comm_record *comm)
{
	int32_t fields[] = { comm->pid, comm->tid };
	encode_record(encoder, PERF_RECORD_COMM, 0, fields, sizeof(fields), comm->name);
}

void cy_encode_past_fork(struct cy_encoder encoder, const struct cy_task_record *task)
{
	struct {
		int32_t pid, parent_pid, tid, parent_tid;
		uint64_t time;
	} fields = { task->pid, task->parent_pid, task->tid, task->parent_tid, task->time };
	encode_record(encoder, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fields,
		      sizeof(fields), (struct cy_text){ 0 });
}

void cy_encode_lost_samples(struct cy_encoder encoder, uint64_t count)
{
	encode_record(encoder, PERF_RECORD_LOST_SAMPLES, 0, &count, sizeof(count),
		      (struct cy_text){ 0 });
}
