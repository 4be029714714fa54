#include "machine/cpu_id.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

#include "machine/models.h"
#include "machine/processor.h"

static const char *const vendor_names[] = {
	[CY_VENDOR_INTEL] = "GenuineIntel",
	[CY_VENDOR_AMD] = "AuthenticAMD",
	[CY_VENDOR_HYGON] = "HygonGenuine",
};

enum {
	VENDOR_LENGTH = 12,
	MAX_PATTERN_LENGTH = 200,
	MAX_PATTERN_REPEATS = 4,
};

static struct cy_cpu_id arm_id(uint64_t midr)
{
	struct cy_cpu_id id = { .vendor = CY_VENDOR_ARM, .stepping = -1, .midr = midr };
	id.family = (unsigned)cy_bits(midr, 24, 8);
	id.model = (unsigned)cy_bits(midr, 4, 12);
	snprintf(id.text, sizeof(id.text), "0x%016" PRIx64, midr);
	return id;
}

static struct cy_cpu_id x86_id(struct cy_text vendor, uint64_t family, uint64_t model, int stepping)
{
	struct cy_cpu_id id = { CY_VENDOR_UNKNOWN, (unsigned)family, (unsigned)model, stepping };
	for (enum cy_cpu_vendor known = CY_VENDOR_INTEL; known < CY_COUNT(vendor_names); known++)
		if (cy_text_is_nocase(vendor, vendor_names[known])) {
			id.vendor = known;
			vendor = cy_text_of(vendor_names[known]);
		}
	snprintf(id.text, sizeof(id.text), stepping < 0 ? "%.*s-%u-%X" : "%.*s-%u-%X-%X",
		 CY_TEXT_ARGS(vendor), id.family, id.model, stepping);
	return id;
}

// A recording's header has the same parts with commas between them, all in decimal.
static bool parse_x86(struct cy_text rest, struct cy_cpu_id *ret)
{
	if (rest.length <= VENDOR_LENGTH)
		return false;
	struct cy_text vendor = { rest.start, VENDOR_LENGTH };
	rest = (struct cy_text){ rest.start + VENDOR_LENGTH, rest.length - VENDOR_LENGTH };
	bool commas = rest.start[0] == ',';
	const char *separator = commas ? "," : "-";
	__auto_type take = commas ? cy_text_take_decimal : cy_text_take_hex;
	uint64_t family, model, stepping = 0;
	if (!cy_text_take_prefix(&rest, separator) || !cy_text_take_decimal(&rest, &family) ||
	    !cy_text_take_prefix(&rest, separator) || !take(&rest, &model))
		return false;
	bool has_stepping = cy_text_take_prefix(&rest, separator);
	if ((has_stepping && !take(&rest, &stepping)) || rest.length || family > 0xf + 0xff ||
	    model > 0xff || stepping > 0xf)
		return false;
	*ret = x86_id(vendor, family, model, has_stepping ? (int)stepping : -1);
	return true;
}

static bool parse_midr(struct cy_text rest, struct cy_cpu_id *ret)
{
	uint64_t midr;
	if (strncasecmp(rest.start, "0x", 2) != 0 || !cy_text_take_hex(&rest, &midr) ||
	    rest.length || midr >> 32 || !(midr >> 24))
		return false;
	*ret = arm_id(midr);
	return true;
}

static struct cy_cpu_id usual_id(const struct cy_model *model)
{
	uint64_t number = strtoul(model->models, NULL, 16);
	if (model->vendor == CY_VENDOR_ARM)
		return arm_id((uint64_t)model->family << 24 | 0xf0000 | number << 4);
	return x86_id(cy_text_of(vendor_names[model->vendor]), model->family, number,
		      model->first_stepping ? model->first_stepping : -1);
}

// "Sapphire Rapids" and "sapphire-rapids" are "sapphirerapids".
static struct cy_error *parse_code_name(const char *text, struct cy_cpu_id *ret)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	char *wanted = cy_arena_strdup(&arena, text);
	CY_TRY_ALLOC(wanted);
	struct cy_suggestion suggestion = { .word = { wanted, 0 } };
	for (const char *at = text; *at; at++)
		if (!strchr(" -_", *at))
			wanted[suggestion.word.length++] = *at;

	for (const struct cy_model *model = cy_models; model->name; model++) {
		struct cy_text rest = cy_text_of(model->code_names), word;
		while (cy_text_take_word(&rest, &word)) {
			const char *name = cy_arena_copy(&arena, word.start, word.length);
			CY_TRY_ALLOC(name);
			if (cy_text_is_nocase(suggestion.word, name)) {
				*ret = usual_id(model);
				return NULL;
			}
			cy_suggestion_offer(&suggestion, name);
		}
	}
	struct cy_error *err = cy_error_usage("unknown CPU '%s'", text);
	if (suggestion.best)
		return cy_suggestion_advise(&suggestion, "", err);
	return cy_error_advise(err, "give an ID such as GenuineIntel-6-55-4, an Arm MIDR such as "
				    "0x410fd0c0, or a code name from 'cyclops plan --help'");
}

struct cy_error *cy_cpu_id_parse(const char *text, struct cy_cpu_id *ret)
{
	struct cy_text id = cy_text_trim(cy_text_of(text));
	return parse_x86(id, ret) || parse_midr(id, ret) ? NULL : parse_code_name(text, ret);
}

struct cy_error *cy_cpu_id_of_host(struct cy_cpu_id *ret)
{
	const char *text = getenv("PERF_CPUID");
	if (text && *text) {
		struct cy_error *err = cy_cpu_id_parse(text, ret);
		return err ? cy_error_wrap(err, "PERF_CPUID") : NULL;
	}
	CY_SCOPED(cy_arena) arena = { 0 };
	text = cy_processor_id(&arena);
	if (!text || !(parse_x86(cy_text_of(text), ret) || parse_midr(cy_text_of(text), ret)))
		*ret = (struct cy_cpu_id){ .stepping = -1, .text = "unknown" };
	return NULL;
}

// Counts, back references and nested repeats can take for ever to compile, and no list uses them.
static struct cy_error *check_pattern(struct cy_text pattern)
{
	if (pattern.length > MAX_PATTERN_LENGTH)
		return cy_error_new("the CPU pattern is longer than %d bytes", MAX_PATTERN_LENGTH);
	size_t repeats = 0;
	for (const char *at = pattern.start; at < pattern.start + pattern.length; at++) {
		repeats += *at == '*' || *at == '+' || *at == '?';
		if (*at == '{' || *at == '\\' || repeats > MAX_PATTERN_REPEATS)
			return cy_error_new("'%.*s' is not a CPU pattern: it may have %d of *, + "
					    "and ?, and no { or \\",
					    CY_TEXT_ARGS(pattern), MAX_PATTERN_REPEATS);
	}
	return NULL;
}

static struct cy_error *match_x86(const struct cy_cpu_id *id, struct cy_text pattern, bool *ret)
{
	struct cy_text vendor = { id->text, strcspn(id->text, "-") };
	struct cy_cpu_id bare = x86_id(vendor, id->family, id->model, -1);
	struct cy_cpu_id full = x86_id(vendor, id->family, id->model, CY_MAX(id->stepping, 0));
	char whole[MAX_PATTERN_LENGTH + sizeof("^()$")];
	snprintf(whole, sizeof(whole), "%.*s", CY_TEXT_ARGS(pattern));
	// Most rows are plain text, and compiling each would take longer than reading the list.
	if (!strpbrk(whole, "[().*+?|^$")) {
		*ret = strcasecmp(whole, bare.text) == 0 || strcasecmp(whole, full.text) == 0;
		return NULL;
	}
	snprintf(whole, sizeof(whole), "^(%.*s)$", CY_TEXT_ARGS(pattern));
	regex_t regex;
	if (regcomp(&regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		return cy_error_new("'%.*s' is not a CPU pattern", CY_TEXT_ARGS(pattern));
	*ret = regexec(&regex, bare.text, 0, NULL, 0) == 0 ||
	       regexec(&regex, full.text, 0, NULL, 0) == 0;
	regfree(&regex);
	return NULL;
}

struct cy_error *cy_cpu_id_match(const struct cy_cpu_id *id, struct cy_text pattern, bool *ret)
{
	uint64_t midr;
	if (cy_text_to_number(pattern, &midr)) {
		*ret = id->vendor == CY_VENDOR_ARM &&
		       !((midr ^ id->midr) & ~(uint64_t)CY_MIDR_VERSION_BITS);
		return NULL;
	}
	CY_TRY(check_pattern(pattern));
	return match_x86(id, pattern, ret);
}
