// The processor's nominal clocks, and the temperature from which its sensors count down.
#include "machine/cpuid.h"
#include "power/source.h"

enum {
	MSR_FSB_FREQUENCY = 0xcd,
	MSR_PLATFORM_INFO = 0xce,
	MSR_TEMPERATURE_TARGET = 0x1a2,
	USUAL_TJ_MAX = 100,
};

static bool read_first(struct cy_power_meter *meter, uint32_t address, uint64_t *ret)
{
	return cy_power_meter_register(meter, cy_power_first_cpu(meter), address, ret);
}

static double atom_bus_mhz(struct cy_power_meter *meter, unsigned width)
{
	static const double choices[16] = { 83.3, 100, 133.3, 116.7, 80, 93.3, 90, 88.9, 87.5 };
	uint64_t value;
	return read_first(meter, MSR_FSB_FREQUENCY, &value) ? choices[cy_bits(value, 0, width)] : 0;
}

static double bus_mhz(struct cy_power_meter *meter)
{
	switch (meter->model->power->bus) {
	case CY_BUS_100:
		return 100;
	case CY_BUS_133:
		return 133.33;
	case CY_BUS_SILVERMONT:
		return atom_bus_mhz(meter, 3);
	case CY_BUS_AIRMONT:
		return atom_bus_mhz(meter, 4);
	default:
		return 0;
	}
}

static double base_mhz(struct cy_power_meter *meter, double bus)
{
	uint64_t value;
	if (bus > 0 && read_first(meter, MSR_PLATFORM_INFO, &value) && cy_bits(value, 8, 8))
		return bus * (double)cy_bits(value, 8, 8);
	return cy_cpuid(0x16).eax & 0xffff;
}

static double base_per_tsc(const struct cy_power_traits *traits, double base)
{
	struct cy_cpuid ratio = cy_cpuid(0x15);
	double crystal_mhz = ratio.ecx ? ratio.ecx / 1e6 : traits->crystal_khz / 1e3;
	if (!traits->tsc_from_crystal || !ratio.eax || !ratio.ebx || crystal_mhz <= 0 || base <= 0)
		return 1;
	return base / (crystal_mhz * ratio.ebx / ratio.eax);
}

void cy_power_find_constants(struct cy_power_meter *meter, int tj_max)
{
	struct cy_power_description *description = &meter->description;
	description->bus_mhz = bus_mhz(meter);
	description->base_mhz = base_mhz(meter, description->bus_mhz);
	description->base_per_tsc = base_per_tsc(meter->model->power, description->base_mhz);
	uint64_t target;
	if (!tj_max && description->id.vendor == CY_VENDOR_INTEL &&
	    read_first(meter, MSR_TEMPERATURE_TARGET, &target))
		tj_max = (int)cy_bits(target, 16, 8);
	description->tj_max = tj_max ?: USUAL_TJ_MAX;
}
