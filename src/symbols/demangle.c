#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// Mangled names refer back to their own parts, so a short one can stand for gigabytes.
static const size_t longest_name = 256 << 10;

struct sink {
	struct cy_out *out;
	jmp_buf too_long;
};

typedef int demangler(const char *name, int options, demangle_callbackref emit, void *sink);

static void emit(const char *piece, size_t length, void *opaque)
{
	struct sink *sink = opaque;
	cy_out_bytes(sink->out, piece, length);
	// A callback has no other way to stop a demangler.
	if (cy_out_contents(sink->out).length > longest_name)
		longjmp(sink->too_long, 1);
}

static bool attempt(demangler *demangle, struct cy_out *out, const char *name, int options)
{
	struct sink sink = { .out = out };
	cy_out_clear(out);
	if (setjmp(sink.too_long))
		return false;
	return demangle(name, options, emit, &sink);
}

void cy_demangle(struct cy_out *out, const char *name, enum cy_name_style style)
{
	int options = style == CY_NAME_WITH_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	// Rust goes first: its older scheme is valid C++ with a hash at the end.
	if (style != CY_NAME_MANGLED && name[0] == '_' &&
	    (attempt(rust_demangle_callback, out, name, options) ||
	     attempt(cplus_demangle_v3_callback, out, name, options)))
		return;
	cy_out_clear(out);
	cy_out_string(out, name);
}
