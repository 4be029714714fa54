#include "events/generic.h"

#include <linux/perf_event.h>

static const struct plain_event {
	struct cy_event_code code;
	const char *name, *alias;
} plain_events[] = {
	{ { PERF_TYPE_HARDWARE, 0 }, "cycles", "cpu-cycles" },
	{ { PERF_TYPE_HARDWARE, 1 }, "instructions" },
	{ { PERF_TYPE_HARDWARE, 2 }, "cache-references" },
	{ { PERF_TYPE_HARDWARE, 3 }, "cache-misses" },
	{ { PERF_TYPE_HARDWARE, 4 }, "branches", "branch-instructions" },
	{ { PERF_TYPE_HARDWARE, 5 }, "branch-misses" },
	{ { PERF_TYPE_HARDWARE, 6 }, "bus-cycles" },
	{ { PERF_TYPE_HARDWARE, 7 }, "stalled-cycles-frontend", "idle-cycles-frontend" },
	{ { PERF_TYPE_HARDWARE, 8 }, "stalled-cycles-backend", "idle-cycles-backend" },
	{ { PERF_TYPE_HARDWARE, 9 }, "ref-cycles" },
	{ { PERF_TYPE_SOFTWARE, 0 }, "cpu-clock" },
	{ { PERF_TYPE_SOFTWARE, 1 }, "task-clock" },
	{ { PERF_TYPE_SOFTWARE, 2 }, "page-faults", "faults" },
	{ { PERF_TYPE_SOFTWARE, 3 }, "context-switches", "cs" },
	{ { PERF_TYPE_SOFTWARE, 4 }, "cpu-migrations", "migrations" },
	{ { PERF_TYPE_SOFTWARE, 5 }, "minor-faults" },
	{ { PERF_TYPE_SOFTWARE, 6 }, "major-faults" },
	{ { PERF_TYPE_SOFTWARE, 7 }, "alignment-faults" },
	{ { PERF_TYPE_SOFTWARE, 8 }, "emulation-faults" },
	{ { PERF_TYPE_SOFTWARE, 9 }, "dummy" },
	{ { PERF_TYPE_SOFTWARE, 10 }, "bpf-output" },
	{ { PERF_TYPE_SOFTWARE, 11 }, "cgroup-switches" },
};

// A part of a cache event's name has several spellings. The first is the one that is printed; of an
// operation, the second is its plural. Each table is indexed by the part's number in the config.
enum {
	SPELLINGS = 6
};

static const char *const caches[][SPELLINGS] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
};

static const char *const operations[][SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static const char *const results[][SPELLINGS] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

struct cache_event {
	uint64_t cache, operation, result;
};

static struct cy_event_code code_of(struct cache_event event)
{
	return (struct cy_event_code){ PERF_TYPE_HW_CACHE,
				       event.cache | event.operation << 8 | event.result << 16 };
}

static bool exists(struct cache_event event)
{
	if (event.cache == PERF_COUNT_HW_CACHE_ITLB || event.cache == PERF_COUNT_HW_CACHE_BPU) {
		if (event.operation != PERF_COUNT_HW_CACHE_OP_READ)
			return false;
	} else if (event.cache == PERF_COUNT_HW_CACHE_L1I) {
		if (event.operation == PERF_COUNT_HW_CACHE_OP_WRITE)
			return false;
	}
	return event.cache < CY_COUNT(caches) && event.operation < CY_COUNT(operations) &&
	       event.result < CY_COUNT(results);
}

// Takes a word off the front, if the text ends after it or goes on with a dash and more.
static bool take_spelling(struct cy_text *rest, const char *word)
{
	size_t length = strlen(word);
	if (length > rest->length ||
	    !cy_text_is_nocase((struct cy_text){ rest->start, length }, word))
		return false;
	struct cy_text after = { rest->start + length, rest->length - length };
	if (after.length && !(cy_text_take_prefix(&after, "-") && after.length))
		return false;
	*rest = after;
	return true;
}

static bool take_part(struct cy_text *rest, const char *const table[][SPELLINGS], size_t count,
		      uint64_t *ret)
{
	for (size_t part = 0; part < count; part++) {
		for (const char *const *word = table[part]; *word; word++) {
			if (take_spelling(rest, *word)) {
				*ret = part;
				return true;
			}
		}
	}
	return false;
}

static bool find_cache_event(struct cy_text name, struct cy_event_code *ret)
{
	struct cache_event event = { 0 };
	if (!take_part(&name, caches, CY_COUNT(caches), &event.cache))
		return false;
	take_part(&name, operations, CY_COUNT(operations), &event.operation);
	take_part(&name, results, CY_COUNT(results), &event.result);
	*ret = code_of(event);
	return !name.length && exists(event);
}

bool cy_generic_event_find(struct cy_text name, struct cy_event_code *ret)
{
	for (size_t i = 0; i < CY_COUNT(plain_events); i++) {
		const struct plain_event *event = &plain_events[i];
		if (cy_text_is_nocase(name, event->name) ||
		    (event->alias && cy_text_is_nocase(name, event->alias))) {
			*ret = event->code;
			return true;
		}
	}
	return find_cache_event(name, ret);
}

static bool write_cache_name(struct cy_out *out, uint64_t config)
{
	struct cache_event event = { cy_bits(config, 0, 8), cy_bits(config, 8, 8), config >> 16 };
	if (!exists(event))
		return false;
	const char *cache = caches[event.cache][0];
	const char *const *operation = operations[event.operation];
	if (event.result == PERF_COUNT_HW_CACHE_RESULT_ACCESS)
		cy_out_printf(out, "%s-%s", cache, operation[1]);
	else
		cy_out_printf(out, "%s-%s-%s", cache, operation[0], results[event.result][0]);
	return true;
}

static const struct plain_event *plain_event_of(struct cy_event_code code)
{
	for (size_t i = 0; i < CY_COUNT(plain_events); i++)
		if (plain_events[i].code.type == code.type &&
		    plain_events[i].code.config == code.config)
			return &plain_events[i];
	return NULL;
}

bool cy_generic_event_write_name(struct cy_out *out, struct cy_event_code code)
{
	const struct plain_event *event = plain_event_of(code);
	if (event)
		cy_out_string(out, event->name);
	return event || (code.type == PERF_TYPE_HW_CACHE && write_cache_name(out, code.config));
}

const char *cy_generic_event_sysfs_name(struct cy_event_code code)
{
	const struct plain_event *event = plain_event_of(code);
	if (!event)
		return "";
	return event->alias && !cy_starts_with(event->alias, "idle-") ? event->alias : event->name;
}

void cy_generic_events_visit(void (*visit)(void *context, const char *name), void *context)
{
	for (size_t i = 0; i < CY_COUNT(plain_events); i++) {
		visit(context, plain_events[i].name);
		if (plain_events[i].alias)
			visit(context, plain_events[i].alias);
	}
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	size_t per_cache = CY_COUNT(operations) * CY_COUNT(results);
	for (size_t i = 0; i < CY_COUNT(caches) * per_cache; i++) {
		struct cache_event event = { i / per_cache, i % per_cache / CY_COUNT(results),
					     i % CY_COUNT(results) };
		cy_out_clear(&name);
		if (write_cache_name(&name, code_of(event).config))
			visit(context, cy_out_contents(&name).start);
	}
}
