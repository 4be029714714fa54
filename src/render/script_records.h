// The records other than samples that `script` can show, each as "PERF_RECORD_" and its contents.
#pragma once

#include "render/script.h"

bool cy_script_shows(const struct cy_script_shown *show, uint32_t record_type);

// The task that a record is about. False if it names none, which leaves the one that caused it.
bool cy_script_record_subject(const struct cy_record *record, int32_t *pid, int32_t *tid);

// False if the record is too short.
bool cy_cgroup_decode(const struct cy_record *record, uint64_t *id, struct cy_text *path);

// Of a type that `script` cannot show, only the name is written. It ends the line.
void cy_script_write_record(struct cy_out *out, const struct cy_record *record);
