// Preloaded, it fails the allocation whose number is FAILING_ALLOCATION, counting from 1. Without
// that variable it fails none, and ends standard error with how many there were.
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static atomic_long made;
static long failing;

// What libraries allocate while they are loaded is not the program's to handle.
__attribute__((constructor)) static void start(void)
{
	failing = strtol(getenv("FAILING_ALLOCATION") ?: "0", NULL, 10);
	made = 0;
}

__attribute__((destructor)) static void finish(void)
{
	if (!failing)
		fprintf(stderr, "%ld\n", (long)made);
}

static bool fails(void)
{
	if (++made != failing)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : glibc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : glibc_realloc(ptr, size);
}
