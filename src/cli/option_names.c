#include "cli/option_names.h"

#include "cli/originals.h"

#define FOR_EACH_OPTION(walk, command) \
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&(walk));)

enum fit {
	FITS_NOT,
	FITS_START,
	FITS_WHOLE
};

// What a typed word may stand for, of the names offered so far.
struct search {
	struct cy_text typed;
	enum fit fit;
	struct cy_text name, rival;
	bool negated;
};

static enum fit fit_of(struct cy_text typed, struct cy_text name)
{
	if (!typed.length || typed.length > name.length ||
	    memcmp(name.start, typed.start, typed.length) != 0)
		return FITS_NOT;
	return typed.length < name.length ? FITS_START : FITS_WHOLE;
}

// "--no-NAME" turns off NAME, and "--NAME" turns off an option that is itself called no-NAME.
static enum fit fit_of_opposite(struct cy_text typed, struct cy_text name)
{
	if (cy_text_take_prefix(&name, "no-"))
		return fit_of(typed, name);
	return cy_text_take_prefix(&typed, "no-") ? fit_of(typed, name) : FITS_NOT;
}

// A whole name beats the opposite of another, which beats any start.
static void offer(struct search *search, struct cy_text name, bool has_opposite)
{
	enum fit plain = fit_of(search->typed, name);
	enum fit opposite = has_opposite ? fit_of_opposite(search->typed, name) : FITS_NOT;
	enum fit fit = CY_MAX(plain, opposite);
	if (plain == FITS_WHOLE || fit > search->fit)
		*search = (struct search){ search->typed, fit, name, .negated = opposite > plain };
	else if (fit == FITS_START && search->fit == FITS_START)
		search->rival = name;
}

// By its letter, or by its name if that is not null.
static bool original_has(const struct cy_command *command, char letter, const char *name)
{
	for (const struct cy_original *original = cy_original_find(command->name); original;
	     original = cy_original_find(original->passes_to)) {
		struct cy_text rest = cy_text_of(original->flags);
		for (struct cy_original_flag flag; cy_original_take_flag(&rest, &flag);)
			if (name ? cy_text_is(flag.name, name) : flag.letter == letter)
				return true;
	}
	return false;
}

// Of the options with a value, only perf's have one: --no-fail-above must not mean a limit of 0.
static bool has_opposite(const struct cy_command *command, const struct cy_option *option)
{
	if (!option->value && option->kind != CY_OPTION_CALL)
		return true;
	return !command->one_dash && original_has(command, 0, option->name);
}

static struct search search_own(const struct cy_command *command, struct cy_text typed)
{
	struct search search = { typed };
	FOR_EACH_OPTION(walk, command)
	{
		if (walk.option.name)
			offer(&search, cy_text_of(walk.option.name),
			      has_opposite(command, walk.row));
	}
	return search;
}

static struct search search_original(const struct cy_command *command, struct cy_text typed)
{
	struct search search = { typed };
	for (const struct cy_original *original = cy_original_find(command->name);
	     original && !search.fit; original = cy_original_find(original->passes_to)) {
		struct cy_text rest = cy_text_of(original->flags);
		for (struct cy_original_flag flag; cy_original_take_flag(&rest, &flag);)
			offer(&search, flag.name, !command->one_dash);
	}
	return search;
}

struct cy_option_match cy_option_by_letter(const struct cy_command *command, char letter)
{
	FOR_EACH_OPTION(walk, command)
	{
		if (walk.option.letter == letter)
			return (struct cy_option_match){ walk.row, walk.group->offset };
	}
	return (struct cy_option_match){ 0 };
}

struct cy_option_match cy_option_by_name(const struct cy_command *command, struct cy_text name)
{
	struct search search = search_own(command, name);
	FOR_EACH_OPTION(walk, command)
	{
		if (search.fit == FITS_WHOLE && walk.option.name == search.name.start)
			return (struct cy_option_match){ walk.row, walk.group->offset,
							 search.negated };
	}
	return (struct cy_option_match){ 0 };
}

static struct cy_error *point_to_help(const struct cy_command *command, struct cy_error *err)
{
	return cy_error_advise(err, "'cyclops %s%s--help' lists the options", command->name,
			       *command->name ? " " : "");
}

static struct cy_error *unknown_name(const struct cy_command *command, struct cy_text typed)
{
	struct cy_error *err = cy_error_usage("unknown option '--%.*s'", CY_TEXT_ARGS(typed));
	struct cy_suggestion plain = { .word = typed }, negated = { .word = typed };
	bool negation = cy_text_take_prefix(&negated.word, "no-");
	FOR_EACH_OPTION(walk, command)
	{
		if (!walk.option.name || walk.option.kind == CY_OPTION_REFUSED)
			continue;
		cy_suggestion_offer(&plain, walk.option.name);
		if (negation && !walk.option.value)
			cy_suggestion_offer(&negated, walk.option.name);
	}
	err = point_to_help(command, err);
	return negated.best ? cy_suggestion_advise(&negated, "--no-", err)
			    : cy_suggestion_advise(&plain, "--", err);
}

struct cy_error *cy_option_find_long(const struct cy_command *command, struct cy_text typed,
				     struct cy_option_match *ret)
{
	struct search own = search_own(command, typed), original = search_original(command, typed);
	struct search best = own.fit == FITS_WHOLE || !original.fit ? own : original;
	if (!best.fit)
		return unknown_name(command, typed);
	if (best.rival.length)
		return cy_error_usage("'--%.*s' could be --%.*s or --%.*s", CY_TEXT_ARGS(typed),
				      CY_TEXT_ARGS(best.name), CY_TEXT_ARGS(best.rival));
	*ret = cy_option_by_name(command, best.name);
	ret->negated ^= best.negated;
	if (!ret->option)
		return cy_error_usage("--%.*s: this option is not supported",
				      CY_TEXT_ARGS(best.name));
	return NULL;
}

struct cy_error *cy_option_find_short(const struct cy_command *command, char letter,
				      struct cy_option_match *ret)
{
	*ret = cy_option_by_letter(command, letter);
	if (ret->option)
		return NULL;
	if (original_has(command, letter, NULL))
		return cy_error_usage("-%c: this option is not supported", letter);
	return point_to_help(command, cy_error_usage("unknown option '-%c'", letter));
}
