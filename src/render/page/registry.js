// The tabs of the page, in the order in which main.js imports them.

export const panels = [];

/**
 * @param {object} panel
 * @param {string} panel.id its name in the URL's fragment
 * @param {string} panel.title
 * @param {(data: object) => boolean} [panel.available] whether the page's data has what it shows
 * @param {boolean} [panel.filtered] whether it follows the event, the timeline and the search
 * @param {boolean} [panel.timeless] whether it follows those but for the timeline
 * @param {(root: HTMLElement, app: object) => (() => void) | undefined} panel.mount fills `root`
 *   when the tab is first shown, from `app.data`. What it returns is called whenever the view changes.
 */
export function registerPanel(panel) {
	panels.push(panel);
}
