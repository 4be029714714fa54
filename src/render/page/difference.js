// The figures of a page that compares two profiles. Shares are percentages. A node weighs the mean
// of its old and new shares: means add up as a tree needs, and what vanished keeps a place.

import { addUpwards } from "./selection.js";

export function listComparisons({ difference, events }) {
	return difference.comparisons.map((each) => ({ ...events[each.events[1]], ...each }));
}

function measureSide({ nodes, cells, events }, event) {
	const self = new Float64Array(nodes.count);
	for (let cell = 0; cell < cells.count; cell++)
		if (cells.event[cell] === event)
			self[cells.node[cell]] += (100 * cells.weight[cell]) / events[event].weight;
	return { self, total: addUpwards(nodes, self.slice()) };
}

/** A selection, whose `change(node)` is like a row of the table of changes. */
export function selectDifference(data, event) {
	const [old, now] = event.events.map((index) => measureSide(data, index));
	const mean = (figure) => old[figure].map((share, node) => (share + now[figure][node]) / 2);
	const total = mean("total");
	const judged = new Map(event.frames.map(([node, error, verdict]) => [node, { error, verdict }]));
	const change = (node) => ({
		before: old.total[node],
		after: now.total[node],
		...(judged.get(node) ?? { error: null, verdict: "too few samples" }),
	});
	return { event, self: mean("self"), total, weight: total[0], change };
}

/** "grew", "shrank" or "steady". */
export function trendOf({ verdict }) {
	return verdict === "grew" || verdict === "shrank" ? verdict : "steady";
}

export function verdictOf(change) {
	if (trendOf(change) === "steady") return change.verdict;
	if (!change.before) return "new";
	return change.after ? change.verdict : "gone";
}
