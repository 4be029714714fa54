#include "measure/refusals.h"

#include <errno.h>
#include <time.h>

#include "machine/access.h"
#include "measure/sampling.h"

static struct cy_error *explain_denial(const struct cy_event_spec *spec)
{
	struct cy_access access = cy_access_of_this_process();
	if (spec->attr.namespaces && !access.privileged)
		return cy_error_new("--namespaces needs root or CAP_PERFMON");
	if (cy_access_sees_the_kernel(&access))
		return NULL;
	if (spec->attr.sample_type & PERF_SAMPLE_PHYS_ADDR)
		return cy_access_too_paranoid(&access, "seeing physical addresses", 1);
	if (spec->attr.branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV))
		return cy_access_too_paranoid(&access, "seeing the kernel's branches", 1);
	return NULL;
}

static struct cy_error *explain_branches(const struct cy_event_spec *spec)
{
	bool call_stack = spec->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	if (cy_pmu_is_spe(spec->pmu))
		return cy_error_advise(cy_error_new("SPE takes no branch stacks"),
				       "give it branch_filter=1, and read it with --itrace=bl");
	if (!cy_has_hardware_counters())
		return cy_error_advise(
			cy_error_new("branch stacks need hardware counters, and this machine "
				     "exposes none, as is usual for a virtual one"),
			"they come from Intel's LBR, AMD's BRS or LBRv2, or Arm's BRBE; "
			"-g gives call stacks anywhere");
	if (!spec->pmu->is_core)
		return cy_error_advise(
			cy_error_new("only the processor's own counters have branch stacks"),
			"sample cycles or branches instead");
	if (!cy_pmu_capability(spec->pmu, "branches", 0))
		return cy_error_advise(cy_error_new("this processor or kernel records no branches"),
				       "that takes Intel's LBR, AMD's BRS or LBRv2, or Arm's BRBE, "
				       "which hypervisors often hide");
	return cy_error_advise(
		cy_error_new("this processor cannot record those branches with this event"),
		call_stack ? "only Intel's keep call stacks, from Haswell on; -g works anywhere"
			   : "try -b, which has no filter; AMD's BRS needs -e branch-brs and -c");
}

struct cy_error *cy_explain_sampling_refusal(const struct cy_counter *counter)
{
	const struct cy_event_spec *spec = &counter->spec;
	const struct cy_attr *attr = &spec->attr;
	if (counter->errnum == EACCES)
		return explain_denial(spec);
	if (counter->errnum == ENODATA)
		return cy_error_advise(
			cy_error_new("this processor samples loads only in a group that "
				     "mem-loads-aux leads"),
			"'cyclops mem record' makes that group");
	if (counter->errnum == EOVERFLOW && attr->sample_max_stack)
		return cy_error_new("%u frames are more than kernel.perf_event_max_stack allows",
				    attr->sample_max_stack);
	bool unsupported = counter->errnum == EOPNOTSUPP || counter->errnum == EINVAL;
	if (attr->branch_sample_type &&
	    (unsupported || (counter->absent && !cy_has_hardware_counters())))
		return explain_branches(spec);
	if (unsupported && (attr->sample_regs_user | attr->sample_regs_intr) & ~CY_HOST_REGISTERS)
		return cy_error_new("this event has only the general registers");
	if (unsupported && attr->use_clockid && spec->pmu->is_core &&
	    attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW)
		return cy_error_advise(
			cy_error_new("the processor's counters cannot read that clock"),
			"use -k monotonic or -k monotonic_raw");
	if (unsupported && cy_pmu_is_ibs(spec->pmu) && (attr->exclude_kernel || attr->exclude_user))
		return cy_error_advise(
			cy_error_new("this kernel's IBS cannot tell user code from the kernel's"),
			"sample both, as root; if that fails too, add -a");
	return NULL;
}
