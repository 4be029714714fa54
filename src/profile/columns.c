#include "profile/columns.h"

const struct cy_figure cy_figures[] = {
	{ "overhead", "Overhead", offsetof(struct cy_share, self), true },
	{ "overhead_children", "Children", offsetof(struct cy_share, children), true },
	{ "overhead_sys", "sys", offsetof(struct cy_share, in_kernel), true },
	{ "overhead_us", "usr", offsetof(struct cy_share, in_user), true },
	{ "sample", "Samples", offsetof(struct cy_share, samples) },
	{ "period", "Period", offsetof(struct cy_share, self) },
	{ 0 },
};

_Static_assert(CY_COUNT(cy_figures) - 1 <= CY_MAX_FIGURES, "columns have no room for them all");

// perf has these too.
static const char *const unsupported[] = {
	"parent",
	"socket",
	"srcline_from",
	"srcline_to",
	"transaction",
	"trace",
	"symbol_size",
	"dso_size",
	"cgroup",
	"cgroup_id",
	"type",
	"typeoff",
	"typecln",
	"parallelism",
	"comm_nodigit",
	"latency",
	"latency_children",
	"overhead_guest_sys",
	"overhead_guest_us",
	"weight1",
	"weight2",
	"weight3",
	"callchain_branch_predicted",
	"callchain_branch_abort",
	"callchain_branch_cycles",
};

static void add(struct cy_columns *columns, struct cy_column column)
{
	CY_FOR_EACH(other, columns)
		if (other->figure == column.figure && other->breakdown == column.breakdown &&
		    other->key == column.key)
			return;
	columns->items[columns->count++] = column;
}

void cy_columns_append(struct cy_columns *columns, const struct cy_columns *more)
{
	CY_FOR_EACH(column, more)
		add(columns, *column);
}

bool cy_columns_have_children(const struct cy_columns *columns)
{
	CY_FOR_EACH(column, columns)
		if (column->figure && column->figure->offset == offsetof(struct cy_share, children))
			return true;
	return false;
}

static struct cy_error *unknown_name(struct cy_text name)
{
	struct cy_suggestion suggestion = { .word = name };
	for (const struct cy_key *key = cy_keys; key->name; key++)
		cy_suggestion_offer(&suggestion, key->name);
	for (const struct cy_figure *figure = cy_figures; figure->name; figure++)
		cy_suggestion_offer(&suggestion, figure->name);
	struct cy_error *err = cy_error_usage("unknown sort key '%.*s'", CY_TEXT_ARGS(name));
	return cy_suggestion_advise(&suggestion, "", cy_error_advise(err, "--help lists the keys"));
}

static struct cy_error *add_key(struct cy_columns *columns, const struct cy_key *key,
				struct cy_profile_options *profile)
{
	if (key->traits & CY_KEY_BRANCH && profile->kind != CY_PROFILE_BRANCHES)
		return cy_error_usage("the sort key '%s' is for branches: add -b", key->name);
	size_t index = 0;
	while (index < profile->key_count && profile->keys[index] != key)
		index++;
	if (index == CY_MAX_KEYS)
		return cy_error_usage("more than %d sort keys", CY_MAX_KEYS);
	if (index == profile->key_count)
		profile->keys[profile->key_count++] = key;
	add(columns, (struct cy_column){ .key = index });
	return NULL;
}

static struct cy_error *add_named(struct cy_columns *columns, struct cy_text name,
				  struct cy_profile_options *profile)
{
	for (const struct cy_figure *figure = cy_figures; figure->name; figure++) {
		if (cy_text_is_nocase(name, figure->name)) {
			add(columns, (struct cy_column){ .figure = figure });
			return NULL;
		}
	}
	for (size_t i = 0; i < CY_COUNT(unsupported); i++)
		if (cy_text_is_nocase(name, unsupported[i]))
			return cy_error_usage("the sort key '%s' is not supported", unsupported[i]);
	const struct cy_key *key = cy_key_find(name);
	for (size_t i = 0; i < CY_BREAKDOWNS && !key; i++)
		if (cy_text_is_nocase(name, cy_breakdowns[i].name))
			return cy_error_usage("'%s' is no sort key, but columns for -F",
					      cy_breakdowns[i].name);
	return key ? add_key(columns, key, profile) : unknown_name(name);
}

static struct cy_error *add_field(struct cy_columns *columns, struct cy_text name,
				  struct cy_profile_options *profile)
{
	for (size_t i = 0; i < CY_BREAKDOWNS; i++) {
		if (cy_text_is_nocase(name, cy_breakdowns[i].name)) {
			profile->with_data_sources = true;
			add(columns, (struct cy_column){ .breakdown = &cy_breakdowns[i] });
			return NULL;
		}
	}
	return add_named(columns, name, profile);
}

static struct cy_error *parse(struct cy_columns *columns, const char *names,
			      struct cy_profile_options *profile, bool as_fields)
{
	struct cy_text rest = cy_text_of(names);
	for (struct cy_text item; cy_text_take_item(&rest, ',', &item);)
		for (struct cy_text name; cy_text_take_word(&item, &name);)
			CY_TRY((as_fields ? add_field : add_named)(columns, name, profile));
	return NULL;
}

struct cy_error *cy_columns_parse_fields(struct cy_columns *columns, const char *names,
					 struct cy_profile_options *profile)
{
	return parse(columns, names, profile, true);
}

struct cy_error *cy_columns_parse(struct cy_columns *columns, const char *names,
				  struct cy_profile_options *profile)
{
	return parse(columns, names, profile, false);
}
