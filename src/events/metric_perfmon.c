// perfmon's names for events and constants, said in Linux's language.
#include <ctype.h>

#include "base/out.h"
#include "events/metric_compiler.h"

// The formulas take energy in the units of the registers, which the kernel has converted.
#define ENERGY(domain, joules) \
	"power@energy\\-" domain "@ * event_scale(power@energy\\-" domain "@) / " joules

static const struct synonym {
	const char *name;
	const char *formula;
} synonyms[] = {
	{ "HYPERTHREADING_ON", "#smt_on" },
	{ "THREADS_PER_CORE", "2 if #smt_on else 1" },
	{ "SYSTEM_TSC_FREQ", "#system_tsc_freq" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "CORES_PER_SOCKET", "#num_cores / #num_packages" },
	{ "CHAS_PER_SOCKET", "source_count(uncore_cha@event\\=0@)" },
	{ "DURATIONTIMEINSECONDS", "duration_time" },
	{ "DURATIONTIMEINMILLISECONDS", "duration_time * 1000" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	{ "system.sockets[0].cpus.count", "#num_cpus_online / #num_packages" },
	{ "#NA", "#NA" },
	{ "TSC", "msr@tsc@" },
	{ "FREERUN_PKG_ENERGY_STATUS", ENERGY("pkg", "61e-6") },
	{ "FREERUN_DRAM_ENERGY_STATUS", ENERGY("ram", "15.6e-6") },
	{ "TOPDOWN.SLOTS:perf_metrics", "slots" },
	{ "PERF_METRICS.RETIRING", "topdown\\-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown\\-bad\\-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown\\-fe\\-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown\\-be\\-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown\\-heavy\\-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown\\-br\\-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown\\-fetch\\-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown\\-mem\\-bound" },
};

// Suffixes that are followed by a number.
static const struct setting {
	const char *suffix;
	const char *term;
	const char *uncore_term; // if it differs
	unsigned shift;
} settings[] = {
	{ "c", "cmask", "thresh" },
	{ "e", "edge" },
	{ "i", "inv" },
	{ "u", "umask" },
	{ "eq", "eq" },
	{ "ocr_msr_val=", "offcore_rsp" },
	{ "filter1=", "config1", .shift = 32 },
	{ "opc=", "filter_opc" },
	{ "tid=", "filter_tid" },
};

// Suffixes that are whole words.
static const struct word {
	const char *suffix;
	const char *term;
	const char *ending;
} words[] = {
	{ "SUP", .ending = "k" },	 { "USER", .ending = "u" },
	{ "one_unit", .ending = "[0]" }, { "retire_latency", .ending = "R" },
	{ "percore", "percore" },	 { "perf_metrics" },
};

struct translation {
	bool uncore;
	struct cy_out terms, ending;
};

static void add_term(struct translation *event, const char *term, uint64_t value)
{
	const char *comma = cy_out_contents(&event->terms).length ? "\\," : "";
	cy_out_printf(&event->terms, "%s%s\\=%#llx", comma, term, (unsigned long long)value);
}

static bool apply_suffix(struct translation *event, struct cy_text suffix)
{
	for (const struct word *word = words; word < words + CY_COUNT(words); word++) {
		if (!cy_text_is_nocase(suffix, word->suffix))
			continue;
		if (word->term)
			add_term(event, word->term, 1);
		if (word->ending)
			cy_out_string(&event->ending, word->ending);
		return true;
	}
	for (const struct setting *row = settings; row < settings + CY_COUNT(settings); row++) {
		struct cy_text rest = suffix;
		uint64_t value;
		if (cy_text_take_prefix(&rest, row->suffix) && cy_text_to_number(rest, &value)) {
			add_term(event,
				 event->uncore && row->uncore_term ? row->uncore_term : row->term,
				 value << row->shift);
			return true;
		}
	}
	return false;
}

static void write_escaped(struct cy_out *out, struct cy_text name)
{
	for (const char *c = name.start; c < name.start + name.length; c++) {
		if (!isalnum((unsigned char)*c))
			cy_out_char(out, '\\');
		cy_out_char(out, *c);
	}
}

static struct cy_error *write_event(struct cy_out *out, struct translation *event, const char *text)
{
	struct cy_text rest = cy_text_of(text), part;
	if (cy_text_take_item(&rest, ':', &part))
		write_escaped(out, part);
	while (cy_text_take_item(&rest, ':', &part))
		if (!apply_suffix(event, part))
			return cy_error_new("the suffix ':%.*s' of %s is not known",
					    CY_TEXT_ARGS(part), text);
	struct cy_text terms = cy_out_contents(&event->terms);
	struct cy_text ending = cy_out_contents(&event->ending);
	if (terms.length)
		cy_out_printf(out, "@%s@", terms.start);
	else if (ending.length && ending.start[0] != '[')
		cy_out_char(out, ':');
	cy_out_text(out, ending);
	return cy_error_first(cy_out_flush(&event->terms), cy_out_flush(&event->ending));
}

static struct cy_error *translate_event(struct cy_arena *arena, const char *text, const char **ret)
{
	struct translation event = { .uncore = strncasecmp(text, "UNC_", 4) == 0 };
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_out_init_memory(&event.terms);
	cy_out_init_memory(&event.ending);
	struct cy_error *err = write_event(&out, &event, text);
	cy_out_deinit(&event.terms);
	cy_out_deinit(&event.ending);
	CY_TRY(cy_error_first(err, cy_out_flush(&out)));
	CY_TRY_ALLOC(*ret = cy_arena_strdup(arena, cy_out_contents(&out).start));
	return NULL;
}

static const char *find_alias(const struct cy_vendor_aliases *aliases, const char *alias)
{
	CY_FOR_EACH(item, aliases)
		if (strcmp(item->alias, alias) == 0)
			return item->name;
	return NULL;
}

static const char *find_synonym(const struct cy_vendor_metric *metric, const char *name)
{
	// The top-down formulas mean by this the ticks of the whole interval, and the others Hz.
	if (strcasecmp(name, "SYSTEM_TSC_FREQ") == 0 && metric->category &&
	    strcasecmp(metric->category, "TMA") == 0)
		return "#system_tsc_freq * duration_time";
	for (size_t i = 0; i < CY_COUNT(synonyms); i++)
		if (strcasecmp(synonyms[i].name, name) == 0)
			return synonyms[i].formula;
	return NULL;
}

struct cy_error *cy_perfmon_translate(struct cy_arena *arena, const struct cy_vendor_metric *metric,
				      const char *name, const char **ret)
{
	const char *event = find_alias(&metric->events, name);
	const char *constant = find_alias(&metric->constants, name);
	*ret = find_synonym(metric, event ? event : constant ? constant : name);
	if (*ret)
		return NULL;
	if (event)
		return translate_event(arena, event, ret);
	if (!constant)
		return cy_error_new("'%s' is none of its events and constants", name);
	double number;
	if (!cy_expression_number(constant, &number))
		return cy_error_new("the constant %s is not known", constant);
	*ret = constant;
	return NULL;
}
