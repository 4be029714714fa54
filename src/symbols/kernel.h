// Chooses the list of symbols for a recorded kernel or module: the user's, a cached copy, or the
// running kernel's. A list may be from another boot, in which everything lay somewhere else.
#pragma once

#include "base/file.h"
#include "symbols/elf_file.h"
#include "symbols/object.h"
#include "symbols/table.h"

CY_DEFINE_VEC(cy_file_vec, struct cy_file);

// Holds the lists, so it must outlive the tables that it fills.
struct cy_kernel_lists {
	const struct cy_objects_options *options;
	const struct cy_object_description *kernel; // the recorded one; null until it is known
	struct cy_file given, running;
	struct cy_file_vec copies;
	bool running_was_read;
	bool explained;
};

struct cy_error *cy_kernel_lists_init(struct cy_kernel_lists *lists,
				      const struct cy_objects_options *options);
void cy_kernel_lists_deinit(struct cy_kernel_lists *lists);

// Adds the symbols of the kernel or a module, if any list has them. An offset in the object plus
// *bias is an address in the table.
struct cy_error *cy_kernel_lists_load(struct cy_kernel_lists *lists,
				      const struct cy_object_description *object,
				      struct cy_symbol_table *table, uint64_t *bias);
// Tells the user, once, why the kernel has no symbols.
void cy_kernel_lists_explain(struct cy_kernel_lists *lists);

// The bias of a table of the kernel's symbols: how far its layout was moved from the recorded one.
uint64_t cy_kernel_slide(const struct cy_object_description *kernel,
			 const struct cy_symbol_table *table);
// The same for the addresses of a vmlinux.
uint64_t cy_kernel_image_slide(const struct cy_object_description *kernel,
			       const struct cy_elf *image);

// The vmlinux that the user gave, if any. One of another build is warned of and not used.
struct cy_elf *cy_kernel_open_given_image(const struct cy_objects_options *options,
					  const struct cy_object_description *kernel);
