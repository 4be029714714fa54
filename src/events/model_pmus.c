#include "events/model_pmus.h"

#include <linux/perf_event.h>

enum {
	SMALL_CORE_TYPE = 10,
	MSR_TYPE = 11,
};

#define BITS(low, high) (UINT64_MAX >> (63 - (high)) & UINT64_MAX << (low))

// A core has a row if it has all of `needs`. Of two rows with one name, the later wins.
static const struct {
	unsigned needs;
	struct cy_pmu_term term;
} x86_terms[] = {
	{ 0, { "event", 0, BITS(0, 7) } },
	{ CY_TERMS_AMD, { "event", 0, BITS(0, 7) | BITS(32, 35) } },
	{ 0, { "umask", 0, BITS(8, 15) } },
	{ CY_TERMS_V6, { "umask", 0, BITS(8, 15) | BITS(40, 47) } },
	{ 0, { "edge", 0, CY_BIT(18) } },
	{ CY_TERMS_INTEL, { "pc", 0, CY_BIT(19) } },
	{ CY_TERMS_ANY, { "any", 0, CY_BIT(21) } },
	{ 0, { "inv", 0, CY_BIT(23) } },
	{ 0, { "cmask", 0, BITS(24, 31) } },
	{ CY_TERMS_TSX, { "in_tx", 0, CY_BIT(32) } },
	{ CY_TERMS_TSX, { "in_tx_cp", 0, CY_BIT(33) } },
	{ CY_TERMS_V6, { "eq", 0, CY_BIT(36) } },
	{ CY_TERMS_FRONTEND, { "frontend", 1, BITS(0, 23) } },
	{ CY_TERMS_LDLAT, { "ldlat", 1, BITS(0, 15) } },
	{ CY_TERMS_INTEL, { "offcore_rsp", 1, BITS(0, 63) } },
};

static const struct cy_pmu_term other_terms[] = { { "event", 0, BITS(0, 15) } };
static const struct cy_pmu_term msr_terms[] = { { "event", 0, BITS(0, 63) } };

static const struct cy_pmu_event msr_events[] = {
	{ "tsc", "event=0", .scale = 1 },
	{ "aperf", "event=1", .scale = 1 },
	{ "mperf", "event=2", .scale = 1 },
	{ "smi", "event=4", .scale = 1 },
};

// In the order of the fractions that come with the `slots` counter.
static const char *const topdown_names[] = {
	"topdown-retiring",  "topdown-bad-spec",      "topdown-fe-bound",  "topdown-be-bound",
	"topdown-heavy-ops", "topdown-br-mispredict", "topdown-fetch-lat", "topdown-mem-bound",
};

static const struct named_event {
	enum cy_uarch first, last;
	const char *name, *terms;
} named_events[] = {
	{ CY_UARCH_NEHALEM, CY_UARCH_WESTMERE, "mem-loads", "event=0x0b,umask=0x10,ldlat=3" },
	{ CY_UARCH_SANDY_BRIDGE, CY_UARCH_SKYLAKE, "mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ CY_UARCH_ICE_LAKE, CY_UARCH_REDWOOD_COVE, "mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "mem-loads", "event=0xd0,umask=0x5,ldlat=3" },
	{ CY_UARCH_GOLDEN_COVE, CY_UARCH_REDWOOD_COVE, "mem-loads-aux", "event=0x03,umask=0x82" },
	{ CY_UARCH_SANDY_BRIDGE, CY_UARCH_IVY_BRIDGE, "mem-stores", "event=0xcd,umask=0x2" },
	{ CY_UARCH_HASWELL, CY_UARCH_SKYLAKE, "mem-stores", "event=0xd0,umask=0x82" },
	{ CY_UARCH_ICE_LAKE, CY_UARCH_ICE_LAKE, "mem-stores", "event=0xd0,umask=0x82" },
	{ CY_UARCH_GOLDEN_COVE, CY_UARCH_REDWOOD_COVE, "mem-stores", "event=0xcd,umask=0x2" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "mem-stores", "event=0xd0,umask=0x6" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "topdown-retiring", "event=0xc2" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "topdown-bad-spec", "event=0x73" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "topdown-fe-bound", "event=0x71" },
	{ CY_UARCH_GRACEMONT, CY_UARCH_GRACEMONT, "topdown-be-bound", "event=0x74" },
};

static const struct named_event tsx_events[] = {
	{ .name = "cycles-t", "event=0x3c,in_tx=1" },
	{ .name = "cycles-ct", "event=0x3c,in_tx=1,in_tx_cp=1" },
	{ .name = "tx-start", "event=0xc9,umask=0x1" },
	{ .name = "tx-commit", "event=0xc9,umask=0x2" },
	{ .name = "tx-abort", "event=0xc9,umask=0x4" },
};

static struct cy_error *make_up_terms(const struct cy_core *core, struct cy_pmu *pmu)
{
	pmu->terms = (struct cy_pmu_terms){ other_terms, CY_COUNT(other_terms) };
	if (!core->terms)
		return NULL;
	struct cy_pmu_term *terms =
		CY_ARENA_NEW(pmu->arena, struct cy_pmu_term, CY_COUNT(x86_terms));
	CY_TRY_ALLOC(terms);
	size_t count = 0;
	for (size_t i = 0; i < CY_COUNT(x86_terms); i++) {
		if (x86_terms[i].needs & ~core->terms)
			continue;
		count -= count && strcmp(terms[count - 1].name, x86_terms[i].term.name) == 0;
		terms[count++] = x86_terms[i].term;
	}
	pmu->terms = (struct cy_pmu_terms){ terms, count };
	return NULL;
}

static bool add_event(struct cy_pmu_event_vec *events, const char *name, const char *terms)
{
	return terms &&
	       cy_pmu_event_vec_push(events, (struct cy_pmu_event){ name, terms, .scale = 1 });
}

static struct cy_error *make_up_events(const struct cy_core *core, struct cy_pmu *pmu)
{
	CY_SCOPED(cy_pmu_event_vec) events = { 0 };
	for (size_t i = 0; i < CY_COUNT(named_events); i++) {
		const struct named_event *event = &named_events[i];
		if (core->uarch >= event->first && core->uarch <= event->last)
			CY_TRY_ALLOC(add_event(&events, event->name, event->terms));
	}
	for (size_t i = 0; i < CY_COUNT(tsx_events) && core->terms & CY_TERMS_TSX; i++)
		CY_TRY_ALLOC(add_event(&events, tsx_events[i].name, tsx_events[i].terms));
	if (core->metrics)
		CY_TRY_ALLOC(add_event(&events, "slots", "event=0x00,umask=0x4"));
	for (unsigned i = 0; i < CY_MIN(core->metrics, CY_COUNT(topdown_names)); i++)
		CY_TRY_ALLOC(add_event(&events, topdown_names[i],
				       cy_arena_printf(pmu->arena, "event=0x00,umask=0x8%u", i)));
	pmu->event_count = events.count;
	if (events.count)
		CY_TRY_ALLOC(pmu->events = cy_arena_copy(pmu->arena, events.items,
							 events.count * sizeof(*events.items)));
	return NULL;
}

static struct cy_error *add_core(struct cy_pmu_vec *pmus, const struct cy_core *core,
				 struct cy_pmu pmu)
{
	pmu.is_core = true;
	CY_TRY(make_up_terms(core, &pmu));
	CY_TRY(make_up_events(core, &pmu));
	CY_TRY_ALLOC(cy_pmu_vec_push(pmus, pmu));
	return NULL;
}

struct cy_error *cy_make_up_pmus(struct cy_arena *arena, const struct cy_model *model,
				 struct cy_pmu_vec *pmus)
{
	const char *name = model->small_core ? "cpu_core" : "cpu";
	CY_TRY(add_core(pmus, model->core, (struct cy_pmu){ name, PERF_TYPE_RAW, .arena = arena }));
	if (model->small_core)
		CY_TRY(add_core(pmus, model->small_core,
				(struct cy_pmu){ "cpu_atom", SMALL_CORE_TYPE, .arena = arena }));
	struct cy_pmu msr = { "msr", MSR_TYPE, .terms = { msr_terms, CY_COUNT(msr_terms) },
			      .events = msr_events, .event_count = CY_COUNT(msr_events) };
	if (model->core->terms)
		CY_TRY_ALLOC(cy_pmu_vec_push(pmus, msr));
	return NULL;
}
