#include "events/offcore_names.h"

#include <inttypes.h>

#include "base/out.h"
#include "events/libpfm.h"
#include "events/syntax.h"

enum {
	BOTH_REGISTERS = 3
};

#define SEPARATORS ".:+"

static const char *const side_names[] = { "request", "response" };

struct loader {
	struct cy_offcore_names *names;
	struct cy_arena *arena;
	uint64_t request_bits;
	uint64_t default_mask; // what libpfm4 fills in for the side that a name leaves out
};

static struct cy_error *add_part(struct loader *loader, enum cy_offcore_side side,
				 struct cy_text name, uint64_t mask)
{
	struct cy_vendor_offcore_vec *parts = &loader->names->sides[side];
	mask &= side == CY_OFFCORE_REQUEST ? loader->request_bits : ~loader->request_bits;
	CY_FOR_EACH(part, parts)
		if (cy_text_is_nocase(name, part->name))
			return NULL;
	struct cy_vendor_offcore_part part = { .mask = mask, .registers = BOTH_REGISTERS };
	CY_TRY_ALLOC(part.name = cy_arena_copy(loader->arena, name.start, name.length));
	CY_TRY_ALLOC(!mask || cy_vendor_offcore_vec_push(parts, part));
	return NULL;
}

// Lists begin with the demand reads, whose responses are the usual ones. A few later requests, such
// as streaming writes, need other bits under the same names, and are listed whole.
static struct cy_error *learn_from_event(struct loader *loader, const struct cy_vendor_event *event)
{
	struct cy_text rest = cy_text_of(event->name), prefix, request;
	if (strchr(event->name, '=') || !cy_text_take_item(&rest, '.', &prefix) ||
	    !cy_text_take_item(&rest, '.', &request))
		return NULL;
	cy_text_take_prefix(&rest, ".");
	if (!rest.length)
		return NULL;
	CY_TRY(add_part(loader, CY_OFFCORE_REQUEST, request, event->config1));
	return add_part(loader, CY_OFFCORE_RESPONSE, rest, event->config1);
}

static struct cy_error *learn_from_libpfm(void *context, const struct cy_libpfm_event *event)
{
	struct loader *loader = context;
	struct cy_text name = cy_text_of(event->name);
	if (!cy_text_take_prefix(&name, "OFFCORE_RESPONSE_0."))
		return NULL;
	uint64_t mask = event->encoding.config1, changed = mask ^ loader->default_mask;
	bool is_request =
		changed ? changed & loader->request_bits : !!strstr(name.start, "REQUEST");
	if (is_request && changed & ~loader->request_bits) // it names both sides at once
		return NULL;
	return add_part(loader, is_request ? CY_OFFCORE_REQUEST : CY_OFFCORE_RESPONSE, name, mask);
}

static struct cy_error *load_from_list(struct loader *loader, struct cy_vendor_list *list,
				       const struct cy_pmu *pmu)
{
	const struct cy_vendor_matrix *matrix;
	CY_TRY(cy_vendor_matrix(list, &matrix));
	struct cy_vendor_offcore_vec *sides = loader->names->sides;
	CY_FOR_EACH(part, &matrix->requests)
		CY_TRY_ALLOC(cy_vendor_offcore_vec_push(&sides[CY_OFFCORE_REQUEST], *part));
	CY_FOR_EACH(part, &matrix->responses)
		CY_TRY_ALLOC(cy_vendor_offcore_vec_push(&sides[CY_OFFCORE_RESPONSE], *part));
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, CY_VENDOR_CORE, &events));
	CY_FOR_EACH(event, events)
		if (cy_is_offcore_name(cy_text_of((*event)->name)) &&
		    cy_vendor_event_is_on(*event, pmu->name, true))
			CY_TRY(learn_from_event(loader, *event));
	return NULL;
}

struct cy_error *cy_offcore_names_load(struct cy_offcore_names *names,
				       struct cy_event_context *context, const struct cy_pmu *pmu)
{
	struct loader loader = { names, &context->arena,
				 cy_offcore_request_bits(cy_event_context_core(context, pmu)) };
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(context, &list));
	if (list)
		return load_from_list(&loader, list, pmu);
	const char *table;
	struct cy_libpfm_encoding plain;
	if (!cy_event_context_uses_libpfm(context, &table) ||
	    !cy_libpfm_encode(table, cy_text_of("OFFCORE_RESPONSE_0"), &plain))
		return NULL;
	loader.default_mask = plain.config1;
	return cy_libpfm_visit(table, learn_from_libpfm, &loader);
}

void cy_offcore_names_deinit(struct cy_offcore_names *names)
{
	for (size_t side = 0; side < CY_OFFCORE_SIDES; side++)
		cy_vendor_offcore_vec_deinit(&names->sides[side]);
}

// Takes a word in any letter case, if a separator or the end follows, and that separator.
static bool take_word(struct cy_text *rest, const char *word, const char *separators)
{
	size_t length = strlen(word);
	if (length > rest->length || strncasecmp(rest->start, word, length) != 0)
		return false;
	if (length < rest->length && !strchr(separators, rest->start[length]))
		return false;
	length += length < rest->length;
	*rest = (struct cy_text){ rest->start + length, rest->length - length };
	return true;
}

// Returns the registers that the prefix allows, or 0 if there is none.
static unsigned take_prefix(struct cy_text *rest)
{
	if (take_word(rest, "OFFCORE_RESPONSE_1", SEPARATORS))
		return CY_BIT(1);
	bool found = take_word(rest, "OFFCORE_RESPONSE_0", SEPARATORS) ||
		     take_word(rest, "OFFCORE_RESPONSE", SEPARATORS) ||
		     take_word(rest, "OCR", SEPARATORS);
	return found ? BOTH_REGISTERS : 0;
}

bool cy_is_offcore_name(struct cy_text name)
{
	return take_prefix(&name);
}

// Some names are the start of others, as L3_HIT is of L3_HIT.SNOOP_NONE, so the longest is meant.
static const struct cy_vendor_offcore_part *take_part(const struct cy_offcore_names *names,
						      struct cy_text *rest)
{
	const struct cy_vendor_offcore_part *longest = NULL;
	struct cy_text start = *rest;
	for (size_t side = 0; side < CY_OFFCORE_SIDES; side++) {
		CY_FOR_EACH(part, &names->sides[side]) {
			struct cy_text after = start;
			if (take_word(&after, part->name, SEPARATORS) &&
			    after.length < rest->length) {
				longest = part;
				*rest = after;
			}
		}
	}
	return longest;
}

static struct cy_error *advise_parts(const struct cy_offcore_names *names,
				     enum cy_offcore_side side, struct cy_text word,
				     struct cy_error *err)
{
	struct cy_suggestion suggestion = { .word = word };
	CY_SCOPED(cy_out) all;
	cy_out_init_memory(&all);
	CY_FOR_EACH(part, &names->sides[side]) {
		cy_suggestion_offer(&suggestion, part->name);
		cy_out_printf(&all, " %s", part->name);
	}
	if (suggestion.best)
		return cy_suggestion_advise(&suggestion, "", err);
	return cy_error_advise(err, "the %ss are%s", side_names[side], cy_out_contents(&all).start);
}

struct selection {
	uint64_t mask;
	unsigned registers;
};

static struct cy_error *select_parts(const struct cy_offcore_names *names, uint64_t request_bits,
				     const char *text, struct cy_text name, struct selection *ret)
{
	struct cy_text rest = name;
	*ret = (struct selection){ .registers = take_prefix(&rest) };
	while (rest.length) {
		if (!take_word(&rest, "request", "="))
			take_word(&rest, "response", "=");
		const struct cy_vendor_offcore_part *part = take_part(names, &rest);
		if (!part)
			break;
		ret->mask |= part->mask;
		ret->registers &= part->registers ?: BOTH_REGISTERS;
	}
	enum cy_offcore_side side =
		ret->mask & request_bits ? CY_OFFCORE_RESPONSE : CY_OFFCORE_REQUEST;
	if (!rest.length && side == CY_OFFCORE_RESPONSE && ret->mask & ~request_bits)
		return NULL;
	if (side == CY_OFFCORE_REQUEST)
		rest.length = CY_MIN(rest.length, strcspn(rest.start, SEPARATORS));
	struct cy_error *err =
		cy_error_usage("%s offcore %s in '%.*s'", rest.length ? "unknown" : "there is no",
			       side_names[side], CY_TEXT_ARGS(name));
	return cy_point_at(text, rest, advise_parts(names, side, rest, err));
}

// The first that the names allow and that takes the mask, or failing that, the first they allow.
static uint16_t choose_code(const struct cy_core *core, struct selection selection)
{
	uint16_t allowed = 0;
	for (size_t i = 0; i < CY_COUNT(core->offcore); i++) {
		if (!(selection.registers & CY_BIT(i)) || !core->offcore[i].code)
			continue;
		if (!(selection.mask & ~core->offcore[i].valid))
			return core->offcore[i].code;
		allowed = allowed ?: core->offcore[i].code;
	}
	return allowed;
}

struct cy_error *cy_offcore_compose(struct cy_event_context *context, const struct cy_pmu *pmu,
				    const char *text, struct cy_text name, const char **ret)
{
	*ret = NULL;
	const struct cy_core *core = cy_event_context_core(context, pmu);
	CY_SCOPED(cy_offcore_names) names = { 0 };
	if (core && core->offcore[0].code)
		CY_TRY(cy_offcore_names_load(&names, context, pmu));
	if (!core || !names.sides[CY_OFFCORE_REQUEST].count)
		return NULL;
	struct selection selection;
	CY_TRY(select_parts(&names, cy_offcore_request_bits(core), text, name, &selection));
	unsigned code = choose_code(core, selection);
	if (!code)
		return cy_point_at(text, name,
				   cy_error_usage("no offcore register of %s can count '%.*s'",
						  core->name, CY_TEXT_ARGS(name)));
	CY_TRY_ALLOC(*ret = cy_arena_printf(&context->arena,
					    "event=%#x,umask=%#x,offcore_rsp=%#" PRIx64,
					    code & 0xff, code >> 8, selection.mask));
	return NULL;
}

// Of the parts within `within`, the one that has the fewest bits of `wanted`, or the most.
static const struct cy_vendor_offcore_part *best_part(const struct cy_vendor_offcore_vec *known,
						      uint64_t within, uint64_t wanted, bool fewest)
{
	const struct cy_vendor_offcore_part *best = NULL;
	int best_count = 0;
	CY_FOR_EACH(part, known) {
		int count = part->mask & ~within ? 0 : __builtin_popcountll(part->mask & wanted);
		if (count && (!best || (fewest ? count < best_count : count > best_count))) {
			best = part;
			best_count = count;
		}
	}
	return best;
}

// With `finely`, from small parts that do not overlap; otherwise from large ones that may.
static struct cy_error *cover(const struct cy_vendor_offcore_vec *known, bool finely,
			      struct cy_offcore_spelling *spelling)
{
	spelling->parts.count = 0;
	spelling->unnamed = spelling->mask;
	for (;;) {
		const struct cy_vendor_offcore_part *part =
			best_part(known, finely ? spelling->unnamed : spelling->mask,
				  spelling->unnamed, finely);
		if (!part)
			return NULL;
		CY_TRY_ALLOC(cy_vendor_offcore_vec_push(&spelling->parts, *part));
		spelling->unnamed &= ~part->mask;
	}
}

static int compare_masks(const void *a, const void *b)
{
	const struct cy_vendor_offcore_part *left = a, *right = b;
	return CY_COMPARE(left->mask, right->mask);
}

struct cy_error *cy_offcore_spell(const struct cy_vendor_offcore_vec *known,
				  struct cy_offcore_spelling *spelling)
{
	CY_FOR_EACH(part, known)
		if (part->mask == spelling->mask && !spelling->name)
			spelling->name = part->name;
	CY_TRY(cover(known, true, spelling));
	if (spelling->unnamed)
		CY_TRY(cover(known, false, spelling));
	cy_vendor_offcore_vec_sort(&spelling->parts, compare_masks);
	return NULL;
}
