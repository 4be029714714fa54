#include "cyclops/power.h"

#include <errno.h>
#include <math.h>

#include "api/boundary.h"
#include "machine/topology.h"
#include "measure/times.h"
#include "power/interval.h"
#include "power/meter.h"
#include "power/selection.h"

struct cyclops_power {
	struct cy_power_meter *meter;
	struct cy_power_columns columns;
	struct cy_power_column_vec chosen;
	struct cy_power_interval interval;
	struct cy_power_snapshot earlier, latest;
	bool has_values;
};

CY_DEFINE_AUTO(cyclops_power);

static struct cy_error *probe(struct cyclops_power *power, const char *cpus)
{
	CY_SCOPED(cy_int_vec) list = { 0 };
	if (cpus) {
		CY_TRY(cy_parse_cpu_list(cy_text_of(cpus), &list));
		if (!list.count)
			return cy_error_usage("the list of CPUs is empty");
	}
	return cy_power_meter_create(&(struct cy_power_request){ .cpus = list }, &power->meter);
}

static struct cy_error *start(struct cyclops_power *power, const char *names)
{
	struct cy_power_description *description = cy_power_meter_description(power->meter);
	struct cy_power_choice show = { CY_CHOICE_SHOW, names };
	struct cy_power_selection selection = {
		.choices = { &show, names ? 1 : 0 },
		.estimates = names ? CY_ESTIMATES_AS_STAND_INS : CY_ESTIMATES_ALWAYS,
		.without_topology = !names,
	};
	CY_TRY(cy_power_columns_init(&power->columns, description, false));
	CY_TRY(cy_power_select(&selection, &power->columns, &power->chosen));
	cy_power_want(description, &power->chosen);
	CY_TRY(cy_power_meter_start(power->meter));
	CY_TRY(cy_power_interval_init(&power->interval, description, &power->chosen, CY_ROWS_CPUS));
	CY_TRY(cy_power_snapshot_init(&power->earlier, description));
	CY_TRY(cy_power_snapshot_init(&power->latest, description));
	return cy_power_meter_read(power->meter, &power->latest);
}

static struct cy_error *create(const struct cyclops_power_options *given,
			       struct cyclops_power **ret)
{
	struct cyclops_power_options options = { 0 };
	CY_TRY(cy_api_copy_options(&options, sizeof(options), given));
	CY_AUTO(cyclops_power) *power = calloc(1, sizeof(*power));
	CY_TRY_ALLOC(power);
	CY_TRY(probe(power, options.cpus));
	CY_TRY(start(power, options.columns));
	*ret = CY_STEAL(power);
	return NULL;
}

struct cyclops_error *cyclops_power_create(const struct cyclops_power_options *options,
					   struct cyclops_power **ret)
{
	return cy_api_error(create(options, ret));
}

void cyclops_power_destroy(struct cyclops_power *power)
{
	if (!power)
		return;
	cy_power_snapshot_deinit(&power->earlier);
	cy_power_snapshot_deinit(&power->latest);
	cy_power_interval_deinit(&power->interval);
	cy_power_column_vec_deinit(&power->chosen);
	cy_power_columns_deinit(&power->columns);
	cy_power_meter_destroy(power->meter);
	free(power);
}

double cyclops_power_get_longest_interval(const struct cyclops_power *power)
{
	uint64_t patience = cy_power_meter_patience_ns(power->meter);
	return patience ? (double)patience / CY_NS_PER_SECOND : INFINITY;
}

static struct cy_error *end_interval(struct cyclops_power *power)
{
	CY_TRY(cy_power_meter_read(power->meter, &power->earlier));
	struct cy_power_snapshot now = power->earlier;
	power->earlier = power->latest;
	power->latest = now;
	if (cy_power_meter_is_stale(power->meter))
		return cy_error_advise(cy_error_system(ENODEV, "CPUs have come or gone"),
				       "create a new handle");
	if (!cy_power_interval_compute(&power->interval, &power->earlier, &power->latest))
		return cy_error_new("the counters were reset during the interval, as by a suspend");
	double longest = cyclops_power_get_longest_interval(power);
	if (power->interval.seconds > longest)
		return cy_error_advise(cy_error_new("a counter may have wrapped in the interval"),
				       "read at least every %.3g seconds", longest);
	return NULL;
}

struct cyclops_error *cyclops_power_read(struct cyclops_power *power)
{
	struct cy_error *err = end_interval(power);
	power->has_values = !err;
	return cy_api_error(err);
}

const char *cyclops_power_get_column(const struct cyclops_power *power, size_t index)
{
	return index < power->interval.column_count ? power->interval.columns[index].name : NULL;
}

double cyclops_power_get_seconds(const struct cyclops_power *power)
{
	return power->has_values ? power->interval.seconds : 0;
}

static struct cy_error *explain_absence(const struct cyclops_power *power, const char *name)
{
	CY_FOR_EACH(column, &power->columns.all) {
		if (strcmp(column->name, name) != 0)
			continue;
		if (column->present)
			return cy_error_usage("%s is not among the chosen columns", name);
		const struct cy_power_counter *lacks = column->lacks;
		struct cy_error *err = cy_error_new("%s cannot be measured: %s", name,
						    lacks ? lacks->reason : column->absence);
		return lacks && lacks->remedy ? cy_error_advise(err, "%s", lacks->remedy) : err;
	}
	return cy_error_usage("there is no column '%s'", name);
}

static const struct cy_power_row *find_row(const struct cy_power_interval *interval, int cpu)
{
	for (size_t i = 0; i < interval->row_count; i++)
		if (interval->rows[i].cpu == cpu)
			return &interval->rows[i];
	return cpu == CYCLOPS_ALL_CPUS ? &interval->summary : NULL;
}

static struct cy_error *find_value(const struct cyclops_power *power, const char *column, int cpu,
				   double *ret)
{
	int index = cy_power_interval_find(&power->interval, column);
	if (index < 0)
		return explain_absence(power, column);
	if (!power->has_values)
		return cy_error_usage("no interval has been read, or the last read failed");
	const struct cy_power_row *row = find_row(&power->interval, cpu);
	if (!row)
		return cy_error_usage("CPU %d is not measured", cpu);
	if (!row->cells[index].present)
		return cpu == CYCLOPS_ALL_CPUS
			       ? cy_error_new("%s has no summary", column)
			       : cy_error_new("%s has no value for CPU %d", column, cpu);
	*ret = row->cells[index].value;
	return NULL;
}

struct cyclops_error *cyclops_power_get_value(const struct cyclops_power *power, const char *column,
					      int cpu, double *ret)
{
	return cy_api_error(find_value(power, column, cpu, ret));
}
