// Places the boxes of a flame graph in rows, and paints those that are in sight.

import { trendOf } from "./difference.js";
import { freshContext, themeValue } from "./dom.js";

export const ROW_HEIGHT = 20;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 30;
const MUTED = ["command", "unmatched", "steady"];
const KINDS = [
	"program",
	"library",
	"kernel",
	"inlined",
	"off-cpu",
	"command",
	"match",
	"unmatched",
	"grew",
	"shrank",
	"steady",
];

// Children too narrow to tell apart share one place, which has no box: a gap would read as self.
function placeChildren({ box, x: start }, scale, row) {
	let x = start;
	let crowd = 0;
	for (const child of box.children) {
		const width = child.weight * scale;
		if (width < NARROWEST_BOX) {
			crowd += width;
			continue;
		}
		row.push({ box: child, x, width });
		x += width;
	}
	if (crowd >= NARROWEST_BOX) row.push({ x, width: crowd });
}

/** Rows of { box, x, width }: the zoomed box and its ancestors fill the width. */
export function layOut(zoomed, width) {
	const rows = [];
	for (let box = zoomed; box; box = box.parent) rows[box.depth] = [{ box, x: 0, width }];
	for (;;) {
		const row = [];
		for (const place of rows.at(-1))
			if (place.box) placeChildren(place, width / zoomed.weight, row);
		if (!row.length) return rows;
		rows.push(row);
	}
}

// A C++ name is mostly its templates' arguments, which push what matters out of the box.
function withoutTemplates(name) {
	if (!name.includes("::") || name[0] === "<" || name.includes("operator")) return name;
	let depth = 0;
	return name.replace(/[<>]|[^<>]+/g, (piece) => {
		if (piece === "<") return depth++ ? "" : piece;
		if (piece === ">" && depth) depth--;
		return depth ? "" : piece;
	});
}

// Neighbours differ a little, and a function has the same shade everywhere.
function shadeOf(name) {
	let hash = 0;
	for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
	return hash / 1009 - 0.5;
}

function readPalette() {
	const hsl = Object.fromEntries(
		KINDS.map((kind) => [kind, themeValue(kind).split(" ").map(Number.parseFloat)]),
	);
	return (kind, shade, paleness = 0) => {
		const [hue, saturation, lightness] = hsl[kind];
		return `hsl(${hue + shade * 9} ${saturation}% ${lightness + shade * 7 + paleness * 17}%)`;
	};
}

// From 1 for a share that hardly moved to 0 for one that doubled or halved.
function palenessOf({ before, after }) {
	return Math.max(0, 1 - Math.abs(Math.log2(after / before)));
}

function kindOf(box, fn, matches, changed) {
	if (matches) return matches[box.fn] ? "match" : "unmatched";
	if (changed) return trendOf(changed);
	return box.off === box.weight && fn.kind !== "command" ? "off-cpu" : fn.kind;
}

function fitted(context, text, room) {
	const width = context.measureText(text).width;
	if (width <= room) return text;
	let length = Math.floor((text.length * room) / width);
	while (length && context.measureText(`${text.slice(0, length)}…`).width > room) length--;
	return `${text.slice(0, length)}…`;
}

/** Paints the rows that show between `top` and `top + height`. */
export function paintFlames(
	canvas,
	{ rows, functions, matches, change, zoomed, current, top, width, height },
) {
	const context = freshContext(canvas, width, height);
	const colour = readPalette();
	const [inkOnColour, ink] = [themeValue("flame-ink"), themeValue("ink")];
	context.font = `12px ${themeValue("sans")}`;
	context.textBaseline = "middle";
	context.lineWidth = 2;
	context.strokeStyle = ink;

	const paintBox = ({ box, x, width: full }, y) => {
		const fn = functions[box.fn];
		const changed = !matches && change?.(box.node);
		const kind = kindOf(box, fn, matches, changed);
		const inner = full > 3 ? full - 1 : full - 0.3;
		fn.shade ??= shadeOf(fn.name);
		context.globalAlpha = box.depth < zoomed.depth ? 0.5 : 1;
		context.fillStyle =
			changed && kind !== "steady" ? colour(kind, 0, palenessOf(changed)) : colour(kind, fn.shade);
		context.beginPath();
		context.roundRect(x, y, inner, ROW_HEIGHT - 1, full > 6 ? 3 : 0);
		context.fill();
		if (!matches && box.off && kind !== "off-cpu") {
			context.fillStyle = colour("off-cpu", -1);
			context.fillRect(x, y + ROW_HEIGHT - 4, (inner * box.off) / box.weight, 3);
		}
		if (box === current) context.strokeRect(x + 1, y + 1, inner - 2, ROW_HEIGHT - 3);
		if (full < NARROWEST_LABEL) return;
		context.fillStyle = MUTED.includes(kind) ? ink : inkOnColour;
		context.fillText(
			fitted(context, withoutTemplates(fn.name), full - 9),
			x + 5,
			y + ROW_HEIGHT / 2,
		);
	};

	const paintCrowd = ({ x, width: full }, y) => {
		context.globalAlpha = 1;
		context.fillStyle = colour("unmatched", -1);
		for (let at = 0; at + 1 <= full; at += 2) context.fillRect(x + at, y, 1, ROW_HEIGHT - 1);
	};

	const end = Math.min(rows.length, (top + height) / ROW_HEIGHT);
	for (let depth = Math.floor(top / ROW_HEIGHT); depth < end; depth++)
		for (const place of rows[depth])
			(place.box ? paintBox : paintCrowd)(place, depth * ROW_HEIGHT - top);
}
