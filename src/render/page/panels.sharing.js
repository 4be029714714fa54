// The cache lines that cores take from each other, and who uses which part of each.
import { element } from "./dom.js";
import { parts, registerCommandPanel } from "./panels.parts.js";

const sharingVerdicts = {
	false: [
		"False sharing",
		(size) =>
			`Each waits for the others' writes to offsets that it does not use. Give what each one writes a line of its own: pad it, or align it with alignas(${size}).`,
	],
	true: [
		"True sharing",
		() =>
			"They use the same data, so padding will not help. Write it less often, or keep a copy for each and combine them when the value is needed.",
	],
	mixed: [
		"False and true sharing",
		(size) =>
			`Some of the contention is between offsets that could lie apart: separate them with alignas(${size}). The rest is for the same data: write it less often.`,
	],
	unknown: [
		"Cannot tell",
		() =>
			"The other side, or the write, was not sampled. Record stores as well as loads, on all CPUs, or for longer.",
	],
};
const mostUsersNamed = 4;
const mostOffsetsListed = 16;

/** The loads that lines are ranked by. */
function contendedLoads(counts, sharing) {
	const kind = sharing.ranked_by === "peer" ? "peer" : "hitm";
	return counts[`loads_local_${kind}`] + counts[`loads_remote_${kind}`];
}

function offsetName(offset) {
	return `+0x${offset.toString(16).padStart(2, "0")}`;
}

function variableName(field) {
	return field.variable === null ? "" : `${field.variable}+0x${field.variable_offset.toString(16)}`;
}

function usersName(users, line) {
	const noun = line.users === "cpus" ? "CPU" : "thread";
	if (users.length > mostUsersNamed) return `${users.length} ${noun}s`;
	return users.length ? `${noun}${users.length > 1 ? "s" : ""} ${users.join(", ")}` : "–";
}

// The size of an access is not recorded, so a field is drawn to the next, or to the end of its word.
function lineMap(line, size) {
	const soleWriters = [
		...new Set(
			line.offsets.filter((field) => field.writers.length === 1).map((field) => field.writers[0]),
		),
	];
	const tone = ({ writers }) =>
		writers.length === 1
			? ["l2", "ram", "l1", "l3", "buffer"][soleWriters.indexOf(writers[0]) % 5]
			: writers.length
				? "far"
				: "unknown";
	return element(
		"span",
		{ class: "hw-map" },
		line.offsets.map((field, at) => {
			const end = Math.min(line.offsets[at + 1]?.offset ?? size, (field.offset | 7) + 1);
			return element("i", {
				class: `hw-${tone(field)}`,
				title: `${offsetName(field.offset)} ${variableName(field)}\nwriters: ${usersName(field.writers, line)}\nreaders: ${usersName(field.readers, line)}`,
				style: {
					left: parts.width(field.offset, size),
					width: parts.width(end - field.offset, size),
				},
			});
		}),
	);
}

function lineOffsets(line) {
	const busiest = [...line.offsets]
		.sort((a, b) => b.contended_loads - a.contended_loads)
		.slice(0, mostOffsetsListed);
	return [
		parts.table(
			"hw-offsets",
			["Offset", "Written by", "Read by", "#Contended loads"],
			line.offsets
				.filter((field) => busiest.includes(field))
				.map((field) => [
					element(
						"td",
						{ class: "hw-code" },
						element("code", {}, offsetName(field.offset)),
						element("small", {}, variableName(field)),
					),
					element("td", {}, usersName(field.writers, line)),
					element("td", {}, usersName(field.readers, line)),
					parts.number(field.contended_loads),
				]),
		),
		busiest.length < line.offsets.length &&
			parts.note(`These are the busiest of ${line.offsets.length} offsets.`),
	];
}

function lineCode(line, sharing) {
	const unlisted = line.counts.records - parts.sum(line.rows, (row) => row.counts.records);
	return [
		parts.table(
			"hw-users",
			[
				"Code",
				"Address",
				"Offset",
				"#Contended loads",
				"#Loads",
				"#Stores",
				"#Local cycles",
				"#Remote cycles",
			],
			[...line.rows]
				.sort(
					(a, b) =>
						contendedLoads(b.counts, sharing) - contendedLoads(a.counts, sharing) ||
						b.counts.stores - a.counts.stores,
				)
				.map((row) => [
					parts.code(row.symbol ?? row.object_offset, row.object),
					element("td", {}, element("code", {}, row.code_address)),
					element("td", {}, element("code", {}, offsetName(row.offset))),
					...[
						contendedLoads(row.counts, sharing),
						row.counts.loads,
						row.counts.stores,
						row.mean_cycles.local || null,
						row.mean_cycles.remote || null,
					].map(parts.number),
				]),
		),
		unlisted > 0 && parts.note(`Other code made ${parts.count(unlisted)} more accesses.`),
	];
}

function sharedLine(line, at, sharing) {
	const [verdict, advice] = sharingVerdicts[line.sharing];
	const place = [
		line.offsets.find((field) => field.variable)?.variable,
		line.object,
		line.pid !== null && `process ${line.pid}`,
	];
	return element(
		"details",
		{ class: "hw-line", open: at === 0 && "" },
		element(
			"summary",
			{},
			element("b", {}, `${line.percent.toFixed(2)}%`),
			element(
				"span",
				{ class: "hw-code" },
				element("code", {}, line.address),
				element("small", {}, place.filter(Boolean).join(" · ")),
			),
			lineMap(line, sharing.line_size),
			element("span", { class: `hw-verdict hw-is-${line.sharing}` }, verdict),
		),
		element("p", { class: "hw-advice" }, advice(sharing.line_size)),
		lineOffsets(line),
		lineCode(line, sharing),
	);
}

function drawSharing(sharing) {
	const contended = contendedLoads(sharing.totals, sharing);
	return [
		parts.figures(
			[parts.count(sharing.totals.loads), "Sampled loads"],
			[
				parts.count(contended),
				`Taken from another core (${sharing.ranked_by === "peer" ? "peer" : "HITM"})`,
			],
			[parts.percent(contended, sharing.totals.loads), "Of the loads"],
			[parts.count(sharing.shared_lines), "Contended lines"],
		),
		sharing.lines.length
			? parts.section(
					`The worst ${sharing.lines.length > 1 ? `${sharing.lines.length} lines` : "line"}`,
					element(
						"span",
						{},
						`Each strip is a line's ${sharing.line_size} bytes:`,
						parts.swatch("l2"),
						parts.swatch("ram"),
						parts.swatch("l1"),
						"a colour for each sole writer",
						parts.swatch("far"),
						"several writers",
						parts.swatch("unknown"),
						"only read",
					),
					sharing.lines.map((line, at) => sharedLine(line, at, sharing)),
				)
			: parts.section("No line stands out", "None has 0.1% of the loads that lines are ranked by."),
	];
}

registerCommandPanel({
	id: "sharing",
	title: "Cache lines",
	command: "c2c report",
	hasContent: (sharing) => sharing.shared_lines > 0,
	draw: drawSharing,
});
