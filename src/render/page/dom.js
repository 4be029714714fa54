// Names from a recording reach the document only through here, and so only as text.

/**
 * element("td", { class: "number", onclick: f, style: { width: "5%" } }, "text", child)
 * Attributes and children that are null, undefined or false are left out.
 */
export function element(tag, attributes = {}, ...children) {
	const node = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) {
		if (!isPresent(value)) continue;
		if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
		else if (name === "style") Object.assign(node.style, value);
		else node.setAttribute(name, value);
	}
	return fill(node, ...children);
}

export function fill(node, ...children) {
	node.replaceChildren();
	// A table may have more rows than a call may have arguments.
	for (const child of children.flat(2).filter(isPresent)) node.append(child);
	return node;
}

function isPresent(value) {
	return value !== null && value !== undefined && value !== false;
}

export function byId(id) {
	return document.getElementById(id);
}

/** The value of a custom property of the theme. */
export function themeValue(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Clears a canvas, gives it the screen's density, and returns a context that counts in CSS pixels. */
export function freshContext(canvas, width, height) {
	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	canvas.style.height = `${height}px`;
	const context = canvas.getContext("2d");
	context.scale(devicePixelRatio, devicePixelRatio);
	return context;
}
