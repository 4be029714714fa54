// Whether a line's sharing is true or false. A contended load is false sharing if others write
// only other offsets. Otherwise the blame is split among the line's writes: those to
// offsets with a wholly different set of users are false sharing, and the rest true.
#include "profile/sharing_lines.h"

#define WRITING (CY_SET(STORES) | CY_SET(ACCESSES_LOCKED))

enum {
	READS = 1,
	WRITES = 2,
	CLEAR_PERCENT = 80 // of the contended loads; with less on either side, the line is mixed
};

static int user_of(const struct cy_shared_line *line, const struct cy_access *access)
{
	return line->users_are_cpus ? access->cpu : access->tid;
}

static bool is_only(struct cy_numbers users, int user)
{
	return users.count == 1 && users.items[0] == user;
}

static struct cy_error *keep_users(struct cy_arena *arena, const struct cy_u64_map *users,
				   uint64_t roles, struct cy_numbers *ret)
{
	CY_SCOPED(cy_int_vec) chosen = { 0 };
	CY_MAP_FOR_EACH(user, users)
		CY_TRY_ALLOC(!(user->value & roles) || cy_int_vec_push(&chosen, (int)user->key));
	return cy_numbers_keep(arena, &chosen, ret);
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

	CY_SCOPED(cy_u64_map) users = { 0 };
	CY_FOR_EACH(group, &groups) {
		uint32_t kind = group->like->kind;
		uint64_t *roles =
			cy_u64_map_at(&users, (uint32_t)user_of(study->line, group->like));
		CY_TRY_ALLOC(roles);
		*roles |= (kind & CY_SET(LOADS) ? READS : 0) | (kind & WRITING ? WRITES : 0);
		field->writes += kind & WRITING ? group->samples : 0;
		field->contended += kind & CY_SET_CONTENDED ? group->samples : 0;
	}
	CY_TRY(keep_users(&sharing->arena, &users, READS, &field->readers));
	CY_TRY(keep_users(&sharing->arena, &users, WRITES, &field->writers));
	CY_FOR_EACH(group, &groups)
		if (group->like->kind & CY_SET_CONTENDED &&
		    is_only(field->writers, user_of(study->line, group->like)))
			field->contended_by_owner += group->samples;
	return keep_users(&sharing->arena, &users, READS | WRITES, &field->users);
}

static bool has_several_users(const struct cy_shared_line *line, struct cy_access_groups groups)
{
	CY_FOR_EACH(group, &groups)
		if (user_of(line, group->like) != user_of(line, groups.items[0].like))
			return true;
	return false;
}

static bool are_disjoint(struct cy_numbers a, struct cy_numbers b)
{
	for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
		if (a.items[i] == b.items[j])
			return false;
		if (a.items[i] < b.items[j])
			i++;
		else
			j++;
	}
	return true;
}

// Of the field's contended loads. `writes` are those of the whole line.
static double false_percent(const struct cy_shared_line *line, const struct cy_sharing_field *field,
			    uint64_t writes)
{
	if (field->users.count == 1 || (writes && !field->writes))
		return 100;
	uint64_t by_strangers = 0, by_owner = 0;
	CY_FOR_EACH(other, &line->fields) {
		if (!other->writes)
			continue;
		if (are_disjoint(field->users, other->users))
			by_strangers += other->writes;
		// Nobody waits for their own writes, so an owner waited for those of a neighbour.
		if (field->contended_by_owner && !is_only(other->writers, field->writers.items[0]))
			by_owner = field->contended_by_owner;
	}
	double certain = cy_sharing_percent(by_owner, field->contended);
	return certain + (100 - certain) * cy_sharing_percent(by_strangers, writes) / 100;
}

static enum cy_sharing_verdict judge(struct cy_shared_line *line)
{
	uint64_t writes = 0, contended = 0;
	CY_FOR_EACH(field, &line->fields) {
		writes += field->writes;
		contended += field->contended;
	}
	double sum = 0;
	CY_FOR_EACH(field, &line->fields)
		sum += (double)field->contended * false_percent(line, field, writes);
	line->false_percent = sum / (double)contended;
	if (line->false_percent >= CLEAR_PERCENT)
		return CY_SHARING_FALSE;
	if (!writes && line->fields.count > 1)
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
