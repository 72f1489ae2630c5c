// The values under the pointer.
import { element, fill, find, swatch } from "./dom.js";

const TIP_DISTANCE = 14;

/**
 * @param {Tip} tip
 * @param {{clientX: number, clientY: number}} pointer
 */
export function showTip(tip, { clientX, clientY }) {
  const shown = find("#tip", HTMLElement);
  const lines = tip.lines.map(({ name, value, colour }) =>
    element("div", element("span", colour ? swatch(colour) : "", name), element("b", value)),
  );
  fill(shown, [element("strong", tip.title), ...lines]);
  shown.hidden = false;
  /** @param {number} at @param {number} size @param {number} room */
  const beside = (at, size, room) =>
    at + TIP_DISTANCE + size <= room ? at + TIP_DISTANCE : Math.max(at - TIP_DISTANCE - size, 0);
  const { clientWidth, clientHeight } = document.documentElement;
  shown.style.left = `${beside(clientX, shown.offsetWidth, clientWidth)}px`;
  shown.style.top = `${beside(clientY, shown.offsetHeight, clientHeight)}px`;
}

export function hideTip() {
  find("#tip", HTMLElement).hidden = true;
}
