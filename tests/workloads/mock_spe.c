// Preloaded into the recorder, this stands in for SPE's driver: it answers the request for an AUX
// ring with ordinary memory, which holds a few loads.
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	LOADS = 5
};

static const uint8_t load[] = {
	0xb0, 0x00, 0x10, 0x40, 0, 0, 0, 0, 0x80, // the instruction, at 0x401000
	0x49, 0x00,				  // a load
	0x52, 0x16, 0x00,			  // retired, from L1
	0x98, 42,   0,				  // its latency
	0xb2, 0x40, 0x23, 0x61, 0, 0, 0, 0, 0,	  // the data, at 0x612340
	0x71, 1,    0,	  0,	0, 0, 0, 0, 0,	  // the time
};

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
	static struct perf_event_mmap_page *control;
	static int control_fd = -1;
	__typeof__(mmap64) *real = (__typeof__(mmap64) *)dlsym(RTLD_NEXT, "mmap64");
	if (flags != MAP_SHARED || !(prot & PROT_WRITE))
		return real(addr, len, prot, flags, fd, offset);
	if (fd != control_fd || !offset) {
		control_fd = fd;
		return control = real(addr, len, prot, flags, fd, offset);
	}
	if (control->aux_offset != (uint64_t)offset || control->aux_size != len)
		return MAP_FAILED;
	uint8_t *ring = real(NULL, len, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t i = 0; i < LOADS; i++)
		memcpy(ring + i * sizeof(load), load, sizeof(load));
	control->aux_head = LOADS * sizeof(load);
	// A tick of the packets is a second.
	control->cap_user_time_zero = 1;
	control->time_mult = 1000000000;
	control->time_shift = 0;
	control->time_zero = 0;
	return ring;
}
