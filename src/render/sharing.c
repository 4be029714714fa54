// The sections of c2c's report, and those of them that are lists of figures.
#include "render/sharing.h"

#include <inttypes.h>

#define LLC_HITS (CY_SET(LOADS_LLC) | CY_SET(LOADS_LOCAL_HITM))
#define LLC_MISSES                                                                         \
	(CY_SET(LOADS_LOCAL_DRAM) | CY_SET(LOADS_REMOTE_DRAM) | CY_SET(LOADS_REMOTE_HIT) | \
	 CY_SET(LOADS_REMOTE_HITM))
#define LABEL "  %-34s: "

struct figure {
	const char *label;
	uint32_t counters;
	uint32_t as_share_of; // or 0
};

static const struct figure trace_figures[] = {
	{ "Total records", CY_SET(ACCESSES) },
	{ "Locked Load/Store Operations", CY_SET(ACCESSES_LOCKED) },
	{ "Load Operations", CY_SET(LOADS) },
	{ "Loads - uncacheable", CY_SET(LOADS_UNCACHED) },
	{ "Loads - IO", CY_SET(LOADS_IO) },
	{ "Loads - Miss", CY_SET(LOADS_MISSED) },
	{ "Loads - no mapping", CY_SET(LOADS_WITHOUT_ADDRESS) },
	{ "Load Fill Buffer Hit", CY_SET(LOADS_FILL_BUFFER) },
	{ "Load L1D hit", CY_SET(LOADS_L1) },
	{ "Load L2D hit", CY_SET(LOADS_L2) },
	{ "Load LLC hit", LLC_HITS },
	{ "Load Local HITM", CY_SET(LOADS_LOCAL_HITM) },
	{ "Load Remote HITM", CY_SET(LOADS_REMOTE_HITM) },
	{ "Load Remote HIT", CY_SET(LOADS_REMOTE_HIT) },
	{ "Load Local DRAM", CY_SET(LOADS_LOCAL_DRAM) },
	{ "Load Remote DRAM", CY_SET(LOADS_REMOTE_DRAM) },
	{ "Load MESI State Exclusive", CY_SET(LOADS_DRAM_EXCLUSIVE) },
	{ "Load MESI State Shared", CY_SET(LOADS_DRAM_SHARED) },
	{ "Load LLC Misses", LLC_MISSES },
	{ "Load access blocked by data", CY_SET(ACCESSES_BLOCKED_BY_DATA) },
	{ "Load access blocked by address", CY_SET(ACCESSES_BLOCKED_BY_ADDRESS) },
	{ "Load HIT Local Peer", CY_SET(LOADS_LOCAL_PEER) },
	{ "Load HIT Remote Peer", CY_SET(LOADS_REMOTE_PEER) },
	{ "LLC Misses to Local DRAM", CY_SET(LOADS_LOCAL_DRAM), LLC_MISSES },
	{ "LLC Misses to Remote DRAM", CY_SET(LOADS_REMOTE_DRAM), LLC_MISSES },
	{ "LLC Misses to Remote cache (HIT)", CY_SET(LOADS_REMOTE_HIT), LLC_MISSES },
	{ "LLC Misses to Remote cache (HITM)", CY_SET(LOADS_REMOTE_HITM), LLC_MISSES },
	{ "Store Operations", CY_SET(STORES) },
	{ "Store - uncacheable", CY_SET(STORES_UNCACHED) },
	{ "Store - no mapping", CY_SET(STORES_WITHOUT_ADDRESS) },
	{ "Store L1D Hit", CY_SET(STORES_L1_HIT) },
	{ "Store L1D Miss", CY_SET(STORES_L1_MISS) },
	{ "Store No available memory level", CY_SET(STORES_WITHOUT_LEVEL) },
	{ "No Page Map Rejects", CY_SET(ACCESSES_UNMAPPED) },
	{ "Unable to parse data source", CY_SET(ACCESSES_UNPARSED) },
	{ 0 },
};

static const struct figure shared_figures[] = {
	{ "Load HITs on shared lines", CY_SET(LOADS) },
	{ "Fill Buffer Hits on shared lines", CY_SET(LOADS_FILL_BUFFER) },
	{ "L1D hits on shared lines", CY_SET(LOADS_L1) },
	{ "L2D hits on shared lines", CY_SET(LOADS_L2) },
	{ "LLC hits on shared lines", LLC_HITS },
	{ "Load hits on peer cache or nodes", CY_SET_PEER },
	{ "Locked Access on shared lines", CY_SET(ACCESSES_LOCKED) },
	{ "Blocked Access on shared lines",
	  CY_SET(ACCESSES_BLOCKED_BY_DATA) | CY_SET(ACCESSES_BLOCKED_BY_ADDRESS) },
	{ "Store HITs on shared lines", CY_SET(STORES) },
	{ "Store L1D hits on shared lines", CY_SET(STORES_L1_HIT) },
	{ "Store No available memory level", CY_SET(STORES_WITHOUT_LEVEL) },
	{ "Total Merged records", CY_SET(STORES) | CY_SET_HITM },
	{ 0 },
};

static void write_title(struct cy_out *out, const char *title)
{
	static const char rule[] = "=================================================";
	int indent = (int)(strlen(rule) - strlen(title)) / 2;
	cy_out_printf(out, "%s\n%*s%s\n%s\n", rule, indent, "", title, rule);
}

static void next_section(struct cy_out *out, const char *title)
{
	cy_out_char(out, '\n');
	write_title(out, title);
}

static void write_figures(struct cy_out *out, const struct figure *figure,
			  const struct cy_access_counts *counts)
{
	for (; figure->label; figure++) {
		uint64_t count = cy_access_counts_sum(counts, figure->counters);
		uint64_t whole = cy_access_counts_sum(counts, figure->as_share_of);
		if (figure->as_share_of)
			cy_out_printf(out, LABEL "%10.1f%%\n", figure->label,
				      cy_sharing_percent(count, whole));
		else
			cy_out_printf(out, LABEL "%10" PRIu64 "\n", figure->label, count);
	}
}

static void write_details(struct cy_out *out, const struct cy_sharing *sharing)
{
	CY_FOR_EACH(event, &sharing->events)
		cy_out_printf(out, LABEL "%s\n", event == sharing->events.items ? "Events" : "",
			      *event);
	cy_out_printf(out, LABEL "%s\n", "Cachelines sort on", sharing->options.ranking->title);
	cy_out_printf(out, LABEL "offset", "Cacheline data grouping");
	for (unsigned bit = 0; cy_coalescing_names[bit]; bit++)
		if (sharing->options.coalescing & CY_BIT(bit))
			cy_out_printf(out, ",%s", cy_coalescing_names[bit]);
	cy_out_char(out, '\n');
}

struct cy_error *cy_render_sharing(struct cy_out *out, const struct cy_sharing *sharing,
				   const struct cy_sharing_style *style)
{
	write_title(out, "Trace Event Information");
	write_figures(out, trace_figures, &sharing->totals);
	next_section(out, "Global Shared Cache Line Event Information");
	cy_out_printf(out, LABEL "%10zu\n", "Total Shared Cache Lines", sharing->shared_line_count);
	write_figures(out, shared_figures, &sharing->on_shared_lines);
	next_section(out, "c2c details");
	write_details(out, sharing);
	if (sharing->options.only_totals)
		return NULL;
	next_section(out, "Shared Data Cache Line Table");
	cy_render_sharing_lines(out, sharing);
	next_section(out, "Shared Cache Line Distribution Pareto");
	CY_TRY(cy_render_sharing_rows(out, sharing, style));
	next_section(out, "False or True Sharing");
	cy_render_sharing_verdicts(out, sharing);
	return NULL;
}

void cy_render_numbers(struct cy_out *out, struct cy_numbers numbers)
{
	for (size_t first = 0, last = 0; first < numbers.count; first = ++last) {
		while (last + 1 < numbers.count &&
		       numbers.items[last] + 1 == numbers.items[last + 1])
			last++;
		cy_out_printf(out, "%s%d", first ? "," : "", numbers.items[first]);
		if (last > first)
			cy_out_printf(out, "-%d", numbers.items[last]);
	}
}
