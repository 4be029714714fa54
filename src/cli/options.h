// A command is a table of options and a function. Parsing, --help and suggestions all follow from
// the table. As in perf, short options cluster, long ones may be cut to any unique start, a flag
// is turned off by --no-NAME, and a value follows as the next word, after "=", or directly.
#pragma once

#include "base/out.h"
#include "base/vec.h"

enum cy_option_kind {
	CY_OPTION_FLAG,	    // bool
	CY_OPTION_SWITCH,   // enum cy_switch, for a flag whose default depends on the input
	CY_OPTION_COUNT,    // int, one more for each use
	CY_OPTION_STRING,   // const char *
	CY_OPTION_LIST,	    // struct cy_string_vec, with the value of each use
	CY_OPTION_NUMBER,   // uint64_t
	CY_OPTION_REAL,	    // double
	CY_OPTION_CALL,	    // handed to a function
	CY_OPTION_ACCEPTED, // perf's or turbostat's, with nothing to do here; the help says why
	CY_OPTION_REFUSED,  // theirs, and not built; the help, if any, says what to use
};

enum cy_switch {
	CY_SWITCH_DEFAULT,
	CY_SWITCH_ON,
	CY_SWITCH_OFF
};

static inline bool cy_switch_is_on(enum cy_switch value, bool by_default)
{
	return value == CY_SWITCH_DEFAULT ? by_default : value == CY_SWITCH_ON;
}

struct cy_option {
	char letter;	  // or 0
	const char *name; // or null
	// What the value is called in the help, or null if there is none. "[NAME]" may be left out,
	// and is then not taken from a next word that starts with a dash. "[=NAME]" must be
	// attached.
	const char *value;
	const char *help;
	enum cy_option_kind kind;
	size_t offset;
	// Gets the settings of the option's group, and the value or null.
	struct cy_error *(*call)(void *settings, const char *value);
	uint64_t unset; // what --no-NAME leaves in a whole number
};

// The last member of a row: where the option's value goes. The field's type chooses the kind.
#define CY_SETS(type, field)                          \
	.kind = _Generic(((type *)0)->field,          \
		bool: CY_OPTION_FLAG,                 \
		enum cy_switch: CY_OPTION_SWITCH,     \
		int: CY_OPTION_COUNT,                 \
		const char *: CY_OPTION_STRING,       \
		struct cy_string_vec: CY_OPTION_LIST, \
		uint64_t: CY_OPTION_NUMBER,           \
		double: CY_OPTION_REAL),              \
	.offset = offsetof(type, field)
#define CY_CALLS(function) .kind = CY_OPTION_CALL, .call = (function)
#define CY_ACCEPTED .kind = CY_OPTION_ACCEPTED
#define CY_REFUSED .kind = CY_OPTION_REFUSED

// The whole row of a refused option. A third argument, if any, says what to use instead.
#define CY_REFUSE(letter, name, ...) { letter, name, __VA_OPT__(.help = __VA_ARGS__, ) CY_REFUSED }

// Options that belong together, perhaps in several commands. A zeroed row ends either table.
struct cy_option_group {
	const char *title;
	const struct cy_option *options;
	size_t offset; // of the group's settings within the command's
};

struct cy_args {
	char **items; // followed by a null
	size_t count;
};

struct cy_command {
	const char *name;
	const char *summary;	 // one line, for the list of commands
	const char *usage;	 // what follows "cyclops NAME"
	const char *description; // paragraphs, already broken into lines
	const char *examples;	 // lines
	const struct cy_option_group *groups;
	bool takes_words;		       // options end at the first word that is not one
	bool one_dash;			       // a long option may have one dash, as in turbostat
	void (*more_help)(struct cy_out *out); // lists that come from tables, such as sort keys
	const char *const *verbs; // the words that choose what it does; a null ends them
	// The verbs with options of their own, named in full, as "mem record". Likewise.
	const struct cy_command *const *subcommands;
	// Gets the words after the command's name, and returns the exit status.
	int (*run)(struct cy_args args);
};

// The first word, which must be there.
static inline const char *cy_args_take(struct cy_args *args)
{
	args->count--;
	return *args->items++;
}

// The verb that a word stands for, or "". As in perf, three letters are enough. The word may be
// null.
const char *cy_verb_find(const struct cy_command *command, const char *word);
// Its subcommand, or null.
const struct cy_command *cy_subcommand_find(const struct cy_command *command, const char *word);

// Fills the settings, and leaves in *args the words after the options. Asked for help, it prints
// that and ends the program.
struct cy_error *cy_options_parse(const struct cy_command *command, struct cy_args *args,
				  void *settings);

// The same for a command whose options may stand before, among and after its plain words, which
// are appended to `words`.
struct cy_error *cy_options_parse_mixed(const struct cy_command *command, struct cy_args args,
					void *settings, struct cy_string_vec *words);

// Goes through a command's options, the refused ones too, as the parser sees them: a letter or a
// name belongs to the first row that has it, and a row that is left with neither is skipped.
//
//	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);)
struct cy_option_walk {
	const struct cy_command *command;
	const struct cy_option_group *group;
	const struct cy_option *row;
	struct cy_option option; // the row, less what earlier ones took
};

bool cy_option_walk_next(struct cy_option_walk *walk);

void cy_command_write_help(const struct cy_command *command, struct cy_out *out);
// Its part that lists the options.
void cy_command_write_options(const struct cy_command *command, struct cy_out *out);
// The long options on one line, for --list-opts, which perf's scripts of completion ask for.
void cy_command_write_names(const struct cy_command *command, struct cy_out *out);
// Its verbs on one line, for --list-cmds, likewise.
void cy_command_write_verbs(const struct cy_command *command, struct cy_out *out);
