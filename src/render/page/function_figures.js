// Figures by function. As in `report`, a stack counts once however often it recurses, and the code
// of an inlined function is part of the self of the real one that holds it.

/** For each node, whether its function is among its ancestors too. */
function findRecursion({ nodes, functions }) {
	const { parent, child, sibling, fn } = nodes;
	const recursive = new Uint8Array(nodes.count);
	const open = new Int32Array(functions.length);
	for (let node = child[0]; node; ) {
		recursive[node] = open[fn[node]]++ > 0;
		if (child[node]) {
			node = child[node];
			continue;
		}
		for (; node && !sibling[node]; node = parent[node]) open[fn[node]]--;
		open[fn[node]]--;
		node = sibling[node];
	}
	return recursive;
}

/** A row { fn, self, total } for each function in the selection. */
export function functionRows(data, selection) {
	const { nodes, functions } = data;
	nodes.recursive ??= findRecursion(data);
	const rows = functions.map((_, fn) => ({ fn, self: 0, total: 0 }));
	for (let node = 1; node < nodes.count; node++) {
		if (!nodes.recursive[node]) rows[nodes.fn[node]].total += selection.total[node];
		if (!selection.self[node]) continue;
		let real = node;
		while (functions[nodes.fn[real]].kind === "inlined") real = nodes.parent[real];
		rows[nodes.fn[real]].self += selection.self[node];
	}
	return rows.filter((row) => row.total && functions[row.fn].kind !== "command");
}

function repeatsCall({ parent, fn, recursive }, node) {
	if (!recursive[node]) return false;
	for (let above = parent[node]; above; above = parent[above])
		if (fn[above] === fn[node] && fn[parent[above]] === fn[parent[node]]) return true;
	return false;
}

/** The callers and the callees of a function, each as [function, weight], heaviest first. */
export function neighbours({ nodes, functions }, { total }, subject) {
	const [callers, callees] = [new Map(), new Map()];
	const add = (weights, fn, node) => weights.set(fn, (weights.get(fn) ?? 0) + total[node]);
	for (let node = 1; node < nodes.count; node++) {
		const caller = nodes.fn[nodes.parent[node]];
		const callee = nodes.fn[node];
		if ((caller !== subject && callee !== subject) || !total[node] || repeatsCall(nodes, node))
			continue;
		if (callee === subject && functions[caller].kind !== "command") add(callers, caller, node);
		if (caller === subject) add(callees, callee, node);
	}
	return [callers, callees].map((weights) => [...weights].sort((a, b) => b[1] - a[1]));
}
