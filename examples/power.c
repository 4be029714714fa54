// Measures the machine's load, frequency and power for a quarter of a second.
//
//	cc power.c $(pkg-config --cflags --libs libcyclops) && ./a.out
#include <cyclops/power.h>
#include <stdio.h>
#include <unistd.h>

static void explain(struct cyclops_error *error)
{
	fprintf(stderr, "%s\n", cyclops_error_get_message(error));
	if (cyclops_error_get_advice(error))
		fprintf(stderr, "  %s\n", cyclops_error_get_advice(error));
	cyclops_error_destroy(error);
}

static void print_summary(const struct cyclops_power *power, const char *column)
{
	double value;
	struct cyclops_error *error =
		cyclops_power_get_value(power, column, CYCLOPS_ALL_CPUS, &value);
	if (error)
		explain(error);
	else
		printf("%s: %.1f\n", column, value);
}

int main(void)
{
	struct cyclops_power *power = NULL;
	struct cyclops_error *error = cyclops_power_create(NULL, &power);
	if (!error) {
		usleep(250000);
		error = cyclops_power_read(power);
	}
	if (error) {
		explain(error);
		cyclops_power_destroy(power);
		return 1;
	}
	print_summary(power, "OS_Busy%");
	print_summary(power, "Busy%");
	print_summary(power, "Bzy_MHz");
	print_summary(power, "PkgWatt");
	cyclops_power_destroy(power);
	return 0;
}
