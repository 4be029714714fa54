#include "abi/attr.h"

static const uint32_t published_sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144 };

// A big-endian compiler fills each byte of bit fields from its top, which also turns round the two
// bits of precise_ip.
static void mirror_flags(struct cy_attr *attr)
{
	uint64_t bits = __builtin_bswap64(attr->flags);
	bits = (bits & 0xf0f0f0f0f0f0f0f0) >> 4 | (bits & 0x0f0f0f0f0f0f0f0f) << 4;
	bits = (bits & 0xcccccccccccccccc) >> 2 | (bits & 0x3333333333333333) << 2;
	attr->flags = (bits & 0xaaaaaaaaaaaaaaaa) >> 1 | (bits & 0x5555555555555555) << 1;
	attr->precise_ip = (attr->precise_ip >> 1 | attr->precise_ip << 1) & 3;
}

// The cursor holds this attr alone, so a field past its end reads as zero.
static void read_fields(struct cy_cursor fields, struct cy_attr *attr)
{
	attr->type = cy_cursor_u32(&fields);
	attr->size = cy_cursor_u32(&fields);
	attr->config = cy_cursor_u64(&fields);
	attr->sample_period = cy_cursor_u64(&fields);
	attr->sample_type = cy_cursor_u64(&fields);
	attr->read_format = cy_cursor_u64(&fields);
	attr->flags = cy_cursor_u64(&fields);
	attr->wakeup_events = cy_cursor_u32(&fields);
	attr->bp_type = cy_cursor_u32(&fields);
	attr->config1 = cy_cursor_u64(&fields);
	attr->config2 = cy_cursor_u64(&fields);
	attr->branch_sample_type = cy_cursor_u64(&fields);
	attr->sample_regs_user = cy_cursor_u64(&fields);
	attr->sample_stack_user = cy_cursor_u32(&fields);
	attr->clockid = (int32_t)cy_cursor_u32(&fields);
	attr->sample_regs_intr = cy_cursor_u64(&fields);
	attr->aux_watermark = cy_cursor_u32(&fields);
	attr->sample_max_stack = cy_cursor_u16(&fields);
	attr->reserved = cy_cursor_u16(&fields);
	attr->aux_sample_size = cy_cursor_u32(&fields);
	attr->aux_action = cy_cursor_u32(&fields);
	attr->sig_data = cy_cursor_u64(&fields);
	attr->config3 = cy_cursor_u64(&fields);
	attr->config4 = cy_cursor_u64(&fields);
}

void cy_attr_read(struct cy_cursor *cursor, struct cy_attr *ret)
{
	struct cy_cursor size_field = cy_cursor_slice(*cursor, offsetof(struct cy_attr, size), 4);
	uint32_t size = cy_cursor_u32(&size_field) ?: published_sizes[0];
	if (size < published_sizes[0])
		cy_cursor_fail(cursor);
	read_fields(cy_cursor_split(cursor, size), ret);
	if (cursor->swapped)
		mirror_flags(ret);
}

uint32_t cy_attr_smallest_size(const struct cy_attr *attr)
{
	const uint8_t *bytes = (const uint8_t *)attr;
	uint32_t used = sizeof(*attr);
	while (used && !bytes[used - 1])
		used--;
	const uint32_t *size = published_sizes;
	while (*size < used)
		size++;
	return *size;
}
