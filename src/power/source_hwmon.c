// Temperatures from the drivers coretemp (Intel) and k10temp (AMD), which any user may read.
#include "base/shortage.h"
#include "machine/sysfs.h"
#include "power/source.h"

enum {
	WHOLE_PACKAGE = -1
};

struct sensor {
	int package, core;
	const char *path;
};

CY_DEFINE_VEC(sensor_vec, struct sensor);

static bool label_number(const char *label, const char *prefix, int *ret)
{
	struct cy_text rest = cy_text_of(label);
	uint64_t number;
	if (!cy_text_take_prefix(&rest, prefix) || !cy_text_to_number(rest, &number))
		return false;
	*ret = (int)number;
	return true;
}

// A device serves one package: the one that its first label names, or else the one given.
static void list_device(struct cy_power_meter *meter, const char *folder, int package,
			struct sensor_vec *sensors)
{
	struct cy_arena *arena = &meter->description.arena;
	CY_SCOPED(cy_string_vec) files = { 0 };
	meter->out_of_memory |= !!cy_only_shortage(cy_list_folder(arena, folder, &files));
	CY_FOR_EACH(file, &files) {
		if (!cy_starts_with(*file, "temp") || !cy_ends_with(*file, "_label"))
			continue;
		const char *label = cy_read_setting(arena, "%s/%s", folder, *file) ?: "";
		int core = WHOLE_PACKAGE;
		if (!label_number(label, "Package id ", &package) &&
		    !label_number(label, "Core ", &core) && strcmp(label, "Tctl") != 0 &&
		    strcmp(label, "Tdie") != 0)
			continue;
		const char *path = CY_POWER_TEXT(meter, "%s/%.*s_input", folder,
						 (int)strcspn(*file, "_"), *file);
		meter->out_of_memory |=
			!sensor_vec_push(sensors, (struct sensor){ package, core, path });
	}
}

static void list_sensors(struct cy_power_meter *meter, struct sensor_vec *sensors)
{
	struct cy_arena *arena = &meter->description.arena;
	const char *class = CY_POWER_TEXT(meter, "%s/class/hwmon", cy_sysfs());
	CY_SCOPED(cy_string_vec) devices = { 0 };
	meter->out_of_memory |= !!cy_only_shortage(cy_list_folder(arena, class, &devices));
	int package = 0;
	CY_FOR_EACH(device, &devices) {
		const char *folder = CY_POWER_TEXT(meter, "%s/%s", class, *device);
		const char *driver = cy_read_setting(arena, "%s/name", folder) ?: "";
		if (strcmp(driver, "coretemp") == 0 || strcmp(driver, "k10temp") == 0)
			list_device(meter, folder, package++, sensors);
	}
}

// The last that fits: where AMD's Tctl has an offset, the true Tdie comes after it.
static const char *find_sensor(const struct sensor_vec *sensors, int package, int core)
{
	const char *path = NULL;
	CY_FOR_EACH(sensor, sensors)
		if (sensor->package == package && sensor->core == core)
			path = sensor->path;
	return path;
}

static const char *of_core(CY_MAYBE_UNUSED struct cy_power_meter *meter,
			   const struct cy_power_cpu *cpu, const void *sensors)
{
	return cpu->core < 0 ? NULL : find_sensor(sensors, cpu->package, cpu->core);
}

static const char *of_package(CY_MAYBE_UNUSED struct cy_power_meter *meter,
			      const struct cy_power_cpu *cpu, const void *sensors)
{
	return find_sensor(sensors, cpu->package, WHOLE_PACKAGE);
}

static void offer(struct cy_power_meter *meter, enum cy_power_kind kind, cy_power_locator *locate,
		  const struct sensor_vec *sensors)
{
	if (!cy_power_offer_file(meter, kind, 1e-3, locate, sensors))
		cy_power_decline(meter, kind, "hwmon has no such sensor", "sudo modprobe coretemp");
}

void cy_power_probe_hwmon(struct cy_power_meter *meter)
{
	CY_SCOPED(sensor_vec) sensors = { 0 };
	list_sensors(meter, &sensors);
	offer(meter, CY_POWER_CORE_TEMPERATURE, of_core, &sensors);
	offer(meter, CY_POWER_PACKAGE_TEMPERATURE, of_package, &sensors);
}
