// An object is something that code or data was mapped from: a binary, the kernel, a module, the
// output of a JIT. Its symbols are found and read when an address in it is first asked about, and
// a name is demangled when its function is first hit. Objects and functions never move, live as
// long as their `cy_objects`, and have dense ids, so that other layers can keep arrays about them.
#pragma once

#include "abi/build_id.h"
#include "base/text.h"
#include "base/warnings.h"

// Each kind says what an "offset" in the object is.
enum cy_object_kind {
	CY_OBJECT_FILE,	     // the offset in the file
	CY_OBJECT_VDSO,	     // from the start of its map
	CY_OBJECT_KERNEL,    // the address itself
	CY_OBJECT_MODULE,    // from the start of its map
	CY_OBJECT_KSYMBOL,   // from the start of its map; one function, which has the object's name
	CY_OBJECT_JIT,	     // the address itself, or the offset in a jitdump
	CY_OBJECT_ANONYMOUS, // the address itself; it has no symbols
};

// What a recording says about an object. Equal descriptions give the same object.
struct cy_object_description {
	enum cy_object_kind kind;
	const char *path; // as recorded; for JIT code, that of the map file
	const char *name; // the short form, for tables
	struct cy_build_id build_id;
	int32_t pid;	       // JIT: whose code it is
	uint64_t address;      // module: where it was loaded. kernel: where `reference` was, or 0
	const char *reference; // kernel: "_text" or "_stext"; may be null
};

struct cy_object {
	uint32_t id;
	struct cy_object_description is;
	// Printable and interned: equal texts have equal pointers. Both end in a NUL.
	struct cy_text path;
	struct cy_text name;
	struct cy_object_symbols *symbols; // null until first needed
};

// A function, or a variable. All the inlined copies of a function in one object are one more
// function, which has the bounds of the function in which the first copy was found.
struct cy_function {
	uint32_t id;
	bool inlined;
	struct cy_text name; // demangled and printable; ends in a NUL
	uint64_t start, end; // offsets in the object
	struct cy_object *object;
};

struct cy_packed;

// What they point to must outlive the objects. Zero is the default of each.
struct cy_objects_options {
	const char *symfs;		// look for every file under this folder, and nowhere else
	const char *kallsyms;		// take the kernel's symbols from this file
	const char *vmlinux;		// take the kernel's symbols and lines from this image
	const struct cy_packed *packed; // answers that the recording holds, which win over any file
	bool debuginfod;		// fetch missing files from the servers of $DEBUGINFOD_URLS
	bool nameless;	      // look for no symbols at all, so that no offset has a function
	bool mangled;	      // leave names as the linker has them
	bool with_parameters; // demangle C++ names with their parameters
	struct cy_warnings *warnings;
	// `uname -r` where the recording was made, if known. Where build ids are missing, it
	// decides whether the running kernel and its vDSO may stand in for the recorded ones.
	const char *kernel_release;
};

struct cy_objects;

struct cy_error *cy_objects_create(const struct cy_objects_options *options,
				   struct cy_objects **ret);
// Warns of how many stale binaries there were beyond the few that were named.
void cy_objects_destroy(struct cy_objects *objects);
CY_DEFINE_AUTO(cy_objects);

// Cheap: it touches no file. The description is copied.
struct cy_error *cy_objects_get(struct cy_objects *objects,
				const struct cy_object_description *description,
				struct cy_object **ret);

// Sets *ret to the function that holds the offset, or to null. A missing or stale binary is no
// error, though the first few stale ones are warned of, once each.
struct cy_error *cy_objects_find_function(struct cy_objects *objects, struct cy_object *object,
					  uint64_t offset, const struct cy_function **ret);

// The files behind an object, for those who need more than names. Either may be null. They are
// looked for once, and stay the objects'. A binary that holds its own DWARF has no debug file.
struct cy_elf;
const struct cy_elf *cy_objects_binary(struct cy_objects *objects, struct cy_object *object);
const struct cy_elf *cy_objects_debug_file(struct cy_objects *objects, struct cy_object *object);
