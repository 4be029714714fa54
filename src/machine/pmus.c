#include "machine/pmus.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/shortage.h"
#include "machine/sysfs.h"

const char *const cy_config_names[CY_CONFIG_WORDS] = { "config", "config1", "config2", "config3",
						       "config4" };

struct cy_error *cy_list_pmus(struct cy_arena *arena, struct cy_pmu_vec *pmus)
{
	if (cy_sysfs_is_unmounted()) // the kernel's generic events need no description
		return NULL;
	CY_SCOPED(cy_string_vec) names = { 0 };
	const char *devices = cy_arena_printf(arena, "%s/bus/event_source/devices", cy_sysfs());
	CY_TRY_ALLOC(devices);
	CY_TRY(cy_list_folder(arena, devices, &names));
	CY_FOR_EACH(name, &names) {
		struct cy_pmu pmu = { *name, .arena = arena };
		CY_TRY_ALLOC(pmu.folder = cy_arena_printf(arena, "%s/%s", devices, *name));
		CY_TRY_ALLOC(pmu.ran_out = CY_ARENA_NEW(arena, bool, 1));
		int64_t type;
		if (!cy_read_integer(&type, "%s/type", pmu.folder))
			continue;
		pmu.type = (uint32_t)type;
		// Arm's and hybrid processors' have other names, and say which CPUs they serve.
		pmu.cpus = cy_read_setting(arena, "%s/cpus", pmu.folder);
		CY_TRY_ALLOC(!cy_setting_ran_out(pmu.cpus));
		pmu.is_core = pmu.cpus || strcmp(*name, "cpu") == 0;
		if (!pmu.is_core) {
			pmu.cpus = cy_read_setting(arena, "%s/cpumask", pmu.folder);
			CY_TRY_ALLOC(!cy_setting_ran_out(pmu.cpus));
		}
		CY_TRY_ALLOC(cy_pmu_vec_push(pmus, pmu));
	}
	return NULL;
}

bool cy_has_hardware_counters(void)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_pmu_vec) pmus = { 0 };
	cy_error_destroy(cy_list_pmus(&arena, &pmus));
	CY_FOR_EACH(pmu, &pmus)
		if (pmu->is_core)
			return true;
	return false;
}

static bool has_run_out(const struct cy_pmu *pmu)
{
	return pmu->folder && *pmu->ran_out;
}

struct cy_error *cy_pmus_check_memory(const struct cy_pmu_vec *pmus)
{
	CY_FOR_EACH(pmu, pmus)
		CY_TRY_ALLOC(!has_run_out(pmu));
	return NULL;
}

// A folder that is missing holds nothing.
static struct cy_string_vec names_in(const struct cy_pmu *pmu, const char *folder)
{
	struct cy_string_vec names = { 0 };
	if (!pmu->folder)
		return names;
	const char *path = cy_arena_printf(pmu->arena, "%s/%s", pmu->folder, folder);
	*pmu->ran_out |= !path || cy_only_shortage(cy_list_folder(pmu->arena, path, &names));
	return names;
}

static const char *read_file(const struct cy_pmu *pmu, const char *folder, const char *name,
			     const char *suffix)
{
	const char *text =
		cy_read_setting(pmu->arena, "%s/%s/%s%s", pmu->folder, folder, name, suffix);
	*pmu->ran_out |= cy_setting_ran_out(text);
	return text;
}

struct cy_string_vec cy_pmu_capability_names(const struct cy_pmu *pmu)
{
	return names_in(pmu, "caps");
}

const char *cy_pmu_capability_text(const struct cy_pmu *pmu, const char *name)
{
	return pmu->folder ? read_file(pmu, "caps", name, "") : NULL;
}

uint64_t cy_pmu_capability(const struct cy_pmu *pmu, const char *name, uint64_t otherwise)
{
	const char *text = cy_pmu_capability_text(pmu, name);
	uint64_t value;
	return text && cy_text_to_number(cy_text_of(text), &value) ? value : otherwise;
}

int cy_config_word(struct cy_text name)
{
	for (int word = 0; word < CY_CONFIG_WORDS; word++)
		if (cy_text_is_nocase(name, cy_config_names[word]))
			return word;
	return -1;
}

// "config:0-7,32-35"
static bool parse_format(const struct cy_pmu *pmu, const char *format, struct cy_pmu_term *term)
{
	struct cy_text rest = cy_text_of(format), word;
	if (!cy_text_take_item(&rest, ':', &word) || cy_config_word(word) < 0)
		return false;
	cy_text_take_prefix(&rest, ":");
	CY_SCOPED(cy_int_vec) bits = { 0 };
	CY_AUTO(cy_error) *err = cy_parse_cpu_list(rest, &bits);
	*pmu->ran_out |= err == &cy_error_no_memory;
	if (err || !bits.count || bits.items[bits.count - 1] >= 64)
		return false;
	*term = (struct cy_pmu_term){ term->name, (unsigned)cy_config_word(word) };
	CY_FOR_EACH(bit, &bits)
		term->bits |= CY_BIT(*bit);
	return true;
}

static int compare_places(const void *a, const void *b)
{
	const struct cy_pmu_term *left = a, *right = b;
	return CY_COMPARE(left->word, right->word)
		       ?: CY_COMPARE(__builtin_ctzll(left->bits), __builtin_ctzll(right->bits))
		       ?: strcmp(left->name, right->name);
}

struct cy_pmu_terms cy_pmu_terms(struct cy_pmu *pmu)
{
	if (pmu->terms.items || !pmu->folder)
		return pmu->terms;
	CY_SCOPED(cy_string_vec) names = names_in(pmu, "format");
	struct cy_pmu_term *terms = CY_ARENA_NEW(pmu->arena, struct cy_pmu_term, names.count + 1);
	*pmu->ran_out |= !terms;
	if (!terms)
		return pmu->terms;
	size_t count = 0;
	CY_FOR_EACH(name, &names) {
		const char *format = read_file(pmu, "format", *name, "");
		terms[count].name = *name;
		count += format && parse_format(pmu, format, &terms[count]);
	}
	qsort(terms, count, sizeof(*terms), compare_places);
	return pmu->terms = (struct cy_pmu_terms){ terms, count };
}

const struct cy_pmu_term *cy_pmu_find_term(struct cy_pmu *pmu, struct cy_text name)
{
	struct cy_pmu_terms terms = cy_pmu_terms(pmu);
	CY_FOR_EACH(term, &terms)
		if (cy_text_is_nocase(name, term->name))
			return term;
	return NULL;
}

static bool describes_another_event(const char *file)
{
	return cy_ends_with(file, ".unit") || cy_ends_with(file, ".scale") ||
	       cy_ends_with(file, ".per-pkg") || cy_ends_with(file, ".snapshot");
}

static const char *read_detail(const struct cy_pmu *pmu, const char *name, const char *suffix)
{
	return read_file(pmu, "events", name, suffix);
}

static double parse_scale(const char *text)
{
	double scale = text ? cy_parse_real(text, NULL) : 1;
	return scale > 0 ? scale : 1;
}

static bool read_event(const struct cy_pmu *pmu, const char *name, struct cy_pmu_event *ret)
{
	if (describes_another_event(name))
		return false;
	*ret = (struct cy_pmu_event){ .name = name,
				      .terms = read_detail(pmu, name, ""),
				      .unit = read_detail(pmu, name, ".unit"),
				      .scale = parse_scale(read_detail(pmu, name, ".scale")),
				      .per_package = read_detail(pmu, name, ".per-pkg"),
				      .snapshot = read_detail(pmu, name, ".snapshot") };
	return ret->terms;
}

bool cy_pmu_find_event(const struct cy_pmu *pmu, struct cy_text name, struct cy_pmu_event *ret)
{
	for (size_t i = 0; i < pmu->event_count; i++) {
		if (cy_text_is_nocase(name, pmu->events[i].name)) {
			*ret = pmu->events[i];
			return true;
		}
	}
	CY_SCOPED(cy_string_vec) files = names_in(pmu, "events");
	CY_FOR_EACH(file, &files)
		if (cy_text_is_nocase(name, *file))
			return read_event(pmu, *file, ret);
	return false;
}

struct cy_error *cy_pmu_list_events(const struct cy_pmu *pmu, struct cy_pmu_event_vec *events)
{
	for (size_t i = 0; i < pmu->event_count; i++)
		CY_TRY_ALLOC(cy_pmu_event_vec_push(events, pmu->events[i]));
	CY_SCOPED(cy_string_vec) files = names_in(pmu, "events");
	CY_FOR_EACH(file, &files) {
		struct cy_pmu_event event;
		if (read_event(pmu, *file, &event))
			CY_TRY_ALLOC(cy_pmu_event_vec_push(events, event));
	}
	CY_TRY_ALLOC(!has_run_out(pmu));
	return NULL;
}

// "_3", "3", "_0_1", or an Arm unit's address in hex: "_20ff0".
static bool is_box_number(const char *suffix)
{
	size_t length = strlen(suffix);
	if (strspn(suffix, "_0123456789") == length)
		return !length || isdigit((unsigned char)suffix[length - 1]);
	return *suffix == '_' && length > 3 && strspn(suffix + 1, "0123456789abcdef") == length - 1;
}

static bool name_matches(const char *name, const char *pattern)
{
	size_t length = strlen(pattern);
	if (strpbrk(pattern, "*?["))
		return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
	if (!length || strncasecmp(name, pattern, length) != 0)
		return false;
	// Box 1 is not box 10.
	bool splits_number =
		isdigit((unsigned char)pattern[length - 1]) && isdigit((unsigned char)name[length]);
	return !splits_number && is_box_number(name + length);
}

bool cy_pmu_is_called(const struct cy_pmu *pmu, const char *pattern)
{
	struct cy_text unit = cy_text_of(pmu->name);
	return name_matches(pmu->name, pattern) ||
	       (cy_text_take_prefix(&unit, "uncore_") && name_matches(unit.start, pattern));
}

uint64_t cy_pmu_term_get(const struct cy_pmu_term *term, const uint64_t *config)
{
	uint64_t value = 0, place = 1;
	for (uint64_t bits = term->bits; bits; bits &= bits - 1, place <<= 1)
		value |= config[term->word] & bits & -bits ? place : 0;
	return value;
}

bool cy_pmu_term_set(const struct cy_pmu_term *term, uint64_t value, uint64_t *config)
{
	config[term->word] &= ~term->bits;
	for (uint64_t bits = term->bits; bits; bits &= bits - 1, value >>= 1)
		config[term->word] |= value & 1 ? bits & -bits : 0;
	return !value;
}
