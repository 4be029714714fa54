// Every core event of the vendors' real lists encodes, and decodes back to its name. The lists are
// not part of the project, so this is skipped unless they are in ../shared/events beside it.
#include "events/decode.h"
#include "support/unit.h"

static bool has(const struct cy_string_vec *names, const char *wanted)
{
	CY_FOR_EACH(name, names)
		if (strcasecmp(*name, wanted) == 0)
			return true;
	return false;
}

static struct cy_event_spec encode(struct cy_event_context *context, const char *text)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_AUTO(cy_error) *err = cy_event_list_parse(&list, context, text);
	if (err)
		fail_msg("%s on %s: %s", text, context->cpu, err->message);
	return list.specs.items[list.specs.count - 1];
}

static void check_event(struct cy_event_context *context, const struct cy_vendor_event *event)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	bool is_hybrid = strcmp(event->pmu, "cpu") != 0;
	struct cy_event_spec spec = encode(
		context, is_hybrid ? cy_arena_printf(&arena, "%s/%s/", event->pmu, event->name)
				   : event->name);
	CY_SCOPED(cy_decoded) decoded = { 0 };
	assert_null(cy_decode(context, &spec, &decoded));
	if (!has(&decoded.matches, event->name))
		fail_msg("%s on %s does not decode to its name", event->name, context->cpu);
}

static void check_lists(const char *folder, const char *cpus)
{
	if (access(folder, R_OK) != 0) {
		print_message("the vendors' lists are not in ../shared/events\n");
		skip();
	}
	setenv("CYCLOPS_EVENTS", folder, true);
	unsetenv("SYSFS_PATH");
	size_t total = 0;
	for (struct cy_text rest = cy_text_of(cpus), cpu; cy_text_take_word(&rest, &cpu);) {
		CY_SCOPED(cy_event_context) context = { 0 };
		context.cpu = cy_arena_copy(&context.arena, cpu.start, cpu.length);
		struct cy_vendor_list *list;
		const struct cy_vendor_event_vec *events;
		assert_null(cy_event_context_vendor_list(&context, &list));
		assert_null(cy_vendor_events(list, CY_VENDOR_CORE, &events));
		assert_true(events->count > 100);
		CY_FOR_EACH(event, events)
			check_event(&context, *event);
		total += events->count;
	}
	print_message("%zu events\n", total);
}

static void intels_events_come_back(void **state)
{
	check_lists("../../shared/events/perfmon",
		    "GenuineIntel-6-1E GenuineIntel-6-25 GenuineIntel-6-2A GenuineIntel-6-3A "
		    "GenuineIntel-6-3C GenuineIntel-6-3D GenuineIntel-6-4E GenuineIntel-6-55-4 "
		    "GenuineIntel-6-57 GenuineIntel-6-6A GenuineIntel-6-8F GenuineIntel-6-97 "
		    "GenuineIntel-6-AD");
}

static void linuxs_events_come_back(void **state)
{
	check_lists(
		"../../shared/events/pmu-events",
		"GenuineIntel-6-4E GenuineIntel-6-8F AuthenticAMD-23-31-0 AuthenticAMD-25-1-1 "
		"AuthenticAMD-25-11-1 AuthenticAMD-26-2-1 0x00000000410fd0c0 0x00000000410fd490");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intels_events_come_back),
		cmocka_unit_test(linuxs_events_come_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
