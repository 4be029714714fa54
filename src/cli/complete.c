// What the shells' completion scripts call. It finds the place of a command line's last word by
// walking the same option tables as the parser, so the scripts know nothing of any command.

#include "cli/commands.h"
#include "cli/complete_values.h"
#include "cli/messages.h"
#include "cli/option_names.h"

// What the words before the last one have led to.
struct place {
	const struct cy_command *command; // null after one that does not exist
	const struct cy_option *awaiting; // the option whose value comes next
	const char *cpu;		  // --cpu ID, which chooses the events
	size_t plain_words;
	bool has_verb, options_ended, wants_help;
};

// Null for what the parser would refuse, and for a --no- form, which takes no value.
static const struct cy_option *long_option(const struct cy_command *command, struct cy_text name)
{
	struct cy_option_match match = { 0 };
	CY_AUTO(cy_error) *err = cy_option_find_long(command, name, &match);
	return err || match.negated ? NULL : match.option;
}

// The option of a word that may take a value, and where the value starts if it is attached.
static const struct cy_option *option_of(const struct cy_command *command, const char *word,
					 const char **value)
{
	*value = NULL;
	if (word[1] == '-' || (command->one_dash && strlen(word) > 2)) {
		const char *name = word + strspn(word, "-"), *equals = strchrnul(name, '=');
		*value = *equals ? equals + 1 : NULL;
		return long_option(command, (struct cy_text){ name, (size_t)(equals - name) });
	}
	for (const char *letter = word + 1; *letter; letter++) {
		const struct cy_option *option = cy_option_by_letter(command, *letter).option;
		if (!option || option->value) {
			*value = letter[1] ? letter + 1 : NULL;
			return option;
		}
	}
	return NULL;
}

static bool runs_a_program(const struct cy_command *command)
{
	return strstr(command->usage, "[COMMAND");
}

static bool is_value(const struct place *place, const char *word)
{
	return place->awaiting && (place->awaiting->value[0] != '[' || word[0] != '-');
}

static void pass_value(struct place *place, const struct cy_option *option, const char *value)
{
	if (strcmp(option->value, "ID") == 0)
		place->cpu = value;
}

static void pass_option(struct place *place, const char *word)
{
	const char *value;
	const struct cy_option *option = option_of(place->command, word, &value);
	if (!option || !option->value)
		return;
	if (value)
		pass_value(place, option, value);
	else if (!cy_starts_with(option->value, "[="))
		place->awaiting = option;
}

static void pass_plain_word(struct place *place, const char *word)
{
	if (place->command == &cy_program) {
		if (strcmp(word, "help") == 0)
			place->wants_help = true;
		else
			*place = (struct place){ cy_command_find(word),
						 .wants_help = place->wants_help };
		return;
	}
	bool may_be_verb = !place->has_verb && !place->plain_words && !place->options_ended;
	if (may_be_verb && *cy_verb_find(place->command, word)) {
		place->command = cy_subcommand_find(place->command, word) ?: place->command;
		place->has_verb = true;
		return;
	}
	place->plain_words++;
	place->options_ended |= runs_a_program(place->command);
}

static void pass(struct place *place, const char *word)
{
	bool was_awaited = is_value(place, word);
	const struct cy_option *option = CY_STEAL(place->awaiting);
	if (was_awaited)
		pass_value(place, option, word);
	else if (place->options_ended || word[0] != '-' || !word[1])
		pass_plain_word(place, word);
	else if (strcmp(word, "--") == 0)
		place->options_ended = true;
	else
		pass_option(place, word);
}

static void offer_options(struct cy_offers *offers, const struct cy_command *command)
{
	bool wants_negation = cy_starts_with(offers->word, "--no");
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);) {
		struct cy_option option = walk.option;
		if (option.kind == CY_OPTION_REFUSED)
			continue;
		if (option.letter)
			cy_offer(offers, "-", (char[]){ option.letter, 0 }, option.help);
		if (!option.name)
			continue;
		cy_offer(offers, "--", option.name, option.help);
		bool negates = option.kind == CY_OPTION_SWITCH ||
			       (option.kind == CY_OPTION_FLAG && wants_negation);
		if (negates && !cy_starts_with(option.name, "no-"))
			cy_offer(offers, "--no-", option.name, NULL);
	}
	if (command != &cy_program)
		cy_offer(offers, "--", "help", "explain the command");
}

static void offer_verbs(struct cy_offers *offers, const struct cy_command *command)
{
	for (const char *const *verb = command->verbs; verb && *verb; verb++) {
		const struct cy_command *subcommand = cy_subcommand_find(command, *verb);
		cy_offer(offers, "", *verb, subcommand ? subcommand->summary : NULL);
	}
}

static void offer_commands(struct cy_offers *offers, const struct place *place)
{
	for (size_t i = 0; cy_commands[i]; i++)
		cy_offer(offers, "", cy_commands[i]->name, cy_commands[i]->summary);
	if (!place->wants_help)
		cy_offer(offers, "", "help", "explain a command");
}

static void offer_plain_words(struct cy_offers *offers, const struct place *place)
{
	const struct cy_command *command = place->command;
	bool is_first = !place->plain_words;
	if (is_first && !place->has_verb && !place->options_ended) {
		// Where a program may stand too, a letter or two are more likely to start its name.
		if (strlen(offers->word) > 2 || !runs_a_program(command) || place->wants_help)
			offer_verbs(offers, command);
		if (offers->count || place->wants_help)
			return;
	}
	if (runs_a_program(command))
		cy_offer_kind(offers, is_first ? "programs" : "files");
	else if (command == &cy_list_command || command == &cy_encode_command)
		cy_offer_events(offers, place->cpu);
	else if (command->takes_words && command != &cy_annotate_command)
		cy_offer_kind(offers, "files");
}

static void offer_at(struct cy_offers *offers, const struct place *place)
{
	const char *word = offers->word, *value = word;
	const struct cy_option *option = is_value(place, word) ? place->awaiting : NULL;
	if (!option && (place->options_ended || word[0] != '-')) {
		(place->command == &cy_program ? offer_commands : offer_plain_words)(offers, place);
		return;
	}
	option = option ?: option_of(place->command, word, &value);
	if (option && option->value && value) {
		offers->kept = (size_t)(value - word);
		cy_offer_values(offers, place->command, option, place->cpu);
	} else {
		offer_options(offers, place->command);
	}
}

static void offer(struct cy_offers *offers, struct cy_args before)
{
	struct place place = { .command = &cy_program };
	for (size_t i = 0; i < before.count && place.command; i++)
		pass(&place, before.items[i]);
	if (place.command)
		offer_at(offers, &place);
}

static struct cy_error *complete(struct cy_args args)
{
	CY_TRY(cy_options_parse(&cy_complete_command, &args, NULL));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	struct cy_offers offers = { &out, args.count ? args.items[--args.count] : "" };
	offer(&offers, args);
	return cy_out_flush(&out);
}

static int run(struct cy_args args)
{
	return cy_exit_status(complete(args));
}

const struct cy_command cy_complete_command = {
	.name = "complete",
	.summary = "list the ways to finish a command line, for a shell",
	.usage = "-- [WORD...]",
	.description =
		"Takes the words that follow 'cyclops', and prints a line for each way to finish the last:\n"
		"the whole word, then perhaps a tab and its meaning. The line ':files', ':folders' or\n"
		"':programs' leaves the choice to the shell. Completion for bash, zsh and fish calls this.",
	.examples = "cyclops complete -- stat -e page-f\n",
	.groups = (const struct cy_option_group[]){ { 0 } },
	.takes_words = true,
	.run = run,
};
