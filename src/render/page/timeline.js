// A lane for each thread. Dragging across selects a time, and a thread's name selects the thread.

import { element, fill, freshContext, themeValue } from "./dom.js";
import { counted, formatDuration, formatShare } from "./format.js";
import { blockedWithin, selectedBuckets } from "./selection.js";
import { changeView, chosenIndex, view } from "./view.js";

const LANES_AT_ONCE = 40;
const LANE_HEIGHT = 16;
const TOP_LANE_HEIGHT = 34;
const NARROWEST_BAR = 3;

/** All threads together, and then each that has samples, busiest first. */
function weighLanes({ cells, threads }, event) {
	const lanes = threads.map((thread, index) => ({ ...thread, index, weight: 0, cells: [] }));
	const all = { name: "All threads", index: "", weight: 0, cells: [] };
	for (let cell = 0; cell < cells.count; cell++) {
		if (!event.members.includes(cells.event[cell])) continue;
		const lane = lanes[cells.thread[cell]];
		lane.weight += cells.weight[cell];
		lane.cells.push(cell);
		all.weight += cells.weight[cell];
		all.cells.push(cell);
	}
	return [all, ...lanes.filter((lane) => lane.weight).sort((a, b) => b.weight - a.weight)];
}

export class Timeline {
	limit = LANES_AT_ONCE;

	constructor(root, app) {
		this.app = app;
		this.data = app.data;
		this.summary = element("output", { id: "selected" });
		this.ends = ["from", "to"].map((end) =>
			element("input", {
				id: end,
				type: "number",
				min: 0,
				step: this.seconds(1),
				"aria-label": `${end}, in seconds`,
				onchange: (event) => changeView({ [end]: event.target.value }),
			}),
		);
		this.axis = element("div", { class: "axis" });
		this.list = element("div", { class: "lanes" });
		const [from, to] = this.ends;
		const range = element(
			"span",
			{ class: "quiet" },
			"Drag to select, or ",
			from,
			" to ",
			to,
			" s",
		);
		this.root = fill(
			root,
			element("div", { class: "bar" }, this.summary, range),
			this.axis,
			this.list,
		);
		new ResizeObserver(() => root.hidden || this.paint()).observe(this.list);
	}

	seconds(bucket) {
		return (bucket * this.data.bucket_ns) / 1e9;
	}

	update() {
		const { selection } = this.app;
		if (this.event !== selection.event) {
			this.event = selection.event;
			this.lanes = weighLanes(this.data, this.event);
			this.build();
		}
		const thread = chosenIndex(view.thread, this.data.threads) ?? "";
		for (const lane of this.shown) lane.button.setAttribute("aria-pressed", lane.index === thread);
		const [from, to] = selectedBuckets(this.data);
		this.shade(from, Math.min(to, this.data.buckets));
		const share = formatShare(selection.weight, this.lanes[0].weight);
		const whole = selection.weight === this.lanes[0].weight;
		fill(
			this.summary,
			element("b", {}, counted(selection.samples, "sample")),
			element(
				"span",
				{ class: "quiet" },
				whole ? ` of ${this.event.name}` : ` selected, ${share} of ${this.event.name}`,
			),
		);
		this.paint();
	}

	build() {
		// A lone thread's lane would repeat the first.
		this.shown = this.lanes.slice(0, this.lanes.length > 2 ? this.limit : 1);
		const onclick = () => {
			this.limit *= 4;
			this.build();
			this.update();
		};
		const rest = this.lanes.length - this.limit;
		const more =
			rest > 0 &&
			element(
				"button",
				{ type: "button", class: "more", onclick },
				`${counted(rest, "more thread")}`,
			);
		fill(
			this.list,
			this.shown.map((lane) => this.laneRow(lane)),
			more,
		);
		this.painted = null;
	}

	laneRow(lane) {
		const onclick = () => changeView({ thread: view.thread === `${lane.index}` ? "" : lane.index });
		const title = [lane.host, lane.name, lane.tid].filter(Boolean).join(" ");
		lane.button = element(
			"button",
			{ type: "button", title, onclick },
			element("span", { class: "name" }, lane.name),
			element("span", { class: "quiet" }, [lane.host, lane.tid].filter(Boolean).join(" ")),
		);
		lane.canvas = element("canvas");
		const track = element(
			"div",
			{ class: "track", onpointerdown: (event) => this.drag(event) },
			lane.canvas,
		);
		return element("div", { class: "lane" }, lane.button, track);
	}

	shade(from, to) {
		this.root.style.setProperty("--from", `${(100 * from) / this.data.buckets}%`);
		this.root.style.setProperty("--to", `${(100 * to) / this.data.buckets}%`);
		this.root.classList.toggle("narrowed", from > 0 || to < this.data.buckets);
		this.ends[0].value = this.seconds(from);
		this.ends[1].value = this.seconds(to);
	}

	drag(start) {
		if (start.button) return;
		const track = start.currentTarget;
		const { left, width } = track.getBoundingClientRect();
		const bucketAt = (x) =>
			Math.round(Math.max(0, Math.min(1, (x - left) / width)) * this.data.buckets);
		const span = (event) => [start.clientX, event.clientX].map(bucketAt).sort((a, b) => a - b);
		track.setPointerCapture(start.pointerId);
		track.onpointermove = (event) => this.shade(...span(event));
		track.onpointerup = (event) => {
			track.onpointermove = track.onpointerup = null;
			const [from, to] = span(event);
			changeView(
				from < to ? { from: this.seconds(from), to: this.seconds(to) } : { from: "", to: "" },
			);
		};
	}

	paint() {
		const width = this.shown[0].canvas.parentNode.clientWidth;
		const look = `${width} ${themeValue("accent")}`;
		if (this.painted === look) return;
		this.painted = look;
		const step = Math.ceil((NARROWEST_BAR * this.data.buckets) / Math.max(width, 1));
		const [top, ...rest] = this.shown.map((lane) => this.bars(lane, step));
		const tallest = Math.max(...rest.map((bars) => Math.max(...bars)));
		const barWidth = (width * step) / this.data.buckets;
		for (const [index, bars] of [top, ...rest].entries()) {
			const height = index ? LANE_HEIGHT : TOP_LANE_HEIGHT;
			const scale = height / (index ? tallest : Math.max(...top));
			const context = freshContext(this.shown[index].canvas, width, height);
			context.fillStyle = themeValue(index ? "lane" : "accent");
			for (const [at, weight] of bars.entries())
				if (weight)
					context.fillRect(at * barWidth, height, barWidth - 0.6, -Math.max(1, weight * scale));
		}
		this.paintAxis(width);
	}

	bars(lane, step) {
		const { event, bucket, weight } = this.data.cells;
		const bars = new Float64Array(Math.ceil(this.data.buckets / step));
		for (const cell of lane.cells) {
			const last = Math.floor(bucket[cell] / step);
			if (!this.data.events[event[cell]].is_off_cpu) {
				bars[last] += weight[cell];
				continue;
			}
			for (let bar = last; bar >= 0; bar--) {
				const part = blockedWithin(this.data, cell, bar * step, (bar + 1) * step);
				if (!part) break;
				bars[bar] += part;
			}
		}
		return bars;
	}

	paintAxis(width) {
		const duration = this.data.buckets * this.data.bucket_ns;
		const least = (duration * 80) / Math.max(width, 80);
		const power = 10 ** Math.floor(Math.log10(least));
		const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
		const ticks = [];
		for (let time = 0; time < duration * 0.96; time += step)
			ticks.push(
				element(
					"span",
					{ style: { left: `${(time / duration) * width}px` } },
					time ? formatDuration(time) : "0",
				),
			);
		fill(this.axis, ticks);
	}
}
