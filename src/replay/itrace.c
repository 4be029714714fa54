#include "replay/itrace.h"

#include <string.h>

#include "base/text.h"

#define EVENT(name) (1U << CY_SYNTHETIC_##name)

static const struct {
	char letter;
	unsigned events;
	const char *refused; // what perf makes of other kinds of trace
} letters[] = {
	{ 'i', EVENT(INSTRUCTIONS), NULL },
	{ 'b', EVENT(BRANCH), NULL },
	{ 'M', EVENT(MEMORY), NULL },
	{ 'f', EVENT(L1_MISS) | EVENT(L1_ACCESS), NULL },
	{ 'm', EVENT(LLC_MISS) | EVENT(LLC_ACCESS), NULL },
	{ 't', EVENT(TLB_MISS) | EVENT(TLB_ACCESS), NULL },
	{ 'a', EVENT(REMOTE), NULL },
	{ 'l', 0, NULL },
	{ 'e', 0, NULL }, // errors, which are always reported
	{ ',', 0, NULL },
	{ ' ', 0, NULL },
	{ 'c', 0, "calls alone" },
	{ 'r', 0, "returns alone" },
	{ 'y', 0, "cycle events" },
	{ 'x', 0, "transaction events" },
	{ 'w', 0, "ptwrite events" },
	{ 'p', 0, "power events" },
	{ 'o', 0, "other events" },
	{ 'I', 0, "interrupt events" },
	{ 'd', 0, "a debug log" },
	{ 'g', 0, "call chains" },
	{ 'G', 0, "call chains on other events" },
	{ 'L', 0, "branch stacks on other events" },
	{ 's', 0, "skipping the first events" },
	{ 'q', 0, "quicker decoding" },
	{ 'A', 0, "approximate IPC" },
	{ 'Z', 0, "decoding without time" },
	{ 'T', 0, "the trace's time as the kernel's" },
};

static struct cy_error *with_letters(struct cy_error *err)
{
	return cy_error_advise(
		err,
		"the letters are i (instructions), b (branches), M (loads and stores), f, m and t (first-level cache, last-level cache and TLB), a (remote accesses) and l (branch stacks)");
}

// Leaves *ret alone if there are no digits.
static struct cy_error *take_number(const char **at, uint64_t *ret)
{
	struct cy_text digits = { *at, strspn(*at, "0123456789") };
	*at += digits.length;
	if (digits.length && !cy_text_to_number(digits, ret))
		return cy_error_usage("%.*s is too large", CY_TEXT_ARGS(digits));
	return NULL;
}

static struct cy_error *take_period(const char **at, uint64_t *ret)
{
	const char *start = *at;
	CY_TRY(take_number(at, ret));
	if (*at == start)
		return NULL;
	*ret = *ret ?: 1;
	if (*(*at)++ == 'i')
		return NULL;
	return cy_error_advise(
		cy_error_usage("the period of an SPE trace is a count of instructions, not a time"),
		"write i1i for every record, or i100i for every hundredth");
}

static struct cy_error *take_letter(const char **at, struct cy_itrace *itrace)
{
	char letter = *(*at)++;
	size_t i = 0;
	while (i < CY_COUNT(letters) && letters[i].letter != letter)
		i++;
	if (i == CY_COUNT(letters))
		return with_letters(cy_error_usage("no letter is known at '%s'", *at - 1));
	if (letters[i].refused)
		return with_letters(
			cy_error_usage("'%c' (%s) is not supported", letter, letters[i].refused));
	itrace->events |= letters[i].events;
	if (letter == 'i')
		return take_period(at, &itrace->period);
	if (letter != 'l')
		return NULL;
	itrace->stack_size = UINT64_MAX;
	CY_TRY(take_number(at, &itrace->stack_size));
	return itrace->stack_size ? NULL : cy_error_usage("a branch stack needs at least 1 entry");
}

struct cy_error *cy_itrace_parse(const char *text, struct cy_itrace *ret)
{
	*ret = (struct cy_itrace){ .period = 1 };
	while (*text)
		CY_TRY(take_letter(&text, ret));
	ret->events = ret->events ?: EVENT(EVENTS) - 1;
	return NULL;
}
