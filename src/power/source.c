#include "power/source.h"

const char *cy_power_checked(struct cy_power_meter *meter, const char *text)
{
	meter->out_of_memory |= !text;
	return text ?: "";
}

bool cy_power_append(struct cy_power_meter *meter, struct cy_power_counter counter)
{
	struct cy_power_counter_vec *counters = &meter->description.counters;
	bool appended = cy_power_route_vec_reach(&meter->routes, counters->count) &&
			cy_power_counter_vec_push(counters, counter);
	meter->out_of_memory |= !appended;
	return appended;
}

void cy_power_claim(struct cy_power_meter *meter, size_t counter, struct cy_power_route route,
		    const char *source, double scale)
{
	struct cy_power_counter *claimed = cy_power_counter_at(meter, counter);
	meter->routes.items[counter] = route;
	claimed->source = source;
	claimed->scale = scale;
	claimed->reason = claimed->remedy = NULL;
}

bool cy_power_decline(struct cy_power_meter *meter, size_t counter, const char *reason,
		      const char *remedy)
{
	struct cy_power_counter *missing = cy_power_counter_at(meter, counter);
	if (missing->source || meter->routes.items[counter].hopeless)
		return false;
	missing->reason =
		missing->reason ? CY_POWER_TEXT(meter, "%s; %s", missing->reason, reason) : reason;
	missing->remedy = missing->remedy ?: remedy;
	return false;
}

void cy_power_rule_out(struct cy_power_meter *meter, size_t counter, const char *reason)
{
	struct cy_power_counter *missing = cy_power_counter_at(meter, counter);
	if (missing->source)
		return;
	missing->reason = reason;
	missing->remedy = NULL;
	meter->routes.items[counter].hopeless = true;
}
