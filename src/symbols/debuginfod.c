#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>

#include "base/optional.h"

#define LIBRARY_NAME "libdebuginfod.so.1"

// The library's calls are declared here, so that building needs no part of it.
struct debuginfod_client;
typedef int finder(struct debuginfod_client *client, const unsigned char *id, int size,
		   char **path);

struct cy_debuginfod {
	struct debuginfod_client *(*begin)(void);
	void (*end)(struct debuginfod_client *client);
	finder *find_executable, *find_debuginfo;
	struct debuginfod_client *client;
	struct cy_warnings *warnings;
	bool failed;
};

static bool load(struct cy_debuginfod *servers)
{
	void *library = cy_optional_load(LIBRARY_NAME);
#define FIND(name) (servers->name = dlsym(library, "debuginfod_" #name))
	return library && FIND(begin) && FIND(end) && FIND(find_executable) && FIND(find_debuginfo);
#undef FIND
}

struct cy_error *cy_debuginfod_create(struct cy_warnings *warnings, struct cy_debuginfod **ret)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (!urls || !cy_text_trim(cy_text_of(urls)).length)
		return cy_error_advise(cy_error_new("--debuginfod has no server to ask"),
				       "put the addresses of the servers in DEBUGINFOD_URLS");
	CY_AUTO(cy_debuginfod) *servers = calloc(1, sizeof(*servers));
	CY_TRY_ALLOC(servers);
	servers->warnings = warnings;
	if (!load(servers))
		return cy_optional_missing("--debuginfod", LIBRARY_NAME,
					   "the debuginfod client library of elfutils");
	servers->client = servers->begin();
	CY_TRY_ALLOC(servers->client);
	*ret = CY_STEAL(servers);
	return NULL;
}

void cy_debuginfod_destroy(struct cy_debuginfod *servers)
{
	if (servers && servers->client)
		servers->end(servers->client);
	free(servers);
}

static struct cy_elf *fetch(struct cy_debuginfod *servers, finder *find,
			    const struct cy_build_id *id)
{
	if (servers->failed || !id->size)
		return NULL;
	CY_AUTO_FREE char *path = NULL;
	int answer = find(servers->client, id->bytes, id->size, &path);
	// A file past $DEBUGINFOD_MAXSIZE says nothing about the next.
	if (answer < 0 && answer != -ENOENT && answer != -EFBIG) {
		servers->failed = true;
		cy_warn(servers->warnings,
			"nothing more is fetched from the servers of DEBUGINFOD_URLS: %s",
			strerror(-answer));
	}
	if (answer < 0)
		return NULL;
	CY_AUTO_CLOSE int fd = answer;
	CY_AUTO(cy_elf) *elf = cy_elf_open_fd(fd, path);
	if (elf && cy_build_id_equal(&elf->build_id, id))
		return CY_STEAL(elf);
	cy_warn(servers->warnings,
		"%s, which debuginfod fetched, is not the build that was asked for", path);
	return NULL;
}

struct cy_elf *cy_debuginfod_binary(struct cy_debuginfod *servers, const struct cy_build_id *id)
{
	return servers ? fetch(servers, servers->find_executable, id) : NULL;
}

struct cy_elf *cy_debuginfod_debug_file(struct cy_debuginfod *servers, const struct cy_build_id *id)
{
	return servers ? fetch(servers, servers->find_debuginfo, id) : NULL;
}
