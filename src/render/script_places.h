// The fields of `script` that turn addresses into functions and objects.
#pragma once

#include "render/script_fields.h"

// The sample's own place, or its call chain.
cy_script_writer cy_script_write_ip;
cy_script_writer cy_script_write_addr;
cy_script_writer cy_script_write_branches;
