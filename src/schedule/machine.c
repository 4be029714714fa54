#include "schedule/machine.h"

#include <fnmatch.h>

#include "base/shortage.h"
#include "events/vendor.h"
#include "machine/access.h"
#include "machine/cpuid.h"
#include "machine/sysfs.h"

static void ask_processor(struct cy_plan_machine *machine)
{
	const struct cy_model *model = machine->model;
	// A hybrid processor answers with what its kinds of core have in common.
	if (model->vendor == CY_VENDOR_INTEL && !model->small_core) {
		struct cy_cpuid pmu = cy_cpuid(0xa);
		machine->general =
			(unsigned)CY_MIN(cy_bits(pmu.eax, 8, 8), (uint64_t)CY_FIRST_FIXED);
		machine->fixed = (unsigned)cy_bits(pmu.edx, 0, 4);
	} else if (model->vendor == CY_VENDOR_AMD) {
		struct cy_cpuid pmu = cy_cpuid(0x80000022);
		machine->general = pmu.eax & 1 ? (unsigned)cy_bits(pmu.ebx, 0, 4) : 0;
	}
}

struct cy_error *cy_plan_machine_init(struct cy_plan_machine *machine,
				      struct cy_event_context *context)
{
	const struct cy_cpu_id *id;
	CY_TRY(cy_event_context_cpu_id(context, &id));
	*machine = (struct cy_plan_machine){ cy_model_find(id), .smt = true, .watchdog = true };
	if (cy_event_context_is_foreign(context))
		return NULL;

	// "off" means that the kernel parked the siblings, which gives their counters to nobody.
	CY_STACK_ARENA(arena);
	const char *smt = cy_read_setting(&arena, "%s/devices/system/cpu/smt/control", cy_sysfs());
	machine->smt = !smt || !cy_starts_with(smt, "not");
	int64_t watchdog;
	machine->watchdog =
		cy_read_integer(&watchdog, CY_KERNEL_SETTINGS "nmi_watchdog") && watchdog;
	if (!context->cpu && !getenv("PERF_CPUID"))
		ask_processor(machine);
	return NULL;
}

void cy_plan_machine_set_smt(struct cy_plan_machine *machine, bool smt)
{
	// The counters that this machine has now say nothing about it with SMT switched.
	if (smt != machine->smt && machine->model->core->general)
		machine->general = 0;
	machine->smt = smt;
}

struct cy_bank cy_core_bank(const struct cy_plan_machine *machine, const char *pmu_name)
{
	const struct cy_core *core = cy_model_core(machine->model, pmu_name);
	unsigned general = machine->smt ? core->general : core->general_without_smt;
	unsigned fixed = core->fixed;
	if (machine->general) {
		general = machine->general;
		fixed = machine->fixed;
	}
	struct cy_bank bank = { core, .smt = machine->smt };
	if (general)
		bank.counters = (CY_BIT(general) - 1) | (CY_FIXED(fixed) - CY_FIXED(0));
	if (bank.counters & CY_FIXED(3))
		bank.counters |= CY_METRIC(core->metrics) - CY_METRIC(0);
	return bank;
}

// The usual number of general counters. Where a vendor's list names an event's counters, it wins.
static const struct {
	const char *pattern;
	unsigned general;
} other_pmus[] = {
	{ "*free_running*", 0 }, { "uncore_cha_*", 4 }, { "uncore_imc_*", 4 },
	{ "uncore_upi_*", 4 },	 { "uncore_qpi_*", 4 }, { "uncore_m2m_*", 4 },
	{ "uncore_iio_*", 4 },	 { "uncore_ha_*", 4 },	{ "uncore_pcu*", 4 },
	{ "uncore_irp*", 2 },	 { "uncore_ubox", 2 },	{ "uncore_arb*", 2 },
	{ "amd_l3", 6 },	 { "amd_df", 4 },	{ "amd_umc_*", 4 },
};

struct cy_bank cy_bank_of(const struct cy_plan_machine *machine, const struct cy_pmu *pmu)
{
	if (pmu->is_core)
		return cy_core_bank(machine, pmu->name);
	for (size_t i = 0; i < CY_COUNT(other_pmus); i++)
		if (fnmatch(other_pmus[i].pattern, pmu->name, 0) == 0)
			return (struct cy_bank){ .counters = CY_BIT(other_pmus[i].general) - 1 };
	return (struct cy_bank){ 0 };
}

bool cy_watchdog_demand(const struct cy_plan_machine *machine, const struct cy_bank *bank,
			struct cy_demand *ret)
{
	if (!machine->watchdog || !bank->core)
		return false;
	*ret = (struct cy_demand){ .allowed = bank->counters & CY_ALL_GENERAL };
	struct cy_raw_code cycles;
	if (cy_core_generic_code(bank->core, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, &cycles))
		cy_constrain(bank, cycles, 0, ret);
	return ret->allowed;
}

// For a generic event that the table of models lacks. Intel counts the last-level cache and NUMA
// nodes with offcore events, whose masks are all different.
static void guess_generic_event(const struct cy_bank *bank, const struct cy_attr *attr,
				struct cy_assessment *result)
{
	uint64_t cache = cy_bits(attr->config, 0, 8);
	bool offcore = attr->type == PERF_TYPE_HW_CACHE && bank->core->offcore[0].code &&
		       (cache == PERF_COUNT_HW_CACHE_LL || cache == PERF_COUNT_HW_CACHE_NODE);
	struct cy_raw_code code = { offcore ? bank->core->offcore[0].code : 0 };
	result->verdict = cy_constrain(bank, code, attr->precise_ip, &result->demand);
	result->demand.value = ~attr->config;
	if (offcore)
		result->caveat =
			"the kernel's offcore masks for this CPU are not known, so each event is taken to have its own";
	else if (bank->core->terms & CY_TERMS_INTEL)
		result->caveat =
			"the kernel's encoding for this CPU is not known, so any general counter is assumed";
}

static void assess_core_event(const struct cy_bank *bank, const struct cy_attr *attr,
			      struct cy_assessment *result)
{
	enum cy_uarch uarch = bank->core->uarch;
	struct cy_raw_code code = { attr->config, attr->config1 };
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	if (is_generic && !cy_core_generic_code(bank->core, attr->type, attr->config, &code))
		guess_generic_event(bank, attr, result);
	else
		result->verdict = cy_constrain(bank, code, attr->precise_ip, &result->demand);
	if (!bank->counters)
		result->caveat = "this CPU's number of counters is not known";
	else if (uarch == CY_UARCH_INTEL || uarch == CY_UARCH_OTHER)
		result->caveat =
			"this CPU's constraints are not known, only its number of counters";
}

static void assess_other_event(const struct cy_bank *bank, const struct cy_event_spec *spec,
			       struct cy_assessment *result)
{
	enum {
		UNCORE_CLOCK = 0xff // with a umask, a free-running counter, which all may share
	};
	bool is_uncore = cy_starts_with(spec->pmu->name, "uncore_");
	cy_counters listed = spec->vendor_event ? spec->vendor_event->counters.general : 0;
	if (is_uncore && cy_bits(spec->attr.config, 0, 8) == UNCORE_CLOCK) {
		result->demand.allowed = spec->attr.config == UNCORE_CLOCK ? CY_FIXED(0) : 0;
		return;
	}
	result->demand.allowed = listed ? listed & CY_ALL_GENERAL : bank->counters;
	if (is_uncore && !result->demand.allowed)
		result->caveat = "this PMU's number of counters is not known";
}

struct cy_assessment cy_assess(const struct cy_plan_machine *machine,
			       const struct cy_event_spec *spec)
{
	struct cy_assessment result = { .demand.name = spec->name };
	struct cy_bank bank = cy_bank_of(machine, spec->pmu);
	if (bank.core)
		assess_core_event(&bank, &spec->attr, &result);
	else
		assess_other_event(&bank, spec, &result);
	return result;
}
