#include "render/power_configuration.h"

#include <inttypes.h>
#include <stdio.h>

#include "machine/models.h"
#include "power/configuration.h"
#include "power/configuration_registers.h"
#include "render/power_configuration_registers.h"

// A line for each text of a name.
static void print_texts(struct cy_out *out, const struct cy_power_description *description,
			const char *name, const char *label)
{
	CY_FOR_EACH(item, &description->texts)
		if (strcmp(item->name, name) == 0) {
			cy_out_string(out, label);
			cy_out_printable(out, cy_text_of(item->text));
			cy_out_char(out, '\n');
		}
}

// The same for what was read of the first CPU.
static void print_cpu_texts(struct cy_out *out, const struct cy_power_description *description,
			    const char *name, const char *label)
{
	char whole[64];
	snprintf(whole, sizeof(whole), "cpu%d: %s", description->cpus.items[0].number, label);
	print_texts(out, description, name, whole);
}

// CPUID spells a name in three registers.
static void print_signature(struct cy_out *out, uint32_t first, uint32_t second, uint32_t third)
{
	const uint32_t words[] = { first, second, third };
	char name[sizeof(words) + 1] = { 0 };
	for (unsigned i = 0; i < sizeof(words); i++)
		name[i] = (char)cy_bits(words[i / 4], i % 4 * 8, 8);
	cy_out_printable(out, cy_text_of(name));
}

static const char *no(uint32_t word, unsigned bit)
{
	return cy_bits(word, bit, 1) ? "" : "No-";
}

static void print_identity(struct cy_out *out, const struct cy_power_description *description)
{
	const struct cy_cpu_id *id = &description->id;
	struct cy_cpuid vendor = cy_power_find_leaf(description, 0);
	cy_out_string(out, "CPUID(0): ");
	print_signature(out, vendor.ebx, vendor.edx, vendor.ecx);
	cy_out_printf(out, " 0x%x CPUID levels\n", vendor.eax);

	unsigned stepping = cy_power_find_leaf(description, 1).eax & 0xf;
	cy_out_printf(out, "CPUID(1): family:model:stepping 0x%x:%x:%x (%u:%u:%u)", id->family,
		      id->model, stepping, id->family, id->model, stepping);
	const struct cy_power_register *microcode =
		cy_power_find_register(description, CY_SETTING_MICROCODE);
	if (microcode)
		cy_out_printf(
			out, " microcode 0x%" PRIx64,
			cy_bits(microcode->value, id->vendor == CY_VENDOR_INTEL ? 32 : 0, 32));
	cy_out_printf(out, "\nCPUID(0x80000000): max_extended_levels: 0x%x\n",
		      cy_power_find_leaf(description, 0x80000000).eax);
}

static void print_features(struct cy_out *out, const struct cy_power_description *description)
{
	struct cy_cpuid leaf = cy_power_find_leaf(description, 1);
	cy_out_printf(out,
		      "CPUID(1): %sSSE3 %sMONITOR %sSMX %sEIST %sTM2 %sHV %sTSC %sMSR %sACPI-TM "
		      "%sHT %sTM\n",
		      no(leaf.ecx, 0), no(leaf.ecx, 3), no(leaf.ecx, 6), no(leaf.ecx, 7),
		      no(leaf.ecx, 8), no(leaf.ecx, 31), no(leaf.edx, 4), no(leaf.edx, 5),
		      no(leaf.edx, 22), no(leaf.edx, 28), no(leaf.edx, 29));
	leaf = cy_power_find_leaf(description, 0x40000000);
	if (leaf.ebx) {
		cy_out_string(out, "Hypervisor: ");
		print_signature(out, leaf.ebx, leaf.ecx, leaf.edx);
		cy_out_char(out, '\n');
	}
	leaf = cy_power_find_leaf(description, 6);
	cy_out_printf(out,
		      "CPUID(6): %sAPERF, %sTURBO, %sDTS, %sPTM, %sHWP, %sHWPnotify, %sHWPwindow, "
		      "%sHWPepp, %sHWPpkg, %sEPB\n",
		      no(leaf.ecx, 0), no(leaf.eax, 1), no(leaf.eax, 0), no(leaf.eax, 6),
		      no(leaf.eax, 7), no(leaf.eax, 8), no(leaf.eax, 9), no(leaf.eax, 10),
		      no(leaf.eax, 11), no(leaf.ecx, 3));
	cy_render_power_registers(out, description, CY_REGISTERS_FEATURES);
	leaf = cy_power_find_leaf(description, 7);
	cy_out_printf(out, "CPUID(7): %sSGX %sHybrid\n", no(leaf.ebx, 2), no(leaf.edx, 15));
}

static void print_clocks(struct cy_out *out, const struct cy_power_description *description)
{
	const struct cy_power_traits *model = cy_model_find(&description->id)->power;
	struct cy_cpuid leaf = cy_power_find_leaf(description, 0x15);
	uint64_t crystal_hz = leaf.ecx ? leaf.ecx : model->crystal_khz * UINT64_C(1000);
	if (leaf.eax && leaf.ebx && crystal_hz)
		cy_out_printf(out, "TSC: %" PRIu64 " MHz (%" PRIu64 " Hz * %u / %u / 1000000)\n",
			      crystal_hz * leaf.ebx / leaf.eax / 1000000, crystal_hz, leaf.ebx,
			      leaf.eax);
	leaf = cy_power_find_leaf(description, 0x16);
	if (leaf.eax)
		cy_out_printf(out, "CPUID(0x16): base_mhz: %u max_mhz: %u bus_mhz: %u\n",
			      leaf.eax & 0xffff, leaf.ebx & 0xffff, leaf.ecx & 0xffff);
	if ((model->bus == CY_BUS_SILVERMONT || model->bus == CY_BUS_AIRMONT) &&
	    description->bus_mhz > 0)
		cy_out_printf(out, "SLM BCLK: %.1f Mhz\n", description->bus_mhz);
}

static void print_frequency(struct cy_out *out, const struct cy_power_description *description)
{
	cy_render_power_registers(out, description, CY_REGISTERS_RATIOS);
	print_cpu_texts(out, description, "cpufreq-driver", "cpufreq driver: ");
	print_cpu_texts(out, description, "cpufreq-governor", "cpufreq governor: ");
	print_texts(out, description, "cpufreq-boost", "cpufreq boost: ");
	print_texts(out, description, "no-turbo", "cpufreq intel_pstate no_turbo: ");
	cy_render_power_registers(out, description, CY_REGISTERS_FREQUENCY_CONTROL);
}

static void print_idle(struct cy_out *out, const struct cy_power_description *description)
{
	cy_render_power_registers(out, description, CY_REGISTERS_IDLE_CONTROL);
	const char *limit = cy_power_find_text(description, "latency-limit");
	uint64_t usec;
	if (limit && cy_text_to_number(cy_text_of(limit), &usec))
		cy_out_printf(out, "/dev/cpu_dma_latency: %" PRIu64 " usec (%s)\n", usec,
			      usec == 2000000000 ? "default" : "constrained");
	print_texts(out, description, "cpuidle-driver", "current_driver: ");
	print_texts(out, description, "cpuidle-governor", "current_governor: ");
	print_texts(out, description, "cpuidle-governor-ro", "current_governor_ro: ");
	print_cpu_texts(out, description, "idle-state", "");
	cy_render_power_registers(out, description, CY_REGISTERS_IDLE_LATENCY);
}

void cy_render_power_configuration(struct cy_out *out,
				   const struct cy_power_description *description)
{
	if (!description->cpus.count)
		return;
	print_texts(out, description, "command-line", "Kernel command line: ");
	if (cy_power_find_leaf(description, 0).eax) {
		print_identity(out, description);
		print_features(out, description);
		print_clocks(out, description);
	} else {
		cy_out_printf(out, "Processor: %s (%s)\n", description->id.text,
			      cy_model_find(&description->id)->name);
	}
	print_frequency(out, description);
	print_idle(out, description);
	print_texts(out, description, "uncore", "Uncore Frequency ");
	cy_render_energy_range(out, description);
	print_texts(out, description, "power-zone", "");
	cy_render_power_registers(out, description, CY_REGISTERS_POWER);
	cy_render_power_registers(out, description, CY_REGISTERS_TEMPERATURE);
	cy_render_power_registers(out, description, CY_REGISTERS_PREFETCH);
}
