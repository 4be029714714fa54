// Prints the address of some fresh pages, waits for the end of its input, and then writes to byte
// N of page N. So each page faults once, at an address that is known.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	PAGES = 64
};

int main(void)
{
	size_t page = (size_t)getpagesize();
	volatile char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return 1;
	printf("%p\n", (void *)memory);
	fflush(stdout);
	while (getchar() != EOF)
		continue;
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page + i] = 1;
	return 0;
}
