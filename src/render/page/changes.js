// The tab with the rows of `diff`.

import { trendOf, verdictOf } from "./difference.js";
import { element, fill } from "./dom.js";
import { formatCount, formatPoints, formatShare } from "./format.js";
import { registerPanel } from "./registry.js";

const ROWS_AT_ONCE = 200;
const FIGURES = ["Old", "New", "Change", "Error"];

function changeRow(change, largest) {
	const { before, after, error, labels } = change;
	const figure = (...content) => element("td", { class: "meter" }, content);
	const bar = element("i", { style: { width: formatShare(Math.abs(after - before), largest) } });
	return element(
		"tr",
		{ class: trendOf(change) },
		figure(formatShare(before, 100)),
		figure(formatShare(after, 100)),
		figure(bar, formatPoints(after - before)),
		element("td", { class: "meter quiet" }, error !== null && `±${error.toFixed(2)}`),
		element("td", {}, element("span", { class: "kind" }, verdictOf(change))),
		labels.map((label) => element("td", { class: "name", title: label }, label)),
	);
}

function headings({ headings }) {
	return element(
		"tr",
		{},
		FIGURES.map((title) => element("th", { class: "meter" }, title)),
		element("th", { class: "verdict" }, "Verdict"),
		headings.map((title) => element("th", {}, title)),
	);
}

registerPanel({
	id: "changes",
	title: "Changes",
	filtered: true,
	available: (data) => data.difference?.comparisons.length > 0,
	mount(root, app) {
		let limit = ROWS_AT_ONCE;
		const body = element("tbody");
		const more = element("button", { type: "button", class: "more", onclick: showMore });
		const head = element("thead", {}, headings(app.data.difference));
		fill(
			root,
			element("table", { id: "changes", class: "functions plain", tabindex: 0 }, head, body),
			more,
		);

		function showMore() {
			limit *= 4;
			update();
		}

		function update() {
			const regex = app.found?.regex;
			const rows = app.selection.event.changes.filter(
				({ labels }) => !regex || labels.some((label) => regex.test(label.replace(/^\[.\] /, ""))),
			);
			const largest = rows.reduce(
				(most, row) => Math.max(most, Math.abs(row.after - row.before)),
				0,
			);
			fill(
				body,
				rows.slice(0, limit).map((row) => changeRow(row, largest)),
			);
			more.hidden = rows.length <= limit;
			more.textContent = `Show more of ${formatCount(rows.length)} rows`;
		}
		return update;
	},
});
