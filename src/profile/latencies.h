// How the latencies of a row's memory accesses are spread. They come from a report in a hierarchy
// whose last key is the latency itself, so percentiles are exact, not read off a histogram.
#pragma once

#include "profile/report.h"

// Bucket 0 is for latencies under 8, each later one for twice as much, and the last for all above.
enum {
	CY_LATENCY_BUCKETS = 10,
	CY_FIRST_BUCKET_BITS = 3
};

struct cy_latencies {
	const struct cy_row *row; // its labels and its share
	uint64_t timed;		  // samples that have a latency; stores often have none
	uint64_t median, p90, p99;
	uint64_t buckets[CY_LATENCY_BUCKETS];
};

CY_DEFINE_VEC(cy_latencies_vec, struct cy_latencies);

// Changes the options of a profile and its report to what cy_latencies_of() needs.
struct cy_error *cy_latencies_plan(struct cy_profile_options *profile,
				   struct cy_report_options *report);

// Appends an entry for each combination of the other keys, the heaviest first.
struct cy_error *cy_latencies_of(const struct cy_report *report, const struct cy_table *table,
				 struct cy_latencies_vec *ret);

static inline uint64_t cy_latency_bucket_start(size_t bucket)
{
	return bucket ? CY_BIT(CY_FIRST_BUCKET_BITS + bucket - 1) : 1;
}
