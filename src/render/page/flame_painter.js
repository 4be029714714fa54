import { freshContext, themeValue } from "./dom.js";

export const ROW_HEIGHT = 20;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 30;
const KINDS = [
	"program",
	"library",
	"kernel",
	"inlined",
	"off-cpu",
	"command",
	"match",
	"unmatched",
];

/** Rows of { box, x, width }: the zoomed box and its ancestors fill the width. */
export function layOut(zoomed, width) {
	const rows = [];
	for (let box = zoomed; box; box = box.parent) rows[box.depth] = [{ box, x: 0, width }];
	const scale = width / zoomed.weight;
	for (let row = rows.at(-1); row.length; ) {
		const next = [];
		for (let { box, x } of row)
			for (const child of box.children) {
				if (child.weight * scale < NARROWEST_BOX) break;
				next.push({ box: child, x, width: child.weight * scale });
				x += child.weight * scale;
			}
		if (next.length) rows.push(next);
		row = next;
	}
	return rows;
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
	return (kind, shade) => {
		const [hue, saturation, lightness] = hsl[kind];
		return `hsl(${hue + shade * 16} ${saturation}% ${lightness + shade * 7}%)`;
	};
}

function kindOf(box, fn, matches) {
	if (matches) return matches[box.fn] ? "match" : "unmatched";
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
	{ rows, functions, matches, zoomed, current, top, width, height },
) {
	const context = freshContext(canvas, width, height);
	const colour = readPalette();
	const [ink, outline] = [themeValue("flame-ink"), themeValue("ink")];
	context.font = `12px ${themeValue("sans")}`;
	context.textBaseline = "middle";
	context.lineWidth = 2;
	context.strokeStyle = outline;

	const paintBox = ({ box, x, width: full }, y) => {
		const fn = functions[box.fn];
		const inner = full > 3 ? full - 1 : full - 0.3;
		fn.shade ??= shadeOf(fn.name);
		context.globalAlpha = box.depth < zoomed.depth ? 0.5 : 1;
		context.fillStyle = colour(kindOf(box, fn, matches), fn.shade);
		context.beginPath();
		context.roundRect(x, y, inner, ROW_HEIGHT - 1, full > 6 ? 3 : 0);
		context.fill();
		if (box.off && box.off < box.weight) {
			context.fillStyle = colour("off-cpu", -1);
			context.fillRect(x, y + ROW_HEIGHT - 4, (inner * box.off) / box.weight, 3);
		}
		if (box === current) context.strokeRect(x + 1, y + 1, inner - 2, ROW_HEIGHT - 3);
		if (full < NARROWEST_LABEL) return;
		context.fillStyle = ink;
		context.fillText(fitted(context, fn.name, full - 9), x + 5, y + ROW_HEIGHT / 2);
	};

	const end = Math.min(rows.length, (top + height) / ROW_HEIGHT);
	for (let depth = Math.floor(top / ROW_HEIGHT); depth < end; depth++)
		for (const place of rows[depth]) paintBox(place, depth * ROW_HEIGHT - top);
}
