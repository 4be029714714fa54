// Which functions the page has code for.

import { changeView } from "./view.js";

export function hasSourceText(listing) {
	return listing.lines.length > 0;
}

export function hasCode(listing) {
	return !listing.problem || hasSourceText(listing);
}

export function listingsOf({ listings = [] }, event) {
	return listings.some(hasCode)
		? listings.filter((each) => event.members.includes(each.event))
		: [];
}

/** Whether the tab of source has something on a function. */
export function isListed({ data, selection }, fn) {
	return listingsOf(data, selection.event).some((listing) => listing.fn === fn);
}

export function showSource(fn) {
	changeView({ tab: "source", fn });
}
