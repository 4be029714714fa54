// Shows the codes of events, and the pass and the counter in which each can be counted.
//
//	cc plan.c $(pkg-config --cflags --libs libcyclops) && ./a.out cycles,r01c2 skylake
#include <cyclops/events.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

static void print_event(const struct cyclops_event *event, const struct cyclops_placement *place)
{
	printf("%s:", event->name);
	if (event->attr)
		printf(" type %u, config 0x%llx,", event->attr->type, event->attr->config);
	if (place->pass == CYCLOPS_NO_PASS)
		printf(" %s\n", place->obstacle);
	else if (place->pass == CYCLOPS_EVERY_PASS)
		printf(" every pass\n");
	else
		printf(" pass %d on %s\n", place->pass + 1,
		       place->counter ? place->counter : "any counter");
}

int main(int argc, char **argv)
{
	struct cyclops_events_options options;
	memset(&options, 0, sizeof(options));
	options.size = sizeof(options);
	options.cpu = argc > 2 ? argv[2] : NULL;

	struct cyclops_events *events = NULL;
	struct cyclops_plan *plan = NULL;
	struct cyclops_error *error =
		cyclops_events_create(argc > 1 ? argv[1] : "cycles,branches", &options, &events);
	if (!error)
		error = cyclops_plan_create(events, NULL, &plan);
	if (error) {
		fprintf(stderr, "%s\n", cyclops_error_get_message(error));
		cyclops_error_destroy(error);
		cyclops_events_destroy(events);
		return 1;
	}

	printf("passes: %zu\n", cyclops_plan_get_passes(plan));
	for (size_t i = 0; cyclops_events_get(events, i); i++)
		print_event(cyclops_events_get(events, i), cyclops_plan_get(plan, i));
	cyclops_plan_destroy(plan);
	cyclops_events_destroy(events);
	return 0;
}
