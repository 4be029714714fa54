// Counters in model-specific registers, read through the kernel's msr driver.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "machine/cpuid.h"
#include "power/source.h"

enum {
	MSR_SMI_COUNT = 0x34,
	MSR_CSTATE_CONFIGURATION = 0xe2,
	MSR_MPERF = 0xe7,
	MSR_APERF = 0xe8,
	MSR_CORE_THERMAL_STATUS = 0x19c,
	MSR_PACKAGE_THERMAL_STATUS = 0x1b1,
	MSR_RAPL_UNITS = 0x606,
	MSR_PACKAGE_ENERGY = 0x611,
};

#define MSR_AMD_RAPL_UNITS 0xc0010299
#define MSR_AMD_CORE_ENERGY 0xc001029a
#define MSR_AMD_PACKAGE_ENERGY 0xc001029b

struct model_register {
	enum cy_power_kind kind;
	unsigned features; // the model must have all of them
	uint32_t address;
	unsigned package_state; // which the firmware's limit must allow
};

static const struct model_register residencies[] = {
	{ CY_POWER_CORE_C1, CY_HAS_CORE_C1, 0x660 },
	{ CY_POWER_CORE_C3, CY_HAS_CORE_C3, 0x3fc },
	{ CY_POWER_CORE_C6, CY_HAS_CORE_C6, 0x3fd },
	{ CY_POWER_CORE_C7, CY_HAS_CORE_C7, 0x3fe },
	{ CY_POWER_MODULE_C6, CY_HAS_MODULE_C6, 0x664 },
	{ CY_POWER_TOTAL_C0, CY_HAS_C0_COUNTERS, 0x658 },
	{ CY_POWER_ANY_C0, CY_HAS_C0_COUNTERS, 0x659 },
	{ CY_POWER_GFX_C0, CY_HAS_C0_COUNTERS, 0x65a },
	{ CY_POWER_CPU_GFX_C0, CY_HAS_C0_COUNTERS, 0x65b },
	{ CY_POWER_PACKAGE_C2, CY_HAS_PACKAGE_C2, 0x60d, 2 },
	{ CY_POWER_PACKAGE_C3, CY_HAS_PACKAGE_C3, 0x3f8, 3 },
	{ CY_POWER_PACKAGE_C6, CY_HAS_PACKAGE_C6, 0x3f9, 6 },
	{ CY_POWER_PACKAGE_C7, CY_HAS_PACKAGE_C7, 0x3fa, 7 },
	{ CY_POWER_PACKAGE_C8, CY_HAS_PACKAGE_C8, 0x630, 8 },
	{ CY_POWER_PACKAGE_C9, CY_HAS_PACKAGE_C9, 0x631, 9 },
	{ CY_POWER_PACKAGE_C10, CY_HAS_PACKAGE_C10, 0x632, 10 },
};

static const struct model_register intel_rapl[] = {
	{ CY_POWER_PACKAGE_ENERGY, CY_HAS_PACKAGE_ENERGY, MSR_PACKAGE_ENERGY },
	{ CY_POWER_CORES_ENERGY, CY_HAS_CORES_ENERGY, 0x639 },
	{ CY_POWER_GFX_ENERGY, CY_HAS_GFX_ENERGY, 0x641 },
	{ CY_POWER_DRAM_ENERGY, CY_HAS_DRAM_ENERGY, 0x619 },
	{ CY_POWER_PLATFORM_ENERGY, CY_HAS_PLATFORM_ENERGY, 0x64d },
	{ CY_POWER_PACKAGE_THROTTLED, CY_HAS_THROTTLED_TIME, 0x613 },
	{ CY_POWER_DRAM_THROTTLED, CY_HAS_THROTTLED_TIME | CY_HAS_DRAM_ENERGY, 0x61b },
};

// The descriptor, or -1 with errno set.
static int device_of(struct cy_power_meter *meter, int cpu)
{
	while (meter->msr_fds.count <= (size_t)cpu)
		if (!cy_int_vec_push(&meter->msr_fds, -1))
			return -1;
	int *fd = &meter->msr_fds.items[cpu];
	if (*fd < 0) {
		char path[32];
		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
		*fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	return *fd;
}

void cy_power_close_msrs(struct cy_power_meter *meter)
{
	CY_FOR_EACH(fd, &meter->msr_fds)
		cy_close_at(fd);
	cy_int_vec_deinit(&meter->msr_fds);
}

bool cy_power_meter_register(struct cy_power_meter *meter, int cpu, uint32_t address, uint64_t *ret)
{
	int fd = meter->no_msr ? -1 : device_of(meter, cpu);
	return fd >= 0 && pread(fd, ret, sizeof(*ret), address) == sizeof(*ret);
}

static struct cy_error *open_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	int cpu = meter->description.cpus.items[tap->cpu].number;
	tap->unused = device_of(meter, cpu) < 0;
	if (!tap->unused || errno == ENXIO || errno == ENOENT) // those two: it has gone offline
		return NULL;
	return cy_error_system(errno, "/dev/cpu/%d/msr", cpu);
}

static enum cy_tap_outcome read_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	const struct cy_power_route *route = &meter->routes.items[tap->counter];
	uint64_t value;
	if (!cy_power_meter_register(meter, meter->description.cpus.items[tap->cpu].number,
				     route->msr.address, &value))
		return errno == ENXIO ? CY_TAP_DEAD : CY_TAP_FAILED;
	tap->raw = cy_bits(value, route->msr.lowest, route->msr.width);
	return CY_TAP_READ;
}

static const struct cy_power_source source = { true, open_tap, NULL, read_tap };

static bool is_guest(void)
{
	return cy_cpuid(1).ecx & CY_BIT(31);
}

static bool has_device(struct cy_power_meter *meter, size_t counter)
{
	if (meter->no_msr)
		return cy_power_decline(meter, counter, "--no-msr was given", "leave out --no-msr");
	int cpu = cy_power_first_cpu(meter);
	if (device_of(meter, cpu) >= 0)
		return true;
	int errnum = errno;
	const char *remedy = errnum == EACCES || errnum == EPERM
				     ? "run as root"
				     : "sudo modprobe msr, and run as root";
	return cy_power_decline(
		meter, counter, CY_POWER_TEXT(meter, "/dev/cpu/%d/msr: %s", cpu, strerror(errnum)),
		is_guest() ? "measure on the host: a virtual machine rarely has it" : remedy);
}

bool cy_power_offer_register(struct cy_power_meter *meter, size_t counter, uint32_t address,
			     unsigned lowest, unsigned width)
{
	uint64_t value;
	if (cy_power_is_claimed(meter, counter) || !has_device(meter, counter))
		return false;
	if (!cy_power_meter_register(meter, cy_power_first_cpu(meter), address, &value))
		return cy_power_decline(meter, counter,
					CY_POWER_TEXT(meter, "MSR 0x%x cannot be read", address),
					NULL);
	cy_power_claim(meter, counter,
		       (struct cy_power_route){ &source, .msr = { address, lowest, width } },
		       CY_POWER_TEXT(meter, "MSR 0x%x", address), 1);
	return true;
}

// These answer whether the processor has a counter, and note the reason if not.
static bool cpuid_has(struct cy_power_meter *meter, enum cy_power_kind kind, bool has)
{
	if (!has)
		cy_power_rule_out(meter, kind,
				  is_guest() ? "this virtual machine's processor does not have it"
					     : "this processor does not have it");
	return has;
}

static bool model_has(struct cy_power_meter *meter, enum cy_power_kind kind, unsigned features)
{
	const struct cy_model *model = meter->model;
	if ((model->power->features & features) == features)
		return true;
	if (model->vendor == CY_VENDOR_INTEL && model->power == &cy_plain_power)
		return cy_power_decline(meter, kind,
					CY_POWER_TEXT(meter, "the registers of %s are not known",
						      meter->description.id.text),
					NULL);
	if (!*model->code_names)
		return cpuid_has(meter, kind, false);
	cy_power_rule_out(meter, kind, CY_POWER_TEXT(meter, "%s does not have it", model->name));
	return false;
}

static void offer_temperature(struct cy_power_meter *meter, enum cy_power_kind kind, bool has,
			      uint32_t address)
{
	if (!cpuid_has(meter, kind, has) || !cy_power_offer_register(meter, kind, address, 16, 7))
		return;
	cy_power_counter_at(meter, kind)->offset = meter->description.tj_max;
	cy_power_counter_at(meter, kind)->scale = -1;
}

static void probe_architectural(struct cy_power_meter *meter)
{
	struct cy_cpuid thermal = cy_cpuid(6);
	if (cpuid_has(meter, CY_POWER_APERF, thermal.ecx & 1))
		cy_power_offer_register(meter, CY_POWER_APERF, MSR_APERF, 0, 64);
	if (cpuid_has(meter, CY_POWER_MPERF, thermal.ecx & 1))
		cy_power_offer_register(meter, CY_POWER_MPERF, MSR_MPERF, 0, 64);
	if (cpuid_has(meter, CY_POWER_SMI, meter->model->vendor == CY_VENDOR_INTEL) &&
	    cy_power_offer_register(meter, CY_POWER_SMI, MSR_SMI_COUNT, 0, 32))
		meter->routes.items[CY_POWER_SMI].wrap = CY_BIT(32);
	offer_temperature(meter, CY_POWER_CORE_TEMPERATURE, thermal.eax & CY_BIT(0),
			  MSR_CORE_THERMAL_STATUS);
	offer_temperature(meter, CY_POWER_PACKAGE_TEMPERATURE, thermal.eax & CY_BIT(6),
			  MSR_PACKAGE_THERMAL_STATUS);
}

static uint32_t address_of(const struct cy_power_traits *traits, const struct model_register *row)
{
	if (row->kind == CY_POWER_CORE_C6 && traits->core_c6_register)
		return traits->core_c6_register;
	if (row->kind == CY_POWER_PACKAGE_C6 && traits->package_c6_register)
		return traits->package_c6_register;
	return row->address;
}

static void probe_residencies(struct cy_power_meter *meter)
{
	const struct cy_power_traits *traits = meter->model->power;
	uint64_t setting;
	unsigned deepest = UINT32_MAX;
	if (traits->limits && cy_power_meter_register(meter, cy_power_first_cpu(meter),
						      MSR_CSTATE_CONFIGURATION, &setting))
		deepest = cy_package_limit(traits, setting).deepest;
	for (size_t i = 0; i < CY_COUNT(residencies); i++) {
		const struct model_register *row = &residencies[i];
		if (!model_has(meter, row->kind, row->features))
			continue;
		if (row->package_state <= deepest)
			cy_power_offer_register(meter, row->kind, address_of(traits, row), 0, 64);
		else
			cy_power_decline(meter, row->kind,
					 CY_POWER_TEXT(meter,
						       "the firmware limits the package to C%u",
						       deepest),
					 "raise the package C-state limit in the firmware's setup");
	}
}

static bool counts_time(enum cy_power_kind kind)
{
	return kind == CY_POWER_PACKAGE_THROTTLED || kind == CY_POWER_DRAM_THROTTLED;
}

static double rapl_unit(const struct cy_power_traits *traits, enum cy_power_kind kind,
			uint64_t units)
{
	if (counts_time(kind))
		return cy_rapl_units(traits, units).seconds;
	if (kind == CY_POWER_DRAM_ENERGY && traits->dram_joules > 0)
		return traits->dram_joules;
	if (kind == CY_POWER_PLATFORM_ENERGY && traits->platform_joules > 0)
		return traits->platform_joules;
	return cy_rapl_units(traits, units).joules;
}

static void offer_rapl(struct cy_power_meter *meter, enum cy_power_kind kind, uint32_t address)
{
	bool is_amd = meter->model->power->features & CY_HAS_AMD_ENERGY;
	int cpu = cy_power_first_cpu(meter);
	uint64_t units, energy;
	if (cy_power_is_claimed(meter, kind) || !has_device(meter, kind))
		return;
	if (!cy_power_meter_register(meter, cpu, is_amd ? MSR_AMD_RAPL_UNITS : MSR_RAPL_UNITS,
				     &units) ||
	    !cy_power_meter_register(
		    meter, cpu, is_amd ? MSR_AMD_PACKAGE_ENERGY : MSR_PACKAGE_ENERGY, &energy) ||
	    !energy) {
		cy_power_decline(meter, kind, "the RAPL registers are absent or do not count",
				 NULL);
	} else if (cy_power_offer_register(meter, kind, address, 0, 32)) {
		cy_power_counter_at(meter, kind)->scale =
			rapl_unit(meter->model->power, kind, units);
		meter->routes.items[kind].wrap = CY_BIT(32);
		meter->routes.items[kind].fastest = counts_time(kind) ? 2 : CY_POWER_MOST_WATTS;
	}
}

static void probe_rapl(struct cy_power_meter *meter)
{
	bool is_amd = meter->model->power->features & CY_HAS_AMD_ENERGY;
	bool has_amd_energy = is_amd && cy_cpuid(0x80000007).edx & CY_BIT(14);
	if (cpuid_has(meter, CY_POWER_CORE_ENERGY, has_amd_energy))
		offer_rapl(meter, CY_POWER_CORE_ENERGY, MSR_AMD_CORE_ENERGY);
	for (size_t i = 0; i < CY_COUNT(intel_rapl); i++) {
		const struct model_register *row = &intel_rapl[i];
		bool amd_has_its_own = is_amd && row->kind == CY_POWER_PACKAGE_ENERGY;
		if (amd_has_its_own && cpuid_has(meter, row->kind, has_amd_energy))
			offer_rapl(meter, row->kind, MSR_AMD_PACKAGE_ENERGY);
		else if (!amd_has_its_own && model_has(meter, row->kind, row->features))
			offer_rapl(meter, row->kind, row->address);
	}
}

void cy_power_probe_msrs(struct cy_power_meter *meter)
{
	probe_architectural(meter);
	probe_residencies(meter);
	probe_rapl(meter);
}
