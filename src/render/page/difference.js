// The figures of a page that compares two profiles. Shares are percentages. A node weighs the mean
// of its old and new shares: means add up as a tree needs, and what vanished keeps a place.

import { addUpwards } from "./selection.js";

const Z_OF_95_PERCENT = 1.96;
const FALSE_ALARMS = 0.05;
const FEWEST_SAMPLES = 10;

export function listComparisons({ difference, events }) {
	return difference.comparisons.map((each) => ({ ...events[each.events[1]], ...each }));
}

function cellsBySlice(cells, event) {
	const slices = new Map();
	for (let cell = 0; cell < cells.count; cell++) {
		if (cells.event[cell] !== event) continue;
		if (!slices.has(cells.bucket[cell])) slices.set(cells.bucket[cell], []);
		slices.get(cells.bucket[cell]).push(cell);
	}
	return [...slices.values()];
}

// Programs have phases, so samples are not independent: how a share varies from one slice of time
// to the next often says more of its error than the number of samples does.
function measureSide({ nodes, cells, events }, event) {
	const slices = cellsBySlice(cells, event);
	const sum = (some) => {
		const self = new Float64Array(nodes.count);
		for (const cell of some) self[cells.node[cell]] += cells.weight[cell] / events[event].weight;
		return self;
	};
	const self = sum(slices.flat());
	const total = addUpwards(nodes, self.slice());
	const variance = new Float64Array(nodes.count);
	for (const slice of slices.length > 1 ? slices : []) {
		const part = addUpwards(nodes, sum(slice));
		for (let node = 0; node < nodes.count; node++)
			variance[node] += (part[node] - (total[node] * part[0]) / total[0]) ** 2;
	}
	const spread = slices.length / Math.max(slices.length - 1, 1);
	return {
		self,
		total,
		samples: events[event].samples,
		variance: (node) => spread * variance[node],
	};
}

/** What became of the room of the rows that did not change by themselves, as a factor. */
function displacement(changes) {
	const steady = changes.filter((change) => !change.is_significant);
	const sum = (side) => steady.reduce((total, change) => total + change[side], 0);
	return sum("before") && sum("after") ? sum("after") / sum("before") : 1;
}

/** "grew", "shrank" or "steady". */
export function trendOf({ before, after, is_significant }) {
	if (!is_significant) return "steady";
	return after > before ? "grew" : "shrank";
}

/** A selection, whose `change(node)` is like a row of the table of changes. */
export function selectDifference(data, event) {
	const sides = event.events.map((index) => measureSide(data, index));
	const [old, now] = sides;
	const mean = (figure) => old[figure].map((share, node) => 50 * (share + now[figure][node]));
	const total = mean("total");
	const samples = old.samples + now.samples;
	// Among many frames some pass the usual bar by chance, so it rises with their number.
	const tested = total.filter((share) => (share / 100) * samples >= FEWEST_SAMPLES).length;
	const bar = Math.sqrt(2 * Math.log(Math.max(tested, 1) / FALSE_ALARMS));
	const factor = displacement(event.changes);

	function change(node) {
		const [before, after] = sides.map((side) => 100 * side.total[node]);
		const pooled = (before * old.samples + after * now.samples) / samples / 100;
		const [first, second] = sides.map((side) =>
			Math.max(side.variance(node), (pooled * (1 - pooled)) / side.samples, side.samples ** -2),
		);
		const deviation = 100 * Math.sqrt(first + second);
		const moved = Math.abs(after - before) > bar * deviation;
		const unexplained = Math.sign(after - before) * (after - factor * before);
		const is_significant = moved && unexplained > bar * deviation;
		const error = Z_OF_95_PERCENT * deviation;
		return { before, after, error, is_significant, is_displaced: moved && !is_significant };
	}
	return { event, self: mean("self"), total, weight: total[0], change };
}

export function verdictOf(change) {
	if (!change.is_significant) return change.is_displaced ? "displaced" : "within noise";
	if (!change.before) return "new";
	return change.after ? trendOf(change) : "gone";
}
