#include "cli/options.h"

#include <math.h>

#include "cli/messages.h"

struct parser {
	const struct cy_command *command;
	struct cy_args *args;
	char *settings;
};

struct match {
	const struct cy_option *option;
	void *settings;
	bool negated;
};

#define FOR_EACH_OPTION(group, option, command)                                                    \
	for (const struct cy_option_group *group = (command)->groups; (group)->options; (group)++) \
		for (const struct cy_option *option = (group)->options;                            \
		     (option)->letter || (option)->name; (option)++)

static const char *take_word(struct cy_args *args)
{
	args->count--;
	return *args->items++;
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

static void show_help_and_exit(const struct cy_command *command)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	cy_command_write_help(command, &out);
	exit(cy_exit_status(cy_out_flush(&out)));
}

static struct cy_error *name_option(const struct cy_option *option, struct cy_error *err)
{
	if (!err)
		return NULL;
	if (option->name)
		return cy_error_wrap(err, "--%s", option->name);
	return cy_error_wrap(err, "-%c", option->letter);
}

static struct cy_error *parse_real(const char *value, double *ret)
{
	char *end;
	*ret = strtod(value, &end);
	if (end == value || *end || !isfinite(*ret) || *ret < 0)
		return cy_error_usage("'%s' is not a number of 0 or more", value);
	return NULL;
}

static struct cy_error *refuse(const struct cy_option *option)
{
	struct cy_error *err = cy_error_usage("this option is not supported");
	return option->help ? cy_error_advise(err, "%s", option->help) : err;
}

static struct cy_error *store(struct match match, const char *value)
{
	const struct cy_option *option = match.option;
	void *field = (char *)match.settings + option->offset;
	switch (option->kind) {
	case CY_OPTION_FLAG:
		*(bool *)field = !match.negated;
		return NULL;
	case CY_OPTION_SWITCH:
		*(enum cy_switch *)field = match.negated ? CY_SWITCH_OFF : CY_SWITCH_ON;
		return NULL;
	case CY_OPTION_COUNT:
		*(int *)field = match.negated ? 0 : *(int *)field + 1;
		return NULL;
	case CY_OPTION_STRING:
		*(const char **)field = value ?: "";
		return NULL;
	case CY_OPTION_NUMBER:
		if (!value || cy_text_to_number(cy_text_of(value), field))
			return NULL;
		return cy_error_usage("'%s' is not a whole number of 0 or more", value);
	case CY_OPTION_REAL:
		return value ? parse_real(value, field) : NULL;
	case CY_OPTION_CALL:
		return option->call(match.settings, value);
	case CY_OPTION_ACCEPTED: // it asks for what is done anyway, so its opposite is not built
		return match.negated ? cy_error_usage("its opposite is not supported") : NULL;
	case CY_OPTION_REFUSED:
		break;
	}
	return match.negated ? NULL : refuse(option);
}

// `attached` is the text after "=" or after a short option's letter, if there is any.
static struct cy_error *apply(struct parser *parser, struct match match, const char *attached)
{
	const char *wanted = match.negated ? NULL : match.option->value;
	struct cy_args *args = parser->args;
	if (match.option->kind == CY_OPTION_REFUSED)
		return store(match, NULL);
	if (!wanted)
		return attached ? cy_error_usage("this option takes no value") : store(match, NULL);
	if (attached || cy_starts_with(wanted, "[="))
		return store(match, attached);
	if (wanted[0] == '[')
		return store(match,
			     args->count && args->items[0][0] != '-' ? take_word(args) : NULL);
	if (!args->count)
		return cy_error_usage("this option needs a value: %s", wanted);
	return store(match, take_word(args));
}

static bool can_be_negated(const struct cy_option *option)
{
	return !option->value && option->kind != CY_OPTION_CALL;
}

enum fit {
	FITS_NOT,
	FITS_START,
	FITS_WHOLE
};

static enum fit fit_of(struct cy_text typed, const char *name)
{
	if (!typed.length || strncmp(name, typed.start, typed.length) != 0)
		return FITS_NOT;
	return name[typed.length] ? FITS_START : FITS_WHOLE;
}

// "--no-NAME" turns off NAME, and "--NAME" turns off an option that is itself called no-NAME.
static enum fit fit_of_negation(struct cy_text typed, const struct cy_option *option)
{
	if (!can_be_negated(option))
		return FITS_NOT;
	if (cy_starts_with(option->name, "no-"))
		return fit_of(typed, option->name + 3) == FITS_WHOLE ? FITS_WHOLE : FITS_NOT;
	return cy_text_take_prefix(&typed, "no-") ? fit_of(typed, option->name) : FITS_NOT;
}

static struct cy_error *unknown_option(const struct cy_command *command, struct cy_text typed)
{
	struct cy_error *err = cy_error_usage("unknown option '--%.*s'", CY_TEXT_ARGS(typed));
	struct cy_suggestion plain = { .word = typed }, negated = { .word = typed };
	bool negation = cy_text_take_prefix(&negated.word, "no-");
	FOR_EACH_OPTION(group, option, command)
	{
		if (!option->name || option->kind == CY_OPTION_REFUSED)
			continue;
		cy_suggestion_offer(&plain, option->name);
		if (negation && can_be_negated(option))
			cy_suggestion_offer(&negated, option->name);
	}
	err = cy_error_advise(err, "'cyclops %s --help' lists the options", command->name);
	return negated.best ? cy_suggestion_advise(&negated, "--no-", err)
			    : cy_suggestion_advise(&plain, "--", err);
}

static struct cy_error *find_long(const struct parser *parser, struct cy_text typed,
				  struct match *ret)
{
	const struct cy_option *rival = NULL;
	*ret = (struct match){ 0 };
	FOR_EACH_OPTION(group, option, parser->command)
	{
		if (!option->name)
			continue;
		enum fit plain = fit_of(typed, option->name),
			 negated = fit_of_negation(typed, option);
		if (!plain && !negated)
			continue;
		rival = ret->option;
		*ret = (struct match){ option, parser->settings + group->offset, negated > plain };
		if (CY_MAX(plain, negated) == FITS_WHOLE)
			return NULL;
	}
	if (rival)
		return cy_error_usage("'--%.*s' could be --%s or --%s", CY_TEXT_ARGS(typed),
				      rival->name, ret->option->name);
	return ret->option ? NULL : unknown_option(parser->command, typed);
}

static struct cy_error *parse_long(struct parser *parser, const char *word)
{
	if (strcmp(word, "help") == 0)
		show_help_and_exit(parser->command);
	const char *equals = strchrnul(word, '=');
	struct match match;
	CY_TRY(find_long(parser, (struct cy_text){ word, (size_t)(equals - word) }, &match));
	return name_option(match.option, apply(parser, match, *equals ? equals + 1 : NULL));
}

static struct match find_short(const struct parser *parser, char letter)
{
	FOR_EACH_OPTION(group, option, parser->command)
	if (option->letter == letter)
		return (struct match){ option, parser->settings + group->offset, false };
	return (struct match){ 0 };
}

// "-stdio" would otherwise be -s with the value "tdio".
static bool is_long_with_one_dash(const struct cy_command *command, const char *word)
{
	FOR_EACH_OPTION(group, option, command)
	if (option->name && strlen(word) > 2 && strcmp(option->name, word) == 0)
		return true;
	return false;
}

// As getopt_long_only() has it: "-Sum" is the start of a long option, while "-S" and "-Sq" are not.
static bool starts_long_option(const struct parser *parser, const char *word)
{
	struct cy_text typed = { word, strcspn(word, "=") };
	if (!word[1] && find_short(parser, word[0]).option)
		return false;
	FOR_EACH_OPTION(group, option, parser->command)
	if (option->name && fit_of(typed, option->name))
		return true;
	return strcmp(word, "help") == 0;
}

static struct cy_error *parse_short(struct parser *parser, const char *letters)
{
	if (parser->command->one_dash && strcmp(letters, "h") != 0 &&
	    starts_long_option(parser, letters))
		return parse_long(parser, letters);
	if (is_long_with_one_dash(parser->command, letters))
		return cy_error_advise(cy_error_usage("unknown option '-%s'", letters),
				       "did you mean '--%s'?", letters);
	for (; *letters; letters++) {
		struct match match = find_short(parser, *letters);
		if (!match.option && *letters == 'h')
			show_help_and_exit(parser->command);
		if (!match.option)
			return cy_error_advise(cy_error_usage("unknown option '-%c'", *letters),
					       "'cyclops %s --help' lists the options",
					       parser->command->name);
		bool takes_rest = match.option->value && letters[1];
		CY_TRY(name_option(match.option,
				   apply(parser, match, takes_rest ? letters + 1 : NULL)));
		if (takes_rest)
			break;
	}
	return NULL;
}

static struct cy_error *unexpected_word(const struct parser *parser, const char *word)
{
	const struct cy_command *command = parser->command;
	const struct cy_option *input = find_short(parser, 'i').option;
	struct cy_error *err = cy_error_usage("unexpected argument '%s'", word);
	if (input && input->value)
		return cy_error_advise(err, "name the file to read with -i");
	return cy_error_advise(err, "usage: cyclops %s %s", command->name, command->usage);
}

struct cy_error *cy_options_parse(const struct cy_command *command, struct cy_args *args,
				  void *settings)
{
	struct parser parser = { command, args, settings };
	while (args->count && is_option(args->items[0])) {
		const char *word = take_word(args);
		if (strcmp(word, "--") == 0)
			break;
		CY_TRY(word[1] == '-' ? parse_long(&parser, word + 2)
				      : parse_short(&parser, word + 1));
	}
	return args->count && !command->takes_words ? unexpected_word(&parser, args->items[0])
						    : NULL;
}
