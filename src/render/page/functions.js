// The tab of functions: a sortable table, and beside it the callers and callees of one.

import { meterCell, nameCell } from "./cells.js";
import { element, fill } from "./dom.js";
import { formatCount, formatShare, formatWeight } from "./format.js";
import { functionRows, neighbours } from "./function_figures.js";
import { isListed, showSource } from "./listings.js";
import { registerPanel } from "./registry.js";
import { changeView, chosenIndex, view } from "./view.js";

const ROWS_AT_ONCE = 200;
const COLUMNS = { self: "Self", total: "Total", name: "Function", object: "Object" };

function meter(weight, selection) {
	return meterCell(formatShare(weight, selection.weight), formatWeight(weight, selection.event));
}

class FunctionTable {
	limit = ROWS_AT_ONCE;

	constructor(root, app) {
		this.app = app;
		this.head = element(
			"tr",
			{},
			Object.keys(COLUMNS).map((column) => this.heading(column)),
		);
		this.body = element("tbody");
		this.more = element("button", {
			type: "button",
			class: "more",
			onclick: () => this.showMore(),
		});
		this.side = element("aside", { id: "neighbours" });
		const table = element(
			"table",
			{ id: "functions", class: "functions", tabindex: 0, onkeydown: (event) => this.press(event) },
			element("thead", {}, this.head),
			this.body,
		);
		fill(root, element("div", { class: "split" }, element("div", {}, table, this.more), this.side));
	}

	/** Figures fall and names rise, unless the setting starts with a minus. */
	get order() {
		const column = view.sort.replace(/^-/, "");
		return {
			column: Object.hasOwn(COLUMNS, column) ? column : "self",
			reversed: view.sort[0] === "-",
		};
	}

	heading(column) {
		const onclick = () => {
			const reverse = this.order.column === column && !this.order.reversed;
			changeView({ sort: reverse ? `-${column}` : column });
		};
		return element(
			"th",
			{ "data-column": column },
			element("button", { type: "button", onclick }, COLUMNS[column]),
		);
	}

	sort(rows) {
		const { column, reversed } = this.order;
		const byFigure = column === "self" || column === "total";
		const text = (row) => this.app.data.functions[row.fn][column] ?? "";
		const compare = byFigure
			? (a, b) => b[column] - a[column]
			: (a, b) => (text(a) > text(b)) - (text(a) < text(b));
		for (const th of this.head.children) {
			const direction = byFigure === reversed ? "ascending" : "descending";
			th.setAttribute("aria-sort", th.dataset.column === column ? direction : "none");
		}
		return rows.sort((a, b) => (reversed ? -1 : 1) * compare(a, b) || b.total - a.total);
	}

	update() {
		const { data, selection, found } = this.app;
		if (this.selection !== selection) this.all = functionRows(data, selection);
		this.selection = selection;
		this.rows = this.sort(this.all.filter((row) => found?.matches?.[row.fn] ?? true));
		const wanted = chosenIndex(view.fn, data.functions);
		this.chosen = this.all.find((row) => row.fn === wanted) ?? this.rows[0];
		fill(
			this.body,
			this.rows.slice(0, this.limit).map((row) => this.tableRow(row)),
		);
		this.more.hidden = this.rows.length <= this.limit;
		this.more.textContent = `Show more of ${formatCount(this.rows.length)} functions`;
		fill(this.side, this.chosen && this.details(this.chosen));
	}

	showMore() {
		this.limit *= 4;
		this.update();
	}

	tableRow(row) {
		const fn = this.app.data.functions[row.fn];
		return element(
			"tr",
			{ "aria-current": row === this.chosen, onclick: () => changeView({ fn: row.fn }) },
			meter(row.self, this.selection),
			meter(row.total, this.selection),
			nameCell(fn),
			element("td", { class: "quiet", title: fn.object }, fn.object),
		);
	}

	details({ fn, self, total }) {
		const { data, selection } = this.app;
		const [callers, callees] = neighbours(data, selection, fn);
		const [own, all] = [self, total].map((weight) => formatWeight(weight, selection.event));
		return [
			element("h2", {}, data.functions[fn].name),
			element("p", { class: "quiet" }, `${own} self · ${all} total`),
			isListed(this.app, fn) &&
				element(
					"button",
					{ type: "button", class: "to-source", onclick: () => showSource(fn) },
					"Source",
				),
			this.neighbourList("Callers", callers),
			this.neighbourList("Callees", callees),
		];
	}

	neighbourList(title, entries) {
		const rows = entries.slice(0, this.limit).map(([fn, weight]) => {
			const onclick = () => changeView({ fn });
			const onkeydown = (event) => event.key === "Enter" && onclick();
			const cells = [meter(weight, this.selection), nameCell(this.app.data.functions[fn])];
			return element("tr", { tabindex: 0, onclick, onkeydown }, cells);
		});
		return [
			element("h3", {}, `${title} (${formatCount(entries.length)})`),
			element("table", { id: title.toLowerCase(), class: "functions" }, rows),
		];
	}

	press(event) {
		if (event.ctrlKey || event.metaKey || event.altKey) return;
		if (event.key === "s" && isListed(this.app, this.chosen?.fn)) showSource(this.chosen.fn);
		const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
		const index = this.rows.indexOf(this.chosen) + step;
		if (!this.rows[index]) return;
		event.preventDefault();
		if (index >= this.limit) this.limit = index + ROWS_AT_ONCE;
		changeView({ fn: this.rows[index].fn }, { passing: true });
		this.body.children[index].scrollIntoView({ block: "nearest" });
	}
}

registerPanel({
	id: "functions",
	title: "Functions",
	filtered: true,
	available: (data) => data.cell_count > 0 && !data.difference,
	mount(root, app) {
		const table = new FunctionTable(root, app);
		return () => table.update();
	},
});
