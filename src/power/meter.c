#include <fcntl.h>
#include <time.h>

#include "base/ints.h"
#include "machine/affinity.h"
#include "machine/sysfs.h"
#include "measure/allowances.h"
#include "measure/times.h"
#include "power/source.h"

// Neither the kernel's PMU nor the registers hide that some models count in steps.
static void apply_multiplier(struct cy_power_meter *meter)
{
	unsigned multiplier = meter->model->power->clock_multiplier ?: 1;
	cy_power_counter_at(meter, CY_POWER_APERF)->scale *= multiplier;
	cy_power_counter_at(meter, CY_POWER_MPERF)->scale *= multiplier;
}

static struct cy_error *probe(struct cy_power_meter *meter, const struct cy_power_request *request)
{
	struct cy_power_description *description = &meter->description;
	CY_TRY(cy_cpu_id_of_host(&description->id));
	meter->model = cy_model_find(&description->id);
	CY_TRY(cy_power_find_cpus(meter, request));
	cy_power_find_constants(meter, request->tj_max);
	CY_TRY(cy_power_description_add_fixed(description));
	CY_TRY_ALLOC(cy_power_route_vec_extend(&meter->routes, CY_POWER_FIXED_KINDS));

	cy_power_probe_tsc(meter);
	cy_power_probe_perf(meter);
	cy_power_probe_msrs(meter);
	cy_power_probe_powercap(meter);
	cy_power_probe_hwmon(meter);
	cy_power_probe_sysfs(meter);
	cy_power_probe_proc(meter);
	apply_multiplier(meter);
	CY_FOR_EACH(text, &request->added)
		CY_TRY(cy_power_add_counter(meter, *text));
	return meter->out_of_memory ? &cy_error_no_memory : NULL;
}

struct cy_error *cy_power_meter_create(const struct cy_power_request *request,
				       struct cy_power_meter **ret)
{
	CY_AUTO(cy_power_meter) *meter = calloc(1, sizeof(*meter));
	CY_TRY_ALLOC(meter);
	meter->no_msr = request->no_msr;
	meter->no_perf = request->no_perf;
	meter->online_fd = open(CY_POWER_TEXT(meter, "%s/devices/system/cpu/online", cy_sysfs()),
				O_RDONLY | O_CLOEXEC);
	cy_allow_more_files();
	CY_TRY(probe(meter, request));
	*ret = CY_STEAL(meter);
	return NULL;
}

void cy_power_meter_destroy(struct cy_power_meter *meter)
{
	if (!meter)
		return;
	CY_FOR_EACH(tap, &meter->taps)
		cy_close_at(&tap->fd);
	cy_close_at(&meter->online_fd);
	cy_power_close_msrs(meter);
	cy_power_close_proc(meter);
	cy_pmu_vec_deinit(&meter->pmus);
	cy_int_vec_deinit(&meter->online);
	cy_power_tap_vec_deinit(&meter->taps);
	cy_power_route_vec_deinit(&meter->routes);
	cy_power_description_deinit(&meter->description);
	free(meter);
}

struct cy_power_description *cy_power_meter_description(struct cy_power_meter *meter)
{
	return &meter->description;
}

static const struct cy_power_route *route_of(const struct cy_power_meter *meter,
					     const struct cy_power_tap *tap)
{
	return &meter->routes.items[tap->counter];
}

static struct cy_error *lay_taps(struct cy_power_meter *meter)
{
	const struct cy_power_description *description = &meter->description;
	for (size_t cpu = 0; cpu < description->cpus.count; cpu++) {
		for (size_t index = 0; index < description->counters.count; index++) {
			struct cy_power_counter *counter = cy_power_counter_at(meter, index);
			struct cy_power_tap tap = { cpu, index, .fd = -1 };
			counter->wanted &= cy_power_is_claimed(meter, index);
			if (counter->wanted && description->cpus.items[cpu].leads[counter->scope])
				CY_TRY_ALLOC(cy_power_tap_vec_push(&meter->taps, tap));
		}
	}
	return NULL;
}

struct cy_error *cy_power_meter_start(struct cy_power_meter *meter)
{
	CY_TRY(lay_taps(meter));
	CY_FOR_EACH(tap, &meter->taps) {
		const struct cy_power_source *source = route_of(meter, tap)->source;
		struct cy_error *err = source->open ? source->open(meter, tap) : NULL;
		if (err)
			return cy_error_wrap(err, "cannot read %s on CPU %d",
					     cy_power_counter_at(meter, tap->counter)->source,
					     meter->description.cpus.items[tap->cpu].number);
	}
	return NULL;
}

static enum cy_tap_outcome read_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	const struct cy_power_route *route = route_of(meter, tap);
	enum cy_tap_outcome outcome = tap->unused ? CY_TAP_FAILED : route->source->read(meter, tap);
	if (outcome == CY_TAP_READ) {
		tap->total +=
			tap->raw - tap->previous + (tap->raw < tap->previous ? route->wrap : 0);
		tap->previous = tap->raw;
	}
	return outcome;
}

static bool needs_polling(const struct cy_power_route *route)
{
	return route->fastest > 0;
}

// Lets each source that reads one file for all CPUs do so, once.
static void begin_pass(struct cy_power_meter *meter, bool polling)
{
	const struct cy_power_source *last = NULL;
	for (size_t index = 0; index < meter->routes.count; index++) {
		const struct cy_power_route *route = &meter->routes.items[index];
		if (!cy_power_counter_at(meter, index)->wanted || !route->source ||
		    !route->source->begin_pass || route->source == last ||
		    (polling && !needs_polling(route)))
			continue;
		last = route->source;
		last->begin_pass(meter);
	}
}

static void finish_reading(struct cy_power_reading *reading)
{
	struct timespec wall;
	clock_gettime(CLOCK_REALTIME, &wall);
	reading->took_ns = cy_now() - reading->time_ns;
	reading->wall_ns = (uint64_t)wall.tv_sec * CY_NS_PER_SECOND + (uint64_t)wall.tv_nsec;
}

// Reads the taps of one CPU, which start at index `first`, and returns the index after them.
static size_t read_cpu(struct cy_power_meter *meter, struct cy_tour *tour, size_t cpu, size_t first,
		       struct cy_power_snapshot *snapshot)
{
	struct cy_power_tap *taps = meter->taps.items;
	size_t end = first;
	bool must_visit = false;
	for (; end < meter->taps.count && taps[end].cpu == cpu; end++)
		must_visit |= route_of(meter, &taps[end])->source->on_its_cpu;
	if (must_visit)
		cy_tour_visit(tour, meter->description.cpus.items[cpu].number);

	struct cy_power_reading *reading = &snapshot->cpus[cpu];
	*reading = (struct cy_power_reading){ .time_ns = cy_now() };
	for (size_t i = first; i < end; i++) {
		enum cy_tap_outcome outcome = read_tap(meter, &taps[i]);
		reading->lost |= outcome == CY_TAP_DEAD;
		cy_power_unread(snapshot, cpu)[taps[i].counter] = outcome == CY_TAP_FAILED;
		cy_power_values(snapshot, cpu)[taps[i].counter] = taps[i].total;
	}
	finish_reading(reading);
	meter->stale |= reading->lost;
	return end;
}

static struct cy_error *notice_hotplug(struct cy_power_meter *meter,
				       struct cy_power_snapshot *snapshot)
{
	char list[16384];
	ssize_t length = pread(meter->online_fd, list, sizeof(list), 0);
	if (length <= 0)
		return NULL;
	CY_SCOPED(cy_int_vec) online = { 0 };
	CY_TRY(cy_parse_cpu_list(cy_text_trim((struct cy_text){ list, (size_t)length }), &online));
	if (online.count == meter->online.count &&
	    memcmp(online.items, meter->online.items, online.count * sizeof(int)) == 0)
		return NULL;
	meter->stale = true;
	for (size_t cpu = 0; cpu < snapshot->cpu_count; cpu++)
		snapshot->cpus[cpu].lost |=
			!cy_ints_contain(&online, meter->description.cpus.items[cpu].number);
	return NULL;
}

struct cy_error *cy_power_meter_read(struct cy_power_meter *meter,
				     struct cy_power_snapshot *snapshot)
{
	CY_SCOPED(cy_tour) tour = { 0 };
	snapshot->pass = (struct cy_power_reading){ .time_ns = cy_now() };
	begin_pass(meter, false);
	for (size_t cpu = 0, tap = 0; cpu < snapshot->cpu_count; cpu++)
		tap = read_cpu(meter, &tour, cpu, tap, snapshot);
	finish_reading(&snapshot->pass);
	return meter->out_of_memory ? &cy_error_no_memory : notice_hotplug(meter, snapshot);
}

bool cy_power_meter_is_stale(const struct cy_power_meter *meter)
{
	return meter->stale;
}

uint64_t cy_power_meter_patience_ns(const struct cy_power_meter *meter)
{
	const double a_day = 86400;
	double seconds = 0;
	for (size_t index = 0; index < meter->routes.count; index++) {
		const struct cy_power_route *route = &meter->routes.items[index];
		const struct cy_power_counter *counter = &meter->description.counters.items[index];
		if (!counter->wanted || !needs_polling(route))
			continue;
		double turn = (double)route->wrap * counter->scale / route->fastest;
		seconds = CY_MIN(turn, seconds > 0 ? seconds : a_day);
	}
	return seconds > 0 ? CY_MAX((uint64_t)(seconds * CY_NS_PER_SECOND), CY_NS_PER_MS) : 0;
}

void cy_power_meter_poll(struct cy_power_meter *meter)
{
	begin_pass(meter, true);
	CY_FOR_EACH(tap, &meter->taps)
		if (needs_polling(route_of(meter, tap)))
			read_tap(meter, tap);
}
