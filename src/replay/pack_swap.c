#include "replay/pack_swap.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "perfdata/header.h"

// Each of these turns round what is at *at, steps over it, and returns the value that it had.
static uint64_t swap_u64(uint8_t **at)
{
	uint64_t value = *(cy_packed_u64 *)*at, swapped = __builtin_bswap64(value);
	*at = mempcpy(*at, &swapped, sizeof(swapped));
	return value;
}

static uint32_t swap_u32(uint8_t **at)
{
	uint32_t value;
	memcpy(&value, *at, sizeof(value));
	uint32_t swapped = __builtin_bswap32(value);
	*at = mempcpy(*at, &swapped, sizeof(swapped));
	return value;
}

static void swap_words(uint8_t **at, uint64_t count)
{
	while (count--)
		swap_u64(at);
}

// Reading an attr as if it had the other order gives it that order, but for its size and for the
// two bits of precise_ip, which are exchanged once they have moved.
static void swap_attr(uint8_t **at, uint32_t size)
{
	struct cy_attr attr = { 0 }, swapped;
	memcpy(&attr, *at, size);
	attr.size = __builtin_bswap32(sizeof(attr));
	struct cy_cursor cursor = cy_cursor_of(&attr, sizeof(attr), true);
	attr.precise_ip = (attr.precise_ip >> 1 | attr.precise_ip << 1) & 3;
	cy_attr_read(&cursor, &swapped);
	swapped.precise_ip = (swapped.precise_ip >> 1 | swapped.precise_ip << 1) & 3;
	swapped.size = __builtin_bswap32(size);
	*at = mempcpy(*at, &swapped, size);
}

static void swap_event_descriptions(uint8_t *at)
{
	uint32_t count = swap_u32(&at), attr_size = swap_u32(&at);
	while (count--) {
		swap_attr(&at, attr_size);
		uint32_t id_count = swap_u32(&at), name_size = swap_u32(&at);
		at += name_size;
		swap_words(&at, id_count);
	}
}

static void swap_events(uint8_t *file, uint8_t *at, uint64_t size, uint64_t stride)
{
	for (; size; size -= stride) {
		swap_attr(&at, (uint32_t)(stride - 2 * sizeof(uint64_t)));
		uint8_t *ids = file + swap_u64(&at);
		swap_words(&ids, swap_u64(&at) / sizeof(uint64_t));
	}
}

static void swap_header(uint8_t *file)
{
	uint8_t *at = file;
	swap_words(&at, 2); // the magic number and the header's size
	uint64_t stride = swap_u64(&at), attrs_offset = swap_u64(&at), attrs_size = swap_u64(&at);
	swap_events(file, file + attrs_offset, attrs_size, stride);
	uint8_t *table = file + swap_u64(&at);
	table += swap_u64(&at);
	swap_words(&at, 2); // event types
	uint64_t map = 0;
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++) {
		map = bit % 64 ? map >> 1 : swap_u64(&at);
		if (!(map & 1))
			continue;
		uint8_t *section = file + swap_u64(&table);
		swap_u64(&table);
		if (bit == CY_FEATURE_EVENT_DESC)
			swap_event_descriptions(section);
	}
}

struct cy_error *cy_swap_file_header(int fd)
{
	struct stat status;
	void *file = fstat(fd, &status) ? MAP_FAILED
					: mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
					       MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		return cy_error_system(errno, "cannot write a big-endian header");
	swap_header(file);
	munmap(file, (size_t)status.st_size);
	return NULL;
}
