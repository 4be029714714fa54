// Whether a line's sharing is true or false. A contended load is true sharing if its own offset is
// written and has several users. Otherwise the line was taken away for the sake of a neighbour.
#include "profile/sharing_lines.h"

enum {
	CLEAR_PERCENT = 80 // of the contended loads; with less on either side, the line is mixed
};

static int user_of(const struct cy_shared_line *line, const struct cy_access *access)
{
	return line->users_are_cpus ? access->cpu : access->tid;
}

static struct cy_error *fill_field(const struct cy_line_study *study,
				   struct cy_access_groups groups, struct cy_sharing_field *field)
{
	struct cy_sharing *sharing = study->sharing;
	const struct cy_access *first = groups.items[0].like;
	const struct cy_frame *variable = &sharing->frames.all.items[first->variable];
	field->offset = (uint32_t)(first->place.offset - study->line->is.place.offset);
	field->variable = variable->function;
	field->into_variable = first->place.offset - variable->offset;

	enum {
		READS = 1,
		WRITES = 2
	};
	CY_SCOPED(cy_u64_map) users = { 0 };
	CY_FOR_EACH(group, &groups) {
		uint32_t kind = group->like->kind;
		uint64_t *roles =
			cy_u64_map_at(&users, (uint32_t)user_of(study->line, group->like));
		CY_TRY_ALLOC(roles);
		*roles |= (kind & CY_SET(LOADS) ? READS : 0) |
			  (kind & (CY_SET(STORES) | CY_SET(ACCESSES_LOCKED)) ? WRITES : 0);
		field->contended += kind & CY_SET_CONTENDED ? group->samples : 0;
	}
	field->users = users.count;
	CY_SCOPED(cy_int_vec) readers = { 0 };
	CY_SCOPED(cy_int_vec) writers = { 0 };
	CY_MAP_FOR_EACH(user, &users) {
		CY_TRY_ALLOC(!(user->value & READS) || cy_int_vec_push(&readers, (int)user->key));
		CY_TRY_ALLOC(!(user->value & WRITES) || cy_int_vec_push(&writers, (int)user->key));
	}
	CY_TRY(cy_numbers_keep(&sharing->arena, &readers, &field->readers));
	return cy_numbers_keep(&sharing->arena, &writers, &field->writers);
}

static bool has_several_users(const struct cy_shared_line *line, struct cy_access_groups groups)
{
	CY_FOR_EACH(group, &groups)
		if (user_of(line, group->like) != user_of(line, groups.items[0].like))
			return true;
	return false;
}

static enum cy_sharing_verdict judge(struct cy_shared_line *line)
{
	bool saw_writer = false;
	CY_FOR_EACH(field, &line->fields)
		saw_writer |= field->writers.count > 0;
	uint64_t contended = 0, needless = 0;
	CY_FOR_EACH(field, &line->fields) {
		contended += field->contended;
		if (field->users == 1 || (saw_writer && !field->writers.count))
			needless += field->contended;
	}
	line->false_percent = cy_sharing_percent(needless, contended);
	if (line->false_percent >= CLEAR_PERCENT)
		return CY_SHARING_FALSE;
	if (!saw_writer && line->fields.count > 1)
		return CY_SHARING_NO_WRITER;
	return line->false_percent <= 100 - CLEAR_PERCENT ? CY_SHARING_TRUE : CY_SHARING_MIXED;
}

struct cy_error *cy_line_find_verdict(const struct cy_line_study *study,
				      struct cy_access_groups groups)
{
	struct cy_shared_line *line = study->line;
	line->users_are_cpus =
		line->is.place.mode == CY_MODE_KERNEL && groups.items[0].like->cpu >= 0;
	line->fields.items = CY_ARENA_NEW(&study->sharing->arena, struct cy_sharing_field,
					  CY_MIN(groups.count, study->sharing->line_size));
	CY_TRY_ALLOC(line->fields.items);
	for (size_t at = 0; at < groups.count;) {
		struct cy_access_groups run = { &groups.items[at] };
		uint64_t offset = run.items[0].like->place.offset;
		for (; at < groups.count && groups.items[at].like->place.offset == offset; at++)
			run.count++;
		CY_TRY(fill_field(study, run, &line->fields.items[line->fields.count++]));
	}
	line->verdict = has_several_users(line, groups) ? judge(line) : CY_SHARING_ONE_USER;
	return NULL;
}
