// Prints each sample of a recording, with its call stack.
//
//	cc samples.c $(pkg-config --cflags --libs libcyclops) && ./a.out perf.data
#include <cyclops/recording.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void warn(void *context, const char *text)
{
	fprintf((FILE *)context, "warning: %s\n", text);
}

static bool print_sample(void *context, const struct cyclops_sample *sample)
{
	FILE *out = (FILE *)context;
	fprintf(out, "%s %d: %" PRIu64 " %s\n", sample->command, sample->tid, sample->period,
		sample->event);
	for (const struct cyclops_frame *frame = sample->leaf; frame; frame = frame->caller) {
		fprintf(out, "\t%" PRIx64 " %s (%s)", frame->address,
			frame->function ? frame->function : "?",
			frame->object ? frame->object : "?");
		if (frame->file)
			fprintf(out, " %s:%" PRIu32, frame->file, frame->line);
		fputs(frame->inlined ? " inlined\n" : "\n", out);
	}
	return !ferror(out);
}

int main(int argc, char **argv)
{
	struct cyclops_recording_options options;
	memset(&options, 0, sizeof(options));
	options.size = sizeof(options);
	options.flags = CYCLOPS_RECORDING_INLINED | CYCLOPS_RECORDING_LINES;
	options.warn = warn;
	options.warn_context = stderr;

	struct cyclops_recording *recording = NULL;
	struct cyclops_error *error =
		cyclops_recording_create(argc > 1 ? argv[1] : "perf.data", &options, &recording);
	if (!error)
		error = cyclops_recording_read(recording, print_sample, stdout);
	cyclops_recording_destroy(recording);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", cyclops_error_get_message(error));
	cyclops_error_destroy(error);
	return 1;
}
