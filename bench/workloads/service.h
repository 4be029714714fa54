// A service of 4,000 functions in four libraries, built with frame pointers. A request passes
// through layers of them, which bench/service_layers.py writes, and ends in a leaf.
#pragma once

#include <stdint.h>

uint64_t handle_request(uint64_t path, uint64_t x);
int leaves_start(void);

static inline uint64_t mix(uint64_t x)
{
	return (x ^ x >> 29) * 0xbf58476d1ce4e5b9U + 1;
}

static inline uint64_t churn(uint64_t x, uint64_t rounds)
{
	while (rounds--)
		x = mix(x);
	return x;
}
