#include "events/memory.h"

#include <inttypes.h>

enum {
	BOTH = CY_LOADS | CY_STORES,
	USUAL_LATENCY = 30,
	LEAST_IBS_LATENCY = 128,
	GREATEST_IBS_LATENCY = 2048,
};

struct row {
	const char *tag;
	unsigned operations;
	bool (*is_on)(const struct cy_pmu *pmu);
	// Writes the event as -e takes it.
	struct cy_error *(*spell)(struct cy_out *out, const struct row *row,
				  const struct cy_pmu *pmu,
				  const struct cy_memory_request *request);
};

static bool lists(const struct cy_pmu *pmu, const char *name)
{
	struct cy_pmu_event event;
	return cy_pmu_find_event(pmu, cy_text_of(name), &event);
}

static bool has_pebs(const struct cy_pmu *pmu)
{
	return pmu->is_core && cy_pmu_capability(pmu, "max_precise", 1);
}

static bool has_pebs_loads(const struct cy_pmu *pmu)
{
	return has_pebs(pmu) && lists(pmu, "mem-loads");
}

static bool has_pebs_stores(const struct cy_pmu *pmu)
{
	return has_pebs(pmu) && lists(pmu, "mem-stores");
}

static bool is_ibs_op(const struct cy_pmu *pmu)
{
	return strcmp(pmu->name, "ibs_op") == 0;
}

static uint64_t latency_of(const struct cy_memory_request *request)
{
	return request->has_latency ? request->latency : USUAL_LATENCY;
}

static struct cy_error *spell_pebs(struct cy_out *out, const struct row *row,
				   const struct cy_pmu *pmu,
				   const struct cy_memory_request *request)
{
	const char *name = pmu->name;
	if (row->operations == CY_STORES)
		cy_out_printf(out, "%s/mem-stores/P", name);
	else if (lists(pmu,
		       "mem-loads-aux")) // such cores tell a data source only under this leader
		cy_out_printf(out, "{%s/mem-loads-aux/,%s/mem-loads,ldlat=%" PRIu64 "/}:P", name,
			      name, latency_of(request));
	else
		cy_out_printf(out, "%s/mem-loads,ldlat=%" PRIu64 "/P", name, latency_of(request));
	return NULL;
}

static struct cy_error *spell_ibs(struct cy_out *out, const struct row *row,
				  const struct cy_pmu *pmu, const struct cy_memory_request *request)
{
	if (!request->latency) {
		cy_out_printf(out, "%s//", pmu->name);
		return NULL;
	}
	if (cy_pmu_capability(pmu, "ldlat", 0) != 1)
		return cy_error_advise(
			cy_error_new("this processor or kernel cannot filter IBS by latency"),
			"leave out --ldlat");
	if (request->latency < LEAST_IBS_LATENCY || request->latency > GREATEST_IBS_LATENCY)
		return cy_error_usage("IBS takes a latency from %d to %d cycles, or 0 for all",
				      LEAST_IBS_LATENCY, GREATEST_IBS_LATENCY);
	cy_out_printf(out, "%s/ldlat=%" PRIu64 "/", pmu->name, request->latency);
	return NULL;
}

static struct cy_error *spell_spe(struct cy_out *out, const struct row *row,
				  const struct cy_pmu *pmu, const struct cy_memory_request *request)
{
	cy_out_printf(out, "%s/ts_enable=1%s%s%s", pmu->name,
		      request->physical_hidden ? "" : ",pa_enable=1",
		      row->operations & CY_LOADS ? ",load_filter=1" : "",
		      row->operations & CY_STORES ? ",store_filter=1" : "");
	if (row->operations & CY_LOADS)
		cy_out_printf(out, ",min_latency=%" PRIu64, latency_of(request));
	cy_out_char(out, '/');
	return NULL;
}

static const struct row rows[] = {
	{ "ldlat-loads", CY_LOADS, has_pebs_loads, spell_pebs },
	{ "ldlat-stores", CY_STORES, has_pebs_stores, spell_pebs },
	{ "mem-ldst", BOTH, is_ibs_op, spell_ibs },
	{ "spe-load", CY_LOADS, cy_pmu_is_spe, spell_spe },
	{ "spe-store", CY_STORES, cy_pmu_is_spe, spell_spe },
	{ "spe-ldst", BOTH, cy_pmu_is_spe, spell_spe },
};

// Those of the table that this machine has.
struct offer {
	const struct cy_pmu_vec *pmus;
	const struct row *items[CY_COUNT(rows)];
	size_t count;
};

static const char *what_is_lacking(enum cy_cpu_vendor vendor)
{
	if (vendor == CY_VENDOR_ARM)
		return "there is no arm_spe_0: SPE needs a core that has it, firmware that describes "
		       "it, the module arm_spe_pmu, and on some cores kpti=off";
	if (!cy_has_hardware_counters())
		return "this machine exposes no hardware counters, as is usual for a virtual one; "
		       "PEBS and IBS mostly need bare metal";
	if (vendor == CY_VENDOR_AMD || vendor == CY_VENDOR_HYGON)
		return "there is no ibs_op: the firmware may have turned IBS off, and hypervisors "
		       "hide it";
	return "no core PMU has a precise mem-loads: hypervisors hide PEBS, and a kernel older than "
	       "the processor does not know it";
}

static struct cy_error *find_offer(struct cy_event_context *context, struct offer *ret)
{
	struct cy_pmu_vec *pmus;
	CY_TRY(cy_event_context_pmus(context, &pmus));
	*ret = (struct offer){ pmus };
	for (const struct row *row = rows; row < rows + CY_COUNT(rows); row++) {
		bool found = false;
		CY_FOR_EACH(pmu, pmus)
			found = found || row->is_on(pmu);
		if (found)
			ret->items[ret->count++] = row;
	}
	if (ret->count)
		return NULL;
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(context, &id));
	return cy_error_advise(
		cy_error_new("no PMU supports the memory events"),
		"%s\n'cyclops record -e page-faults -d' gives data addresses anywhere",
		what_is_lacking(id->vendor));
}

// Once for each PMU that has it, with commas between.
static struct cy_error *spell_everywhere(struct cy_out *out, const struct row *row,
					 const struct offer *offer,
					 const struct cy_memory_request *request)
{
	const char *separator = "";
	CY_FOR_EACH(pmu, offer->pmus) {
		if (!row->is_on(pmu))
			continue;
		cy_out_string(out, separator);
		CY_TRY(row->spell(out, row, pmu, request));
		separator = ",";
	}
	return NULL;
}

static struct cy_error *add_tag(const struct offer *offer, struct cy_text tag, unsigned *operations)
{
	CY_FOR_EACH(row, offer) {
		if (cy_text_is_nocase(tag, (*row)->tag)) {
			*operations |= (*row)->operations;
			return NULL;
		}
	}
	return cy_error_advise(
		cy_error_usage("'%.*s' is not a memory event of this machine", CY_TEXT_ARGS(tag)),
		"-e list shows them");
}

static struct cy_error *find_operations(const struct offer *offer,
					const struct cy_memory_request *request, unsigned *ret)
{
	*ret = 0;
	CY_FOR_EACH(list, &request->tags)
		for (struct cy_text rest = cy_text_of(*list), tag;
		     cy_text_take_item(&rest, ',', &tag);)
			CY_TRY(add_tag(offer, tag, ret));
	*ret = *ret ?: request->operations ?: BOTH;
	return NULL;
}

// One event that does just what is wanted is best: a CPU has only one SPE unit. Failing that, all
// that do some of it.
static struct offer choose(const struct offer *offer, unsigned operations)
{
	struct offer chosen = { offer->pmus };
	CY_FOR_EACH(row, offer) {
		if ((*row)->operations == operations)
			return (struct offer){ offer->pmus, { *row }, 1 };
		if ((*row)->operations & operations)
			chosen.items[chosen.count++] = *row;
	}
	return chosen;
}

struct cy_error *cy_add_memory_events(struct cy_event_list *list, struct cy_event_context *context,
				      const struct cy_memory_request *request, bool *has_weights)
{
	struct offer offer;
	unsigned wanted, sampled = 0;
	CY_TRY(find_offer(context, &offer));
	CY_TRY(find_operations(&offer, request, &wanted));
	struct offer chosen = choose(&offer, wanted);
	if (!chosen.count)
		return cy_error_new("this processor cannot sample %s",
				    wanted == CY_LOADS ? "loads" : "stores");
	CY_FOR_EACH(row, &chosen) {
		CY_SCOPED(cy_out) text;
		cy_out_init_memory(&text);
		CY_TRY(spell_everywhere(&text, *row, &offer, request));
		const char *kept = cy_arena_strdup(&list->arena, cy_out_contents(&text).start);
		CY_TRY_ALLOC(kept && !text.errnum);
		CY_TRY(cy_event_list_parse(list, context, kept));
		sampled |= (*row)->operations;
	}
	if (sampled != wanted)
		cy_warn(context->warnings, "this processor samples %s",
			sampled == BOTH	      ? "loads and stores only together"
			: sampled == CY_LOADS ? "no stores"
					      : "no loads");
	if (request->operations && request->operations != wanted)
		cy_warn(context->warnings, "--type has no effect: -e chooses the accesses");
	if (request->has_latency && !(sampled & CY_LOADS))
		cy_warn(context->warnings, "--ldlat has no effect: only stores are sampled");
	*has_weights = sampled & CY_LOADS;
	return NULL;
}

struct cy_error *cy_list_memory_events(struct cy_out *out, struct cy_event_context *context,
				       const struct cy_memory_request *request)
{
	struct offer offer;
	CY_TRY(find_offer(context, &offer));
	CY_FOR_EACH(row, &offer) {
		cy_out_printf(out, "%-13s: available, as ", (*row)->tag);
		CY_TRY(spell_everywhere(out, *row, &offer, request));
		cy_out_char(out, '\n');
	}
	return NULL;
}
