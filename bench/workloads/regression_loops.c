// Four loops of the same kind, for measuring `diff`. Built with -DSLOWER=20, checksum() does a
// fifth more. Its argument is the number of rounds: in a single one, each loop is a phase of the
// run.
#include <stdint.h>
#include <stdlib.h>

#ifndef SLOWER
#define SLOWER 0
#endif

#define LOOP(name, percent)                                                              \
	__attribute__((noinline)) static uint64_t name(uint64_t state, long steps)       \
	{                                                                                \
		for (long step = steps / 100 * (percent); step > 0; step--)              \
			state = (state ^ state >> 29) * 6364136223846793005 + (percent); \
		return state;                                                            \
	}

LOOP(decode, 35)
LOOP(checksum, 25 * (100 + SLOWER) / 100)
LOOP(filter, 24)
LOOP(encode, 16)

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	uint64_t state = 1;
	for (long round = 0; round < rounds; round++) {
		long steps = 1000000000 / rounds;
		state = encode(filter(checksum(decode(state, steps), steps), steps), steps);
	}
	return !state;
}
