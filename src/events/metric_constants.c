// What formulas ask about the machine. Each answer is sought only when it is asked for.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "events/metric_compiler.h"
#include "machine/cpu_id.h"
#include "machine/models.h"
#include "machine/sysfs.h"
#include "machine/topology.h"

static double known(double number)
{
	return number > 0 ? number : NAN;
}

// A domain is counted at the first of its CPUs.
static unsigned count_domains(const struct cy_topology *topology, enum cy_domain_level level)
{
	unsigned count = 0;
	CY_FOR_EACH(cpu, &topology->online) {
		if ((size_t)*cpu >= topology->cpus.count)
			continue;
		const char *members = topology->cpus.items[*cpu].domains[level].cpus;
		count += members && strtol(members, NULL, 10) == *cpu;
	}
	return count;
}

static const struct cy_metric_machine *with_topology(struct cy_metric_compiler *compiler)
{
	struct cy_metric_machine *machine = &compiler->machine;
	if (!machine->this_host || machine->cpus)
		return machine;
	CY_SCOPED(cy_topology) topology = { 0 };
	CY_AUTO(cy_error) *err = cy_topology_init(&topology);
	if (err)
		return machine;
	machine->cpus = (unsigned)topology.online.count;
	machine->cores = count_domains(&topology, CY_DOMAIN_CORE);
	machine->packages = count_domains(&topology, CY_DOMAIN_SOCKET);
	machine->dies = count_domains(&topology, CY_DOMAIN_DIE);
	machine->dies = CY_MAX(machine->dies, machine->packages);
	return machine;
}

static double cpus_online(struct cy_metric_compiler *compiler)
{
	return known(with_topology(compiler)->cpus);
}

static double cores(struct cy_metric_compiler *compiler)
{
	return known(with_topology(compiler)->cores);
}

static double dies(struct cy_metric_compiler *compiler)
{
	return known(with_topology(compiler)->dies);
}

static double packages(struct cy_metric_compiler *compiler)
{
	return known(with_topology(compiler)->packages);
}

static double smt_on(struct cy_metric_compiler *compiler)
{
	if (!compiler->machine.this_host)
		return compiler->machine.smt;
	int64_t active;
	if (cy_read_integer(&active, "%s/devices/system/cpu/smt/active", cy_sysfs()))
		return active != 0;
	return cpus_online(compiler) > cores(compiler);
}

static double core_wide(struct cy_metric_compiler *compiler)
{
	return compiler->machine.core_wide || smt_on(compiler) == 0;
}

static double target_cpu(struct cy_metric_compiler *compiler)
{
	return compiler->machine.on_cpus;
}

static double has_pmem(struct cy_metric_compiler *compiler)
{
	char table[PATH_MAX];
	snprintf(table, sizeof(table), "%s/firmware/acpi/tables/NFIT", cy_sysfs());
	return compiler->machine.this_host && access(table, F_OK) == 0;
}

// An Arm PMU says how wide its core is.
static double slots(struct cy_metric_compiler *compiler)
{
	if (compiler->machine.slots)
		return compiler->machine.slots;
	struct cy_pmu_vec *pmus;
	CY_AUTO(cy_error) *err = cy_event_context_pmus(compiler->context, &pmus);
	bool can_ask = !err && pmus->count && !cy_event_context_is_foreign(compiler->context);
	uint64_t said = can_ask ? cy_pmu_capability(&pmus->items[0], "slots", 0) : 0;
	return known((double)(said ?: cy_event_context_model(compiler->context)->core->slots));
}

#ifdef __x86_64__
struct tsc_reading {
	uint64_t ticks;
	double seconds;
};

// Of a few tries, the one that was least disturbed.
static struct tsc_reading read_tsc(void)
{
	struct tsc_reading best = { 0 };
	uint64_t shortest = UINT64_MAX;
	for (int tries = 0; tries < 5; tries++) {
		struct timespec now;
		uint64_t before = __builtin_ia32_rdtsc();
		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		uint64_t span = __builtin_ia32_rdtsc() - before;
		if (span < shortest) {
			shortest = span;
			best.ticks = before + span / 2;
			best.seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
		}
	}
	return best;
}

// Timing it works everywhere; CPUID is silent on AMD, on older Intel and in most guests.
static double measure_tsc_hz(void)
{
	struct tsc_reading start = read_tsc();
	usleep(2000);
	struct tsc_reading end = read_tsc();
	return (double)(end.ticks - start.ticks) / (end.seconds - start.seconds);
}
#else
static double measure_tsc_hz(void)
{
	return 0;
}
#endif

static double tsc_hz(struct cy_metric_compiler *compiler)
{
	struct cy_metric_machine *machine = &compiler->machine;
	if (machine->this_host && machine->tsc_hz == 0)
		machine->tsc_hz = measure_tsc_hz();
	return known(machine->tsc_hz);
}

static const struct constant {
	const char *name;
	double (*get)(struct cy_metric_compiler *compiler); // NaN if it is not known
} constants[] = {
	{ "smt_on", smt_on },
	{ "core_wide", core_wide },
	{ "target_cpu", target_cpu },
	{ "num_cpus", cpus_online },
	{ "num_cpus_online", cpus_online },
	{ "num_cores", cores },
	{ "num_dies", dies },
	{ "num_packages", packages },
	{ "has_pmem", has_pmem },
	{ "slots", slots },
	{ "system_tsc_freq", tsc_hz },
};

struct cy_error *cy_metric_constant(struct cy_metric_compiler *compiler, const char *name,
				    double *ret)
{
	*ret = NAN;
	if (strcasecmp(name, "NA") == 0)
		return NULL;
	struct cy_suggestion suggestion = { .word = cy_text_of(name) };
	for (size_t i = 0; i < CY_COUNT(constants); i++) {
		if (strcasecmp(constants[i].name, name) != 0) {
			cy_suggestion_offer(&suggestion, constants[i].name);
			continue;
		}
		*ret = constants[i].get(compiler);
		// For another machine, the events can still be planned.
		if (isnan(*ret) && compiler->machine.this_host)
			return cy_error_new("this machine does not say what #%s is", name);
		return NULL;
	}
	return cy_suggestion_advise(&suggestion, "#",
				    cy_error_new("there is no constant #%s", name));
}

// On Arm, a MIDR also stands for the later variants and revisions of its part.
struct cy_error *cy_metric_is_cpu(struct cy_metric_compiler *compiler, const char *id, bool *ret)
{
	const struct cy_cpu_id *cpu;
	CY_TRY(cy_event_context_cpu_id(compiler->context, &cpu));
	CY_TRY(cy_cpu_id_match(cpu, cy_text_of(id), ret));
	uint64_t midr;
	if (*ret && cpu->vendor == CY_VENDOR_ARM && cy_text_to_number(cy_text_of(id), &midr))
		*ret = (cpu->midr & CY_MIDR_VERSION_BITS) >= (midr & CY_MIDR_VERSION_BITS);
	return NULL;
}
