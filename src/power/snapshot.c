#include "power/snapshot.h"

struct cy_error *cy_power_snapshot_init(struct cy_power_snapshot *snapshot,
					const struct cy_power_description *description)
{
	size_t cpus = description->cpus.count, counters = description->counters.count;
	*snapshot = (struct cy_power_snapshot){
		.cpus = calloc(cpus, sizeof(*snapshot->cpus)),
		.values = calloc(cpus, counters * sizeof(*snapshot->values)),
		.unread = calloc(cpus, counters * sizeof(*snapshot->unread)),
		.cpu_count = cpus,
		.counter_count = counters,
	};
	if (snapshot->cpus && snapshot->values && snapshot->unread)
		return NULL;
	cy_power_snapshot_deinit(snapshot);
	return &cy_error_no_memory;
}

void cy_power_snapshot_deinit(struct cy_power_snapshot *snapshot)
{
	free(snapshot->cpus);
	free(snapshot->values);
	free(snapshot->unread);
	*snapshot = (struct cy_power_snapshot){ 0 };
}
