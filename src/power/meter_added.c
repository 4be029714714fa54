// The counters that users add: "msr0x3fd,core,percent,MyC6" or "perf/msr/aperf,Cycles".
#include "power/source.h"

#define MOST_COUNTS_A_SECOND 8e9

static const char *const scope_words[] = { "cpu", "core", "package" };
static const char *const format_words[] = { "delta", "percent", "average", "raw" };

struct addition {
	struct cy_power_counter counter;
	bool is_register;
	uint64_t address;
	const char *pmu, *event;
};

static int find_word(struct cy_text word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (cy_text_is(word, words[i]))
			return (int)i;
	return -1;
}

static struct cy_error *parse_event(struct cy_power_meter *meter, struct cy_text rest,
				    struct addition *addition)
{
	struct cy_text pmu, event;
	if (!cy_text_take_item(&rest, '/', &pmu) || !cy_text_take_item(&rest, '/', &event))
		return cy_error_usage("an event is written perf/PMU/EVENT");
	addition->pmu = CY_POWER_TEXT(meter, "%.*s", CY_TEXT_ARGS(pmu));
	addition->event = CY_POWER_TEXT(meter, "%.*s", CY_TEXT_ARGS(event));
	return NULL;
}

static struct cy_error *parse_name(struct cy_power_meter *meter, struct cy_text word,
				   struct cy_power_counter *counter)
{
	if (counter->name)
		return cy_error_usage("both '%s' and '%.*s' would be its name", counter->name,
				      CY_TEXT_ARGS(word));
	for (size_t i = 0; i < word.length; i++)
		if ((unsigned char)word.start[i] < ' ')
			return cy_error_usage("a name cannot hold control characters");
	counter->name = CY_POWER_TEXT(meter, "%.*s", CY_TEXT_ARGS(word));
	return NULL;
}

static struct cy_error *parse_word(struct cy_power_meter *meter, struct cy_text word,
				   struct addition *addition)
{
	int scope = find_word(word, scope_words, CY_COUNT(scope_words));
	int format = find_word(word, format_words, CY_COUNT(format_words));
	struct cy_text rest = word;
	if (scope >= 0)
		addition->counter.scope = scope;
	else if (format >= 0)
		addition->counter.format = format;
	else if (cy_text_is(word, "u32") || cy_text_is(word, "u64"))
		addition->counter.is_32_bits = cy_text_is(word, "u32");
	else if (cy_text_take_prefix(&rest, "perf/"))
		return parse_event(meter, rest, addition);
	else if (cy_text_take_prefix(&rest, "msr") && cy_text_to_number(rest, &addition->address))
		addition->is_register = true;
	else if (cy_text_take_prefix(&word, "/"))
		return cy_error_usage("counters in files are not supported");
	else
		return parse_name(meter, word, &addition->counter);
	return NULL;
}

static bool offer_register(struct cy_power_meter *meter, size_t index, uint32_t address)
{
	const struct cy_power_counter *counter = cy_power_counter_at(meter, index);
	if (!cy_power_offer_register(meter, index, address, 0, counter->is_32_bits ? 32 : 64))
		return false;
	if (counter->is_32_bits && counter->format <= CY_POWER_PERCENT) {
		meter->routes.items[index].wrap = CY_BIT(32);
		meter->routes.items[index].fastest = MOST_COUNTS_A_SECOND;
	}
	return true;
}

static struct cy_error *add(struct cy_power_meter *meter, struct cy_text rest)
{
	struct addition addition = { { CY_POWER_ADDED, CY_POWER_CPU, .scale = 1 } };
	for (struct cy_text word; cy_text_take_item(&rest, ',', &word);)
		CY_TRY(parse_word(meter, word, &addition));
	if (addition.is_register == (addition.event != NULL))
		return cy_error_advise(cy_error_usage("it must name one register or one event"),
				       "as in msr0x10,MyTSC or perf/msr/aperf,Cycles");
	if (addition.address > UINT32_MAX)
		return cy_error_usage("the address of a register has 32 bits");
	uint32_t address = (uint32_t)addition.address;
	addition.counter.name = addition.counter.name ?: addition.event;
	if (!addition.counter.name)
		addition.counter.name = CY_POWER_TEXT(
			meter, "M0%c%x", addition.counter.is_32_bits ? 'x' : 'X', address);

	size_t index = meter->description.counters.count;
	CY_TRY_ALLOC(cy_power_append(meter, addition.counter));
	if (addition.is_register ? offer_register(meter, index, address)
				 : cy_power_offer_event(meter, index, addition.pmu, addition.event))
		return NULL;
	const struct cy_power_counter *missing = cy_power_counter_at(meter, index);
	struct cy_error *err = cy_error_new("%s", missing->reason);
	return missing->remedy ? cy_error_advise(err, "%s", missing->remedy) : err;
}

struct cy_error *cy_power_add_counter(struct cy_power_meter *meter, const char *text)
{
	struct cy_error *err = add(meter, cy_text_of(text));
	return err ? cy_error_wrap(err, "--add %s", text) : NULL;
}
