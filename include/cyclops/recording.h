// Reads the samples of a recording, by cyclops or by perf, in order and with their call stacks.
#ifndef CYCLOPS_RECORDING_H
#define CYCLOPS_RECORDING_H

#include <cyclops/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cyclops_recording;

// These two read debug information, which takes time.
#define CYCLOPS_RECORDING_INLINED UINT64_C(1) // give inlined calls frames of their own
#define CYCLOPS_RECORDING_LINES UINT64_C(2)   // give frames their files and lines

struct cyclops_recording_options {
	size_t size;
	uint64_t flags;
	size_t max_stack;  // as for --max-stack: 127 by default
	const char *symfs; // look for binaries and debug files under this folder only
	cyclops_warn_fn *warn;
	void *warn_context;
};

struct cyclops_frame {
	const struct cyclops_frame *caller; // null in the outermost
	uint64_t address;
	const char *object;   // the binary's path; null if nothing was mapped there
	uint64_t offset;      // in that file; the address itself for the kernel and JIT code
	const char *function; // demangled; null if there is no symbol
	const char *file;     // or null
	uint32_t line;	      // or 0
	bool inlined;	      // into its caller, which has the same address
	bool kernel;
};

struct cyclops_sample {
	const char *event;
	const char *command; // the thread's name
	// Never null. It has no caller if no stack was recorded.
	const struct cyclops_frame *leaf;
	uint64_t time;	       // in nanoseconds; 0 if not recorded
	uint64_t period;       // how many events it stands for
	int32_t pid, tid, cpu; // -1 if not recorded
};

// The sample, its frames and their strings last only for the call. Return false to stop.
typedef bool cyclops_sample_fn(void *context, const struct cyclops_sample *sample);

// A path of "-" is standard input.
struct cyclops_error *cyclops_recording_create(const char *path,
					       const struct cyclops_recording_options *options,
					       struct cyclops_recording **ret);
void cyclops_recording_destroy(struct cyclops_recording *recording);
// Calls `visit` with each sample, on this thread. A handle can be read once. After an error of kind
// CYCLOPS_ERROR_DAMAGED, every whole sample has been visited.
struct cyclops_error *cyclops_recording_read(struct cyclops_recording *recording,
					     cyclops_sample_fn *visit, void *context);

#ifdef __cplusplus
}
#endif

#endif
