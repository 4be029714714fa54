// What the panels on memory, cache lines and branches share. Their figures are those of a command,
// whose JSON document the page carries.
import { element, fill } from "./dom.js";
import { formatCount, formatShare } from "./format.js";
import { registerPanel } from "./registry.js";

export const parts = {
	count: (number) => (number === null ? "–" : formatCount(number)),
	percent: (part, whole) => (whole ? formatShare(part, whole) : "–"),
	width: (part, whole) => `${whole ? (100 * part) / whole : 0}%`,
	sum: (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0),
	note: (...text) => element("p", { class: "hw-note" }, text),
	number: (value) => element("td", { class: "hw-number" }, parts.count(value)),
	swatch: (tone) => element("i", { class: `hw-swatch hw-${tone}` }),

	section: (title, note, ...content) =>
		element(
			"section",
			{ class: "hw-section" },
			element("h2", {}, title),
			parts.note(note),
			content,
		),

	/** Each figure is [value, label]. */
	figures: (...figures) =>
		element(
			"dl",
			{ class: "hw-figures" },
			figures.map(([value, label]) =>
				element("div", {}, element("dt", {}, label), element("dd", {}, value)),
			),
		),

	/** A heading that starts with "#" is that of numbers. Each row is a list of cells. */
	table(kind, headings, rows) {
		const heading = (text) =>
			text.startsWith?.("#")
				? element("th", { class: "hw-number" }, text.slice(1))
				: element("th", {}, text);
		return element(
			"div",
			{ class: "hw-scroll" },
			element(
				"table",
				{ class: `hw-table ${kind}` },
				element("thead", {}, element("tr", {}, headings.map(heading))),
				element(
					"tbody",
					{},
					rows.map((cells) => element("tr", {}, cells)),
				),
			),
		);
	},

	/** Each piece is { value, tone, title }. */
	bar: (pieces, whole) =>
		element(
			"span",
			{ class: "hw-bar" },
			pieces.map(({ value, tone, title }) =>
				element("i", { class: `hw-${tone}`, title, style: { width: parts.width(value, whole) } }),
			),
		),

	share: (part, whole, tone) =>
		element(
			"td",
			{ class: "hw-share" },
			element("span", {}, parts.percent(part, whole)),
			parts.bar([{ value: part, tone }], whole),
		),

	/** A long name is cut before the offset into it is. */
	code: (name, object, into = "") =>
		element(
			"td",
			{ class: "hw-code", title: object ? `${name} in ${object}` : name },
			element(
				"div",
				{},
				element("code", {}, name),
				element("span", {}, into),
				element("small", {}, object ?? "[unknown]"),
			),
		),
};

function panelBody(content) {
	return element("div", { class: "hw-panel", tabindex: -1 }, content);
}

/** The document in a member of the page's data, or null. */
export function panelDocument(data, member) {
	return data[member]?.document ? JSON.parse(data[member].document) : null;
}

/** A tab for a member of the data, if `hasContent` finds any in it or it could not be made. */
export function registerCommandPanel({ id, title, command, hasContent, draw }) {
	registerPanel({
		id,
		title,
		available: (data) =>
			id in data && ("problem" in data[id] || hasContent(panelDocument(data, id))),
		mount(root, { data }) {
			const { problem } = data[id];
			fill(
				root,
				panelBody(
					problem
						? parts.section("This panel could not be made", `Because ${problem}.`)
						: [
								draw(panelDocument(data, id), data),
								parts.note(
									"The figures are those of ",
									element("code", {}, `cyclops ${command}`),
									" with the filters that this page was made with. The timeline and the search do not change them.",
								),
							],
				),
			);
		},
	});
}

registerPanel({
	id: "read-once",
	title: "Memory and branches",
	available: (data) => Boolean(data.read_once),
	mount(root) {
		fill(
			root,
			panelBody(
				parts.section(
					"These panels could not be made",
					"The input was a stream, which can be read only once. If it holds memory accesses or branches, " +
						"save it to a file and make the page from that.",
				),
			),
		);
	},
});
