// Opens the data, and keeps the tabs, the filters and the theme in step with the view.

import { unpack } from "./data.js";
import { listComparisons, selectDifference } from "./difference.js";
import { byId, element, fill } from "./dom.js";
import { toggleInverted } from "./flame.js";
import "./functions.js";
import "./source.js";
import "./changes.js";
import "./panels.memory.js";
import "./panels.sharing.js";
import "./panels.branches.js";
import { formatShare } from "./format.js";
import { showHeader } from "./header.js";
import { panels } from "./registry.js";
import { linkChildren, listChoices, search, select } from "./selection.js";
import { Timeline } from "./timeline.js";
import { changeView, chosenIndex, view, watchView } from "./view.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const NO_SELECTION = { from: "", to: "", thread: "" };

function isDark() {
	return view.theme ? view.theme === "dark" : prefersDark.matches;
}

function toggleTheme() {
	changeView({ theme: isDark() ? "light" : "dark" }, { passing: true });
}

function stepBack() {
	if (view.search) changeView({ search: "" });
	else changeView(view.zoom ? { zoom: "" } : NO_SELECTION);
}

/** Panels read `data`, `selection` and `found`. */
class App {
	constructor(data) {
		this.data = data;
		this.choices = (data.difference ? listComparisons : listChoices)(data);
		this.tabs = panels
			.filter((panel) => panel.available?.(data) ?? true)
			.map((panel) => this.addTab(panel));
		this.timeline = data.buckets > 1 && new Timeline(byId("timeline"), this);
		byId("main").hidden = !this.tabs.length;
		this.connectControls();
	}

	addTab(panel) {
		const onclick = () => changeView({ tab: panel.id });
		const button = element("button", { type: "button", role: "tab", onclick }, panel.title);
		const root = element("section", {
			role: "tabpanel",
			"aria-label": panel.title,
			"data-panel": panel.id,
		});
		byId("tabs").append(button);
		byId("main").append(root);
		return { panel, button, root };
	}

	connectControls() {
		fill(
			byId("event"),
			this.choices.map((event, value) => element("option", { value }, event.name)),
		);
		byId("event").disabled = this.choices.length < 2;
		byId("event").onchange = (event) => changeView({ event: event.target.value });
		byId("search").oninput = (event) =>
			changeView({ search: event.target.value }, { passing: true });
		byId("reset").onclick = () => changeView({ ...NO_SELECTION, search: "", zoom: "" });
		byId("theme").onclick = toggleTheme;
		prefersDark.onchange = () => this.update();
		addEventListener("keydown", (event) => this.press(event));
	}

	press(event) {
		if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").matches(":popover-open"))
			return;
		if (event.target.matches("input, select")) {
			if (event.key === "Escape") this.focusPanel();
			if (event.key !== "Escape" || event.target !== byId("search")) return;
		}
		const tab = this.tabs[event.key - 1];
		const action = tab
			? () => this.goTo(tab)
			: {
					"/": () => byId("search").select(),
					"?": () => byId("keys").showPopover(),
					Escape: stepBack,
					e: () => changeView({ event: (byId("event").selectedIndex + 1) % this.choices.length }),
					i: !this.data.difference && toggleInverted,
					t: toggleTheme,
				}[event.key];
		if (!action) return;
		event.preventDefault();
		action();
	}

	goTo(tab) {
		changeView({ tab: tab.panel.id });
		this.focusPanel();
	}

	focusPanel() {
		this.tab?.root.querySelector("[tabindex]")?.focus({ preventScroll: true });
	}

	update() {
		document.documentElement.dataset.theme = isDark() ? "dark" : "light";
		byId("theme").textContent = isDark() ? "Light" : "Dark";
		if (!this.tabs.length) return;
		const previous = this.tab;
		const hadFocus = previous?.root.contains(document.activeElement);
		this.tab = this.tabs.find((tab) => tab.panel.id === view.tab) ?? this.tabs[0];
		for (const tab of this.tabs) {
			tab.root.hidden = tab !== this.tab;
			tab.button.setAttribute("aria-selected", tab === this.tab);
		}
		const { panel, root } = this.tab;
		byId("filters").hidden = !panel.filtered;
		byId("timeline").hidden = !(panel.filtered && !panel.timeless && this.timeline);
		if (panel.filtered) this.applyFilters();
		this.tab.update ??= panel.mount(root, this) ?? (() => {});
		this.tab.update();
		if (hadFocus && previous !== this.tab) this.focusPanel();
	}

	applyFilters() {
		const choice = chosenIndex(view.event, this.choices) ?? 0;
		const filters = JSON.stringify([choice, view.from, view.to, view.thread]);
		if (this.filters !== filters)
			this.selection = (this.data.difference ? selectDifference : select)(
				this.data,
				this.choices[choice],
			);
		if (this.filters !== filters || this.pattern !== view.search)
			this.found = search(this.data, this.selection, view.search);
		this.filters = filters;
		this.pattern = view.search;

		const { found, selection } = this;
		byId("event").value = choice;
		if (byId("search").value !== view.search) byId("search").value = view.search;
		byId("search").setAttribute("aria-invalid", Boolean(found?.invalid));
		fill(
			byId("matched"),
			found &&
				(found.invalid ? "Not a regex" : `${formatShare(found.weight, selection.weight)} matched`),
		);
		byId("reset").disabled = !(view.from || view.to || view.thread || view.search || view.zoom);
		if (!byId("timeline").hidden) this.timeline.update();
	}
}

try {
	const data = await unpack(byId("data").textContent);
	linkChildren(data.nodes);
	showHeader(data);
	const app = new App(data);
	watchView(() => app.update());
	app.focusPanel();
	document.body.dataset.state = "drawn";
} catch (error) {
	fill(byId("title"), `This page cannot be shown: ${error.message}`);
	document.body.dataset.state = "failed";
	throw error;
}
