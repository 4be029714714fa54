#include "events/libpfm.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>

#include "base/optional.h"

// The little that is used of libpfm4's ABI, whose structures carry their size and so never change.
// Declaring it here spares the build a package that most machines lack.
enum {
	PFM_OS_NONE = 0,
	PFM_OS_PERF_EVENT = 1,
	PFM_USER_AND_KERNEL = 0x9,
	PFM_PMU_TYPE_CORE = 1,
	PFM_ATTR_UMASK = 1,
	PFM_PMU_LIMIT = 2048, // their numbers have gaps, and each release has more
};

struct pfm_pmu {
	const char *name, *description;
	size_t size;
	int id, type, event_count, first_event, max_encoding, counters, fixed_counters;
	unsigned is_present : 1;
};

struct pfm_event {
	const char *name, *description, *same_as;
	size_t size;
	uint64_t code;
	int pmu, data_type, index, attribute_count, reserved;
	unsigned is_precise : 1;
};

struct pfm_attribute {
	const char *name, *description, *same_as;
	size_t size;
	uint64_t code;
	int type, index, controller;
	unsigned is_default : 1, is_precise : 1;
	uint64_t default_value;
};

struct pfm_encoding {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

static struct {
	bool works;
	int (*initialize)(void);
	int (*get_pmu_info)(int pmu, struct pfm_pmu *ret);
	int (*get_event_next)(int event);
	int (*get_event_info)(int event, int os, struct pfm_event *ret);
	int (*get_event_attr_info)(int event, int attribute, int os, struct pfm_attribute *ret);
	int (*get_os_event_encoding)(const char *name, int levels, int os,
				     struct pfm_encoding *ret);
} pfm;

// Only this variable opens the tables of other CPUs. Workloads must not inherit it.
static bool initialize(void)
{
	static const char variable[] = "LIBPFM_ENCODE_INACTIVE";
	bool was_set = getenv(variable);
	setenv(variable, "1", false);
	bool works = pfm.initialize() == 0;
	if (!was_set)
		unsetenv(variable);
	return works;
}

static void load(void)
{
	void *library = cy_optional_load(CY_LIBPFM_NAME);
#define FIND(name) (pfm.name = dlsym(library, "pfm_" #name))
	pfm.works = library && FIND(initialize) && FIND(get_pmu_info) && FIND(get_event_next) &&
		    FIND(get_event_info) && FIND(get_event_attr_info) &&
		    FIND(get_os_event_encoding) && initialize();
#undef FIND
}

bool cy_libpfm_is_present(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	return pfm.works;
}

// Finds the next table from *id on that is called `name`, or without one, is a core PMU here.
static bool next_table(const char *name, int *id, struct pfm_pmu *ret)
{
	while (*id < PFM_PMU_LIMIT) {
		*ret = (struct pfm_pmu){ .size = sizeof(*ret) };
		if (pfm.get_pmu_info((*id)++, ret) == 0 &&
		    (name ? strcasecmp(name, ret->name) == 0
			  : ret->is_present && ret->type == PFM_PMU_TYPE_CORE))
			return true;
	}
	return false;
}

static bool encode_in(const char *table, struct cy_text name, struct cy_libpfm_encoding *ret)
{
	char full[512];
	if ((size_t)snprintf(full, sizeof(full), "%s::%.*s", table, CY_TEXT_ARGS(name)) >=
	    sizeof(full))
		return false;
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct pfm_encoding encoding = { .attr = &attr, .size = sizeof(encoding) };
	if (pfm.get_os_event_encoding(full, PFM_USER_AND_KERNEL, PFM_OS_PERF_EVENT, &encoding) != 0)
		return false;
	*ret = (struct cy_libpfm_encoding){ attr.type, attr.config, attr.config1 };
	return true;
}

bool cy_libpfm_encode(const char *pmu, struct cy_text name, struct cy_libpfm_encoding *ret)
{
	if (!cy_libpfm_is_present())
		return false;
	struct pfm_pmu table;
	for (int id = 0; next_table(pmu, &id, &table);)
		if (encode_in(table.name, name, ret))
			return true;
	return false;
}

struct visitor {
	struct cy_error *(*visit)(void *context, const struct cy_libpfm_event *event);
	void *context;
};

static struct cy_error *offer(struct visitor visitor, const char *table,
			      struct cy_libpfm_event event)
{
	if (!encode_in(table, cy_text_of(event.name), &event.encoding))
		return NULL;
	return visitor.visit(visitor.context, &event);
}

static struct cy_error *visit_event(struct visitor visitor, const char *table, int index)
{
	struct pfm_event event = { .size = sizeof(event) };
	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != 0)
		return NULL;
	bool has_umasks = false;
	for (int i = 0; i < event.attribute_count; i++) {
		struct pfm_attribute umask = { .size = sizeof(umask) };
		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &umask) != 0 ||
		    umask.type != PFM_ATTR_UMASK)
			continue;
		has_umasks = true;
		char name[256];
		snprintf(name, sizeof(name), "%s.%s", event.name, umask.name);
		CY_TRY(offer(
			visitor, table,
			(struct cy_libpfm_event){ name, umask.description, umask.is_precise }));
	}
	if (has_umasks)
		return NULL;
	return offer(visitor, table,
		     (struct cy_libpfm_event){ event.name, event.description, event.is_precise });
}

struct cy_error *cy_libpfm_visit(const char *pmu,
				 struct cy_error *(*visit)(void *context,
							   const struct cy_libpfm_event *event),
				 void *context)
{
	if (!cy_libpfm_is_present())
		return NULL;
	struct pfm_pmu table;
	for (int id = 0; next_table(pmu, &id, &table);)
		for (int index = table.first_event; index >= 0; index = pfm.get_event_next(index))
			CY_TRY(visit_event((struct visitor){ visit, context }, table.name, index));
	return NULL;
}
