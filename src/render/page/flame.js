// The flame graph's tab: its state, and what the mouse and the keys do to it.

import { callersFirst, leavesFirst } from "./boxes.js";
import { verdictOf } from "./difference.js";
import { element, fill } from "./dom.js";
import { layOut, paintFlames, ROW_HEIGHT } from "./flame_painter.js";
import { formatPoints, formatShare, formatWeight } from "./format.js";
import { isListed, showSource } from "./listings.js";
import { registerPanel } from "./registry.js";
import { changeView, view } from "./view.js";

export function toggleInverted() {
	changeView({ tab: "", invert: view.invert ? "" : 1, zoom: "" });
}

function describeChange(change, { name, object }) {
	const { before, after, error } = change;
	const notes = [
		`${formatShare(before, 100)} → ${formatShare(after, 100)}`,
		error !== null && `error ±${error.toFixed(2)}`,
		verdictOf(change),
		object,
	];
	return [formatPoints(after - before), name, notes];
}

function describeWeight(box, { name, object, kind }, { weight, event }) {
	const notes = [
		formatWeight(box.weight, event),
		box.off && `${formatShare(box.off, box.weight)} off CPU`,
		kind === "inlined" && kind,
		object,
	];
	return [formatShare(box.weight, weight), name, notes];
}

function legend(data) {
	if (data.difference)
		return [
			element("span", { class: "quiet" }, "Width is the mean of both shares"),
			element("span", { class: "kind grew" }, "grew"),
			element("span", { class: "kind shrank" }, "shrank"),
			element("span", { class: "kind steady" }, "noise, or displaced"),
		];
	const kinds = new Set(data.functions.map((fn) => fn.kind));
	if (data.events.some((event) => event.is_off_cpu)) kinds.add("off-cpu");
	return ["program", "library", "kernel", "inlined", "off-cpu"]
		.filter((kind) => kinds.has(kind))
		.map((kind) => element("span", { class: `kind ${kind}` }, kind.replace("-cpu", " CPU")));
}

class FlameGraph {
	constructor(root, app) {
		this.app = app;
		this.canvas = element("canvas", {
			id: "flames",
			tabindex: 0,
			role: "application",
			"aria-label": "Flame graph. Arrows move, Enter zooms.",
			onmousemove: (event) => this.hover(event),
			onmouseleave: () => this.tip.replaceChildren(),
			onclick: (event) => this.zoomTo(this.boxUnder(event)),
			onkeydown: (event) => this.press(event),
			onkeyup: (event) => event.key === "Tab" && this.showFocus(),
			onblur: () => this.paint(),
		});
		this.sheet = element("div", {}, this.canvas);
		this.scroller = element("div", { class: "flames", onscroll: () => this.paint() }, this.sheet);
		this.tip = element("div", { id: "tip" });
		this.status = element("div", { id: "frame", "aria-live": "polite" });
		this.invert = element(
			"button",
			{ id: "invert", type: "button", onclick: toggleInverted, hidden: app.data.difference && "" },
			"Invert",
		);
		this.source = element(
			"button",
			{ type: "button", class: "to-source", onclick: () => this.showSource() },
			"Source",
		);
		const footer = element(
			"div",
			{ class: "bar footer" },
			this.status,
			this.source,
			legend(app.data),
			this.invert,
		);
		fill(root, this.scroller, footer, this.tip);
		new ResizeObserver(() => root.hidden || this.update()).observe(this.scroller);
	}

	update() {
		const { data, selection } = this.app;
		if (this.selection !== selection || this.inverted !== view.invert) {
			this.selection = selection;
			this.inverted = view.invert;
			this.root = (view.invert && !data.difference ? leavesFirst : callersFirst)(
				data.nodes,
				selection,
			);
		}
		const zoomed = this.root.descend(view.zoom ? view.zoom.split(".").map(Number) : []);
		this.rows = layOut(zoomed, this.sheet.clientWidth);
		this.sheet.style.height = `${this.rows.length * ROW_HEIGHT}px`;
		this.invert.setAttribute("aria-pressed", Boolean(view.invert));
		if (zoomed !== this.zoomed) {
			this.zoomed = zoomed;
			this.moveTo(zoomed);
		}
		this.paint();
	}

	paint() {
		paintFlames(this.canvas, {
			rows: this.rows,
			functions: this.app.data.functions,
			matches: this.app.found?.matches,
			change: this.selection.change,
			zoomed: this.zoomed,
			current: this.usesKeys && this.canvas.matches(":focus") && this.current,
			top: this.scroller.scrollTop,
			width: this.sheet.clientWidth,
			height: Math.min(this.scroller.clientHeight, this.rows.length * ROW_HEIGHT),
		});
	}

	describe(box) {
		const fn = this.app.data.functions[box.fn];
		const [figure, name, notes] = this.selection.change
			? describeChange(this.selection.change(box.node), fn)
			: describeWeight(box, fn, this.selection);
		return [
			element("b", {}, figure),
			element("span", { class: "name" }, name),
			element("span", { class: "quiet" }, notes.filter(Boolean).join(" · ")),
		];
	}

	boxUnder({ offsetX, offsetY }) {
		const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT)];
		return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
	}

	hover(event) {
		const box = this.boxUnder(event);
		this.canvas.style.cursor = box ? "pointer" : "";
		fill(this.tip, box && this.describe(box));
		const left = Math.min(event.clientX + 14, innerWidth - this.tip.offsetWidth - 8);
		const top = Math.min(event.clientY + 18, innerHeight - this.tip.offsetHeight - 8);
		this.tip.style.translate = `${left}px ${top}px`;
	}

	zoomTo(box) {
		this.tip.replaceChildren();
		if (box) changeView({ zoom: box.path.join(".") });
	}

	moveTo(box) {
		if (!box) return;
		this.current = box;
		fill(this.status, this.describe(box));
		this.source.hidden = !isListed(this.app, this.realFunction);
		const { scrollTop, clientHeight } = this.scroller;
		const y = box.depth * ROW_HEIGHT;
		this.scroller.scrollTop = Math.min(y, Math.max(scrollTop, y + 3 * ROW_HEIGHT - clientHeight));
	}

	/** That of the current frame or, if that is inlined, of the one that holds its code. */
	get realFunction() {
		let box = this.current;
		while (!this.inverted && this.app.data.functions[box.fn].kind === "inlined") box = box.parent;
		return box.fn;
	}

	showSource() {
		if (!this.source.hidden) showSource(this.realFunction);
	}

	press(event) {
		const { current } = this;
		const boxesAt = (depth) => this.rows[depth]?.flatMap((place) => place.box ?? []) ?? [];
		const row = boxesAt(current.depth);
		const action = {
			ArrowUp: () => this.moveTo(current.parent),
			ArrowDown: () =>
				this.moveTo(boxesAt(current.depth + 1).find((box) => box.parent === current)),
			ArrowLeft: () => this.moveTo(row[row.indexOf(current) - 1]),
			ArrowRight: () => this.moveTo(row[row.indexOf(current) + 1]),
			Enter: () => this.zoomTo(current),
			Backspace: () => this.zoomTo(this.zoomed.parent),
			f: () => this.app.data.difference || changeView({ tab: "functions", fn: current.fn }),
			s: () => this.showSource(),
		}[event.key];
		if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
		event.preventDefault();
		action();
		this.showFocus();
	}

	showFocus() {
		this.usesKeys = true;
		this.paint();
	}
}

registerPanel({
	id: "flames",
	title: "Flame graph",
	filtered: true,
	available: (data) => data.cell_count > 0 && data.difference?.comparisons.length !== 0,
	mount(root, app) {
		const graph = new FlameGraph(root, app);
		return () => graph.update();
	},
});
