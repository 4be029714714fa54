#include "render/power_configuration_registers.h"

#include <inttypes.h>
#include <limits.h>

#include "machine/models.h"
#include "power/configuration.h"
#include "power/configuration_registers.h"

// A register whose line is being written.
struct line {
	struct cy_out *out;
	const struct cy_power_description *description;
	const struct cy_power_traits *model;
	struct cy_rapl_units units;
	int cpu;
	uint32_t address;
	uint64_t value;
};

static unsigned field(const struct line *line, unsigned lowest, unsigned width)
{
	return (unsigned)cy_bits(line->value, lowest, width);
}

static const char *choose(const struct line *line, unsigned bit, const char *set, const char *clear)
{
	return field(line, bit, 1) ? set : clear;
}

// Features

static void misc_enable(const struct line *line)
{
	cy_out_printf(line->out, " (%sTCC %sEIST %sMWAIT %sPREFETCH %sTURBO)",
		      choose(line, 3, "", "No-"), choose(line, 16, "", "No-"),
		      choose(line, 18, "", "No-"), choose(line, 9, "No-", ""),
		      choose(line, 38, "No-", ""));
}

static void feature_control(const struct line *line)
{
	cy_out_printf(line->out, " (%sLocked %s)", choose(line, 0, "", "UN-"),
		      choose(line, 18, "SGX", ""));
}

static void prefetchers(const struct line *line)
{
	cy_out_printf(line->out,
		      " (%sL2-Prefetch %sL2-Prefetch-pair %sL1-Prefetch %sL1-IP-Prefetch)",
		      choose(line, 0, "No-", ""), choose(line, 1, "No-", ""),
		      choose(line, 2, "No-", ""), choose(line, 3, "No-", ""));
}

// Ratios

static void ratio(const struct line *line, unsigned multiple, const char *what)
{
	double bus = line->description->bus_mhz;
	if (multiple)
		cy_out_printf(line->out, "\n%u * %.1f = %.1f MHz %s", multiple, bus, multiple * bus,
			      what);
}

static void turbo_ratio(const struct line *line, unsigned multiple, unsigned cores)
{
	bool singular = cores == 1 && line->model->turbo == CY_TURBO_ATOM;
	ratio(line, multiple, "max turbo");
	if (multiple)
		cy_out_printf(line->out, " %u active core%s", cores, singular ? "" : "s");
}

static void platform_info(const struct line *line)
{
	ratio(line, field(line, 40, 8), "max efficiency frequency");
	ratio(line, field(line, 8, 8), "base frequency");
}

static void atom_ratios(const struct line *line)
{
	ratio(line, field(line, 0, 6), "minimum operating frequency");
	ratio(line, field(line, 8, 6), "low frequency mode (LFM)");
	ratio(line, field(line, 16, 6), "base frequency");
}

// Each byte is the ratio for one more active core.
static void turbo_bytes(const struct line *line, unsigned count, unsigned first_cores)
{
	for (unsigned i = count; i--;)
		turbo_ratio(line, field(line, 8 * i, 8), first_cores + i);
}

static void turbo_groups(const struct line *line, uint64_t sizes)
{
	for (unsigned i = 8; i--;)
		turbo_ratio(line, field(line, 8 * i, 8), (unsigned)cy_bits(sizes, 8 * i, 8));
}

// After the first step, each byte adds to the cores and takes from the ratio.
static void turbo_differences(const struct line *line)
{
	unsigned cores[7] = { field(line, 1, 7) }, ratios[7] = { field(line, 8, 8) };
	for (unsigned i = 1; i < CY_COUNT(cores); i++) {
		cores[i] = cores[i - 1] + field(line, 8 + 8 * i, 5);
		ratios[i] = ratios[i - 1] - field(line, 13 + 8 * i, 3);
	}
	for (unsigned i = CY_COUNT(cores); i--;)
		if (!i || ratios[i] != ratios[i - 1])
			turbo_ratio(line, ratios[i], cores[i]);
}

static void turbo_ratios(const struct line *line)
{
	const struct cy_power_register *sizes =
		cy_power_find_register(line->description, CY_SETTING_TURBO_RATIOS_1);
	if (line->model->turbo == CY_TURBO_KNIGHTS)
		turbo_differences(line);
	else if (line->model->turbo == CY_TURBO_GROUPS && sizes)
		turbo_groups(line, sizes->value);
	else
		turbo_bytes(line, line->model->turbo == CY_TURBO_ATOM ? 4 : 8, 1);
}

static void turbo_ratios_from_9(const struct line *line)
{
	if (line->model->turbo != CY_TURBO_GROUPS)
		turbo_bytes(line, 8, 9);
}

static void turbo_ratios_from_17(const struct line *line)
{
	turbo_bytes(line, 2, 17);
}

static void tdp_nominal(const struct line *line)
{
	cy_out_printf(line->out, " (base_ratio=%u)", field(line, 0, 8));
}

static void tdp_level(const struct line *line)
{
	unsigned n = line->address - CY_SETTING_TDP_NOMINAL;
	cy_out_string(line->out, " (");
	if (line->value)
		cy_out_printf(line->out,
			      "PKG_MIN_PWR_LVL%u=%u PKG_MAX_PWR_LVL%u=%u LVL%u_RATIO=%u "
			      "PKG_TDP_LVL%u=%u",
			      n, field(line, 48, 15), n, field(line, 32, 15), n, field(line, 16, 8),
			      n, field(line, 0, 15));
	cy_out_char(line->out, ')');
}

static void tdp_control(const struct line *line)
{
	cy_out_string(line->out, " (");
	if (field(line, 0, 2))
		cy_out_printf(line->out, "TDP_LEVEL=%u", field(line, 0, 2));
	cy_out_printf(line->out, " lock=%u)", field(line, 31, 1));
}

static void turbo_activation(const struct line *line)
{
	cy_out_printf(line->out, " (MAX_NON_TURBO_RATIO=%u lock=%u)", field(line, 0, 8),
		      field(line, 31, 1));
}

// Control of frequency

static void power_management(const struct line *line)
{
	cy_out_printf(line->out, " (%sable-EIST_Coordination %sable-EPB %sable-OOB)",
		      choose(line, 0, "DIS", "EN"), choose(line, 1, "EN", "DIS"),
		      choose(line, 8, "EN", "DIS"));
}

static void hwp_enable(const struct line *line)
{
	cy_out_printf(line->out, " (%sHWP)", choose(line, 0, "", "No-"));
}

static void hwp_capabilities(const struct line *line)
{
	cy_out_printf(line->out, " (high %u guar %u eff %u low %u)", field(line, 0, 8),
		      field(line, 8, 8), field(line, 16, 8), field(line, 24, 8));
}

static void hwp_request(const struct line *line)
{
	cy_out_printf(line->out, " (min %u max %u des %u epp 0x%x window 0x%x", field(line, 0, 8),
		      field(line, 8, 8), field(line, 16, 8), field(line, 24, 8),
		      field(line, 32, 10));
	if (line->address == CY_SETTING_HWP_REQUEST)
		cy_out_printf(line->out, " pkg 0x%x", field(line, 42, 1));
	cy_out_char(line->out, ')');
}

static void hwp_interrupt(const struct line *line)
{
	cy_out_printf(line->out, " (%s_Guaranteed_Perf_Change, %s_Excursion_Min)",
		      choose(line, 0, "EN", "Dis"), choose(line, 1, "EN", "Dis"));
}

static void hwp_status(const struct line *line)
{
	cy_out_printf(line->out, " (%sGuaranteed_Perf_Change, %sExcursion_Min)",
		      choose(line, 0, "", "No-"), choose(line, 2, "", "No-"));
}

static void energy_bias(const struct line *line)
{
	static const char *const names[16] = {
		[0] = "performance", [6] = "balanced", [15] = "powersave"
	};
	unsigned bias = field(line, 0, 4);
	cy_out_printf(line->out, "EPB: %u (%s)", bias, names[bias] ? names[bias] : "custom");
}

static void list_reasons(const struct line *line, const char *title, unsigned lowest)
{
	static const char *const names[16] = {
		"PROCHOT",  "ThermStatus",    [4] = "Graphics", "Auto-HWP",
		"VR-Therm", [8] = "Amps",     "CorePwr",	"PkgPwrL1",
		"PkgPwrL2", "MultiCoreTurbo", "Transitions",
	};
	cy_out_printf(line->out, " (%s: ", title);
	for (unsigned bit = CY_COUNT(names); bit--;)
		if (names[bit] && field(line, lowest + bit, 1))
			cy_out_printf(line->out, "%s, ", names[bit]);
	cy_out_char(line->out, ')');
}

static void limit_reasons(const struct line *line)
{
	list_reasons(line, "Active", 0);
	list_reasons(line, "Logged", 16);
}

// Idle states

static void power_control(const struct line *line)
{
	cy_out_printf(line->out, " (C1E auto-promotion: %sabled)", choose(line, 1, "EN", "DIS"));
	if (line->model->has_prewake)
		cy_out_printf(line->out, "\nC-state Pre-wake: %sabled",
			      choose(line, 30, "DIS", "EN"));
}

static void idle_control(const struct line *line)
{
	struct cy_package_limit limit = cy_package_limit(line->model, line->value);
	cy_out_printf(line->out, " (%s%s%s%s%slocked, pkg-cstate-limit=%u ",
		      choose(line, 27, "UNdemote-C3, ", ""), choose(line, 28, "UNdemote-C1, ", ""),
		      choose(line, 25, "demote-C3, ", ""), choose(line, 26, "demote-C1, ", ""),
		      choose(line, 15, "", "UN"), field(line, 0, 4));
	if (limit.deepest != UINT_MAX)
		cy_out_printf(line->out, "(pc%s)", limit.name);
	else
		cy_out_string(line->out,
			      strcmp(limit.name, "any") == 0 ? "(unlimited)" : "(reserved)");
	if (line->model->converts_c_states)
		cy_out_printf(line->out, ", automatic c-state conversion=%s",
			      choose(line, 16, "on", "off"));
	cy_out_char(line->out, ')');
}

static void demotion(const struct line *line)
{
	cy_out_printf(line->out, " (%sable-%cC6-Demotion)", choose(line, 0, "EN", "DIS"),
		      line->address == CY_SETTING_CORE_C6_DEMOTION ? 'C' : 'M');
}

static void latency(const struct line *line)
{
	cy_out_printf(line->out, " (%svalid, %" PRIu64 " ns)", choose(line, 15, "", "NOT"),
		      (uint64_t)field(line, 0, 10) << 5 * field(line, 10, 3));
}

// Power

// All zero if no register gives them.
static struct cy_rapl_units find_units(const struct cy_power_description *description)
{
	const struct cy_power_register *found =
		cy_power_find_register(description, CY_SETTING_RAPL_UNITS);
	if (!found)
		found = cy_power_find_register(description, CY_SETTING_AMD_RAPL_UNITS);
	if (!found)
		return (struct cy_rapl_units){ 0 };
	return cy_rapl_units(cy_model_find(&description->id)->power, found->value);
}

static double watts(const struct line *line, unsigned lowest)
{
	return field(line, lowest, 15) * line->units.watts;
}

static void rapl_units(const struct line *line)
{
	cy_out_printf(line->out, " (%f Watts, %f Joules, %f sec.)", line->units.watts,
		      line->units.joules, line->units.seconds);
}

static void power_info(const struct line *line)
{
	cy_out_printf(line->out, " (%.0f W TDP, RAPL %.0f - %.0f W, %f sec.)", watts(line, 0),
		      watts(line, 16), watts(line, 32), field(line, 48, 6) * line->units.seconds);
}

// The time window is a small floating-point number.
static void one_limit(const struct line *line, const char *name, unsigned lowest)
{
	double window = (double)CY_BIT(field(line, lowest + 17, 5)) *
			(1 + field(line, lowest + 22, 2) / 4.0) * line->units.seconds;
	cy_out_printf(line->out, "\ncpu%d: %s: %sabled (%.3f Watts, %f%s sec, clamp %sabled)",
		      line->cpu, name, choose(line, lowest + 15, "EN", "DIS"), watts(line, lowest),
		      window, lowest ? "*" : "", choose(line, lowest + 16, "EN", "DIS"));
}

static void package_limit(const struct line *line)
{
	cy_out_printf(line->out, " (%slocked)", choose(line, 63, "", "UN"));
	one_limit(line, "PKG Limit #1", 0);
	one_limit(line, "PKG Limit #2", 32);
}

static void current_limit(const struct line *line)
{
	cy_out_printf(line->out, "\ncpu%d: PKG Limit #4: %f Watts (%slocked)", line->cpu,
		      field(line, 0, 13) * line->units.watts, choose(line, 31, "", "UN"));
}

static void domain_limit(const struct line *line)
{
	const char *name = "GFX Limit";
	if (line->address != CY_SETTING_GFX_LIMIT)
		name = line->address == CY_SETTING_DRAM_LIMIT ? "DRAM Limit" : "Cores Limit";
	cy_out_printf(line->out, " (%slocked)", choose(line, 31, "", "UN"));
	one_limit(line, name, 0);
}

static void policy(const struct line *line)
{
	cy_out_printf(line->out, "MSR_PP%d_POLICY: %u", line->address == CY_SETTING_GFX_POLICY,
		      field(line, 0, 5));
}

void cy_render_energy_range(struct cy_out *out, const struct cy_power_description *description)
{
	struct cy_rapl_units units = find_units(description);
	if (units.joules == 0)
		return;
	const struct cy_power_register *info =
		cy_power_find_register(description, CY_SETTING_PACKAGE_INFO);
	double tdp = info ? (double)cy_bits(info->value, 0, 15) * units.watts : 0;
	if (tdp == 0)
		tdp = cy_model_find(&description->id)->power->usual_tdp;
	if (tdp == 0)
		tdp = 135;
	cy_out_printf(out, "RAPL: %.0f sec. Joule Counter Range, at %.0f Watts\n",
		      UINT32_MAX * units.joules / tdp, tdp);
}

// Temperature

static void temperature_target(const struct line *line)
{
	int limit = (int)field(line, 16, 8), offset = (int)field(line, 24, 6);
	// The client models from Skylake on can be told to throttle early.
	if (line->model->features & CY_HAS_C0_COUNTERS)
		cy_out_printf(line->out, " (%d C) (%d default - %d offset)", limit - offset, limit,
			      offset);
	else
		cy_out_printf(line->out, " (%d C)", limit);
}

static int celsius(const struct line *line, unsigned lowest)
{
	return line->description->tj_max - (int)field(line, lowest, 7);
}

static void thermal_status(const struct line *line)
{
	cy_out_printf(line->out, " (%d C)", celsius(line, 16));
}

static void thermal_interrupt(const struct line *line)
{
	cy_out_printf(line->out, " (%d C, %d C)", celsius(line, 16), celsius(line, 8));
}

static const struct explanation {
	enum cy_register_group group;
	uint32_t address;
	const char *label; // of the value in hex, or null if the line does not show that
	void (*explain)(const struct line *line);
} explanations[] = {
#define ROW(group, address, label, explain) \
	{ CY_REGISTERS_##group, CY_SETTING_##address, label, explain }
	ROW(FEATURES, MISC_ENABLE, "IA32_MISC_ENABLE:", misc_enable),
	ROW(FEATURES, FEATURE_CONTROL, "IA32_FEATURE_CONTROL:", feature_control),
	ROW(RATIOS, PLATFORM_INFO, "PLATFORM_INFO:", platform_info),
	ROW(RATIOS, TURBO_RATIOS, "TURBO_RATIO_LIMIT:", turbo_ratios),
	ROW(RATIOS, TURBO_RATIOS_1, "TURBO_RATIO_LIMIT1:", turbo_ratios_from_9),
	ROW(RATIOS, TURBO_RATIOS_2, "TURBO_RATIO_LIMIT2:", turbo_ratios_from_17),
	ROW(RATIOS, E_CORE_TURBO_RATIOS, "SECONDARY_TURBO_RATIO_LIMIT:", turbo_ratios),
	ROW(RATIOS, ATOM_RATIOS, "ATOM_CORE_RATIOS:", atom_ratios),
	ROW(RATIOS, ATOM_TURBO_RATIOS, "ATOM_CORE_TURBO_RATIOS:", turbo_ratios),
	ROW(RATIOS, TDP_NOMINAL, "CONFIG_TDP_NOMINAL:", tdp_nominal),
	ROW(RATIOS, TDP_LEVEL_1, "CONFIG_TDP_LEVEL_1:", tdp_level),
	ROW(RATIOS, TDP_LEVEL_2, "CONFIG_TDP_LEVEL_2:", tdp_level),
	ROW(RATIOS, TDP_CONTROL, "CONFIG_TDP_CONTROL:", tdp_control),
	ROW(RATIOS, TURBO_ACTIVATION, "TURBO_ACTIVATION_RATIO:", turbo_activation),
	ROW(FREQUENCY_CONTROL, POWER_MANAGEMENT, "MISC_PWR_MGMT:", power_management),
	ROW(FREQUENCY_CONTROL, HWP_ENABLE, "PM_ENABLE:", hwp_enable),
	ROW(FREQUENCY_CONTROL, HWP_CAPABILITIES, "HWP_CAPABILITIES:", hwp_capabilities),
	ROW(FREQUENCY_CONTROL, HWP_REQUEST, "HWP_REQUEST:", hwp_request),
	ROW(FREQUENCY_CONTROL, HWP_PACKAGE_REQUEST, "HWP_REQUEST_PKG:", hwp_request),
	ROW(FREQUENCY_CONTROL, HWP_INTERRUPT, "HWP_INTERRUPT:", hwp_interrupt),
	ROW(FREQUENCY_CONTROL, HWP_STATUS, "HWP_STATUS:", hwp_status),
	ROW(FREQUENCY_CONTROL, ENERGY_BIAS, NULL, energy_bias),
	ROW(FREQUENCY_CONTROL, CORE_LIMIT_REASONS, "CORE_PERF_LIMIT_REASONS,", limit_reasons),
	ROW(FREQUENCY_CONTROL, GFX_LIMIT_REASONS, "GFX_PERF_LIMIT_REASONS,", limit_reasons),
	ROW(FREQUENCY_CONTROL, RING_LIMIT_REASONS, "RING_PERF_LIMIT_REASONS,", limit_reasons),
	ROW(IDLE_CONTROL, POWER_CONTROL, "IA32_POWER_CTL:", power_control),
	ROW(IDLE_CONTROL, IDLE_CONTROL, "PKG_CST_CONFIG_CONTROL:", idle_control),
	ROW(IDLE_CONTROL, CORE_C6_DEMOTION, "CC6_DEMOTION_POLICY_CONFIG:", demotion),
	ROW(IDLE_CONTROL, MODULE_C6_DEMOTION, "MC6_DEMOTION_POLICY_CONFIG:", demotion),
	ROW(IDLE_LATENCY, C3_LATENCY, "PKGC3_IRTL:", latency),
	ROW(IDLE_LATENCY, C6_LATENCY, "PKGC6_IRTL:", latency),
	ROW(IDLE_LATENCY, C7_LATENCY, "PKGC7_IRTL:", latency),
	ROW(IDLE_LATENCY, C8_LATENCY, "PKGC8_IRTL:", latency),
	ROW(IDLE_LATENCY, C9_LATENCY, "PKGC9_IRTL:", latency),
	ROW(IDLE_LATENCY, C10_LATENCY, "PKGC10_IRTL:", latency),
	ROW(POWER, AMD_RAPL_UNITS, "RAPL_PWR_UNIT:", rapl_units),
	ROW(POWER, RAPL_UNITS, "RAPL_POWER_UNIT:", rapl_units),
	ROW(POWER, PACKAGE_INFO, "PKG_POWER_INFO:", power_info),
	ROW(POWER, PACKAGE_LIMIT, "PKG_POWER_LIMIT:", package_limit),
	ROW(POWER, CURRENT_LIMIT, "VR_CURRENT_CONFIG:", current_limit),
	ROW(POWER, DRAM_INFO, "DRAM_POWER_INFO,:", power_info),
	ROW(POWER, DRAM_LIMIT, "DRAM_POWER_LIMIT:", domain_limit),
	ROW(POWER, CORES_POLICY, NULL, policy),
	ROW(POWER, CORES_LIMIT, "PP0_POWER_LIMIT:", domain_limit),
	ROW(POWER, GFX_POLICY, NULL, policy),
	ROW(POWER, GFX_LIMIT, "PP1_POWER_LIMIT:", domain_limit),
	ROW(TEMPERATURE, TEMPERATURE_TARGET, "IA32_TEMPERATURE_TARGET:", temperature_target),
	ROW(TEMPERATURE, THERMAL_STATUS, "IA32_PACKAGE_THERM_STATUS:", thermal_status),
	ROW(TEMPERATURE, THERMAL_INTERRUPT, "IA32_PACKAGE_THERM_INTERRUPT:", thermal_interrupt),
	ROW(PREFETCH, PREFETCH_CONTROL, "MISC_FEATURE_CONTROL:", prefetchers),
#undef ROW
};

static const struct explanation *find_explanation(uint32_t address)
{
	for (size_t i = 0; i < CY_COUNT(explanations); i++)
		if (explanations[i].address == address)
			return &explanations[i];
	return NULL;
}

void cy_render_power_registers(struct cy_out *out, const struct cy_power_description *description,
			       enum cy_register_group group)
{
	struct line line = {
		.out = out,
		.description = description,
		.model = cy_model_find(&description->id)->power,
		.units = find_units(description),
	};
	CY_FOR_EACH(item, &description->registers) {
		const struct explanation *explanation = find_explanation(item->address);
		if (!explanation || explanation->group != group)
			continue;
		line.cpu = item->cpu;
		line.address = item->address;
		line.value = item->value;
		cy_out_printf(out, "cpu%d: ", item->cpu);
		if (explanation->label)
			cy_out_printf(out, "MSR_%s 0x%08" PRIx64, explanation->label, item->value);
		explanation->explain(&line);
		cy_out_char(out, '\n');
	}
}
