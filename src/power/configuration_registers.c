#include "power/configuration_registers.h"

#include "machine/cpuid.h"
#include "machine/models.h"

// An address means different things on different models, so each is read only where it applies.
struct setting {
	uint32_t address;
	bool applies;
};

static struct cy_error *add_registers(struct cy_power_meter *meter, int cpu,
				      const struct setting *settings, size_t count)
{
	struct cy_power_register_vec *registers = &cy_power_meter_description(meter)->registers;
	for (size_t i = 0; i < count; i++) {
		struct cy_power_register found = { .cpu = cpu, .address = settings[i].address };
		if (settings[i].applies &&
		    cy_power_meter_register(meter, cpu, found.address, &found.value))
			CY_TRY_ALLOC(cy_power_register_vec_push(registers, found));
	}
	return NULL;
}

static struct cy_error *add_machine_registers(struct cy_power_meter *meter, int cpu,
					      const struct cy_power_traits *model, bool intel)
{
	bool known = model->bus != CY_BUS_UNKNOWN, atom = model->turbo == CY_TURBO_ATOM;
	bool hybrid = cy_bits(cy_cpuid(7).edx, 15, 1);
	unsigned has = model->features;
	const struct setting settings[] = {
		{ CY_SETTING_MICROCODE, true },
		{ CY_SETTING_MISC_ENABLE, intel },
		{ CY_SETTING_FEATURE_CONTROL, cy_bits(cy_cpuid(7).ebx, 2, 1) },
		{ CY_SETTING_PLATFORM_INFO, known },
		{ CY_SETTING_TURBO_RATIOS_2, model->turbo == CY_TURBO_18 },
		{ CY_SETTING_TURBO_RATIOS_1,
		  model->turbo == CY_TURBO_16 || model->turbo == CY_TURBO_18 },
		{ CY_SETTING_TURBO_RATIOS, known && !atom },
		{ CY_SETTING_TURBO_RATIOS_1, model->turbo == CY_TURBO_GROUPS },
		{ CY_SETTING_E_CORE_TURBO_RATIOS, known && hybrid },
		{ CY_SETTING_ATOM_RATIOS, atom },
		{ CY_SETTING_ATOM_TURBO_RATIOS, atom },
		{ CY_SETTING_TDP_NOMINAL, known },
		{ CY_SETTING_TDP_LEVEL_1, known },
		{ CY_SETTING_TDP_LEVEL_2, known },
		{ CY_SETTING_TDP_CONTROL, known },
		{ CY_SETTING_TURBO_ACTIVATION, known },
		{ CY_SETTING_POWER_MANAGEMENT, known && !atom },
		{ CY_SETTING_POWER_CONTROL, known },
		{ CY_SETTING_IDLE_CONTROL, known },
		{ CY_SETTING_CORE_C6_DEMOTION, atom },
		{ CY_SETTING_MODULE_C6_DEMOTION, atom },
		{ CY_SETTING_C3_LATENCY, has & CY_HAS_PACKAGE_C3 },
		{ CY_SETTING_C6_LATENCY, has & CY_HAS_PACKAGE_C6 },
		{ CY_SETTING_C7_LATENCY, has & CY_HAS_PACKAGE_C7 },
		{ CY_SETTING_C8_LATENCY, has & CY_HAS_PACKAGE_C8 },
		{ CY_SETTING_C9_LATENCY, has & CY_HAS_PACKAGE_C9 },
		{ CY_SETTING_C10_LATENCY, has & CY_HAS_PACKAGE_C10 },
		// The Atoms and the Xeon Phi have other bits there.
		{ CY_SETTING_PREFETCH_CONTROL,
		  model->bus == CY_BUS_100 && model->turbo != CY_TURBO_KNIGHTS },
	};
	return add_registers(meter, cpu, settings, CY_COUNT(settings));
}

static struct cy_error *add_package_registers(struct cy_power_meter *meter, int cpu,
					      const struct cy_power_traits *model, bool intel)
{
	struct cy_cpuid thermal = intel ? cy_cpuid(6) : (struct cy_cpuid){ 0 };
	bool hwp = cy_bits(thermal.eax, 7, 1), package_sensor = cy_bits(thermal.eax, 6, 1);
	unsigned has = intel ? model->features : 0;
	bool reasons = model->has_limit_reasons;
	const struct setting settings[] = {
		{ CY_SETTING_HWP_ENABLE, hwp },
		{ CY_SETTING_HWP_CAPABILITIES, hwp },
		{ CY_SETTING_HWP_REQUEST, hwp },
		{ CY_SETTING_HWP_PACKAGE_REQUEST, cy_bits(thermal.eax, 11, 1) },
		{ CY_SETTING_HWP_INTERRUPT, cy_bits(thermal.eax, 8, 1) },
		{ CY_SETTING_HWP_STATUS, hwp },
		{ CY_SETTING_ENERGY_BIAS, cy_bits(thermal.ecx, 3, 1) },
		{ CY_SETTING_CORE_LIMIT_REASONS, reasons },
		{ CY_SETTING_GFX_LIMIT_REASONS, reasons && has & CY_HAS_GFX_ENERGY },
		{ CY_SETTING_RING_LIMIT_REASONS, reasons },
		{ CY_SETTING_AMD_RAPL_UNITS, model->features & CY_HAS_AMD_ENERGY },
		{ CY_SETTING_RAPL_UNITS, has & CY_HAS_PACKAGE_ENERGY },
		{ CY_SETTING_PACKAGE_INFO, has & CY_HAS_PACKAGE_ENERGY },
		{ CY_SETTING_PACKAGE_LIMIT, has & CY_HAS_PACKAGE_ENERGY },
		{ CY_SETTING_CURRENT_LIMIT, has & CY_HAS_PACKAGE_ENERGY },
		{ CY_SETTING_DRAM_INFO, has & CY_HAS_DRAM_ENERGY && !(has & CY_HAS_GFX_ENERGY) },
		{ CY_SETTING_DRAM_LIMIT, has & CY_HAS_DRAM_ENERGY },
		{ CY_SETTING_CORES_POLICY, has & CY_HAS_CORES_ENERGY },
		{ CY_SETTING_CORES_LIMIT, has & CY_HAS_CORES_ENERGY },
		{ CY_SETTING_GFX_POLICY, has & CY_HAS_GFX_ENERGY },
		{ CY_SETTING_GFX_LIMIT, has & CY_HAS_GFX_ENERGY },
		{ CY_SETTING_TEMPERATURE_TARGET, package_sensor || cy_bits(thermal.eax, 0, 1) },
		{ CY_SETTING_THERMAL_STATUS, package_sensor },
		{ CY_SETTING_THERMAL_INTERRUPT, package_sensor },
	};
	return add_registers(meter, cpu, settings, CY_COUNT(settings));
}

struct cy_error *cy_power_read_registers(struct cy_power_meter *meter)
{
	const struct cy_power_description *description = cy_power_meter_description(meter);
	const struct cy_power_traits *model = cy_model_find(&description->id)->power;
	bool intel = description->id.vendor == CY_VENDOR_INTEL;
	CY_TRY(add_machine_registers(meter, description->cpus.items[0].number, model, intel));
	CY_FOR_EACH(cpu, &description->cpus)
		if (cpu->leads[CY_POWER_PACKAGE])
			CY_TRY(add_package_registers(meter, cpu->number, model, intel));
	return NULL;
}
