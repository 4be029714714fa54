#include "render/page.h"

#include <libdeflate.h>

#include "render/page_changes.h"
#include "render/page_data.h"

// tools/embed-page makes these of the sources in render/page/.
extern const char cy_page_before_data[], cy_page_after_data[];

enum {
	COMPRESSION_LEVEL = 4
};

// No name can end the element that holds this, since it has no '<'.
static void write_base64(struct cy_out *out, const uint8_t *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t at = 0; at < size; at += 3) {
		size_t taken = CY_MIN(size - at, 3);
		uint32_t bits = 0;
		for (size_t i = 0; i < taken; i++)
			bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		char group[] = { '=', '=', '=', '=' };
		for (size_t i = 0; i <= taken; i++)
			group[i] = digits[cy_bits(bits, (unsigned)(18 - 6 * i), 6)];
		cy_out_bytes(out, group, sizeof(group));
	}
}

static struct cy_error *write_compressed(struct cy_out *out, struct cy_text data)
{
	size_t room = libdeflate_zlib_compress_bound(NULL, data.length);
	CY_AUTO_FREE uint8_t *packed = malloc(room);
	CY_TRY_ALLOC(packed);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	CY_TRY_ALLOC(compressor);
	size_t size = libdeflate_zlib_compress(compressor, data.start, data.length, packed, room);
	libdeflate_free_compressor(compressor);
	write_base64(out, packed, size);
	return NULL;
}

static struct cy_error *write_page(struct cy_out *out, const struct cy_page_tables *tables,
				   struct cy_page_panel *const *panels)
{
	CY_SCOPED(cy_out) data;
	cy_out_init_memory(&data);
	CY_TRY(cy_render_page_data(&data, tables, panels));
	struct cy_text contents = cy_out_contents(&data);
	CY_TRY(cy_out_flush(&data));
	cy_out_string(out, cy_page_before_data);
	CY_TRY(write_compressed(out, contents));
	cy_out_string(out, cy_page_after_data);
	return NULL;
}

struct cy_error *cy_render_page(struct cy_out *out, const struct cy_profile *profile,
				struct cy_page_panel *const *panels)
{
	CY_SCOPED(cy_page_tables) tables;
	CY_TRY(cy_page_tables_init(&tables, profile));
	return write_page(out, &tables, panels);
}

struct cy_error *cy_render_difference_page(struct cy_out *out,
					   const struct cy_difference *difference)
{
	CY_SCOPED(cy_page_tables) tables;
	CY_TRY(cy_page_tables_init_difference(&tables, difference));
	struct cy_changes_panel changes = cy_changes_panel(difference);
	return write_page(out, &tables, (struct cy_page_panel *[]){ &changes.panel, NULL });
}
