#include "events/terms.h"

#include <inttypes.h>

#include "base/out.h"

struct target {
	struct cy_event_spec *spec;
	struct cy_arena *arena;
	struct cy_configs configs;
	struct cy_configs
		given; // by the fields of the list at hand: a repeated one is ORed, as in perf
};

static struct cy_error *number_of(const struct cy_written_term *term, uint64_t *ret)
{
	if (!term->value.length)
		return cy_error_usage("the term '%.*s' needs a value", CY_TEXT_ARGS(term->name));
	if (cy_text_to_number(term->value, ret))
		return NULL;
	return cy_error_advise(cy_error_usage("the term '%.*s' takes a number, not '%.*s'",
					      CY_TEXT_ARGS(term->name), CY_TEXT_ARGS(term->value)),
			       "a number is decimal, or hex after 0x, and fits 64 bits");
}

static struct cy_error *set_name(struct target *target, const struct cy_written_term *term)
{
	if (!term->value.length)
		return cy_error_usage("the term 'name' needs a value");
	target->spec->renamed = true;
	CY_TRY_ALLOC(target->spec->name =
			     cy_arena_copy(target->arena, term->value.start, term->value.length));
	return NULL;
}

static struct cy_error *set_rate(struct target *target, const struct cy_written_term *term)
{
	struct cy_attr *attr = &target->spec->attr;
	CY_TRY(number_of(term, &attr->sample_period));
	if (attr->sample_period > INT64_MAX)
		return cy_error_usage("the value of '%.*s' is too big: the most is 2^63 - 1",
				      CY_TEXT_ARGS(term->name));
	attr->freq = attr->sample_period && cy_text_is_nocase(term->name, "freq");
	return NULL;
}

static struct cy_error *set_per_core(struct target *target, const struct cy_written_term *term)
{
	uint64_t value = 1;
	if (term->value.start)
		CY_TRY(number_of(term, &value));
	target->spec->per_core = value;
	return value > 1 ? cy_error_usage("the term 'percore' is 0 or 1") : NULL;
}

// Those with no function are perf's, and refused.
static const struct common_term {
	const char *name;
	struct cy_error *(*apply)(struct target *target, const struct cy_written_term *term);
} common_terms[] = {
	{ "name", set_name },
	{ "period", set_rate },
	{ "freq", set_rate },
	{ "percore", set_per_core },
	{ "time" },
	{ "call-graph" },
	{ "stack-size" },
	{ "max-stack" },
	{ "branch_type" },
	{ "nr" },
	{ "inherit" },
	{ "no-inherit" },
	{ "overwrite" },
	{ "no-overwrite" },
	{ "aux-output" },
	{ "aux-action" },
	{ "metric-id" },
	{ "aux-sample-size" },
	{ "cpu" },
	{ "ratio-to-prev" },
};

static const struct common_term *find_common_term(struct cy_text name)
{
	for (size_t i = 0; i < CY_COUNT(common_terms); i++)
		if (cy_text_is_nocase(name, common_terms[i].name))
			return &common_terms[i];
	return NULL;
}

bool cy_is_common_term(struct cy_text name)
{
	return find_common_term(name);
}

bool cy_is_term(struct cy_pmu *pmu, struct cy_text name)
{
	return cy_pmu_find_term(pmu, name) || cy_config_word(name) >= 0 || cy_is_common_term(name);
}

bool cy_parse_raw_code(struct cy_text text, uint64_t *ret)
{
	return (cy_text_take_prefix(&text, "r") || cy_text_take_prefix(&text, "R")) &&
	       cy_text_take_hex(&text, ret) && !text.length;
}

static struct cy_error *unknown_term(struct cy_pmu *pmu, struct cy_text name)
{
	struct cy_suggestion suggestion = { .word = name };
	CY_SCOPED(cy_out) known;
	cy_out_init_memory(&known);
	struct cy_pmu_terms terms = cy_pmu_terms(pmu);
	CY_FOR_EACH(term, &terms) {
		cy_suggestion_offer(&suggestion, term->name);
		cy_out_printf(&known, "%s, ", term->name);
	}
	for (const struct common_term *term = common_terms; term->apply; term++)
		cy_suggestion_offer(&suggestion, term->name);
	struct cy_error *err =
		cy_error_usage("the PMU %s has no term '%.*s'", pmu->name, CY_TEXT_ARGS(name));
	if (suggestion.best)
		return cy_suggestion_advise(&suggestion, "", err);
	return cy_error_advise(err, "it takes %sconfig, config1, config2, name, period and freq",
			       cy_out_contents(&known).start);
}

static struct cy_error *set_bits(struct target *target, const struct cy_pmu_term *field,
				 const struct cy_written_term *term)
{
	int width = __builtin_popcountll(field->bits);
	uint64_t value = 1;
	if (term->value.start || width > 1)
		CY_TRY(number_of(term, &value));
	if (cy_pmu_term_set(field, value, target->configs.words)) {
		uint64_t *word = &target->configs.words[field->word];
		uint64_t *given = &target->given.words[field->word];
		*given |= *word & field->bits;
		*word |= *given & field->bits;
		return NULL;
	}
	return cy_error_usage(
		"the value of '%s' is too big for its %d bit%s: the most is %#" PRIx64, field->name,
		width, width == 1 ? "" : "s", cy_bits(UINT64_MAX, 0, (unsigned)width));
}

static struct cy_error *apply_term(struct target *target, const struct cy_written_term *term)
{
	const struct cy_pmu_term *field = cy_pmu_find_term(target->spec->pmu, term->name);
	if (field)
		return set_bits(target, field, term);
	int word = cy_config_word(term->name);
	if (word >= 0)
		return number_of(term, &target->configs.words[word]);
	const struct common_term *common = find_common_term(term->name);
	if (common && !common->apply)
		return cy_error_usage("perf's term '%s' is not supported", common->name);
	if (common)
		return common->apply(target, term);
	if (!term->value.start && cy_parse_raw_code(term->name, &target->configs.words[0]))
		return NULL;
	return unknown_term(target->spec->pmu, term->name);
}

static bool has_term(const struct cy_written_term_vec *terms, struct cy_text name)
{
	CY_FOR_EACH(term, terms)
		if (cy_text_equal(term->name, name))
			return true;
	return false;
}

static struct cy_error *apply_definition(struct target *target, const char *definition,
					 const struct cy_written_term_vec *users)
{
	CY_SCOPED(cy_written_term_vec) terms = { 0 };
	CY_TRY(cy_split_terms(definition, cy_text_of(definition), &terms));
	CY_FOR_EACH(term, &terms) {
		if (has_term(users, term->name))
			continue;
		// That is how sysfs leaves a parameter to the user.
		if (cy_text_is(term->value, "?"))
			return cy_error_usage("the term '%.*s' needs a value",
					      CY_TEXT_ARGS(term->name));
		CY_TRY(apply_term(target, term));
	}
	return NULL;
}

static struct cy_text whole(const struct cy_written_term *term)
{
	struct cy_text last = term->value.start ? term->value : term->name;
	return (struct cy_text){ term->name.start,
				 (size_t)(last.start - term->name.start) + last.length };
}

// Whole configs come before fields, so that cpu/cmask=1,r1a8/ keeps its cmask.
static struct cy_error *apply_users(struct target *target, const char *text,
				    const struct cy_written_term_vec *terms, bool fields)
{
	CY_FOR_EACH(term, terms) {
		if (fields != !!cy_pmu_find_term(target->spec->pmu, term->name))
			continue;
		struct cy_error *err = apply_term(target, term);
		if (err)
			return cy_point_at(text, whole(term), err);
	}
	return NULL;
}

struct cy_error *cy_apply_terms(struct cy_event_spec *spec, const char *definition,
				const char *text, const struct cy_written_term_vec *terms,
				struct cy_arena *arena)
{
	struct cy_attr *attr = &spec->attr;
	struct target target = { spec, arena, cy_configs_of(attr) };
	struct cy_error *err = apply_definition(&target, definition, terms);
	if (err)
		return cy_error_wrap(err, "%s stands for %s", spec->written, definition);
	spec->default_period = attr->sample_period ?: spec->default_period;
	attr->sample_period = attr->freq = 0;
	target.given = (struct cy_configs){ 0 };
	CY_TRY(apply_users(&target, text, terms, false));
	CY_TRY(apply_users(&target, text, terms, true));
	const uint64_t *words = target.configs.words;
	attr->config = words[0];
	attr->config1 = words[1];
	attr->config2 = words[2];
	attr->config3 = words[3];
	attr->config4 = words[4];
	return NULL;
}
