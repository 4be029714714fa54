// What this machine has now, to be noted in a recording or compared with one. A build id that
// cannot be read has size 0. Modules are named as in /proc/modules, with or without brackets.
#pragma once

#include "abi/build_id.h"
#include "base/text.h"

struct cy_build_id cy_file_build_id(const char *path);
struct cy_build_id cy_descriptor_build_id(int fd);
struct cy_build_id cy_kernel_build_id(void);
struct cy_build_id cy_module_build_id(const char *module);
struct cy_build_id cy_vdso_build_id(void);

struct cy_text cy_module_bare_name(const char *module);
// Where a module's code is loaded; 0 if it is not, or if the kernel does not tell.
uint64_t cy_module_address(const char *module);

// This process's own vDSO: its bytes, empty if it has none, and a copy to read, or null.
struct cy_text cy_vdso_image(void);
struct cy_elf *cy_vdso_open(void);
