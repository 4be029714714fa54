// Reads the texts of an annotation's lines. Their paths come from a binary, which may name
// anything.
#pragma once

#include "profile/annotation.h"

// `lines` are those that have code, in their final order. They are appended to the annotation's,
// with their texts and their context. `binary` is the path of what was compiled, or null.
struct cy_error *cy_annotation_add_source(struct cy_annotation *annotation,
					  const struct cy_annotated_line_vec *lines,
					  const char *binary,
					  const struct cy_annotation_options *options);
