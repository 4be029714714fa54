#include "cli/options.h"

#include <math.h>

#include "cli/messages.h"
#include "cli/option_names.h"

struct parser {
	const struct cy_command *command;
	struct cy_args *args;
	char *settings;
};

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

static void print_and_exit(const struct cy_command *command,
			   void (*write)(const struct cy_command *command, struct cy_out *out))
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	write(command, &out);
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

static struct cy_error *store(const struct cy_option *option, void *settings, const char *value)
{
	void *field = (char *)settings + option->offset;
	switch (option->kind) {
	case CY_OPTION_FLAG:
		*(bool *)field = true;
		return NULL;
	case CY_OPTION_SWITCH:
		*(enum cy_switch *)field = CY_SWITCH_ON;
		return NULL;
	case CY_OPTION_COUNT:
		++*(int *)field;
		return NULL;
	case CY_OPTION_STRING:
		*(const char **)field = value ?: "";
		return NULL;
	case CY_OPTION_LIST:
		CY_TRY_ALLOC(cy_string_vec_push(field, value));
		return NULL;
	case CY_OPTION_NUMBER:
		if (!value || cy_text_to_number(cy_text_of(value), field))
			return NULL;
		return cy_error_usage("'%s' is not a whole number of 0 or more", value);
	case CY_OPTION_REAL:
		return value ? parse_real(value, field) : NULL;
	case CY_OPTION_CALL:
		return option->call(settings, value);
	case CY_OPTION_ACCEPTED:
		return NULL;
	case CY_OPTION_REFUSED:
		break;
	}
	return refuse(option);
}

// For --no-NAME. As in perf, an option with a value loses it.
static struct cy_error *clear(const struct cy_option *option, void *settings)
{
	void *field = (char *)settings + option->offset;
	switch (option->kind) {
	case CY_OPTION_FLAG:
		*(bool *)field = false;
		return NULL;
	case CY_OPTION_SWITCH:
		*(enum cy_switch *)field = CY_SWITCH_OFF;
		return NULL;
	case CY_OPTION_COUNT:
		*(int *)field = 0;
		return NULL;
	case CY_OPTION_STRING:
		*(const char **)field = NULL;
		return NULL;
	case CY_OPTION_NUMBER:
		*(uint64_t *)field = option->unset;
		return NULL;
	case CY_OPTION_REAL:
		*(double *)field = 0;
		return NULL;
	case CY_OPTION_REFUSED:
		return NULL;
	case CY_OPTION_ACCEPTED:
		// These two change no result. The others ask for what is done anyway.
		if (strcmp(option->name, "force") == 0 || strcmp(option->name, "verbose") == 0)
			return NULL;
		break;
	case CY_OPTION_LIST:
	case CY_OPTION_CALL:
		break;
	}
	return cy_error_usage("its opposite is not supported");
}

// `attached` is the text after "=" or after a short option's letter, if there is any.
static struct cy_error *apply(struct parser *parser, struct cy_option_match match,
			      const char *attached)
{
	const struct cy_option *option = match.option;
	const char *wanted = match.negated ? NULL : option->value;
	void *settings = parser->settings + match.offset;
	struct cy_args *args = parser->args;
	if (option->kind == CY_OPTION_REFUSED && !match.negated)
		return refuse(option);
	if (!wanted && attached)
		return cy_error_usage("this option takes no value");
	if (match.negated)
		return clear(option, settings);
	if (!wanted || attached || cy_starts_with(wanted, "[="))
		return store(option, settings, attached);
	if (wanted[0] == '[')
		return store(option, settings,
			     args->count && args->items[0][0] != '-' ? cy_args_take(args) : NULL);
	if (!args->count)
		return cy_error_usage("this option needs a value: %s", wanted);
	return store(option, settings, cy_args_take(args));
}

static struct cy_error *parse_long(struct parser *parser, const char *word)
{
	const struct cy_command *command = parser->command;
	bool has_row = cy_option_by_name(command, cy_text_of(word)).option;
	if (!has_row && strcmp(word, "help") == 0)
		print_and_exit(command, cy_command_write_help);
	if (!has_row && strcmp(word, "list-opts") == 0)
		print_and_exit(command, cy_command_write_names);
	if (!has_row && strcmp(word, "list-cmds") == 0)
		print_and_exit(command, cy_command_write_verbs);
	const char *equals = strchrnul(word, '=');
	struct cy_option_match match;
	CY_TRY(cy_option_find_long(command, (struct cy_text){ word, (size_t)(equals - word) },
				   &match));
	return name_option(match.option, apply(parser, match, *equals ? equals + 1 : NULL));
}

// "-stdio" would otherwise be -s with the value "tdio".
static bool is_long_with_one_dash(const struct cy_command *command, const char *word)
{
	if (strlen(word) <= 2)
		return false;
	struct cy_option_match match = cy_option_by_name(command, cy_text_of(word));
	return match.option && !match.negated;
}

// As getopt_long_only() has it: "-Sum" is the start of a long option, while "-S" and "-Sq" are not.
static bool starts_long_option(const struct cy_command *command, const char *word)
{
	size_t length = strcspn(word, "=");
	if (!length || (!word[1] && cy_option_by_letter(command, word[0]).option))
		return false;
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);)
		if (walk.option.name && strncmp(walk.option.name, word, length) == 0)
			return true;
	return strcmp(word, "help") == 0;
}

static struct cy_error *parse_short(struct parser *parser, const char *letters)
{
	const struct cy_command *command = parser->command;
	if (command->one_dash && strcmp(letters, "h") != 0 && starts_long_option(command, letters))
		return parse_long(parser, letters);
	if (is_long_with_one_dash(command, letters))
		return cy_error_advise(cy_error_usage("unknown option '-%s'", letters),
				       "did you mean '--%s'?", letters);
	for (; *letters; letters++) {
		if (*letters == 'h' && !cy_option_by_letter(command, 'h').option)
			print_and_exit(command, cy_command_write_help);
		struct cy_option_match match;
		CY_TRY(cy_option_find_short(command, *letters, &match));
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
	const struct cy_option *input = cy_option_by_letter(command, 'i').option;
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
		const char *word = cy_args_take(args);
		if (strcmp(word, "--") == 0)
			break;
		CY_TRY(word[1] == '-' ? parse_long(&parser, word + 2)
				      : parse_short(&parser, word + 1));
	}
	return args->count && !command->takes_words ? unexpected_word(&parser, args->items[0])
						    : NULL;
}

struct cy_error *cy_options_parse_mixed(const struct cy_command *command, struct cy_args args,
					void *settings, struct cy_string_vec *words)
{
	for (bool options_ended = false; args.count;) {
		size_t before = args.count;
		if (!options_ended)
			CY_TRY(cy_options_parse(command, &args, settings));
		options_ended |= args.count < before && strcmp(args.items[-1], "--") == 0;
		if (args.count)
			CY_TRY_ALLOC(cy_string_vec_push(words, cy_args_take(&args)));
	}
	return NULL;
}
