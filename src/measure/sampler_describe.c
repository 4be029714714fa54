// A sampler's events, as a recording's header has them.
#include <errno.h>
#include <sys/ioctl.h>

#include "events/modifiers.h"
#include "measure/sampler.h"
#include "perfdata/writer.h"
#include "perfdata/writer_encode.h"

static struct cy_error *describe(const struct cy_counter *counter, struct cy_header *header)
{
	const char *name = counter->spec.name;
	if (counter->denied_kernel)
		name = cy_name_for_user_only(&header->arena, name);
	CY_TRY_ALLOC(name);
	struct cy_event *event;
	CY_TRY(cy_header_add_event(header, &counter->spec.attr, &event));
	CY_TRY(cy_header_name_event(header, event, cy_text_of(name)));
	CY_FOR_EACH(descriptor, &counter->descriptors) {
		uint64_t id;
		if (ioctl(descriptor->fd, PERF_EVENT_IOC_ID, &id) != 0)
			return cy_error_system(errno, "cannot get the id of %s", name);
		CY_TRY(cy_header_add_id(header, event, id));
	}
	return NULL;
}

static struct cy_error *describe_groups(const struct cy_sampler *sampler, struct cy_header *header)
{
	CY_SCOPED(cy_out) groups;
	cy_out_init_memory(&groups);
	uint32_t count = 0;
	cy_encode_u32(&groups, count);
	for (size_t first = 0, end; first < sampler->counters.count; first = end) {
		end = cy_sampler_group_end(sampler, first);
		if (end - first == 1)
			continue;
		const char *name = sampler->counters.items[first].spec.group_name;
		cy_encode_text(&groups, name ?: "{anon_group}");
		cy_encode_u32(&groups, (uint32_t)first);
		cy_encode_u32(&groups, (uint32_t)(end - first));
		count++;
	}
	memcpy(groups.start, &count, sizeof(count));
	return count ? cy_header_add_encoded(header, CY_FEATURE_GROUP_DESC, &groups) : NULL;
}

struct cy_error *cy_sampler_describe(const struct cy_sampler *sampler, struct cy_header *header)
{
	CY_FOR_EACH(counter, &sampler->counters)
		CY_TRY(describe(counter, header));
	return describe_groups(sampler, header);
}
