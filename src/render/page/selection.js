// The figures of the samples that the view selects. Stacks are a tree of nodes, in which node 0 is
// the root and a parent comes before its children.

import { chosenIndex, view } from "./view.js";

/** Each event that has samples and, where both are there, time on and off the CPU together. */
export function listChoices(data) {
	const choices = data.events
		.map((event, index) => ({ ...event, members: [index] }))
		.filter((event) => event.samples);
	const on = choices.find((event) => event.is_time && !event.is_off_cpu);
	const off = choices.find((event) => event.is_off_cpu);
	if (on && off)
		choices.push({
			name: "on and off CPU",
			is_time: true,
			members: [...on.members, ...off.members],
		});
	return choices;
}

/** The selected buckets: from the first, up to but not including the second. */
export function selectedBuckets({ buckets, bucket_ns }) {
	const bucketAt = (seconds, otherwise) => {
		const bucket = Math.round((Number.parseFloat(seconds) * 1e9) / bucket_ns);
		return Number.isNaN(bucket) ? otherwise : Math.max(0, Math.min(bucket, buckets));
	};
	return [bucketAt(view.from, 0), bucketAt(view.to, Number.POSITIVE_INFINITY)];
}

/** Blocked time is counted when it ends. This is the part of a cell's that lies in some buckets. */
export function blockedWithin({ cells, bucket_ns }, cell, from, to) {
	const end = (cells.bucket[cell] + 1) * bucket_ns;
	const start = end - cells.weight[cell];
	return Math.max(
		0,
		Math.min(end, to * bucket_ns) - (from ? Math.max(start, from * bucket_ns) : start),
	);
}

export function addUpwards(nodes, weights) {
	for (let node = nodes.count - 1; node > 0; node--) weights[nodes.parent[node]] += weights[node];
	return weights;
}

export function select(data, event) {
	const { nodes, cells } = data;
	const [from, to] = selectedBuckets(data);
	const thread = chosenIndex(view.thread, data.threads);
	const wanted = data.events.map((_, index) => event.members.includes(index));
	const offEvent = event.members.find((index) => data.events[index].is_off_cpu);
	const self = new Float64Array(nodes.count);
	const off = offEvent === undefined ? null : new Float64Array(nodes.count);
	let samples = 0;
	for (let cell = 0; cell < cells.count; cell++) {
		if (!wanted[cells.event[cell]]) continue;
		if (thread !== undefined && cells.thread[cell] !== thread) continue;
		const isOff = cells.event[cell] === offEvent;
		const isInside = cells.bucket[cell] >= from && cells.bucket[cell] < to;
		const weight = isOff ? blockedWithin(data, cell, from, to) : isInside * cells.weight[cell];
		if (isOff ? weight : isInside) samples += cells.samples[cell];
		self[cells.node[cell]] += weight;
		if (isOff) off[cells.node[cell]] += weight;
	}
	const total = addUpwards(nodes, self.slice());
	const offTotal = off && addUpwards(nodes, off.slice());
	return { event, samples, self, total, off, offTotal, weight: total[0] };
}

/** Which functions match, and the weight of the stacks that hold any. Lower case matches either. */
export function search(data, selection, pattern) {
	if (!pattern) return null;
	let regex;
	try {
		regex = new RegExp(pattern, pattern === pattern.toLowerCase() ? "i" : "");
	} catch {
		return { invalid: true };
	}
	const matches = Uint8Array.from(data.functions, (fn, index) => index && regex.test(fn.name));
	const { count, parent, fn } = data.nodes;
	const covered = new Uint8Array(count);
	let weight = 0;
	for (let node = 1; node < count; node++) {
		covered[node] = covered[parent[node]] | matches[fn[node]];
		if (covered[node]) weight += selection.self[node];
	}
	return { regex, matches, weight };
}

/** Gives the nodes `child` and `sibling`, in which 0 is none. */
export function linkChildren(nodes) {
	nodes.child = new Int32Array(nodes.count);
	nodes.sibling = new Int32Array(nodes.count);
	for (let node = nodes.count - 1; node > 0; node--) {
		nodes.sibling[node] = nodes.child[nodes.parent[node]];
		nodes.child[nodes.parent[node]] = node;
	}
}
