// The figures of a page that compares two profiles. Shares are percentages. A node weighs the mean
// of its old and new shares: means add up as a tree needs, and what vanished keeps a place.

import { addUpwards } from "./selection.js";

const Z_OF_95_PERCENT = 1.96;
const FALSE_ALARMS = 0.05;
const DRIFT = 0.02; // as in profile/difference_noise.c
const ROUNDING = 1e-6;
const FEWEST_SAMPLES = 10;

export function listComparisons({ difference, events }) {
	return difference.comparisons.map((each) => ({ ...events[each.events[1]], ...each }));
}

function measureSide({ nodes, cells, events }, event) {
	const slices = [];
	for (let cell = 0; cell < cells.count; cell++) {
		if (cells.event[cell] !== event) continue;
		slices[cells.bucket[cell]] ??= [];
		slices[cells.bucket[cell]].push(cell);
	}
	const sum = (some = []) => {
		const self = new Float64Array(nodes.count);
		for (const cell of some) self[cells.node[cell]] += cells.weight[cell] / events[event].weight;
		return self;
	};
	const self = sum(slices.flat());
	const total = addUpwards(nodes, self.slice());
	/** What a slice of time has of each node beyond its even part. */
	const excess = (slice) => {
		const part = addUpwards(nodes, sum(slices[slice]));
		const fraction = part[0] / total[0];
		for (let node = 0; node < nodes.count; node++) part[node] -= total[node] * fraction;
		return part;
	};
	return { self, total, excess, slices: slices.length, samples: events[event].samples };
}

// Samples are not independent, so how a share varies over time often says more of its error than
// their number does. But what varies alike in both runs is the program's plan, and no noise.
function variancesOverTime(sides) {
	const [old, now, product] = [0, 1, 2].map(() => new Float64Array(sides[0].total.length));
	for (let slice = 0; sides.some((side) => slice < side.slices); slice++) {
		const [before, after] = sides.map((side) => side.excess(slice));
		for (let node = 0; node < product.length; node++) {
			old[node] += before[node] ** 2;
			now[node] += after[node] ** 2;
			product[node] += before[node] * after[node];
		}
	}
	return (node) => {
		const isPlanned = product[node] >= Math.sqrt(old[node] * now[node]) / 2;
		return isPlanned ? [0, 0] : [old[node], now[node]];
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
	const overTime = variancesOverTime(sides);
	const factor = displacement(event.changes);

	function change(node) {
		const [before, after] = sides.map((side) => 100 * side.total[node]);
		const pooled = (before * old.samples + after * now.samples) / samples / 100;
		const spread = pooled * (1 - pooled);
		const [first, second] = overTime(node).map(
			(seen, side) => Math.max(seen, spread / sides[side].samples) + (DRIFT * spread) ** 2,
		);
		const deviation = 100 * Math.sqrt(first + second);
		const moved = Math.abs(after - before) > bar * deviation + ROUNDING;
		const unexplained = Math.sign(after - before) * (after - factor * before);
		const is_significant = moved && unexplained > bar * deviation;
		const error = Z_OF_95_PERCENT * deviation;
		return { before, after, error, is_significant, is_displaced: moved && !is_significant };
	}
	return { event, self: mean("self"), total, weight: total[0], change };
}

export function verdictOf(change) {
	if (!change.is_significant) return change.is_displaced ? "displaced" : "noise";
	if (!change.before) return "new";
	return change.after ? trendOf(change) : "gone";
}
