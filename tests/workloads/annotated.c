// A loop with an inlined call and a call through the PLT. Tests find its lines by their texts.
#include <stdio.h>
#include <stdlib.h>

static inline unsigned mix(unsigned value)
{
	return value * 2654435761U ^ value >> 7;
}

__attribute__((noinline)) static unsigned work(unsigned long rounds)
{
	unsigned state = 1;
	for (unsigned long i = 0; i < rounds; i++) {
		state = mix(state + (unsigned)i);
		if (state == 77)
			puts("lucky");
	}
	return state;
}

int main(int argc, char **argv)
{
	return work(argc > 1 ? strtoul(argv[1], NULL, 10) : 1) == 3;
}
