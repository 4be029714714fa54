// Reads a tarball, compressed or not, from start to end. libarchive does the work and is loaded on
// first use. Nothing is written to disk here, and a member that is not asked for is never seen.
#pragma once

#include "base/out.h"

struct cy_tarball;

struct cy_error *cy_tarball_create(const char *path, struct cy_tarball **ret);
void cy_tarball_destroy(struct cy_tarball *tarball);
CY_DEFINE_AUTO(cy_tarball);

struct cy_tarball_member {
	const char *path; // without a leading "./"; null after the last member
	bool is_regular;  // not a link, a folder or a device
};

struct cy_error *cy_tarball_next(struct cy_tarball *tarball, struct cy_tarball_member *ret);
// The current member's contents, which last until the next call. Stops once past `limit` bytes.
struct cy_error *cy_tarball_read(struct cy_tarball *tarball, size_t limit, struct cy_text *ret);
