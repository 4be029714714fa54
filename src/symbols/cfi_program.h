// The instructions of call frame information, which build a function's rules row by row.
#pragma once

#include "symbols/cfi.h"

// An FDE, which describes one function, with what its CIE says for many.
struct cy_cfi_function {
	uint64_t start, size;
	struct cy_cursor common_program, program;
	uint64_t code_factor, data_factor;
	uint64_t return_register;
	uint8_t address_encoding;
	bool has_augmentation, is_signal_frame;
};

bool cy_cfi_run(const struct cy_cfi *cfi, const struct cy_cfi_function *function, uint64_t address,
		struct cy_cfi_row *ret);

// Reads an address in one of the DW_EH_PE encodings.
uint64_t cy_cfi_read_address(const struct cy_cfi *cfi, struct cy_cursor *cursor, uint8_t encoding);
