#include "replay/pack.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file_writers.h"
#include "replay/pack_places.h"
#include "replay/rewrite.h"
#include "replay/rewrite_copy.h"
#include "symbols/packed.h"

struct packer {
	struct cy_source *source;
	struct cy_rewriter *rewriter;
	struct cy_rewrite_sink sink;
	struct cy_packed_builder builder;

	struct cy_copy copy;
	bool is_growing;    // the input was open for writing when we began
	bool drops_section; // the input's packed section could not be read
};

static void packer_deinit(struct packer *packer)
{
	cy_copy_deinit(&packer->copy);
	cy_packed_builder_deinit(&packer->builder);
	cy_rewriter_destroy(packer->rewriter);
	cy_source_destroy(packer->source);
}

static struct cy_error *keep(struct cy_rewrite_sink *sink, const struct cy_record *record)
{
	return cy_copy_keep(&CY_CONTAINER_OF(sink, struct packer, sink)->copy, record);
}

static struct cy_error *see(struct cy_rewrite_sink *sink, struct cy_replay *replay,
			    const struct cy_hit *hit, struct cy_stack stack)
{
	struct packer *packer = CY_CONTAINER_OF(sink, struct packer, sink);
	return cy_pack_note_hit(&packer->builder, replay, hit, stack);
}

static struct cy_error *begin(struct cy_copy *copy)
{
	copy->header.features[CY_PACKED_FEATURE] = (struct cy_cursor){ 0 };
	CY_FOR_EACH(event, &copy->header.events)
		cy_rewrite_attr(&(*event)->attr);
	return cy_copy_begin(copy);
}

static struct cy_error *add_names(struct packer *packer, struct cy_objects_options options,
				  struct cy_packed_totals *ret)
{
	struct cy_cursor section = packer->source->header->features[CY_PACKED_FEATURE];
	CY_AUTO(cy_packed) *earlier = NULL;
	CY_TRY(cy_packed_create(section, NULL, &earlier));
	packer->drops_section = section.at && !earlier;
	options.packed = earlier;
	options.warnings = NULL;
	CY_AUTO(cy_objects) *plain = NULL;
	CY_TRY(cy_objects_create(&options, &plain));
	struct cy_objects *mangled = cy_replay_objects(cy_rewriter_replay(packer->rewriter));
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_TRY(cy_packed_builder_encode(&packer->builder, mangled, plain, &out, ret));
	return cy_header_add_encoded(&packer->copy.header, (unsigned)CY_PACKED_FEATURE, &out);
}

static const char *shortfall_of(const struct packer *packer, bool damaged)
{
	if (packer->is_growing)
		return "it is still being written";
	if (damaged)
		return "it is damaged";
	if (packer->drops_section)
		return "the names that were packed in it cannot be read";
	if (cy_rewriter_tally(packer->rewriter).ends[CY_STACK_END_NO_BINARY])
		return "some of its stacks need binaries that are missing";
	return NULL;
}

// The successor takes over the owner and the permissions. Only root can give a file away, and for
// others it is no fault that it becomes theirs.
static struct cy_error *replace(struct cy_output *output, const struct stat *original,
				bool keep_old)
{
	if (fchown(output->fd, original->st_uid, original->st_gid) != 0 && errno != EPERM &&
	    errno != EINVAL)
		return cy_error_system(errno, "cannot write %s", output->name);
	if (fchmod(output->fd, original->st_mode & ACCESSPERMS) != 0 || fsync(output->fd) != 0)
		return cy_error_system(errno, "cannot write %s", output->name);
	return keep_old ? cy_output_publish(output) : cy_output_replace(output);
}

static struct cy_error *open_output(struct packer *packer, const char *path)
{
	struct stat status;
	if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return cy_error_advise(
			cy_error_usage("a packed recording must be a regular file, and '%s' is not",
				       path),
			"name one with -o");
	return cy_copy_init(&packer->copy, packer->source->header, path);
}

static bool is_same_file(const char *input, const char *output, struct stat *ret)
{
	struct stat other;
	return stat(input, ret) == 0 && stat(output, &other) == 0 && ret->st_dev == other.st_dev &&
	       ret->st_ino == other.st_ino;
}

struct cy_error *cy_pack_recording(const char *input, const char *output,
				   const struct cy_replay_options *options,
				   struct cy_pack_result *ret)
{
	CY_SCOPED(packer) packer = { .sink = { keep, see } };
	struct stat original;
	*ret = (struct cy_pack_result){ .in_place = is_same_file(input, output, &original) };
	packer.is_growing = cy_file_has_writers(input);
	CY_TRY(cy_recording_open(input, &packer.source));
	CY_TRY(open_output(&packer, output));

	struct cy_replay_options thorough = *options;
	thorough.symbols.mangled = true;
	thorough.skip_traces = true;
	CY_TRY(cy_itrace_parse("l", &thorough.itrace));
	CY_TRY(cy_rewriter_create(packer.source, &thorough, &packer.rewriter));
	CY_TRY(begin(&packer.copy));
	CY_AUTO(cy_error) *damage = cy_rewriter_run(packer.rewriter, &packer.sink);
	if (damage && damage->kind != CY_ERROR_DAMAGED)
		return CY_STEAL(damage);
	CY_TRY(add_names(&packer, options->symbols, &ret->names));
	CY_TRY(cy_copy_finish(&packer.copy));

	ret->bytes = packer.copy.writer.size;
	ret->shortfall = shortfall_of(&packer, damage);
	CY_TRY(ret->in_place ? replace(&packer.copy.writer.output, &original, ret->shortfall)
			     : cy_output_publish(&packer.copy.writer.output));
	ret->written = true;
	return CY_STEAL(damage);
}
