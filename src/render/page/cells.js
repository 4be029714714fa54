// The cells that the tables of functions and of source share.

import { element } from "./dom.js";

/** A share, such as "12.50%", over a bar of that width. */
export function meterCell(share, title) {
	return element("td", { class: "meter", title }, element("i", { style: { width: share } }), share);
}

export function nameCell({ name, kind }) {
	const mark = kind === "inlined" && element("span", { class: "quiet" }, " (inlined)");
	return element(
		"td",
		{ class: "name", title: name },
		element("span", { class: `kind ${kind}` }),
		name,
		mark,
	);
}
