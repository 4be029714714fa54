// What is being looked at. It lives in the URL's fragment, so a link shows the same.

const NAMES = "tab event from to thread search invert zoom fn sort code theme".split(" ");

/** Each is a string, and empty by default. */
export const view = {};
let listener;

function readFragment() {
	const fragment = new URLSearchParams(location.hash.slice(1));
	for (const name of NAMES) view[name] = fragment.get(name) ?? "";
	listener();
}

export function watchView(onChange) {
	listener = onChange;
	addEventListener("hashchange", readFragment);
	readFragment();
}

/** The Back button undoes a change, unless it is `passing`, as each letter of a search is. */
export function changeView(changes, { passing = false } = {}) {
	for (const [name, value] of Object.entries(changes)) view[name] = String(value);
	const fragment = new URLSearchParams(Object.entries(view).filter(([, value]) => value));
	if (`${fragment}` !== location.hash.slice(1))
		history[passing ? "replaceState" : "pushState"](null, "", `#${fragment}`);
	listener();
}

/** The item that a setting numbers, or undefined. */
export function chosenIndex(setting, items) {
	return /^\d+$/.test(setting) && setting < items.length ? Number(setting) : undefined;
}
