#include "measure/aux_ring.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
	RING_SIZE = 64
};

static uint8_t byte_at(uint64_t position)
{
	return (uint8_t)(position % 251 + 1);
}

static void check_piece(int fd, uint64_t place, uint64_t start, size_t size)
{
	struct {
		struct cy_aux_piece piece;
		uint8_t bytes[RING_SIZE + 1];
	} found;
	size_t padded = CY_ALIGN_UP(size, 8);
	assert_int_equal(pread(fd, &found, sizeof(found), (off_t)place), 48 + padded);
	assert_int_equal(found.piece.header.type, 71);
	assert_int_equal(found.piece.header.size, 48);
	assert_int_equal(found.piece.size, padded);
	assert_int_equal(found.piece.offset, start);
	assert_int_equal(found.piece.cpu, 3);
	assert_int_equal(found.piece.tid, 77);
	for (size_t i = 0; i < padded; i++)
		assert_int_equal(found.bytes[i], i < size ? byte_at(start + i) : 0);
}

// Every size up to a full ring, so pieces start and wrap at many places.
static void bytes_come_out_in_order_and_padded(void **state)
{
	uint8_t data[RING_SIZE];
	struct perf_event_mmap_page control = { 0 };
	struct cy_aux_ring aux = { &control, data, sizeof(data), .cpu = 3, .tid = 77 };
	CY_AUTO_CLOSE int fd = memfd_create("recording", 0);
	struct cy_writer writer = { .output.fd = fd, .body.fd = fd };
	for (size_t size = 1, taken; size <= RING_SIZE; size++) {
		uint64_t start = control.aux_head, place = writer.size;
		for (; control.aux_head < start + size; control.aux_head++)
			data[control.aux_head % RING_SIZE] = byte_at(control.aux_head);
		assert_null(cy_aux_ring_drain(&aux, &writer, &taken));
		assert_int_equal(taken, size);
		assert_int_equal(control.aux_tail, control.aux_head);
		assert_null(cy_aux_ring_drain(&aux, &writer, &taken)); // and writes nothing more
		check_piece(fd, place, start, size);
	}
}

static void what_cannot_be_written_is_not_released(void **state)
{
	uint8_t data[RING_SIZE] = { 0 };
	struct perf_event_mmap_page control = { .aux_head = 8 };
	struct cy_aux_ring aux = { &control, data, sizeof(data) };
	struct cy_writer writer = { .output = { .fd = -1, .name = "nowhere" }, .body.fd = -1 };
	size_t taken;
	CY_AUTO(cy_error) *err = cy_aux_ring_drain(&aux, &writer, &taken);
	assert_non_null(err);
	assert_int_equal(control.aux_tail, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_come_out_in_order_and_padded),
		cmocka_unit_test(what_cannot_be_written_is_not_released),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
