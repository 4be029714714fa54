// tiny_jit map|dump MS: spends so long in generated code called "first", then as long in "second".
// With a dump, which it writes in the current folder, the second takes the place of the first.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

// Counts its argument down to zero.
#ifdef __aarch64__
static const uint32_t loop[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else
static const uint8_t loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#endif

static uint64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static FILE *begin_log(int as_dump)
{
	char path[64];
	snprintf(path, sizeof(path), as_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
	FILE *log = fopen(path, "w+");
	if (!log || !as_dump)
		return log;
	fwrite((uint32_t[]){ 0x4a695444, 1, 40, 0, 0, (uint32_t)getpid() }, 4, 6, log);
	fwrite((uint64_t[]){ now(), 0 }, 8, 2, log);
	void *marker = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(log), 0);
	return marker == MAP_FAILED ? NULL : log;
}

static void log_load(FILE *log, const char *name, uintptr_t address, uint64_t index)
{
	size_t name_size = strlen(name) + 1;
	fwrite((uint32_t[]){ 0, (uint32_t)(56 + name_size + sizeof(loop)) }, 4, 2, log);
	fwrite((uint64_t[]){ now(), 0, address, address, sizeof(loop), index }, 8, 6, log);
	fwrite(name, 1, name_size, log);
	fwrite(loop, 1, sizeof(loop), log);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int as_dump = strcmp(argv[1], "dump") == 0;
	FILE *log = begin_log(as_dump);
	char *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (!log || memory == MAP_FAILED)
		exit(1);
	for (size_t i = 0; i < 2; i++) {
		const char *name = i ? "second" : "first";
		char *code = memcpy(memory + (as_dump ? 0 : 64 * i), loop, sizeof(loop));
		__builtin___clear_cache(code, code + sizeof(loop));
		if (as_dump)
			log_load(log, name, (uintptr_t)code, i);
		else
			fprintf(log, "%p %zx %s\n", (void *)code, sizeof(loop), name);
		fflush(log);
		long end = thread_microseconds() + strtol(argv[2], NULL, 10) * 1000;
		while (thread_microseconds() < end)
			((void (*)(long))(void *)code)(1000000);
	}
	return fclose(log);
}
