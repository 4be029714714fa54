#include "cli/record_branches.h"

#include "abi/attr.h"
#include "base/text.h"

// In the order of their bits.
static const struct {
	const char *name;
	bool is_kind; // it chooses branches, and not a privilege or what is saved of each
} filters[] = {
	{ "u" },
	{ "k" },
	{ "hv" },
	{ "any", true },
	{ "any_call", true },
	{ "any_ret", true },
	{ "ind_call", true },
	{ "abort_tx", true },
	{ "in_tx" },
	{ "no_tx" },
	{ "cond", true },
	{ "stack", true },
	{ "ind_jmp", true },
	{ "call", true },
	{ "no_flags" },
	{ "no_cycles" },
	{ "save_type" },
	{ "hw_index" },
	{ "priv" },
	{ "counter" },
};

static struct cy_error *find_filter(struct cy_text word, size_t *ret)
{
	struct cy_suggestion suggestion = { .word = word };
	for (*ret = 0; *ret < CY_COUNT(filters); ++*ret) {
		if (cy_text_is_nocase(word, filters[*ret].name))
			return NULL;
		cy_suggestion_offer(&suggestion, filters[*ret].name);
	}
	return cy_suggestion_advise(
		&suggestion, "",
		cy_error_usage("'%.*s' is not a branch filter", CY_TEXT_ARGS(word)));
}

struct cy_error *cy_parse_branch_filter(const char *words, uint64_t *ret)
{
	bool has_kind = false;
	*ret = 0;
	for (struct cy_text rest = cy_text_of(words), word; cy_text_take_item(&rest, ',', &word);) {
		size_t bit;
		CY_TRY(find_filter(word, &bit));
		*ret |= CY_BIT(bit);
		has_kind |= filters[bit].is_kind;
	}
	if (!has_kind)
		*ret |= PERF_SAMPLE_BRANCH_ANY;
	return NULL;
}
