// Counters of the kernel's PMUs. Those of one PMU on one CPU form a group, which one call reads.
#include <errno.h>
#include <sys/syscall.h>

#include "base/ints.h"
#include "base/shortage.h"
#include "events/terms.h"
#include "machine/access.h"
#include "measure/times.h"
#include "power/source.h"

enum {
	LARGEST_GROUP = 16
};

static const struct {
	enum cy_power_kind kind;
	const char *pmu, *event;
} named_events[] = {
	{ CY_POWER_APERF, "msr", "aperf" },
	{ CY_POWER_MPERF, "msr", "mperf" },
	{ CY_POWER_SMI, "msr", "smi" },
	{ CY_POWER_CORE_C1, "cstate_core", "c1-residency" },
	{ CY_POWER_CORE_C3, "cstate_core", "c3-residency" },
	{ CY_POWER_CORE_C6, "cstate_core", "c6-residency" },
	{ CY_POWER_CORE_C7, "cstate_core", "c7-residency" },
	{ CY_POWER_MODULE_C6, "cstate_module", "c6-residency" },
	{ CY_POWER_PACKAGE_C2, "cstate_pkg", "c2-residency" },
	{ CY_POWER_PACKAGE_C3, "cstate_pkg", "c3-residency" },
	{ CY_POWER_PACKAGE_C6, "cstate_pkg", "c6-residency" },
	{ CY_POWER_PACKAGE_C7, "cstate_pkg", "c7-residency" },
	{ CY_POWER_PACKAGE_C8, "cstate_pkg", "c8-residency" },
	{ CY_POWER_PACKAGE_C9, "cstate_pkg", "c9-residency" },
	{ CY_POWER_PACKAGE_C10, "cstate_pkg", "c10-residency" },
	{ CY_POWER_CORE_ENERGY, "power_core", "energy-core" },
	{ CY_POWER_PACKAGE_ENERGY, "power", "energy-pkg" },
	{ CY_POWER_CORES_ENERGY, "power", "energy-cores" },
	{ CY_POWER_GFX_ENERGY, "power", "energy-gpu" },
	{ CY_POWER_DRAM_ENERGY, "power", "energy-ram" },
	{ CY_POWER_PLATFORM_ENERGY, "power", "energy-psys" },
};

static const struct {
	enum cy_power_kind kind;
	const char *source;
	uint64_t generic; // the L2 events have none: their codes depend on the core
} core_events[] = {
	{ CY_POWER_INSTRUCTIONS, "perf instructions", PERF_COUNT_HW_INSTRUCTIONS },
	{ CY_POWER_LLC_REFERENCES, "perf cache-references", PERF_COUNT_HW_CACHE_REFERENCES },
	{ CY_POWER_LLC_MISSES, "perf cache-misses", PERF_COUNT_HW_CACHE_MISSES },
	{ CY_POWER_L2_REFERENCES, "perf raw event for L2 requests" },
	{ CY_POWER_L2_HITS, "perf raw event for L2 hits" },
};

static bool serves(const struct cy_pmu *pmu, int cpu)
{
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	if (pmu->cpus)
		cy_error_destroy(cy_parse_cpu_list(cy_text_of(pmu->cpus), &cpus));
	return !pmu->cpus || cy_ints_contain(&cpus, cpu);
}

static const struct cy_pmu *core_pmu_of(const struct cy_power_meter *meter, int cpu)
{
	CY_FOR_EACH(pmu, &meter->pmus)
		if (pmu->is_core && serves(pmu, cpu))
			return pmu;
	return NULL;
}

// Fills in the event, and returns its PMU; null if that CPU has no such event.
static const struct cy_pmu *encode(const struct cy_power_meter *meter, size_t counter,
				   const struct cy_power_route *route, int cpu,
				   struct cy_attr *attr)
{
	const uint64_t *configs = route->perf.configs;
	const struct cy_pmu *pmu = route->perf.pmu ?: core_pmu_of(meter, cpu);
	if (!pmu || (pmu->is_core && !serves(pmu, cpu)))
		return NULL;
	*attr = (struct cy_attr){
		.type = pmu->type,
		.config = configs[0],
		.config1 = configs[1],
		.config2 = configs[2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	attr->size = cy_attr_smallest_size(attr);
	if (route->perf.pmu)
		return pmu;
	if (counter == CY_POWER_L2_REFERENCES || counter == CY_POWER_L2_HITS) {
		const struct cy_core *core = cy_model_core(meter->model, pmu->name);
		attr->config = counter == CY_POWER_L2_HITS ? core->l2_hits : core->l2_requests;
		return attr->config ? pmu : NULL;
	}
	attr->type = PERF_TYPE_HARDWARE;
	if (cy_starts_with(pmu->name, "cpu_")) // a hybrid processor must be told which PMU
		attr->config |= (uint64_t)pmu->type << 32;
	return pmu;
}

static int open_event(const struct cy_attr *attr, int cpu, int group)
{
	return (int)syscall(SYS_perf_event_open, attr, -1, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

static struct cy_error *explain(const struct cy_attr *attr, int errnum)
{
	struct cy_access access = cy_access_of_this_process();
	return cy_access_explain(&access, attr, -1, errnum);
}

// Joins the latest group of its PMU on its CPU, if there is one and it has room.
static bool join_group(struct cy_power_meter *meter, struct cy_power_tap *tap,
		       const struct cy_attr *attr, int cpu)
{
	for (struct cy_power_tap *leader = tap; leader > meter->taps.items;) {
		if ((--leader)->cpu != tap->cpu)
			break;
		if (!leader->perf.leads || leader->perf.pmu_type != tap->perf.pmu_type)
			continue;
		struct cy_power_tap *last = leader;
		size_t size = 1;
		for (; last->perf.next; size++)
			last = last->perf.next;
		if (size < LARGEST_GROUP && (tap->fd = open_event(attr, cpu, leader->fd)) >= 0)
			last->perf.next = tap;
		break;
	}
	return tap->fd >= 0;
}

static struct cy_error *open_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	int cpu = meter->description.cpus.items[tap->cpu].number;
	struct cy_attr attr;
	const struct cy_pmu *pmu =
		encode(meter, tap->counter, &meter->routes.items[tap->counter], cpu, &attr);
	tap->unused = !pmu;
	if (!pmu)
		return NULL;
	tap->perf.pmu_type = pmu->type;
	if (join_group(meter, tap, &attr, cpu))
		return NULL;
	tap->fd = open_event(&attr, cpu, -1);
	tap->perf.leads = tap->fd >= 0;
	tap->unused = tap->fd < 0;
	// ENODEV: the CPU has just gone offline, which the first pass will notice.
	return tap->unused && errno != ENODEV ? explain(&attr, errno) : NULL;
}

static enum cy_tap_outcome read_tap(CY_MAYBE_UNUSED struct cy_power_meter *meter,
				    struct cy_power_tap *tap)
{
	if (!tap->perf.leads) // its leader came before it
		return tap->perf.starved ? CY_TAP_FAILED : CY_TAP_READ;
	struct {
		uint64_t size, enabled, running, counts[LARGEST_GROUP];
	} group;
	if (read(tap->fd, &group, sizeof(group)) <= 0)
		return CY_TAP_DEAD;
	uint64_t enabled = group.enabled - tap->perf.enabled;
	uint64_t running = group.running - tap->perf.running;
	tap->perf.enabled = group.enabled;
	tap->perf.running = group.running;
	size_t index = 0;
	for (struct cy_power_tap *member = tap; member; member = member->perf.next, index++) {
		if (index == group.size) // the kernel breaks up the groups of an offline CPU
			return CY_TAP_DEAD;
		uint64_t growth = group.counts[index] - member->perf.count;
		if (running && running < enabled) // it shared the hardware with another program
			growth = (uint64_t)((double)growth * (double)enabled / (double)running);
		member->perf.count = group.counts[index];
		member->perf.starved = tap->perf.read_at && enabled && !running;
		member->raw += growth;
	}
	// Its clock stops for good when its CPU goes offline, even if that is back by now.
	uint64_t now = cy_now(), before = tap->perf.read_at;
	tap->perf.read_at = now;
	bool stopped = before && now - before > enabled + enabled / 8 + CY_NS_PER_SECOND / 4;
	return stopped ? CY_TAP_DEAD : tap->perf.starved ? CY_TAP_FAILED : CY_TAP_READ;
}

static const struct cy_power_source source = { true, open_tap, NULL, read_tap };

static bool decline_with(struct cy_power_meter *meter, size_t counter, struct cy_error *err)
{
	cy_power_decline(meter, counter, CY_POWER_TEXT(meter, "%s", err->message),
			 err->advice ? CY_POWER_TEXT(meter, "%s", err->advice) : NULL);
	meter->out_of_memory |= !!cy_only_shortage(err);
	return false;
}

// Tries the event on the first CPU that should have it.
static bool offer(struct cy_power_meter *meter, size_t counter, struct cy_power_route route,
		  const char *name, double scale)
{
	CY_FOR_EACH(cpu, &meter->description.cpus) {
		struct cy_attr attr;
		if (!encode(meter, counter, &route, cpu->number, &attr))
			continue;
		CY_AUTO_CLOSE int fd = open_event(&attr, cpu->number, -1);
		if (fd < 0)
			return decline_with(meter, counter, explain(&attr, errno));
		cy_power_claim(meter, counter, route, name, scale);
		return true;
	}
	return cy_power_decline(meter, counter,
				core_pmu_of(meter, cy_power_first_cpu(meter))
					? "no such event is known for this processor"
					: "this machine exposes no hardware counters",
				NULL);
}

static bool is_allowed(struct cy_power_meter *meter, size_t counter)
{
	return !meter->no_perf ||
	       cy_power_decline(meter, counter, "--no-perf was given", "leave out --no-perf");
}

static struct cy_pmu *find_pmu(struct cy_power_meter *meter, const char *name)
{
	CY_FOR_EACH(pmu, &meter->pmus)
		if (strcmp(pmu->name, name) == 0)
			return pmu;
	return NULL;
}

bool cy_power_offer_event(struct cy_power_meter *meter, size_t counter, const char *pmu_name,
			  const char *event_name)
{
	if (!is_allowed(meter, counter))
		return false;
	const char *name = CY_POWER_TEXT(meter, "perf %s/%s/", pmu_name, event_name);
	struct cy_event_spec spec = { .written = name, .pmu = find_pmu(meter, pmu_name) };
	struct cy_pmu_event event;
	if (!spec.pmu || !cy_pmu_find_event(spec.pmu, cy_text_of(event_name), &event))
		return cy_power_decline(
			meter, counter,
			CY_POWER_TEXT(meter, "perf has no event %s/%s/", pmu_name, event_name),
			NULL);
	struct cy_error *err =
		cy_apply_terms(&spec, event.terms, "", &(struct cy_written_term_vec){ 0 },
			       &meter->description.arena);
	if (err)
		return decline_with(meter, counter, err);
	struct cy_power_route route = { &source, .perf.pmu = spec.pmu };
	memcpy(route.perf.configs, cy_configs_of(&spec.attr).words, sizeof(route.perf.configs));
	return offer(meter, counter, route, name, event.scale);
}

void cy_power_probe_perf(struct cy_power_meter *meter)
{
	if (!meter->no_perf) // a kernel without perf events has no PMUs to list
		meter->out_of_memory |=
			!!cy_only_shortage(cy_list_pmus(&meter->description.arena, &meter->pmus));
	for (size_t i = 0; i < CY_COUNT(named_events); i++)
		cy_power_offer_event(meter, named_events[i].kind, named_events[i].pmu,
				     named_events[i].event);
	for (size_t i = 0; i < CY_COUNT(core_events); i++) {
		struct cy_power_route route = { &source,
						.perf.configs = { core_events[i].generic } };
		if (is_allowed(meter, core_events[i].kind))
			offer(meter, core_events[i].kind, route, core_events[i].source, 1);
	}
	meter->out_of_memory |= !!cy_pmus_check_memory(&meter->pmus);
}
