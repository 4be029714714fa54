// Which level of the memory served the accesses, and how long each took.
import { element } from "./dom.js";
import { panelDocument, parts, registerCommandPanel } from "./panels.parts.js";

// From near the core to far from it. The first that matches a level's name gives its colour.
const levelTones = [
	[/miss/, "miss"],
	[/I\/O|MMIO|Uncached/, "device"],
	[/CXL|PMEM/, "attached"],
	[/Remote.*cache/i, "far-cache"],
	[/Remote/, "far"],
	[/RAM|region/, "ram"],
	[/LFB|MHB/, "buffer"],
	[/L[01]/, "l1"],
	[/L2/, "l2"],
	[/L[34]|cache/i, "l3"],
];

function toneOfLevel(name) {
	return levelTones.find(([pattern]) => pattern.test(name))?.[1] ?? "unknown";
}

function levelName(name) {
	return [
		parts.swatch(toneOfLevel(name)),
		element("span", {}, name),
		toneOfLevel(name) === "unknown" && element("small", {}, "unknown level"),
	];
}

function levelPieces(rows, figure, whole) {
	return rows.map((row) => ({
		value: row[figure],
		tone: toneOfLevel(row.keys.mem),
		title: `${row.keys.mem}: ${parts.percent(row[figure], whole)}`,
	}));
}

function latencyHistogram(row, starts) {
	const fullest = Math.max(1, ...row.histogram);
	const range = (at) =>
		at + 1 < starts.length ? `${starts[at]}–${starts[at + 1] - 1}` : `${starts[at]} or more`;
	return element(
		"td",
		{},
		element(
			"span",
			{ class: "hw-histogram" },
			row.histogram.map((count, at) =>
				element(
					"span",
					{ title: `${range(at)} cycles: ${parts.count(count)}` },
					count > 0 &&
						element("i", {
							class: `hw-${toneOfLevel(row.keys.mem)}`,
							style: { height: parts.width(count, fullest) },
						}),
				),
			),
		),
	);
}

function levelTable(table, starts) {
	const axis = element(
		"span",
		{ class: "hw-axis" },
		starts.map((start) => element("span", {}, start < 1024 ? `${start}` : `${start / 1024}K`)),
	);
	return parts.table(
		"hw-levels",
		["Level", "Of time", "Of samples", "#Samples", "#Median", "#90%", "#99%", axis],
		table.rows.map((row) => [
			element("td", { class: "hw-level" }, levelName(row.keys.mem)),
			parts.share(row.weight, table.weight, toneOfLevel(row.keys.mem)),
			parts.share(row.samples, table.samples, toneOfLevel(row.keys.mem)),
			...[row.samples, row.median, row.p90, row.p99].map(parts.number),
			latencyHistogram(row, starts),
		]),
	);
}

function levelOverview(table) {
	const strip = (label, figure) => [
		element("span", {}, label),
		parts.bar(levelPieces(table.rows, figure, table[figure]), table[figure]),
	];
	return element(
		"div",
		{ class: "hw-overview" },
		strip("Samples", "samples"),
		table.weight > 0 && strip("Time", "weight"),
	);
}

function waitingFunctions(table) {
	const byFunction = new Map();
	for (const row of table.rows) {
		const key = JSON.stringify([row.keys.symbol, row.keys.dso]);
		byFunction.set(key, [...(byFunction.get(key) ?? []), row]);
	}
	const figure = table.weight ? "weight" : "samples";
	const functions = [...byFunction.values()]
		.map((rows) => ({ rows, total: parts.sum(rows, (row) => row[figure]) }))
		.sort((a, b) => b.total - a.total);
	return parts.table(
		"hw-functions",
		["Function", table.weight ? "#Of time" : "#Of samples", "#Samples", "By level", "Mostly"],
		functions.map(({ rows, total }) => [
			parts.code(rows[0].keys.symbol, rows[0].keys.dso),
			element("td", { class: "hw-number" }, parts.percent(total, table[figure])),
			parts.number(parts.sum(rows, (row) => row.samples)),
			element(
				"td",
				{ class: "hw-wide" },
				parts.bar(levelPieces(rows, figure, total), functions[0].total),
			),
			element(
				"td",
				{ class: "hw-level" },
				levelName(rows.reduce((a, b) => (b[figure] > a[figure] ? b : a)).keys.mem),
			),
		]),
	);
}

function drawMemory(levels, data) {
	const functions = panelDocument(data, "memory_functions")?.tables ?? [];
	return levels.tables.map((table, at) =>
		parts.section(
			table.event,
			`${parts.count(table.samples)} samples. Time is the sum of their latencies, which are in cycles.`,
			levelOverview(table),
			levelTable(table, levels.bucket_starts),
			functions[at] &&
				element(
					"details",
					{ open: at === 0 && "" },
					element("summary", {}, "The functions that wait longest"),
					waitingFunctions(functions[at]),
				),
		),
	);
}

registerCommandPanel({
	id: "memory",
	title: "Memory",
	command: "mem report --latency",
	// Events that are no accesses have a data source too if they were recorded with addresses.
	hasContent: ({ tables }) =>
		tables.some(({ rows }) => rows.some((row) => row.median !== null || row.keys.mem !== "N/A")),
	draw: drawMemory,
});
