#include "power/configuration.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/out.h"
#include "base/shortage.h"
#include "machine/sysfs.h"
#include "power/configuration_registers.h"

#define LEAF_NAME "cpuid-%#" PRIx32

enum {
	HYPERVISOR_LEAF = 0x40000000
};

// A text that is null found no memory.
static struct cy_error *add_text(struct cy_power_description *description, const char *name,
				 const char *text)
{
	struct cy_power_text item = { name, text };
	CY_TRY_ALLOC(text && cy_power_text_vec_push(&description->texts, item));
	return NULL;
}

// For what cy_read_setting() has just returned. A file that is missing is left out.
static struct cy_error *add_setting(struct cy_power_description *description, const char *name,
				    const char *text)
{
	return text || cy_setting_ran_out(text) ? add_text(description, name, text) : NULL;
}

static struct cy_error *add_leaf(struct cy_power_description *description, uint32_t leaf,
				 struct cy_cpuid answer)
{
	struct cy_arena *arena = &description->arena;
	if (!(answer.eax | answer.ebx | answer.ecx | answer.edx))
		return NULL;
	const char *name = cy_arena_printf(arena, LEAF_NAME, leaf);
	CY_TRY_ALLOC(name);
	return add_text(description, name,
			cy_arena_printf(arena, "%08x %08x %08x %08x", answer.eax, answer.ebx,
					answer.ecx, answer.edx));
}

// It lies outside both ranges of leaves that cy_cpuid() asks for.
static struct cy_cpuid hypervisor_leaf(void)
{
	struct cy_cpuid answer = { 0 };
#ifdef __x86_64__
	if (cy_bits(cy_cpuid(1).ecx, 31, 1))
		__cpuid(HYPERVISOR_LEAF, answer.eax, answer.ebx, answer.ecx, answer.edx);
#endif
	return answer;
}

static struct cy_error *add_leaves(struct cy_power_description *description)
{
	static const uint32_t leaves[] = { 0, 1, 6, 7, 0x15, 0x16, 0x80000000 };
	for (size_t i = 0; i < CY_COUNT(leaves); i++)
		CY_TRY(add_leaf(description, leaves[i], cy_cpuid(leaves[i])));
	return add_leaf(description, HYPERVISOR_LEAF, hypervisor_leaf());
}

// Opening the device asks for no limit, so looking changes nothing.
static struct cy_error *add_latency_limit(struct cy_power_description *description)
{
	CY_AUTO_CLOSE int fd = open("/dev/cpu_dma_latency", O_RDONLY | O_CLOEXEC);
	int32_t usec;
	if (fd < 0 || read(fd, &usec, sizeof(usec)) != sizeof(usec))
		return NULL;
	return add_text(description, "latency-limit",
			cy_arena_printf(&description->arena, "%d", usec));
}

static struct cy_error *add_kernel_settings(struct cy_power_description *description, int cpu)
{
	static const struct {
		const char *name, *path;
		bool of_cpu;
	} files[] = {
		{ "cpufreq-driver", "cpufreq/scaling_driver", true },
		{ "cpufreq-governor", "cpufreq/scaling_governor", true },
		{ "cpufreq-boost", "cpufreq/boost" },
		{ "no-turbo", "intel_pstate/no_turbo" },
		{ "cpuidle-driver", "cpuidle/current_driver" },
		{ "cpuidle-governor", "cpuidle/current_governor" },
		{ "cpuidle-governor-ro", "cpuidle/current_governor_ro" },
	};
	struct cy_arena *arena = &description->arena;
	char own[24];
	snprintf(own, sizeof(own), "cpu%d/", cpu);
	for (size_t i = 0; i < CY_COUNT(files); i++)
		CY_TRY(add_setting(description, files[i].name,
				   cy_read_setting(arena, "%s/devices/system/cpu/%s%s", cy_sysfs(),
						   files[i].of_cpu ? own : "", files[i].path)));
	CY_TRY(add_setting(description, "command-line", cy_read_setting(arena, "/proc/cmdline")));
	return add_latency_limit(description);
}

static struct cy_error *add_idle_states(struct cy_power_description *description, int cpu)
{
	struct cy_arena *arena = &description->arena;
	for (int state = 0;; state++) {
		const char *folder =
			cy_arena_printf(arena, "%s/devices/system/cpu/cpu%d/cpuidle/state%d",
					cy_sysfs(), cpu, state);
		CY_TRY_ALLOC(folder);
		CY_STACK_ARENA(texts);
		const char *name = cy_read_setting(&texts, "%s/name", folder);
		if (!name)
			return NULL;
		const char *about = cy_read_setting(&texts, "%s/desc", folder);
		CY_TRY(add_text(description, "idle-state",
				cy_arena_printf(arena, "%s: %s", name, about ? about : "")));
	}
}

static int64_t uncore_mhz(const char *folder, const char *which)
{
	int64_t khz = 0;
	cy_read_integer(&khz, "%s/%s_freq_khz", folder, which);
	return khz / 1000;
}

static void describe_uncore(struct cy_out *out, const char *folder)
{
	struct cy_text name = cy_text_of(cy_base_name(folder));
	uint64_t package, die;
	if (!cy_text_take_prefix(&name, "package_") || !cy_text_take_decimal(&name, &package) ||
	    !cy_text_take_prefix(&name, "_die_") || !cy_text_take_decimal(&name, &die))
		return;
	cy_out_printf(out,
		      "package%" PRIu64 " die%" PRIu64 ": %" PRId64 " - %" PRId64 " MHz (%" PRId64
		      " - %" PRId64 " MHz)",
		      package, die, uncore_mhz(folder, "min"), uncore_mhz(folder, "max"),
		      uncore_mhz(folder, "initial_min"), uncore_mhz(folder, "initial_max"));
	int64_t now = uncore_mhz(folder, "current"); // only root may know
	if (now)
		cy_out_printf(out, " %" PRId64 " MHz", now);
}

static void describe_power_zone(struct cy_out *out, const char *folder)
{
	CY_STACK_ARENA(arena);
	const char *zone = cy_base_name(folder), *name = cy_read_setting(&arena, "%s/name", folder);
	int64_t enabled, microwatts, usec;
	if (!name || !cy_read_integer(&enabled, "%s/enabled", folder))
		return;
	const char *last_colon = strrchr(zone, ':');
	if (last_colon != strchr(zone, ':'))
		cy_out_printf(out, "%.*s/", (int)(last_colon - zone), zone);
	cy_out_printf(out, "%s: %s%s", zone, name, enabled ? "" : " disabled");
	for (int i = 0;
	     enabled && cy_read_integer(&microwatts, "%s/constraint_%d_power_limit_uw", folder, i);
	     i++) {
		cy_out_char(out, ' ');
		if (cy_read_integer(&usec, "%s/constraint_%d_time_window_us", folder, i))
			cy_out_printf(out, "%.3gs:", (double)usec / 1e6);
		cy_out_printf(out, "%gW", (double)microwatts / 1e6);
	}
}

// Adds a text for each folder in `parent` of which `describe` has something to say.
static struct cy_error *add_folders(struct cy_power_description *description, const char *name,
				    const char *parent,
				    void (*describe)(struct cy_out *out, const char *folder))
{
	struct cy_arena *arena = &description->arena;
	const char *path = cy_arena_printf(arena, "%s/%s", cy_sysfs(), parent);
	CY_TRY_ALLOC(path);
	CY_SCOPED(cy_string_vec) entries = { 0 };
	CY_TRY(cy_only_shortage(cy_list_folder(arena, path, &entries)));
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_FOR_EACH(entry, &entries) {
		const char *folder = cy_arena_printf(arena, "%s/%s", path, *entry);
		CY_TRY_ALLOC(folder);
		cy_out_clear(&out);
		describe(&out, folder);
		CY_TRY(cy_out_flush(&out));
		struct cy_text text = cy_out_contents(&out);
		if (text.length)
			CY_TRY(add_text(description, name, cy_arena_strdup(arena, text.start)));
	}
	return NULL;
}

struct cy_error *cy_power_read_configuration(struct cy_power_meter *meter)
{
	struct cy_power_description *description = cy_power_meter_description(meter);
	if (!description->cpus.count)
		return NULL;
	int first = description->cpus.items[0].number;
	CY_TRY(cy_power_read_registers(meter));
	CY_TRY(add_leaves(description));
	CY_TRY(add_kernel_settings(description, first));
	CY_TRY(add_idle_states(description, first));
	CY_TRY(add_folders(description, "uncore", "devices/system/cpu/intel_uncore_frequency",
			   describe_uncore));
	return add_folders(description, "power-zone", "class/powercap", describe_power_zone);
}

const struct cy_power_register *
cy_power_find_register(const struct cy_power_description *description, uint32_t address)
{
	CY_FOR_EACH(item, &description->registers)
		if (item->address == address)
			return item;
	return NULL;
}

const char *cy_power_find_text(const struct cy_power_description *description, const char *name)
{
	CY_FOR_EACH(item, &description->texts)
		if (strcmp(item->name, name) == 0)
			return item->text;
	return NULL;
}

struct cy_cpuid cy_power_find_leaf(const struct cy_power_description *description, uint32_t leaf)
{
	char name[24];
	snprintf(name, sizeof(name), LEAF_NAME, leaf);
	const char *text = cy_power_find_text(description, name);
	struct cy_text rest = cy_text_of(text ? text : ""), word;
	uint64_t words[4] = { 0 };
	for (size_t i = 0; i < CY_COUNT(words) && cy_text_take_word(&rest, &word); i++)
		cy_text_take_hex(&word, &words[i]);
	return (struct cy_cpuid){ (uint32_t)words[0], (uint32_t)words[1], (uint32_t)words[2],
				  (uint32_t)words[3] };
}
