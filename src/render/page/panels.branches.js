// The branches that the processor mispredicted most.
import { element } from "./dom.js";
import { parts, registerCommandPanel } from "./panels.parts.js";

function branchRow(row, event) {
	const { symbol, symbol_offset: into, dso, dso_offset: offset } = row.from;
	const ways = [
		{ value: row.taken, tone: "l2", title: "taken" },
		{ value: row.not_taken, tone: "ram", title: "not taken" },
	];
	return [
		parts.code(symbol ?? offset, dso, into && `+${into}`),
		element("td", {}, element("small", {}, row.type ?? "–")),
		event.mispredicted
			? parts.share(row.mispredicted, event.mispredicted, "far")
			: parts.share(row.seen, event.branches, "l2"),
		parts.number(row.mispredicted),
		parts.share(row.mispredicted, row.mispredicted + row.predicted, "miss"),
		...[row.seen, row.taken, row.not_taken].map(parts.number),
		!event.taken_only && element("td", { class: "hw-ways" }, parts.bar(ways, row.seen)),
	];
}

function drawBranchEvent(event) {
	const judged = event.mispredicted !== null;
	const notes = [
		`Share is of all ${event.mispredicted ? "mispredictions" : "branches"}.`,
		!judged && "The recording does not say which were mispredicted.",
		event.taken_only &&
			"The hardware recorded taken branches only: how often a branch was not taken is unknown, " +
				"and its miss rate is that of the times when it was taken.",
		`The rows below are ${parts.percent(
			parts.sum(event.rows, (row) => row.seen),
			event.branches,
		)} of the branches seen.`,
	];
	const ways = element("span", {}, parts.swatch("l2"), "taken", parts.swatch("ram"), "not");
	return parts.section(
		event.name,
		notes.filter(Boolean).join(" "),
		parts.figures(
			[parts.count(event.branches), "Branches seen"],
			[parts.count(event.mispredicted), "Mispredicted"],
			[parts.percent(event.mispredicted, judged && event.branches), "Miss rate"],
		),
		parts.table(
			"hw-branches",
			[
				"Branch",
				"Type",
				"Share",
				"#Mispredicted",
				"Miss rate",
				"#Seen",
				"#Taken",
				"#Not taken",
				...(event.taken_only ? [] : [ways]),
			],
			event.rows.map((row) => branchRow(row, event)),
		),
	);
}

registerCommandPanel({
	id: "branches",
	title: "Branches",
	command: "report --branch-summary",
	hasContent: ({ events }) => events.some(({ rows }) => rows.length),
	draw: ({ events }) => events.filter(({ rows }) => rows.length).map(drawBranchEvent),
});
