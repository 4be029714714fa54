#include "power/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/out.h"
#include "power/capture_format.h"

const char *const cy_capture_scopes[] = { "cpu", "core", "package", "system", NULL };
const char *const cy_capture_formats[] = { "delta", "percent", "average", "raw", NULL };

struct cy_power_capture {
	struct cy_out out;
	char *path;
	const struct cy_power_description *description;
};

static struct cy_error *flush(struct cy_power_capture *capture)
{
	struct cy_error *err = cy_out_flush(&capture->out);
	return err ? cy_error_wrap(err, "capture %s", capture->path) : NULL;
}

struct cy_error *cy_power_capture_create(const char *path, bool of_command,
					 struct cy_power_capture **ret)
{
	CY_AUTO(cy_power_capture) *capture = calloc(1, sizeof(*capture));
	CY_TRY_ALLOC(capture);
	cy_out_init(&capture->out, open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
	if (capture->out.fd < 0)
		return cy_error_system(errno, "cannot create the capture %s", path);
	CY_TRY_ALLOC(capture->path = strdup(path));
	cy_out_printf(&capture->out, CY_CAPTURE_MAGIC " %d\nmode %s\n", CY_CAPTURE_VERSION,
		      of_command ? "command" : "intervals");
	*ret = CY_STEAL(capture);
	return NULL;
}

void cy_power_capture_destroy(struct cy_power_capture *capture)
{
	if (!capture)
		return;
	int fd = capture->out.fd;
	cy_out_deinit(&capture->out);
	cy_close_at(&fd);
	free(capture->path);
	free(capture);
}

// In quotes, and in ASCII whatever it holds, so that no editor or mailer changes it.
static void put_string(struct cy_out *out, const char *string)
{
	cy_out_string(out, " \"");
	for (size_t i = 0; string && string[i] && i < CY_CAPTURE_MAX_STRING; i++) {
		unsigned char c = (unsigned char)string[i];
		if (c < ' ' || c > '~' || c == '"' || c == '\\')
			cy_out_printf(out, "\\x%02x", c);
		else
			cy_out_char(out, (char)c);
	}
	cy_out_char(out, '"');
}

static void put_number(struct cy_out *out, uint64_t number)
{
	cy_out_char(out, ' ');
	cy_out_decimal(out, number, 0);
}

static bool is_saved(const struct cy_power_counter *counter)
{
	return counter->source && counter->wanted;
}

// Seventeen digits bring a double back exactly.
static void put_counter(struct cy_out *out, const struct cy_power_counter *counter)
{
	cy_out_printf(out, "%s %s", is_saved(counter) ? "counter" : "missing",
		      cy_power_kinds[counter->kind].name);
	if (counter->kind >= CY_POWER_FIXED_KINDS)
		put_string(out, counter->name);
	if (counter->kind == CY_POWER_ADDED)
		cy_out_printf(out, " %s %s %d", cy_capture_scopes[counter->scope],
			      cy_capture_formats[counter->format], counter->is_32_bits);
	if (is_saved(counter)) {
		cy_out_printf(out, " %.17g %.17g", counter->scale, counter->offset);
		put_string(out, counter->source);
	} else if (counter->source) {
		put_string(out, "it was not read when the capture was made");
		put_string(out, "make another capture that shows this column");
	} else {
		put_string(out, counter->reason);
		put_string(out, counter->remedy);
	}
	cy_out_char(out, '\n');
}

static void put_machine(struct cy_out *out, const struct cy_power_description *description)
{
	cy_out_string(out, "machine");
	put_string(out, description->id.text);
	cy_out_printf(out, "\nconstants %.17g %.17g %.17g %d\n", description->bus_mhz,
		      description->base_mhz, description->base_per_tsc, description->tj_max);
	cy_out_printf(out, "topology %d %d %d %d %d %d\n", description->has_packages,
		      description->has_dies, description->has_l3s, description->has_nodes,
		      description->has_modules, description->has_apic);
	CY_FOR_EACH(cpu, &description->cpus)
		cy_out_printf(out, "cpu %d %d %d %d %d %d %d %" PRIu32 " %" PRIu32 " %d\n",
			      cpu->number, cpu->package, cpu->die, cpu->l3, cpu->node, cpu->module,
			      cpu->core, cpu->apic, cpu->x2apic, cpu->is_e_core);
}

struct cy_error *cy_power_capture_describe(struct cy_power_capture *capture,
					   const struct cy_power_description *description)
{
	if (description->cpus.count > CY_CAPTURE_MAX_CPUS ||
	    description->counters.count > CY_CAPTURE_MAX_COUNTERS ||
	    CY_MAX(description->registers.count, description->texts.count) >
		    CY_CAPTURE_MAX_SETTINGS)
		return cy_error_new("a capture holds at most %d CPUs, %d counters and %d settings",
				    CY_CAPTURE_MAX_CPUS, CY_CAPTURE_MAX_COUNTERS,
				    CY_CAPTURE_MAX_SETTINGS);
	struct cy_out *out = &capture->out;
	capture->description = description;
	put_machine(out, description);
	CY_FOR_EACH(counter, &description->counters)
		put_counter(out, counter);
	CY_FOR_EACH(item, &description->registers)
		cy_out_printf(out, "register %d 0x%" PRIx32 " 0x%" PRIx64 "\n", item->cpu,
			      item->address, item->value);
	CY_FOR_EACH(item, &description->texts) {
		cy_out_string(out, "text");
		put_string(out, item->name);
		put_string(out, item->text);
		cy_out_char(out, '\n');
	}
	cy_out_string(out, "done\n");
	return flush(capture);
}

static void put_times(struct cy_out *out, const struct cy_power_reading *reading)
{
	put_number(out, reading->time_ns);
	put_number(out, reading->took_ns);
	put_number(out, reading->wall_ns);
}

struct cy_error *cy_power_capture_add(struct cy_power_capture *capture,
				      const struct cy_power_snapshot *snapshot)
{
	const struct cy_power_description *description = capture->description;
	struct cy_out *out = &capture->out;
	cy_out_string(out, "snapshot");
	put_times(out, &snapshot->pass);
	for (size_t i = 0; i < snapshot->cpu_count; i++) {
		const struct cy_power_cpu *cpu = &description->cpus.items[i];
		const uint64_t *values = cy_power_values(snapshot, i);
		cy_out_printf(out, "\n%s %d", snapshot->cpus[i].lost ? "lost" : "read",
			      cpu->number);
		put_times(out, &snapshot->cpus[i]);
		CY_FOR_EACH(counter, &description->counters) {
			ptrdiff_t index = counter - description->counters.items;
			if (!is_saved(counter) || !cy_capture_carries(cpu, counter))
				continue;
			if (cy_power_unread(snapshot, i)[index])
				cy_out_string(out, " -");
			else
				put_number(out, values[index]);
		}
	}
	cy_out_string(out, "\ndone\n");
	return flush(capture);
}

struct cy_error *cy_power_capture_finish(struct cy_power_capture *capture)
{
	cy_out_string(&capture->out, "end\n");
	return flush(capture);
}
