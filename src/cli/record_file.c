#include "cli/record_file.h"

#include "measure/times.h"
#include "perfdata/writer_compress.h"

#define SETS(field) CY_SETS(struct cy_record_file_settings, field)

// So that the sum of any amount and the clock cannot overflow.
#define LARGEST_AMOUNT CY_BIT(62)

struct unit {
	const char *suffix;
	uint64_t factor;
};

static const struct unit sizes[] = {
	{ "B", 1 }, { "K", CY_BIT(10) }, { "M", CY_BIT(20) }, { "G", CY_BIT(30) }, { 0 }
};
static const struct unit times[] = { { "s", CY_NS_PER_SECOND },
				     { "m", 60 * CY_NS_PER_SECOND },
				     { "h", 3600 * CY_NS_PER_SECOND },
				     { "d", 86400 * CY_NS_PER_SECOND },
				     { 0 } };

static struct cy_record_file_settings *file_of(void *settings)
{
	return settings;
}

static bool take_scaled(struct cy_text *rest, uint64_t factor, uint64_t *ret)
{
	uint64_t count;
	if (!cy_text_take_decimal(rest, &count) || count > LARGEST_AMOUNT / factor)
		return false;
	*ret = count * factor;
	return true;
}

// The case of a suffix matters, since M is a size and m a time.
static bool parse_amount(struct cy_text text, const struct unit *units, uint64_t *ret)
{
	for (const struct unit *unit = units; unit->suffix; unit++) {
		struct cy_text rest = text;
		uint64_t amount;
		if (take_scaled(&rest, unit->factor, &amount) && amount &&
		    cy_text_is(rest, unit->suffix)) {
			*ret = amount;
			return true;
		}
	}
	return false;
}

static struct cy_error *set_compression(void *settings, const char *value)
{
	uint64_t level = 1;
	if (value &&
	    (!cy_text_to_number(cy_text_of(value), &level) || level > CY_HIGHEST_COMPRESSION))
		return cy_error_usage("'%s' is not a level from 0 to %d", value,
				      CY_HIGHEST_COMPRESSION);
	file_of(settings)->plan.compression = (int)level;
	return NULL;
}

static struct cy_error *set_max_size(void *settings, const char *value)
{
	uint64_t *size = &file_of(settings)->plan.max_size;
	*size = 0;
	if (strcmp(value, "0") != 0 && !parse_amount(cy_text_of(value), sizes, size))
		return cy_error_usage("'%s' is not a size in B, K, M or G, such as 500M", value);
	return NULL;
}

static struct cy_error *set_switching(void *settings, const char *value)
{
	struct cy_file_plan *plan = &file_of(settings)->plan;
	struct cy_text rest = cy_text_of(value && *value ? value : "signal");
	for (struct cy_text item; cy_text_take_item(&rest, ',', &item);) {
		if (cy_text_is_nocase(item, "signal"))
			plan->switch_on_signal = true;
		else if (!parse_amount(item, sizes, &plan->switch_size) &&
			 !parse_amount(item, times, &plan->switch_time))
			return cy_error_usage(
				"'%.*s' is not 'signal', a size in B, K, M or G, or a "
				"time in s, m, h or d",
				CY_TEXT_ARGS(item));
	}
	return NULL;
}

static bool take_turn(struct cy_text *rest, struct cy_schedule *schedule)
{
	uint64_t *turn = &schedule->turns[schedule->turn_count];
	return take_scaled(rest, CY_NS_PER_MS, turn) &&
	       (!schedule->turn_count++ || *turn > turn[-1]);
}

static struct cy_error *parse_ranges(const char *value, struct cy_schedule *schedule)
{
	for (struct cy_text rest = cy_text_of(value), range;
	     cy_text_take_item(&rest, ',', &range);) {
		if (schedule->turn_count == CY_MOST_TURNS)
			return cy_error_usage("there are more than %d ranges", CY_MOST_TURNS / 2);
		if (!take_turn(&range, schedule) || !cy_text_take_prefix(&range, "-") ||
		    !take_turn(&range, schedule) || range.length)
			return cy_error_usage("'%s' is not rising ranges of milliseconds, such as "
					      "10-20,30-40",
					      value);
	}
	return NULL;
}

static struct cy_error *set_delay(void *settings, const char *value)
{
	struct cy_schedule *schedule = &file_of(settings)->schedule;
	*schedule = (struct cy_schedule){ .starts_disabled = strcmp(value, "0") != 0 };
	if (!schedule->starts_disabled || strcmp(value, "-1") == 0)
		return NULL;
	if (*value != '-' && strchr(value, '-'))
		return parse_ranges(value, schedule);
	struct cy_text rest = cy_text_of(value);
	if (!take_turn(&rest, schedule) || rest.length)
		return cy_error_usage("'%s' is not milliseconds, ranges of them, or -1", value);
	return NULL;
}

const struct cy_option cy_record_file_options[] = {
	{ 'z', "compression-level", "[=LEVEL]", "compress with zstd, from 1 (the default) to 22",
	  CY_CALLS(set_compression) },
	{ 'D', "delay", "MS",
	  "sample after this time, or in ranges: 10-20,30-40; -1 leaves it to --control",
	  CY_CALLS(set_delay) },
	{ 0, "control", "fd:C[,A]|fifo:C[,A]",
	  "take enable, disable and stop from C, and answer on A", SETS(control) },
	{ 0, "max-size", "SIZE", "stop once this much is written, such as 500M",
	  CY_CALLS(set_max_size) },
	{ 0, "switch-output", "[=WHEN]",
	  "begin a new file at SIGUSR2 (signal), a size (100M) or a time (30s)",
	  CY_CALLS(set_switching) },
	{ 0, "switch-max-files", "N", "keep only the newest N of those files",
	  SETS(plan.most_files) },
	{ 0, "timestamp-filename", NULL, "put the time on the end of a finished file's name",
	  SETS(plan.timestamped) },
	{ 0, "overwrite", NULL,
	  "write only the newest samples, those in the buffers when a file ends", SETS(overwrite) },
	{ 0 },
};
