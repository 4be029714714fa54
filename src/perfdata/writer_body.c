#include "perfdata/writer_body.h"

#include <errno.h>
#include <sys/stat.h>

void cy_body_deinit(struct cy_body *body)
{
	free(CY_STEAL(body->held));
}

static uint64_t end_of(struct cy_file_section section)
{
	return section.offset + section.size;
}

// How many of the bytes at this offset fall on the tail.
static size_t held_part(const struct cy_body *body, uint64_t offset, size_t size)
{
	return offset < end_of(body->tail) ? CY_MIN(size, end_of(body->tail) - offset) : 0;
}

static bool write_on(int fd, uint64_t *offset, const uint8_t *bytes, size_t size)
{
	for (ssize_t done; size; bytes += done, size -= (size_t)done, *offset += (size_t)done) {
		done = TEMP_FAILURE_RETRY(pwrite(fd, bytes, size, (off_t)*offset));
		if (done < 0)
			return false;
	}
	return true;
}

static bool write_at(int fd, uint64_t offset, const void *bytes, size_t size)
{
	return write_on(fd, &offset, bytes, size);
}

bool cy_body_write(struct cy_body *body, uint64_t *offset, const void *bytes, size_t size)
{
	size_t held = held_part(body, *offset, size);
	if (held)
		memcpy(body->held + (*offset - body->tail.offset), bytes, held);
	*offset += held;
	return held == size ||
	       write_on(body->fd, offset, (const uint8_t *)bytes + held, size - held);
}

static bool release_held_bytes(const struct cy_body *body, uint64_t file_end)
{
	size_t size = held_part(body, body->tail.offset, file_end - body->tail.offset);
	return !size || (write_at(body->fd, 0, &body->header, sizeof(body->header)) &&
			 write_at(body->fd, body->tail.offset, body->held, size));
}

bool cy_body_commit(struct cy_body *body, uint64_t end, const struct cy_header *header,
		    struct cy_text tail)
{
	struct cy_file_header next = body->header;
	next.data.size = end - next.data.offset;
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++)
		if (cy_header_has(header, bit))
			next.features[bit / 64] |= CY_BIT(bit % 64);
	CY_AUTO_FREE uint8_t *next_held = malloc(tail.length);
	uint64_t file_end = end;
	if (!next_held || !cy_body_write(body, &file_end, tail.start, tail.length) ||
	    !release_held_bytes(body, file_end) || !write_at(body->fd, 0, &next, sizeof(next)))
		return false;
	body->header.data = next.data;
	body->tail = (struct cy_file_section){ end, tail.length };
	free(body->held);
	body->held = CY_STEAL(next_held);
	return true;
}

static uint64_t file_size(const struct cy_body *body)
{
	struct stat status;
	return fstat(body->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool cy_body_trim(const struct cy_body *body)
{
	// Even a cut that changes nothing can make a file system write the file out.
	return file_size(body) == end_of(body->tail) ||
	       ftruncate(body->fd, (off_t)end_of(body->tail)) == 0;
}

static bool read_back(const struct cy_body *body, uint64_t offset, void *bytes, size_t size)
{
	if (pread(body->fd, bytes, size, (off_t)offset) != (ssize_t)size)
		return false;
	size_t held = held_part(body, offset, size);
	if (held)
		memcpy(bytes, body->held + (offset - body->tail.offset), held);
	return true;
}

uint64_t cy_body_last_fit(const struct cy_body *body, uint64_t written, size_t tail_size)
{
	uint64_t room = file_size(body), end = body->tail.offset;
	struct perf_event_header record;
	while (end < written && read_back(body, end, &record, sizeof(record)) && record.size &&
	       record.type != CY_RECORD_AUXTRACE && record.type != CY_RECORD_COMPRESSED &&
	       end + record.size <= written && end + record.size + tail_size <= room)
		end += record.size;
	return end;
}
