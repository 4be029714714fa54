#include "render/script_selection.h"

#include <ctype.h>

#include "render/script_fields.h"

#define CONTEXT (CY_FIELD(COMM) | CY_FIELD(TID) | CY_FIELD(CPU) | CY_FIELD(TIME) | CY_FIELD(EVENT))
#define PLACE (CY_FIELD(IP) | CY_FIELD(SYM) | CY_FIELD(SYMOFF) | CY_FIELD(DSO))
#define USUAL (CONTEXT | CY_FIELD(PERIOD) | PLACE)
#define MEMORY                                                                        \
	(CY_FIELD(ADDR) | CY_FIELD(DATA_SRC) | CY_FIELD(WEIGHT) | CY_FIELD(INS_LAT) | \
	 CY_FIELD(RETIRE_LAT) | CY_FIELD(PHYS_ADDR) | CY_FIELD(DATA_PAGE_SIZE) |      \
	 CY_FIELD(CODE_PAGE_SIZE))

static const struct {
	const char *prefix;
	uint64_t defaults;
} kinds[CY_SCRIPT_KINDS] = {
	[CY_SCRIPT_HARDWARE] = { "hw", USUAL },
	[CY_SCRIPT_SOFTWARE] = { "sw", USUAL },
	[CY_SCRIPT_TRACEPOINT] = { "trace", CONTEXT | CY_FIELD(TRACE) },
	[CY_SCRIPT_RAW] = { "raw", USUAL | MEMORY },
	[CY_SCRIPT_BREAKPOINT] = { "break", USUAL },
	[CY_SCRIPT_OTHER] = { NULL, USUAL },
};

// perf has these, and cyclops does not.
static const char *const unsupported_fields[] = {
	"bpf-output", "brstackdisasm", "brstackinsn", "brstackinsnlen", "callindent", "disasm",
	"insn",	      "insnlen",       "ipc",	      "machine_pid",	"metric",     "srccode",
	"synth",      "vcpu",
};

// What one -F says.
struct request {
	uint64_t listed, added, removed;
};

static struct cy_error *find_field(struct cy_text name, uint64_t *ret)
{
	struct cy_suggestion suggestion = { .word = name };
	for (unsigned field = 0; field < CY_SCRIPT_FIELDS; field++) {
		*ret = CY_BIT(field);
		if (cy_text_is_nocase(name, cy_script_fields[field].name))
			return NULL;
		cy_suggestion_offer(&suggestion, cy_script_fields[field].name);
	}
	for (size_t i = 0; i < CY_COUNT(unsupported_fields); i++)
		if (cy_text_is_nocase(name, unsupported_fields[i]))
			return cy_error_usage("the field '%s' is not supported",
					      unsupported_fields[i]);
	struct cy_error *err = cy_error_usage("unknown field '%.*s'", CY_TEXT_ARGS(name));
	return cy_suggestion_advise(
		&suggestion, "", cy_error_advise(err, "'cyclops script --help' lists the fields"));
}

static struct cy_error *find_kind(struct cy_text name, enum cy_script_kind *ret)
{
	for (*ret = 0; kinds[*ret].prefix; ++*ret)
		if (cy_text_is_nocase(name, kinds[*ret].prefix))
			return NULL;
	return cy_error_advise(
		cy_error_usage("the event type '%.*s' is not supported", CY_TEXT_ARGS(name)),
		"the types are hw, sw, trace, raw and break");
}

static struct cy_error *parse_request(struct cy_text list, struct request *ret)
{
	*ret = (struct request){ 0 };
	for (struct cy_text name; cy_text_take_item(&list, ',', &name);) {
		bool add = cy_text_take_prefix(&name, "+");
		bool remove = !add && cy_text_take_prefix(&name, "-");
		uint64_t field;
		CY_TRY(find_field(name, &field));
		ret->added &= ~field;
		ret->removed &= ~field;
		*(add ? &ret->added : remove ? &ret->removed : &ret->listed) |= field;
	}
	if (ret->listed && (ret->added || ret->removed))
		return cy_error_advise(
			cy_error_usage("cannot mix +field or -field with a list of fields"),
			"list every field, or give each one a sign");
	return NULL;
}

static struct cy_script_choice choice_for(const struct cy_script_selection *selection,
					  enum cy_script_kind kind)
{
	struct cy_script_choice choice = selection->by_kind[kind];
	return choice.made ? choice : (struct cy_script_choice){ .fields = kinds[kind].defaults };
}

static void apply(struct cy_script_selection *selection, enum cy_script_kind kind,
		  struct request request)
{
	struct cy_script_choice choice = { 0 };
	if (request.added || request.removed)
		choice = choice_for(selection, kind);
	choice.made = true;
	choice.named = (choice.named | request.listed | request.added) & ~request.removed;
	choice.fields = (choice.fields | choice.named) & ~request.removed;
	if (kind != CY_SCRIPT_TRACEPOINT)
		choice.fields &= ~CY_FIELD(TRACE);
	selection->by_kind[kind] = choice;
}

static struct cy_error *select_for_kind(struct cy_script_selection *selection,
					struct cy_text prefix, const char *list)
{
	enum cy_script_kind kind;
	struct request request;
	CY_TRY(find_kind(prefix, &kind));
	CY_TRY(parse_request(cy_text_of(list), &request));
	if (kind != CY_SCRIPT_TRACEPOINT && (request.listed | request.added) & CY_FIELD(TRACE))
		return cy_error_usage("only tracepoints have the field 'trace'");
	apply(selection, kind, request);
	return NULL;
}

struct cy_error *cy_script_select(struct cy_script_selection *selection, const char *request)
{
	const char *colon = strchr(request, ':');
	if (colon)
		return select_for_kind(selection,
				       (struct cy_text){ request, (size_t)(colon - request) },
				       colon + 1);
	struct request parsed;
	CY_TRY(parse_request(cy_text_of(request), &parsed));
	if (!parsed.listed && !parsed.added && !parsed.removed)
		return cy_error_advise(cy_error_usage("the list of fields is empty"),
				       "to hide one type of event, name it, as in -F sw:");
	for (enum cy_script_kind kind = 0; kind < CY_SCRIPT_KINDS; kind++)
		apply(selection, kind, parsed);
	return NULL;
}

// Where processors have several kinds of core, each kind's raw events have a type of their own.
static bool is_core_pmu(struct cy_text name)
{
	return cy_text_take_prefix(&name, "cpu_") || cy_text_take_prefix(&name, "armv");
}

static enum cy_script_kind kind_of(const struct cy_header *header, const struct cy_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		return CY_SCRIPT_HARDWARE;
	case PERF_TYPE_SOFTWARE:
		return CY_SCRIPT_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return CY_SCRIPT_TRACEPOINT;
	case PERF_TYPE_RAW:
		return CY_SCRIPT_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CY_SCRIPT_BREAKPOINT;
	default:
		return is_core_pmu(cy_header_pmu_name(header, attr->type)) ? CY_SCRIPT_RAW
									   : CY_SCRIPT_OTHER;
	}
}

static bool tracepoints_have_chains(const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT &&
		    (*event)->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			return true;
	return false;
}

static bool is_dummy(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

// A dummy event only carries maps and names, so its lines follow those of a real one of its kind.
// Null if there is none.
static const struct cy_event *model_for(const struct cy_header *header,
					const struct cy_event *event)
{
	if (!is_dummy(&event->attr))
		return event;
	CY_FOR_EACH(other, &header->events)
		if ((*other)->attr.type == PERF_TYPE_SOFTWARE && !is_dummy(&(*other)->attr))
			return *other;
	return NULL;
}

// Callers match this message: perf2bolt asks every recording for addresses, and gives up on any
// other answer.
static struct cy_error *absent(const struct cy_event *event,
			       const struct cy_script_field_info *info)
{
	char capitals[32] = "";
	for (size_t i = 0; info->name[i] && i + 1 < sizeof(capitals); i++)
		capitals[i] = (char)toupper(info->name[i]);
	struct cy_error *err = cy_error_new(
		"Samples for '%s' event do not have %s attribute set. Cannot print '%s' field.",
		event->name, capitals, info->name);
	return info->recorded_by ? cy_error_advise(err, "it is recorded by perf record's %s",
						   info->recorded_by)
				 : err;
}

static struct cy_error *drop_absent(const struct cy_header *header, const struct cy_event *event,
				    struct cy_script_choice *choice)
{
	for (unsigned field = 0; event && field < CY_SCRIPT_FIELDS; field++) {
		const struct cy_script_field_info *info = &cy_script_fields[field];
		if (!info->needs || event->attr.sample_type & info->needs)
			continue;
		if (!(choice->named & CY_BIT(field)))
			choice->fields &= ~CY_BIT(field);
		// Beside a hardware trace, events differ too much to demand a field of them all.
		else if (!cy_header_has(header, CY_FEATURE_AUXTRACE))
			return absent(event, info);
	}
	return NULL;
}

// The counters are a part of each branch, so they bring the plainest form of branches with them.
static struct cy_error *place_counters(const struct cy_header *header, uint64_t *fields)
{
	if (!(*fields & (CY_FIELD(BRSTACKSYM) | CY_FIELD(BRSTACKOFF))))
		*fields |= CY_FIELD(BRSTACK);
	CY_FOR_EACH(event, &header->events)
		if ((*event)->attr.branch_sample_type & CY_SAMPLE_BRANCH_COUNTERS)
			return NULL;
	return cy_error_advise(
		cy_error_new("cannot print the field 'brcntr': no event has branch counters"),
		"they are recorded by record's -j any,counter");
}

struct cy_error *cy_script_fields_of(const struct cy_script_selection *selection,
				     const struct cy_header *header, const struct cy_event *event,
				     bool with_chains, uint64_t *ret)
{
	enum cy_script_kind kind = kind_of(header, &event->attr);
	struct cy_script_choice choice = choice_for(selection, kind);
	if (kind == CY_SCRIPT_TRACEPOINT && !choice.made && with_chains &&
	    tracepoints_have_chains(header))
		choice.fields |= PLACE;
	if (choice.fields & CY_FIELD(SYMOFF) && !(choice.fields & CY_FIELD(SYM)))
		return cy_error_advise(cy_error_usage("the field 'symoff' needs the field 'sym'"),
				       "print both or neither");
	if (choice.fields & CY_FIELD(TOD) && !cy_header_has(header, CY_FEATURE_CLOCK_DATA))
		return cy_error_advise(
			cy_error_new(
				"cannot print the field 'tod': the recording has no clock data"),
			"it is recorded by perf record's -k");
	if (choice.fields & CY_FIELD(BRCNTR))
		CY_TRY(place_counters(header, &choice.fields));
	CY_TRY(drop_absent(header, model_for(header, event), &choice));
	*ret = choice.fields;
	return NULL;
}
