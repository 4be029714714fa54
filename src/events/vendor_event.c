#include <ctype.h>
#include <inttypes.h>

#include "base/out.h"
#include "events/vendor_entries.h"

enum {
	MSR_OFFCORE_0 = 0x1a6,
	MSR_OFFCORE_1 = 0x1a7,
	FIRST_FIXED_COUNTER = 32, // where a list numbers all counters in one row
	UNCORE_FIXED_EVENT = 0xff,
};

// Any other unit is "uncore_" and its own name.
static const struct {
	const char *unit, *pmu;
} units[] = {
	{ "cpu", "cpu" },
	{ "core", "cpu" },
	{ "cpu_core", "cpu_core" },
	{ "cpu_atom", "cpu_atom" },
	{ "cpu_lowpower", "cpu_lowpower" },
	{ "CBO", "uncore_cbox" },
	{ "SBO", "uncore_sbox" },
	{ "QPI LL", "uncore_qpi" },
	{ "UPI LL", "uncore_upi" },
	{ "iMPH-U", "uncore_arb" },
	{ "L3PMC", "amd_l3" },
	{ "DFPMC", "amd_df" },
	{ "UMCPMC", "amd_umc" },
};

// Fields that become terms as they are. Those of core events have their place in config.
static const struct {
	const char *field, *term;
	unsigned shift;
} plain_fields[] = {
	{ "EdgeDetect", "edge", 18 },
	{ "AnyThread", "any", 21 },
	{ "Invert", "inv", 23 },
	{ "CounterMask", "cmask", 24 },
	{ "Equal", "eq", 36 },
	{ "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" },
	{ "EnAllCores", "enallcores" },
	{ "EnAllSlices", "enallslices" },
	{ "SliceId", "sliceid" },
	{ "ThreadMask", "threadmask" },
	{ "RdWrMask", "rdwrmask" },
};

static const struct {
	uint32_t first, last;
	const char *term;
	bool is_offcore;
} extra_registers[] = {
	{ MSR_OFFCORE_0, MSR_OFFCORE_1, "offcore_rsp", true },
	{ 0x3e0, 0x3e3, "offcore_rsp", true },
	{ 0x3f6, 0x3f6, "ldlat" },
	{ 0x3f7, 0x3f7, "frontend" },
};

// The lists give the events of fixed counters made-up codes; the kernel wants these.
static const struct fixed_event {
	const char *name;
	struct cy_vendor_code code;
	bool any_thread;
	bool only_if_fixed; // Atoms have an ordinary event of this name
} fixed_events[] = {
	{ "INST_RETIRED.ANY", { 0xc0 } },
	{ "INST_RETIRED.ANY_P", { 0xc0 } },
	{ "CPU_CLK_UNHALTED.THREAD", { 0x3c } },
	{ "CPU_CLK_UNHALTED.CORE", { 0x3c } },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", { 0x3c }, .any_thread = true },
	{ "CPU_CLK_UNHALTED.REF", { 0x00, 0x03 }, .only_if_fixed = true },
};

const char *cy_vendor_read_pmu(struct cy_vendor_entry *entry, const struct cy_vendor_source *source)
{
	struct cy_text unit = cy_entry_text(entry, "Unit");
	if (!unit.length)
		return source->pmu;
	for (size_t i = 0; i < CY_COUNT(units); i++)
		if (cy_text_is_nocase(unit, units[i].unit))
			return units[i].pmu;
	char *pmu = cy_entry_allocated(
		entry, cy_arena_printf(entry->arena, "uncore_%.*s", CY_TEXT_ARGS(unit)));
	for (char *at = pmu; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return pmu;
}

// "0,1,2,3", "Fixed counter 1" or "FIXED".
static struct cy_vendor_counters read_counters(struct cy_vendor_entry *entry, const char *key)
{
	struct cy_vendor_counters counters = { 0 };
	struct cy_text rest = cy_entry_text(entry, key), item;
	while (cy_text_take_item(&rest, ',', &item)) {
		bool fixed = item.length >= 5 && strncasecmp(item.start, "fixed", 5) == 0;
		struct cy_text words = item, last = item;
		while (fixed && cy_text_take_word(&words, &item))
			last = item;
		uint64_t number = 0;
		if (!cy_text_is_nocase(last, "fixed") &&
		    (!cy_text_to_number(last, &number) || number >= 64))
			cy_entry_fail(entry, cy_error_new("%s has '%.*s', which is not a counter",
							  key, CY_TEXT_ARGS(last)));
		else if (fixed || number >= FIRST_FIXED_COUNTER)
			counters.fixed |= CY_BIT(number % FIRST_FIXED_COUNTER);
		else
			counters.general |= CY_BIT(number);
	}
	return counters;
}

// Codes, umasks and registers are parallel lists, of which a short one repeats its last number.
static void read_codes(struct cy_vendor_entry *entry, struct cy_vendor_event *event)
{
	uint64_t codes[CY_VENDOR_MAX_CODES] = { 0 }, umasks[CY_VENDOR_MAX_CODES] = { 0 },
		 msrs[CY_VENDOR_MAX_CODES] = { 0 };
	unsigned code_count = cy_entry_numbers(entry, "EventCode", codes, CY_COUNT(codes)) ?: 1;
	unsigned umask_count = cy_entry_numbers(entry, "UMask", umasks, CY_COUNT(umasks)) ?: 1;
	unsigned msr_count = cy_entry_numbers(entry, "MSRIndex", msrs, CY_COUNT(msrs)) ?: 1;
	// Where there are port and function masks, the extension only repeats them.
	bool repeats = cy_entry_number(entry, "PortMask") || cy_entry_number(entry, "FCMask");
	uint64_t more_umask = repeats ? 0 : cy_entry_number(entry, "UMaskExt") << 8;
	uint64_t more_code = cy_entry_number(entry, "ExtSel") << 8;

	unsigned first = 0, end = CY_MAX(code_count, umask_count);
	if (end == 2 && msr_count == 1 && msrs[0] == MSR_OFFCORE_0)
		end = 1;
	else if (end == 2 && msr_count == 1 && msrs[0] == MSR_OFFCORE_1)
		first = 1;
	for (unsigned i = first; i < end; i++) {
		uint64_t code = codes[CY_MIN(i, code_count - 1)] | more_code;
		if (code > UINT32_MAX)
			cy_entry_fail(entry, cy_error_new("EventCode has more than 32 bits"));
		event->codes[event->code_count++] = (struct cy_vendor_code){
			.event = (uint32_t)code,
			.umask = umasks[CY_MIN(i, umask_count - 1)] | more_umask,
			.msr = (uint32_t)msrs[CY_MIN(i, msr_count - 1)],
		};
	}
}

static const struct fixed_event *find_fixed_event(const struct cy_vendor_event *event)
{
	for (const struct fixed_event *fixed = fixed_events;
	     fixed < fixed_events + CY_COUNT(fixed_events); fixed++)
		if (strcasecmp(event->name, fixed->name) == 0)
			return fixed->only_if_fixed && event->codes[0].event ? NULL : fixed;
	return NULL;
}

// Intel's lists give only the number of a free-running counter. The kernel has a PMU for those of
// the I/O stacks: the clock at umask 0x10, then rows of eight. It names the others in sysfs.
static bool select_free_running(struct cy_vendor_event *event)
{
	if (strcmp(event->pmu, "uncore_iio") != 0 || !event->counters.general)
		return false;
	uint64_t counter = (uint64_t)__builtin_ctzll(event->counters.general);
	event->pmu = "uncore_iio_free_running";
	event->codes[0].event = UNCORE_FIXED_EVENT;
	event->codes[0].umask =
		counter ? 0x20 + (counter - 1) / 8 * 0x10 + (counter - 1) % 8 : 0x10;
	return true;
}

static void write_term(struct cy_out *terms, const char *term, uint64_t value)
{
	if (value)
		cy_out_printf(terms, ",%s=0x%" PRIx64, term, value);
}

static void write_extra_register(struct cy_out *terms, struct cy_vendor_entry *entry,
				 struct cy_vendor_event *event)
{
	uint32_t msr = event->codes[0].msr;
	if (!msr)
		return;
	const char *term = "config1";
	for (size_t i = 0; i < CY_COUNT(extra_registers); i++)
		if (msr >= extra_registers[i].first && msr <= extra_registers[i].last) {
			term = extra_registers[i].term;
			event->is_offcore |= extra_registers[i].is_offcore;
		}
	event->config1 = cy_entry_number(entry, "MSRValue");
	write_term(terms, term, event->config1);
}

// Linux writes an uncore filter as terms; Intel names the half of config1 that takes a value.
static void write_filter(struct cy_out *terms, struct cy_vendor_entry *entry)
{
	struct cy_text filter = cy_entry_text(entry, "Filter");
	if (memchr(filter.start, '=', filter.length))
		cy_out_printf(terms, ",%.*s", CY_TEXT_ARGS(filter));
	else if (cy_text_is_nocase(filter, "Filter1"))
		write_term(terms, "config1", cy_entry_number(entry, "FILTER_VALUE") << 32);
}

// AMD continues the event code at bit 32, and Intel the umask at bit 40. Arm has a code alone.
static uint64_t config_of(struct cy_vendor_code code, bool is_arm)
{
	if (is_arm)
		return code.event;
	return cy_bits(code.event, 0, 8) | cy_bits(code.event, 8, 4) << 32 |
	       cy_bits(code.umask, 0, 8) << 8 | cy_bits(code.umask, 8, 8) << 40;
}

static void encode(struct cy_vendor_entry *entry, const struct cy_vendor_source *source,
		   struct cy_vendor_event *event)
{
	const struct fixed_event *fixed = find_fixed_event(event);
	if (fixed)
		event->codes[0] = fixed->code;
	else if (!event->is_core && event->counters.fixed)
		event->codes[0] = (struct cy_vendor_code){ UNCORE_FIXED_EVENT };
	event->config = config_of(event->codes[0], source->is_arm);

	CY_SCOPED(cy_out) terms;
	cy_out_init_memory(&terms);
	cy_out_printf(&terms, "event=0x%" PRIx32, event->codes[0].event);
	write_term(&terms, "umask", event->codes[0].umask);
	for (size_t i = 0; i < CY_COUNT(plain_fields); i++) {
		uint64_t value =
			fixed ? fixed->any_thread && strcmp(plain_fields[i].term, "any") == 0
			      : cy_entry_number(entry, plain_fields[i].field);
		write_term(&terms, plain_fields[i].term, value);
		if (plain_fields[i].shift)
			event->config |= value << plain_fields[i].shift;
	}
	write_extra_register(&terms, entry, event);
	write_filter(&terms, entry);
	cy_entry_fail(entry, cy_out_flush(&terms));
	event->terms = cy_entry_allocated(
		entry, cy_arena_strdup(entry->arena, cy_out_contents(&terms).start));
}

// Intel fills fields that have nothing to say with "0" or "tbd".
static const char *read_prose(struct cy_vendor_entry *entry, const char *key)
{
	struct cy_text text = cy_entry_text(entry, key);
	return cy_text_is(text, "0") || cy_text_is_nocase(text, "tbd")
		       ? NULL
		       : cy_entry_string(entry, key);
}

static void read_properties(struct cy_vendor_entry *entry, struct cy_vendor_event *event)
{
	event->description = read_prose(entry, "PublicDescription");
	event->brief = read_prose(entry, "BriefDescription") ?: event->description;
	event->errata = read_prose(entry, "Errata");
	event->counters = read_counters(entry, "Counter");
	event->counters_smt_off = read_counters(entry, "CounterHTOff");
	event->counters_precise = read_counters(entry, "PEBScounters");
	uint64_t pebs = cy_entry_number(entry, "PEBS");
	event->precise = pebs || cy_entry_number(entry, "Precise");
	event->only_precise = pebs == 2;
	event->has_data_address = cy_entry_number(entry, "Data_LA");
	event->taken_alone = cy_entry_number(entry, "TakenAlone");
	event->is_offcore = cy_entry_number(entry, "Offcore");
	event->deprecated = cy_entry_number(entry, "Deprecated");
	event->experimental |= cy_entry_number(entry, "Experimental") != 0;
	event->per_package = cy_entry_number(entry, "PerPkg");
	event->period = cy_entry_number(entry, "SampleAfterValue");
	event->scale = cy_entry_real(entry, "ScaleUnit", 1, &event->unit);
}

bool cy_vendor_read_event(struct cy_vendor_entry *entry, const struct cy_vendor_source *source,
			  struct cy_vendor_event *event)
{
	*event = (struct cy_vendor_event){
		.name = cy_entry_string(entry, "EventName"),
		.topic = source->topic,
		.experimental = source->is_experimental,
	};
	if (!event->name) {
		if (cy_entry_value(entry, "EventCode"))
			cy_entry_fail(entry, cy_error_new("an event has no EventName"));
		return false;
	}
	event->pmu = cy_vendor_read_pmu(entry, source) ?: "cpu";
	event->is_core = cy_starts_with(event->pmu, "cpu");
	read_properties(entry, event);
	read_codes(entry, event);
	if (cy_text_is_nocase(cy_entry_text(entry, "CounterType"), "FREERUN") &&
	    !select_free_running(event))
		return false;
	// Some of Arm's uncore PMUs have no terms, and their events give the whole config.
	if (cy_entry_value(entry, "ConfigCode")) {
		event->config = cy_entry_number(entry, "ConfigCode");
		event->terms = cy_entry_allocated(
			entry, cy_arena_printf(entry->arena, "config=0x%" PRIx64, event->config));
	} else {
		encode(entry, source, event);
	}
	return !entry->error;
}
