// Where the service's requests end: in its own loops, in the C library and in the kernel.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service.h"

static __thread unsigned char buffer[65536];
static __thread int zero, ends[2];

int leaves_start(void)
{
	zero = open("/dev/zero", O_RDONLY);
	return zero < 0 || pipe(ends);
}

uint64_t leaf_hash(uint64_t x)
{
	return churn(x, 1500);
}

uint64_t leaf_checksum(uint64_t x)
{
	for (size_t i = 0; i < 2048; i++)
		x = x * 31 + buffer[i];
	return x;
}

uint64_t leaf_copy(uint64_t x)
{
	memmove(buffer, buffer + 32768, 32768);
	return x + buffer[x & 255];
}

uint64_t leaf_format(uint64_t x)
{
	return x + snprintf((char *)buffer, 256, "%lu %f %s", x, (double)(x & 4095) / 7, "text");
}

uint64_t leaf_allocate(uint64_t x)
{
	void *volatile block = calloc(1, 2000 + (x & 16383));
	free(block);
	return x + 1;
}

uint64_t leaf_read(uint64_t x)
{
	return x + read(zero, buffer, 16384);
}

uint64_t leaf_stat(uint64_t x)
{
	struct stat status;
	return x + stat("/usr/bin/../lib", &status);
}

uint64_t leaf_open(uint64_t x)
{
	return x + close(open("/dev/null", O_RDONLY));
}

uint64_t leaf_pipe(uint64_t x)
{
	x += write(ends[1], buffer, 512);
	return x + read(ends[0], buffer, 512);
}

uint64_t leaf_fault(uint64_t x)
{
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pages[0] = pages[4096] = 1;
	return x + munmap(pages, 8192);
}
