// Folded stacks and rows of JSON. One reader tells them apart, so the targets differ in their
// seeds.
#include "profile/import.h"

#include <errno.h>

#include "base/file.h"
#include "fuzz.h"

struct cy_error *fuzz_import(struct cy_text input, size_t *found)
{
	static const char *const keys[] = { "host", "comm", "pid", "time", "dso", "symbol" };
	struct cy_profile_options options = { .with_stacks = true,
					      .with_inlined = input.length % 2,
					      .time_quantum = 1000 };
	for (size_t i = 0; i < CY_COUNT(keys); i++)
		options.keys[options.key_count++] = cy_key_find(cy_text_of(keys[i]));
	fuzz_write("stacks", input);
	CY_AUTO_CLOSE int fd = cy_open_regular("stacks");
	if (fd < 0)
		return cy_error_system(errno, "cannot open the stacks");
	if (!cy_import_recognizes(fd))
		return NULL;
	CY_AUTO(cy_profile) *profile = NULL;
	CY_TRY(cy_import(fd, "stacks", &options, &(struct cy_filter_options){ 0 }, &profile));
	CY_FOR_EACH(event, &profile->events)
		*found += event->samples;
	return NULL;
}
