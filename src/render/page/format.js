// Figures as text, the same in every locale.

const grouped = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", {
	notation: "compact",
	maximumSignificantDigits: 4,
});

export function formatCount(count) {
	return grouped.format(count);
}

export function counted(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatShare(part, whole) {
	return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

export function formatDuration(nanoseconds) {
	const units = [
		[1e9, "s"],
		[1e6, "ms"],
		[1e3, "µs"],
	];
	const [size, unit] = units.find(([least]) => nanoseconds >= least) ?? [1, "ns"];
	return `${formatCount(Number((nanoseconds / size).toPrecision(4)))} ${unit}`;
}

export function formatWeight(weight, event) {
	return event.is_time ? formatDuration(weight) : compact.format(weight);
}

export function formatPoints(points) {
	return `${points <= -0.005 ? "-" : "+"}${Math.abs(points).toFixed(2)}`;
}
