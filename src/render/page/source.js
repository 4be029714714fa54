// The tab of source: the hottest functions, and beside them the lines or instructions of one.

import { meterCell, nameCell } from "./cells.js";
import { element, fill } from "./dom.js";
import { counted, formatShare } from "./format.js";
import { hasCode, hasSourceText, listingsOf, showSource } from "./listings.js";
import { registerPanel } from "./registry.js";
import { changeView, chosenIndex, view } from "./view.js";

const HOT = 0.05; // of a function

function codeRow(row, listing, ...cells) {
	const share = formatShare(row.weight, listing.weight);
	const cost = row.samples > 0 && [element("i", { style: { width: share } }), share];
	const title = row.samples > 0 && counted(row.samples, "sample");
	return element(
		"tr",
		{ class: row.weight >= HOT * listing.weight && "hot", "data-weight": row.weight },
		element("td", { class: "meter", title }, cost),
		cells,
	);
}

function breakRow(text) {
	return element("tr", { class: "break" }, element("td"), element("td", { colspan: 3 }, text));
}

function lineRows(listing) {
	return listing.lines.map((line, index) => {
		const before = listing.lines[index - 1];
		return [
			line.file !== before?.file
				? breakRow(line.file)
				: line.number !== before.number + 1 && breakRow("⋯"),
			codeRow(
				line,
				listing,
				element("td", { class: "place" }, line.number),
				element("td", { class: "text", colspan: 2 }, line.text),
			),
		];
	});
}

function instructionRows(listing) {
	const originOf = ({ file, number, inlined } = {}) =>
		[file && `${file}:${number}`, inlined].filter(Boolean).join(" · ");
	return listing.instructions.map((instruction, index) => {
		const before = listing.instructions[index - 1];
		const origin = originOf(instruction);
		const place = `${instruction.is_jump_target ? "→ " : ""}${instruction.address.slice(2)}`;
		return [
			instruction.row !== (before?.row ?? -1) + 1 && breakRow("⋯"),
			codeRow(
				instruction,
				listing,
				element("td", { class: "place" }, place),
				element("td", { class: "text" }, instruction.text),
				element("td", { class: "origin", title: origin }, origin !== originOf(before) && origin),
			),
		];
	});
}

function switchButton(listing) {
	if (!hasSourceText(listing) || listing.problem) return null;
	const onclick = () => changeView({ code: view.code ? "" : 1 });
	const state = { id: "show-code", type: "button", "aria-pressed": String(Boolean(view.code)) };
	return element("button", { ...state, onclick }, "Instructions");
}

function drawListing(listing, { functions, events }) {
	const byLine = hasSourceText(listing) && (!view.code || listing.problem);
	const rows = byLine ? listing.lines : listing.instructions;
	const rest = rows.reduce((left, row) => left - row.weight, listing.weight);
	const notes = [
		`Shares are of its ${counted(listing.samples, "sample")} of ${events[listing.event].name} in the whole recording.`,
		byLine && "What was inlined is charged to the line that called it.",
		rest > 0 && `${formatShare(rest, listing.weight)} is in code that is not shown.`,
	];
	const warnings = [listing.problem, listing.warning].filter(Boolean);
	return [
		element(
			"div",
			{ class: "caption" },
			element("h2", {}, functions[listing.fn].name),
			switchButton(listing),
			rows.length > 0 && element("p", { class: "quiet" }, notes.filter(Boolean).join(" ")),
			warnings.map((text) => element("p", { class: "notice warning" }, text)),
		),
		element(
			"div",
			{ class: "scroller", tabindex: 0 },
			element(
				"table",
				{ id: "listing", class: "functions plain listing" },
				(byLine ? lineRows : instructionRows)(listing),
			),
		),
	];
}

function drawAbsence({ name }) {
	const why = "The page has code only for the functions in which most samples fell";
	return element(
		"div",
		{ class: "caption" },
		element("h2", {}, name),
		element("p", { class: "quiet" }, `${why}. For any other there is cyclops annotate.`),
	);
}

class SourceView {
	constructor(root, app) {
		this.app = app;
		this.list = element("table", {
			id: "listed",
			class: "functions",
			tabindex: 0,
			onkeydown: (event) => this.press(event),
		});
		this.side = element("aside");
		fill(root, element("div", { class: "split source" }, element("div", {}, this.list), this.side));
	}

	update() {
		const { data, selection, found } = this.app;
		const all = listingsOf(data, selection.event);
		const wanted = chosenIndex(view.fn, data.functions);
		this.rows = all.filter((listing) => found?.matches?.[listing.fn] ?? true);
		this.chosen =
			wanted === undefined
				? (this.rows.find(hasCode) ?? this.rows[0])
				: all.find((listing) => listing.fn === wanted);
		fill(
			this.list,
			this.rows.map((listing) => this.listRow(listing)),
		);
		if (this.chosen) fill(this.side, drawListing(this.chosen, data));
		else fill(this.side, wanted !== undefined && drawAbsence(data.functions[wanted]));
		this.showHottest();
	}

	listRow(listing) {
		return element(
			"tr",
			{ "aria-current": listing === this.chosen, onclick: () => showSource(listing.fn) },
			meterCell(formatShare(listing.weight, listing.event_weight)),
			nameCell(this.app.data.functions[listing.fn]),
		);
	}

	showHottest() {
		const rows = [...this.side.querySelectorAll("[data-weight]")];
		const [hottest] = rows.sort((a, b) => b.dataset.weight - a.dataset.weight);
		const scroller = this.side.querySelector(".scroller");
		if (hottest) scroller.scrollTop = hottest.offsetTop - scroller.clientHeight / 2;
	}

	press(event) {
		const next =
			this.rows[this.rows.indexOf(this.chosen) + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
		if (!next) return;
		event.preventDefault();
		changeView({ fn: next.fn }, { passing: true });
		this.list.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
	}
}

registerPanel({
	id: "source",
	title: "Source",
	filtered: true,
	timeless: true,
	available: (data) => Boolean(data.listings?.some(hasCode)),
	mount(root, app) {
		const source = new SourceView(root, app);
		return () => source.update();
	},
});
