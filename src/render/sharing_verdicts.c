// For each contended line, who reads and writes which offset, what that looks like, and what to do.
#include <inttypes.h>

#include "render/sharing.h"

enum {
	MOST_USERS_NAMED = 6
};

static const struct verdict {
	const char *name, *finding;
} verdicts[] = {
	[CY_SHARING_FALSE] = { "false", "looks like false sharing" },
	[CY_SHARING_TRUE] = { "true", "looks like true sharing" },
	[CY_SHARING_MIXED] = { "mixed", "looks like both false and true sharing" },
	[CY_SHARING_ONE_USER] = { "unknown", "cannot tell" },
	[CY_SHARING_NO_WRITER] = { "unknown", "cannot tell" },
};

const char *cy_sharing_verdict_name(enum cy_sharing_verdict verdict)
{
	return verdicts[verdict].name;
}

static const char *user_noun(const struct cy_shared_line *line)
{
	return line->users_are_cpus ? "CPU" : "thread";
}

static void write_users(struct cy_out *out, const struct cy_shared_line *line,
			struct cy_numbers users)
{
	if (users.count > MOST_USERS_NAMED) {
		cy_out_printf(out, "%zu %ss", users.count, user_noun(line));
		return;
	}
	cy_out_printf(out, "%s%s ", user_noun(line), users.count > 1 ? "s" : "");
	cy_render_numbers(out, users);
}

static bool are_same(struct cy_numbers a, struct cy_numbers b)
{
	return a.count == b.count && memcmp(a.items, b.items, a.count * sizeof(*a.items)) == 0;
}

static void write_field(struct cy_out *out, const struct cy_shared_line *line,
			const struct cy_sharing_field *field)
{
	cy_out_printf(out, "    +0x%02x  ", field->offset);
	if (field->variable)
		cy_out_printf(out, "%s+0x%" PRIx64 "  ", field->variable, field->into_variable);
	bool same = are_same(field->readers, field->writers);
	if (field->writers.count) {
		cy_out_string(out, same ? "read and written by " : "written by ");
		write_users(out, line, field->writers);
	}
	if (field->readers.count && !same) {
		cy_out_string(out, field->writers.count ? "; read by " : "read by ");
		write_users(out, line, field->readers);
	}
	if (field->contended)
		cy_out_printf(out, " (%" PRIu64 " contended load%s)", field->contended,
			      field->contended > 1 ? "s" : "");
	cy_out_char(out, '\n');
}

static void write_advice(struct cy_out *out, const struct cy_shared_line *line, uint64_t size)
{
	const char *user = user_noun(line);
	switch (line->verdict) {
	case CY_SHARING_FALSE:
		cy_out_printf(
			out,
			"    The %ss wait for each other's writes to offsets that they do not use. Give what each\n"
			"    one writes a line of its own: pad it, or align it with alignas(%" PRIu64
			").\n",
			user, size);
		break;
	case CY_SHARING_TRUE:
		cy_out_printf(
			out,
			"    The %ss use the same data, so padding will not help. Write it less often, or keep a\n"
			"    copy for each %s and combine them when the value is needed.\n",
			user, user);
		break;
	case CY_SHARING_MIXED:
		cy_out_printf(
			out,
			"    About %d%% of the contention is between offsets that could lie apart: separate them\n"
			"    with alignas(%" PRIu64
			"). For the rest, %ss use the same data: write it less often.\n",
			(int)line->false_percent, size, user);
		break;
	case CY_SHARING_ONE_USER:
		cy_out_printf(
			out,
			"    Only one %s was sampled here. Record for longer, or on all CPUs with -a, to see the\n"
			"    other side. A thread that moves between cores looks like this too: pin it.\n",
			user);
		break;
	case CY_SHARING_NO_WRITER:
		cy_out_string(
			out,
			"    No write to this line was sampled. Record stores as well as loads, or for longer.\n");
		break;
	}
}

static void write_line(struct cy_out *out, const struct cy_sharing *sharing,
		       const struct cy_shared_line *line)
{
	cy_out_printf(out, "\n  Line %td at 0x%" PRIx64, line - sharing->lines.items,
		      line->is.address);
	if (line->is.object)
		cy_out_printf(out, " in %s", line->is.object);
	if (line->is.place.is_private)
		cy_out_printf(out, " of process %d", (int)line->is.place.owner);
	cy_out_printf(out, " (%.2f%%): %s\n", cy_shared_line_percent(sharing, line),
		      verdicts[line->verdict].finding);
	CY_FOR_EACH(field, &line->fields)
		write_field(out, line, field);
	write_advice(out, line, sharing->line_size);
}

static const char *why_no_lines(const struct cy_sharing *sharing)
{
	const struct cy_access_counts *totals = &sharing->totals;
	if (!totals->of[CY_LOADS])
		return "No loads were sampled, and only loads show contention. 'cyclops c2c record' samples them.";
	if (!sharing->shared_line_count)
		return "No sampled load took its line from another core's cache.";
	if (cy_access_counts_sum(totals, sharing->options.ranking->loads))
		return "No line has 0.1% of the contention; --show-all lists them all.";
	return cy_access_counts_sum(totals, CY_SET_HITM)
		       ? "No load is of the kind that lines are ranked by; try -d tot."
		       : "No load is of the kind that lines are ranked by; try -d peer.";
}

void cy_render_sharing_verdicts(struct cy_out *out, const struct cy_sharing *sharing)
{
	if (!sharing->lines.count)
		cy_out_printf(out, "  %s\n", why_no_lines(sharing));
	CY_FOR_EACH(line, &sharing->lines)
		write_line(out, sharing, line);
}
