// The top of the page: what was recorded, and what was lost or cut.

import { byId, element, fill } from "./dom.js";
import { counted, formatCount, formatDuration } from "./format.js";
import { hasCode, hasSourceText } from "./listings.js";

function distinct(inputs, member) {
	return [...new Set(inputs.map((input) => input[member]).filter(Boolean))];
}

function sampleCount(data) {
	return data.events.reduce((sum, event) => sum + event.samples, 0);
}

function sampleCountsOfSides({ difference, events }) {
	const count = (side) =>
		difference.comparisons.reduce((sum, each) => sum + events[each.events[side]].samples, 0);
	return `${formatCount(count(0))} → ${formatCount(count(1))}`;
}

function listFacts(data) {
	const several = (member, noun) => {
		const values = distinct(data.inputs, member);
		return values.length > 2 ? counted(values.length, noun) : values.join(", ");
	};
	const [start] = distinct(data.inputs, "started").sort((a, b) => a - b);
	return {
		Samples: data.difference ? sampleCountsOfSides(data) : formatCount(sampleCount(data)),
		Duration: data.buckets > 1 && formatDuration(data.duration_ns),
		Threads: data.threads.some((thread) => thread.tid) && formatCount(data.threads.length),
		Lost: data.inputs.some((input) => input.kernel) && formatCount(data.lost_samples),
		Inputs: data.inputs.length > (data.difference ? 2 : 1) && formatCount(data.inputs.length),
		Host: several("host", "host"),
		Processor: several("cpu", "model"),
		Kernel: several("kernel", "release"),
		Recorded: start && `${new Date(start * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`,
	};
}

function notice(text, isWarning) {
	const [first, ...rest] = text.trim().split("\n");
	const attributes = { class: isWarning ? "notice warning" : "notice" };
	if (!rest.length) return element("p", attributes, first);
	const lines = rest.map((line) => element("p", {}, line));
	return element("details", attributes, element("summary", {}, first), lines);
}

// A page is for handing on, and its author may not expect this of a profile.
function codeNotice({ listings = [] }) {
	const code = listings.some(hasSourceText) ? "source text and instructions" : "instructions";
	return (
		listings.some(hasCode) &&
		`This page holds ${code} of the hottest functions; --no-source leaves them out.`
	);
}

function listNotices(data) {
	const hidden = data.cells.samples.reduce((rest, samples) => rest - samples, sampleCount(data));
	const warnings = [
		!data.cell_count &&
			"There are no samples: it ran too briefly, only waited, or the filters left none.",
		data.lost_samples &&
			`${counted(data.lost_samples, "sample")} lost while recording: shares may be skewed.`,
		...distinct(data.inputs, "damage"),
	];
	const notes = [
		data.stack_account,
		codeNotice(data),
		data.cell_count &&
			!data.has_stacks &&
			"There are no call stacks: record with -g to see callers.",
		hidden && `Filters hide ${counted(hidden, "sample")}; shares are of the rest.`,
	];
	return [
		warnings.filter(Boolean).map((text) => notice(text, true)),
		notes.filter(Boolean).map((text) => notice(text, false)),
	];
}

// That says more than the recorder's path and options do. Some recorders keep only their path.
function whatWasRun(commandLine) {
	return commandLine.includes(" ") && commandLine.replace(/^.*? -- |^\S*\//, "");
}

function nameOf(inputs) {
	const files = distinct(inputs, "file");
	return files.length === 1 ? files[0] : counted(inputs.length, "input");
}

export function showHeader(data) {
	const commands = distinct(data.inputs, "command");
	const files = distinct(data.inputs, "file");
	const command = commands.length === 1 && whatWasRun(commands[0]);
	const split = data.difference?.old_inputs;
	const title = split
		? `${nameOf(data.inputs.slice(0, split))} → ${nameOf(data.inputs.slice(split))}`
		: command || nameOf(data.inputs);
	document.title = `${title} · cyclops`;
	fill(byId("title"), title).title = [...commands, ...files].join("\n");
	const facts = Object.entries(listFacts(data)).filter(([, value]) => value);
	fill(
		byId("facts"),
		facts.map(([name, value]) =>
			element("div", {}, element("dt", {}, name), element("dd", {}, value)),
		),
	);
	fill(byId("notices"), listNotices(data));
}
