#include "profile/latencies.h"

struct cy_error *cy_latencies_plan(struct cy_profile_options *profile,
				   struct cy_report_options *report)
{
	size_t others = profile->key_count;
	report->order.count = 0;
	CY_TRY(cy_columns_parse(&report->order, "local_weight", profile));
	if (profile->key_count == others)
		return cy_error_usage(
			"--latency shows how local_weight is spread, so it cannot sort by that");
	report->hierarchy = true;
	report->grouping = CY_GROUPS_NONE;
	return NULL;
}

static size_t bucket_of(uint64_t latency)
{
	size_t bucket = CY_LATENCY_BUCKETS - 1;
	while (latency < cy_latency_bucket_start(bucket))
		bucket--;
	return bucket;
}

static uint64_t latency_of(const struct cy_report *report, const struct cy_row *row)
{
	return report->profile->labels.items[row->labels[row->label_count - 1]].value;
}

// The least latency that this share of the timed samples does not exceed. The rows rise by latency.
static uint64_t percentile(const struct cy_report *report, const struct cy_latencies *spread,
			   uint64_t percent)
{
	uint64_t seen = 0;
	CY_FOR_EACH(row, &spread->row->rows) {
		uint64_t latency = latency_of(report, *row);
		seen += latency ? (*row)->shares[0].samples : 0;
		if (seen * 100 >= spread->timed * percent)
			return latency;
	}
	return 0;
}

static struct cy_latencies spread_of(const struct cy_report *report, const struct cy_row *parent)
{
	struct cy_latencies spread = { parent };
	CY_FOR_EACH(row, &parent->rows) {
		uint64_t latency = latency_of(report, *row);
		if (!latency)
			continue;
		spread.timed += (*row)->shares[0].samples;
		spread.buckets[bucket_of(latency)] += (*row)->shares[0].samples;
	}
	spread.median = percentile(report, &spread, 50);
	spread.p90 = percentile(report, &spread, 90);
	spread.p99 = percentile(report, &spread, 99);
	return spread;
}

static bool collect(const struct cy_report *report, const struct cy_row *row,
		    struct cy_latencies_vec *spreads)
{
	if (row->label_count == report->profile->options.key_count - 1)
		return cy_latencies_vec_push(spreads, spread_of(report, row));
	CY_FOR_EACH(below, &row->rows)
		if (!collect(report, *below, spreads))
			return false;
	return true;
}

static int heavier_first(const void *left, const void *right)
{
	const struct cy_latencies *a = left, *b = right;
	return CY_COMPARE(b->row->shares[0].self, a->row->shares[0].self);
}

struct cy_error *cy_latencies_of(const struct cy_report *report, const struct cy_table *table,
				 struct cy_latencies_vec *ret)
{
	CY_TRY_ALLOC(collect(report, table->top, ret));
	cy_latencies_vec_sort(ret, heavier_first);
	return NULL;
}
