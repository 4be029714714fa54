// The boxes of a flame graph. There can be millions, so a box finds its children only when asked.

class Box {
	#children;

	constructor(parent, fn) {
		this.parent = parent;
		this.fn = fn;
		this.depth = parent ? parent.depth + 1 : 0;
		this.weight = 0;
		this.off = 0;
	}

	get children() {
		this.#children ??= this.findChildren().sort((a, b) => b.weight - a.weight || a.fn - b.fn);
		return this.#children;
	}

	/** The functions from the root down to here. */
	get path() {
		const path = [];
		for (let box = this; box.parent; box = box.parent) path.push(box.fn);
		return path.reverse();
	}

	/** Follows a path as far as it leads. */
	descend(path) {
		let box = this;
		for (const fn of path) {
			const child = box.children.find((candidate) => candidate.fn === fn);
			if (!child) break;
			box = child;
		}
		return box;
	}
}

export function callersFirst(nodes, { total, offTotal }) {
	class CallerBox extends Box {
		constructor(parent, node) {
			super(parent, nodes.fn[node]);
			this.node = node;
			this.weight = total[node];
			this.off = offTotal?.[node] ?? 0;
		}

		findChildren() {
			const found = [];
			for (let node = nodes.child[this.node]; node; node = nodes.sibling[node])
				if (total[node]) found.push(new CallerBox(this, node));
			return found;
		}
	}
	return new CallerBox(null, 0);
}

export function leavesFirst(nodes, { self, off }) {
	class LeafBox extends Box {
		// Pairs: the leaf of a stack that passes through here, and its next node outwards.
		stacks = [];

		add(leaf, next) {
			this.weight += self[leaf];
			if (off) this.off += off[leaf];
			if (next) this.stacks.push(leaf, next);
		}

		findChildren() {
			const found = new Map();
			for (let i = 0; i < this.stacks.length; i += 2) {
				const node = this.stacks[i + 1];
				const fn = nodes.fn[node];
				if (!found.has(fn)) found.set(fn, new LeafBox(this, fn));
				found.get(fn).add(this.stacks[i], nodes.parent[node]);
			}
			this.stacks = null;
			return [...found.values()];
		}
	}
	const root = new LeafBox(null, 0);
	for (let node = 0; node < nodes.count; node++) if (self[node]) root.add(node, node);
	return root;
}
