#include "machine/pmus.h"

#include "machine/sysfs.h"

struct cy_error *cy_list_pmus(struct cy_arena *arena, struct cy_pmu_vec *pmus)
{
	CY_SCOPED(cy_string_vec) names = { 0 };
	const char *folder = cy_arena_printf(arena, "%s/bus/event_source/devices", cy_sysfs());
	CY_TRY_ALLOC(folder);
	CY_TRY(cy_list_folder(arena, folder, &names));
	CY_FOR_EACH(name, &names) {
		int64_t type;
		if (!cy_read_integer(&type, "%s/%s/type", folder, *name))
			continue;
		// Arm's and hybrid processors' have other names, and say which CPUs they serve.
		bool is_core = strcmp(*name, "cpu") == 0 ||
			       cy_read_setting(arena, "%s/%s/cpus", folder, *name);
		struct cy_pmu pmu = { *name, (uint32_t)type, is_core };
		CY_TRY_ALLOC(cy_pmu_vec_push(pmus, pmu));
	}
	return NULL;
}

bool cy_has_hardware_counters(void)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_pmu_vec) pmus = { 0 };
	cy_error_destroy(cy_list_pmus(&arena, &pmus));
	CY_FOR_EACH(pmu, &pmus)
		if (pmu->is_core)
			return true;
	return false;
}
