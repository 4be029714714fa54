#include "render/export.h"

const struct cy_export_format *const cy_export_formats[] = {
	&cy_pprof_format,   &cy_folded_format, &cy_speedscope_format,
	&cy_firefox_format, &cy_ndjson_format, NULL,
};
