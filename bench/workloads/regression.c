// A small pipeline of everyday work, for measuring `diff`. Built with -DSLOWER=20, checksum() does
// a fifth more of the same work. Its argument is the number of rounds.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SLOWER
#define SLOWER 0
#endif
#define STAGE __attribute__((noinline)) static

enum {
	ITEMS = 2000,
	TEXT_SIZE = ITEMS * 11,
	BUCKETS = 1 << 16
};

static uint32_t numbers[ITEMS], buckets[BUCKETS], state = 1;
static char text[TEXT_SIZE + 1];

STAGE void generate(void)
{
	for (int i = 0; i < ITEMS * 20; i++)
		numbers[i % ITEMS] = state = state * 1664525 + 1013904223;
}

STAGE void format(void)
{
	for (size_t i = 0; i < ITEMS; i++)
		snprintf(text + i * 11, 12, "%010u ", numbers[i]);
}

STAGE void parse(void)
{
	char *next = text;
	for (int i = 0; i < ITEMS; i++)
		numbers[i] = (uint32_t)strtoul(next, &next, 10);
}

static int compare(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	return (left > right) - (left < right);
}

STAGE void count_pairs(void)
{
	for (int gap = 1; gap < 60; gap++)
		for (int i = gap; i < ITEMS; i++)
			buckets[(numbers[i] ^ numbers[i - gap]) * 2654435761U % BUCKETS]++;
}

STAGE uint32_t checksum(uint32_t sum)
{
	for (int pass = 0; pass < 10 * (100 + SLOWER) / 100; pass++)
		for (int i = 0; i < TEXT_SIZE; i++)
			sum = (sum ^ (unsigned char)text[i]) * 16777619;
	return sum;
}

int main(int argc, char **argv)
{
	uint32_t sum = 0;
	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1000; round > 0; round--) {
		generate();
		format();
		parse();
		qsort(numbers, ITEMS, sizeof(*numbers), compare);
		count_pairs();
		sum = checksum(sum);
	}
	printf("%u\n", sum + buckets[sum % BUCKETS]);
	return 0;
}
