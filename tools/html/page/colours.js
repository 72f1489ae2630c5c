// The colours of the pictures, which page.css chooses.
import { element } from "./dom.js";
import { ABSENT, valueWords } from "./words.js";

const SHADES = 128;

/** @param {string} name */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} index */
export function seriesColour(index) {
  return colour("series").split(" ")[index] ?? colour("rest");
}

/**
 * Gives the colour of a value from 0 up to `top`. Only zero has the first.
 * @param {number} top
 */
export function rampUpTo(top) {
  const stops = colour("ramp").split(" ");
  /** @param {number} stop @param {number} at */
  const channel = (stop, at) => parseInt(stops[stop]?.slice(at, at + 2) ?? "0", 16);
  const shades = Array.from({ length: SHADES + 1 }, (_, shade) => {
    const place = (shade / SHADES) * (stops.length - 1);
    const below = Math.floor(place);
    const part = place - below;
    const mixed = [1, 3, 5].map((at) =>
      Math.round(channel(below, at) * (1 - part) + channel(below + 1, at) * part),
    );
    return `rgb(${mixed.join(" ")})`;
  });
  return (/** @type {number} */ value) =>
    shades[value > 0 ? Math.ceil(Math.min(value / top, 1) * SHADES) : 0] ?? "";
}

/**
 * @param {number} top
 * @param {Unit} unit
 * @param {boolean} someAbsent
 */
export function rampLegend(top, unit, someAbsent) {
  const ramp = element("span.ramp");
  ramp.style.background = `linear-gradient(to right, ${colour("ramp").replaceAll(" ", ",")})`;
  const scale =
    top > 0
      ? [element("span", "0"), ramp, element("span", valueWords(top, unit))]
      : [element("span", "all zero")];
  return someAbsent ? [...scale, element("span", element("span.swatch.absent"), ABSENT)] : scale;
}
