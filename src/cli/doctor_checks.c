#include "cli/doctor_checks.h"

#include <errno.h>

#include "base/file.h"
#include "events/memory.h"
#include "events/tracepoints.h"
#include "events/vendor.h"
#include "machine/access.h"
#include "machine/kernel.h"
#include "measure/refusals.h"
#include "power/meter.h"

enum {
	TRIAL_PERIOD = 1000000,
	TRIAL_MICROSECONDS = 1000
};

// Events that are opened as a recording would open them, and closed again.
struct trial {
	bool whole_cpus; // or else this process
	struct cy_attr sampling;
	struct cy_event_list events;
	struct cy_target target;
	struct cy_counter *counters; // one for each event
};

static void trial_deinit(struct trial *trial)
{
	for (size_t i = 0; trial->counters && i < trial->events.specs.count; i++)
		cy_counter_deinit(&trial->counters[i]);
	cy_target_deinit(&trial->target);
	cy_event_list_deinit(&trial->events);
}

static struct cy_error *open_counter(struct trial *trial, struct cy_counter *counter)
{
	const struct cy_pmu *pmu = counter->spec.pmu;
	CY_SCOPED(cy_int_vec) served = { 0 };
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	CY_TRY(cy_parse_cpu_list(cy_text_of(pmu->cpus ?: ""), &served));
	CY_TRY(cy_target_cpus_for(&trial->target, &served, pmu->is_core, &cpus));
	if (!cpus.count)
		return NULL;
	struct cy_error *err = cy_counter_open(counter, &trial->target, &cpus);
	return err ? cy_error_first(cy_explain_sampling_refusal(counter), err) : NULL;
}

static struct cy_error *open_events(struct trial *trial)
{
	const struct cy_event_spec_vec *specs = &trial->events.specs;
	struct cy_target_request request = { .all_cpus = trial->whole_cpus };
	CY_TRY(cy_target_init(&trial->target, &request, getpid()));
	CY_TRY_ALLOC(trial->counters =
			     CY_ARENA_NEW(&trial->events.arena, struct cy_counter, specs->count));
	for (size_t i = 0; i < specs->count; i++) {
		struct cy_counter *counter = &trial->counters[i];
		counter->spec = specs->items[i];
		if (counter->spec.leader != i)
			counter->leader = &trial->counters[counter->spec.leader];
		counter->spec.attr.sample_type = trial->sampling.sample_type;
		counter->spec.attr.branch_sample_type = trial->sampling.branch_sample_type;
		counter->spec.attr.sample_period = trial->sampling.sample_type ? TRIAL_PERIOD : 0;
		CY_TRY(open_counter(trial, counter));
	}
	return NULL;
}

static struct cy_error *try_event(struct cy_examination *examination, struct trial *trial,
				  const char *event)
{
	return cy_event_list_parse(&trial->events, &examination->context, event)
		       ?: open_events(trial);
}

static struct cy_error *probe_sampling(struct cy_examination *examination)
{
	CY_SCOPED(trial) trial = { .sampling.sample_type = PERF_SAMPLE_IP };
	return try_event(examination, &trial, "cpu-clock:u");
}

static struct cy_error *probe_kernel(struct cy_examination *examination)
{
	CY_SCOPED(trial) trial = { .sampling.sample_type = PERF_SAMPLE_IP };
	return try_event(examination, &trial, "cpu-clock:k");
}

static struct cy_error *probe_whole_cpus(struct cy_examination *examination)
{
	CY_SCOPED(trial) trial = { .whole_cpus = true };
	return try_event(examination, &trial, "cpu-clock");
}

// Some hypervisors offer counters that never move.
static bool counts_anything(const struct trial *trial)
{
	size_t count = trial->events.specs.count;
	for (size_t i = 0; i < count; i++)
		cy_counter_switch(&trial->counters[i], true);
	usleep(TRIAL_MICROSECONDS);
	for (size_t i = 0; i < count; i++) {
		CY_FOR_EACH(descriptor, &trial->counters[i].descriptors) {
			uint64_t value;
			if (read(descriptor->fd, &value, sizeof(value)) == sizeof(value) && value)
				return true;
		}
	}
	return false;
}

static struct cy_error *probe_counters(struct cy_examination *examination)
{
	struct cy_access access = cy_access_of_this_process();
	if (!access.has_hardware_counters)
		return cy_error_advise(
			cy_error_new("this machine exposes no hardware counters"),
			"none from inside; a virtual machine needs a virtual PMU (QEMU: -cpu host)");
	CY_SCOPED(trial) trial = { .whole_cpus = access.privileged || access.paranoid <= 0 };
	CY_TRY(try_event(examination, &trial, "cycles"));
	if (!counts_anything(&trial))
		return cy_error_new(
			"they open but stay at 0: a hypervisor or another program has them");
	return NULL;
}

static struct cy_error *need_counters(void)
{
	return cy_has_hardware_counters() ? NULL : cy_error_new("it needs hardware counters");
}

static struct cy_error *probe_memory(struct cy_examination *examination)
{
	struct cy_access access = cy_access_of_this_process();
	struct cy_memory_request request = { .physical_hidden =
						     !cy_access_sees_the_kernel(&access) };
	CY_SCOPED(trial) trial = { .sampling.sample_type =
					   PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC };
	bool has_weights;
	struct cy_error *err =
		cy_add_memory_events(&trial.events, &examination->context, &request, &has_weights);
	if (!err)
		return open_events(&trial);
	// Its advice starts with the cause, and no command helps.
	const char *cause = err->advice ?: err->message;
	struct cy_error *finding = cy_error_new("%.*s", (int)strcspn(cause, "\n"), cause);
	return cy_error_first(need_counters(), cy_error_first(finding, err));
}

static struct cy_error *probe_precise(struct cy_examination *examination)
{
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(&examination->context, &id));
	// Arm's counters take :p and skid all the same. Only SPE is precise there.
	if (id->vendor == CY_VENDOR_ARM)
		return probe_memory(examination);
	CY_SCOPED(trial) trial = { .sampling.sample_type = PERF_SAMPLE_IP };
	return need_counters() ?: try_event(examination, &trial, "cycles:p");
}

static struct cy_error *probe_branches(struct cy_examination *examination)
{
	CY_SCOPED(trial) trial = {
		.sampling.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.sampling.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
	};
	return need_counters() ?: try_event(examination, &trial, "cycles:u");
}

static struct cy_error *probe_tracepoints(struct cy_examination *examination)
{
	const char *folder;
	uint64_t id;
	struct cy_error *err = cy_tracefs(&folder) ?: cy_tracepoint_id("sched:sched_switch", &id);
	if (err && err->errnum == EACCES)
		return cy_error_advise(err, "sudo mount -o remount,mode=750,gid=%u %s", getgid(),
				       folder);
	CY_SCOPED(trial) trial = { 0 };
	return err ?: try_event(examination, &trial, "sched:sched_switch:k");
}

static struct cy_error *probe_meter(struct cy_examination *examination, enum cy_power_kind kind)
{
	CY_AUTO(cy_power_meter) *meter = NULL;
	CY_TRY(cy_power_meter_create(&(struct cy_power_request){ 0 }, &meter));
	const struct cy_power_counter *counter =
		&cy_power_meter_description(meter)->counters.items[kind];
	if (counter->source) {
		CY_TRY_ALLOC(examination->detail = cy_arena_printf(&examination->arena, "from %s",
								   counter->source));
		return NULL;
	}
	struct cy_error *err = cy_error_new("%s", counter->reason ?: "this machine has no source");
	return counter->remedy ? cy_error_advise(err, "%s", counter->remedy) : err;
}

static struct cy_error *probe_frequency(struct cy_examination *examination)
{
	return probe_meter(examination, CY_POWER_APERF);
}

static struct cy_error *probe_power(struct cy_examination *examination)
{
	return probe_meter(examination, CY_POWER_PACKAGE_ENERGY);
}

// The kernel shows addresses to all if kptr_restrict is 0 and perf_event_paranoid is at most 1, and
// to holders of CAP_SYSLOG unless kptr_restrict is 2.
static struct cy_error *probe_kernel_symbols(struct cy_examination *examination)
{
	bool found;
	CY_TRY(cy_kernel_find_text(&(struct cy_kernel_part){ 0 }, &found));
	if (found)
		return NULL;
	if (access("/proc/kallsyms", R_OK) != 0)
		return cy_error_system(errno, "/proc/kallsyms");
	int64_t restriction = 0;
	cy_read_integer(&restriction, CY_KERNEL_SETTINGS "kptr_restrict");
	bool paranoid = cy_access_of_this_process().paranoid > 1;
	if (!restriction && !paranoid)
		return cy_error_new("/proc/kallsyms does not say where the kernel is");
	struct cy_error *err = cy_error_new("/proc/kallsyms hides its addresses from this user");
	if (restriction > 1 && geteuid() == 0)
		return cy_error_advise(err, "sysctl kernel.kptr_restrict=1");
	return cy_error_advise(err, "sudo sysctl%s%s", restriction ? " kernel.kptr_restrict=0" : "",
			       paranoid ? " kernel.perf_event_paranoid=1" : "");
}

static struct cy_error *probe_event_list(struct cy_examination *examination)
{
	const struct cy_cpu_id *id;
	struct cy_vendor_list *list;
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_event_context_cpu_id(&examination->context, &id));
	CY_TRY(cy_event_context_vendor_list(&examination->context, &list));
	CY_TRY(cy_vendor_events(list, CY_VENDOR_CORE, &events));
	if (!events->count)
		return cy_error_advise(cy_error_new("no list is installed for %s", id->text), "%s",
				       id->vendor == CY_VENDOR_INTEL
					       ? "cyclops events fetch"
					       : "cyclops events import LINUX-SOURCE-TARBALL");
	CY_TRY_ALLOC(examination->detail =
			     cy_arena_printf(&examination->arena, "%zu core events for %s",
					     events->count, id->text));
	return NULL;
}

const struct cy_check cy_checks[] = {
	{ "sampling", "profile, record and stat on your own programs", probe_sampling },
	{ "kernel", "the time that they spend in the kernel", probe_kernel },
	{ "all-cpus", "-a, and top", probe_whole_cpus },
	{ "counters", "cycles, instructions, cache misses", probe_counters },
	{ "precise", "samples on the very instruction", probe_precise },
	{ "branches", "record -b", probe_branches },
	{ "memory", "mem and c2c", probe_memory },
	{ "tracepoints", "events such as sched:sched_switch", probe_tracepoints },
	{ "frequency", "turbostat's Busy% and Bzy_MHz", probe_frequency },
	{ "power", "turbostat's PkgWatt", probe_power },
	{ "kernel-symbols", "the names of the kernel's functions", probe_kernel_symbols },
	{ "event-lists", "the vendor's names of events, and metrics", probe_event_list },
	{ 0 },
};
