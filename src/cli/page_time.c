#include "cli/page_time.h"

#include "perfdata/features.h"
#include "perfdata/spe_info.h"
#include "perfdata/spe_records.h"
#include "render/page.h"

enum {
	// Each record of a trace is a sample of several events. With as many buckets as usual,
	// nearly each of those would be a cell of its own.
	LARGE_TRACE = 16 << 20, // bytes
	LARGE_TRACE_COARSENING = 20
};

struct survey {
	struct cy_previewer previewer;
	const struct cy_header *header;
	struct cy_time_range times;
	bool has_spe;
	uint64_t trace_size;
};

static void cover(struct survey *survey, uint64_t time)
{
	if (time && time != UINT64_MAX)
		survey->times = (struct cy_time_range){ CY_MIN(survey->times.first ?: time, time),
							CY_MAX(survey->times.last, time) };
}

// The first record of each buffer comes near enough. A buffer may start within a record.
static void survey_trace(struct survey *survey, struct cy_cursor bytes)
{
	struct cy_spe_decoder decoder = { 0 };
	struct cy_spe_damage damage = { 0 };
	struct cy_spe_clock clock = cy_spe_clock_of(survey->header);
	survey->trace_size += bytes.left;
	cy_spe_decoder_feed(&decoder, bytes);
	if (cy_spe_decoder_next(&decoder, &damage) && !damage.places && decoder.record.timestamp)
		cover(survey, cy_spe_clock_time(&clock, decoder.record.timestamp));
}

static struct cy_error *survey_record(struct cy_previewer *previewer,
				      const struct cy_record *record, bool lasting)
{
	struct survey *survey = CY_CONTAINER_OF(previewer, struct survey, previewer);
	struct cy_auxtrace trace;
	if (record->type == CY_RECORD_AUXTRACE && survey->has_spe &&
	    cy_auxtrace_decode(record, &trace))
		survey_trace(survey, trace.bytes);
	const struct cy_event *event = record->type == PERF_RECORD_SAMPLE
					       ? cy_header_event_of(survey->header, record)
					       : NULL;
	if (event)
		cover(survey, cy_record_field(record, event->time_place));
	return NULL;
}

// From the first to the last moment that the filter may keep.
static uint64_t length_kept(struct cy_time_range whole, const struct cy_filter *filter)
{
	uint64_t first = filter->times.count ? UINT64_MAX : 0, last = ~first;
	CY_FOR_EACH(range, &filter->times) {
		first = CY_MIN(first, range->first);
		last = CY_MAX(last, range->last);
	}
	first = CY_MAX(first, whole.first);
	last = CY_MIN(last, whole.last);
	return first < last ? last - first : 0;
}

struct cy_error *cy_page_choose_quantum(const struct cy_input *input, uint64_t *quantum)
{
	if (!input->source)
		return NULL;
	CY_SCOPED(cy_features) features;
	CY_TRY(cy_features_init(&features, input->header));
	struct survey survey = { { survey_record },
				 input->header,
				 { features.first_sample_time, features.last_sample_time },
				 cy_header_has_spe(input->header) };
	if (input->source->preview && (!survey.times.first || survey.has_spe)) {
		CY_TRY(input->source->preview(input->source, &survey.previewer));
		input->source->shed(input->source);
	}
	uint64_t length = survey.times.first ? length_kept(survey.times, &input->filter) : 0;
	if (survey.trace_size > LARGE_TRACE)
		length = CY_MIN(length, UINT64_MAX / LARGE_TRACE_COARSENING) *
			 LARGE_TRACE_COARSENING;
	if (length)
		*quantum = cy_page_time_quantum(length);
	return NULL;
}
