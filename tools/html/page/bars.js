// A bar for each node, grouped by location set.
import { offer } from "./choices.js";
import { colour, seriesColour } from "./colours.js";
import { LABEL_GAP } from "./plot.js";
import { highestOf } from "./view.js";
import { absenceWords, amountWords, valueWords } from "./words.js";

/** @import { Plot } from "./plot.js" */
/** @import { View } from "./view.js" */

const BARS_HEIGHT = 170;
const WIDEST_BAR = 72;
const LEAST_SLOT_WITH_GAP = 4;
const GROUP_GAP = 0.6; // of a slot
const LEAST_GROUP_WIDTH = 12;

const GROUPINGS = [
  { key: "host", title: "host" },
  { key: "numa", title: "NUMA domain" },
  { key: "group", title: "the program's sets" },
  { key: "none", title: "nothing" },
];
const ORDERS = [
  { key: "node", title: "node" },
  { key: "value", title: "value" },
];

/**
 * @typedef {{name: string, nodes: number[], mean: Value}} Group
 * @typedef {{node: number, value: Value, group: Group, left: number, width: number, count: number}} Bar
 */

/**
 * @param {Data} data
 * @param {Value[]} values
 * @returns {Group[]}
 */
function chosenGroups(data, values) {
  /** @param {string} key */
  const setsOf = (key) => data.sets.list.filter(({ type }) => type === key);
  const offered = GROUPINGS.filter(({ key }) => key === "none" || setsOf(key).length > 0);
  const sets = setsOf(offer("sets", offered).key);
  const placed = new Set(sets.flatMap(({ nodes }) => nodes));
  const others = [...values.keys()].filter((node) => !placed.has(node));
  const groups = [...sets, { name: sets.length > 0 ? "in none" : "all nodes", nodes: others }]
    .filter(({ nodes }) => nodes.length > 0)
    .map(({ name, nodes }) => {
      const known = nodes.flatMap((node) => values[node] ?? []);
      const mean = known.length > 0 ? known.reduce((a, b) => a + b) / known.length : null;
      return { name, nodes: [...nodes], mean };
    });
  if (offer("order", ORDERS).key === "value") {
    for (const { nodes } of groups) nodes.sort((a, b) => (values[b] ?? -1) - (values[a] ?? -1));
    groups.sort((a, b) => (b.mean ?? -1) - (a.mean ?? -1));
  }
  return groups;
}

/**
 * Where several nodes fall on one pixel, its bar is that of the highest.
 * @param {Box} area
 * @param {Group[]} groups
 * @param {Value[]} values
 */
function layBars(area, groups, values) {
  const gap = area.width / groups.length >= LEAST_GROUP_WIDTH ? GROUP_GAP : 0;
  const members = groups.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const slot = area.width / (members + gap * (groups.length - 1));
  /** @type {Bar[]} */
  const bars = [];
  /** @type {Map<number, number>} */
  const places = new Map();
  let x = area.left;
  const extents = groups.map((group) => {
    const start = x;
    for (const node of group.nodes) {
      const value = values[node] ?? null;
      const left = Math.floor(x);
      const last = bars.at(-1);
      places.set(node, x + slot / 2);
      x += slot;
      if (last?.left !== left) {
        bars.push({ node, value, group, left, width: Math.max(Math.floor(x) - left, 1), count: 1 });
      } else {
        if ((value ?? -1) > (last.value ?? -1)) Object.assign(last, { node, value, group });
        last.count++;
      }
    }
    const extent = { group, left: start, width: x - start };
    x += gap * slot;
    return extent;
  });
  return { bars, extents, places, slot };
}

/**
 * @param {Plot} plot
 * @param {string} text
 * @param {number} width
 * @returns {string} cut at its start, where hosts' names differ least; empty if too little fits
 */
function fitted(plot, text, width) {
  const fewest = 4;
  const letters = [...text];
  for (let kept = letters.length; kept >= Math.min(fewest, letters.length) && kept > 0; kept--) {
    const cut = kept === letters.length ? text : `…${letters.slice(-kept).join("")}`;
    if (plot.pen.measureText(cut).width <= width) return cut;
  }
  return "";
}

/**
 * @param {Plot} plot
 * @param {ReturnType<typeof layBars>["extents"]} extents
 * @param {(value: number) => number} yOf
 */
function markGroups(plot, extents, yOf) {
  const wide = extents.filter(({ width }) => width >= LEAST_GROUP_WIDTH);
  for (const { group, left, width } of wide) {
    plot.labelBelow(fitted(plot, group.name, width), left + width / 2, 1, colour("ink"));
    if (group.mean !== null && group.nodes.length > 1)
      plot.paint({ left, top: Math.round(yOf(group.mean)), width, height: 1 }, colour("ink"));
  }
  return wide.some(({ group }) => group.nodes.length > 1);
}

/**
 * @param {Plot} plot
 * @param {View} view
 */
export function drawBars(plot, view) {
  const { data } = view;
  const figure = offer("bars", data.figures);
  const values = view.nodeValues(figure);
  const groups = chosenGroups(data, values);
  if (values.every((value) => value === null))
    return plot.leaveEmpty(absenceWords(data, figure.domain));

  const area = plot.begin(BARS_HEIGHT, 1);
  const yOf = plot.valueAxis(highestOf(values), figure.unit);
  const { bars, extents, places, slot } = layBars(area, groups, values);
  const inset = slot >= LEAST_SLOT_WITH_GAP ? Math.max(Math.ceil(slot / 10), slot - WIDEST_BAR) : 0;
  const hasNumbers = slot >= plot.pen.measureText(String(data.run.nodes)).width + LABEL_GAP;
  const styles = { absent: plot.hatching(), usual: seriesColour(0), blamed: colour("blame") };
  for (const { node, value, left, width } of bars) {
    const top = value === null ? area.top : Math.min(yOf(value), plot.bottom - 1);
    const style = value === null ? "absent" : view.blamed.has(node) ? "blamed" : "usual";
    const box = { left: left + inset / 2, top, width: width - inset, height: plot.bottom - top };
    plot.paint(box, styles[style]);
    if (hasNumbers) plot.labelBelow(String(node), left + width / 2);
  }
  const hasMeans = markGroups(plot, extents, yOf);
  for (const [node, x] of places) {
    if (node === view.selected)
      plot.outline({ ...area, left: x - slot / 2, width: slot }, colour("accent"));
    if (!hasNumbers && view.blamed.has(node)) plot.labelBelow(`▲ ${node}`, x, 0, styles.blamed);
  }

  plot.describe(
    [],
    [
      figure.meaning,
      view.nodeSpanWords,
      hasMeans ? "A line is its group's mean." : "",
      slot < 1 ? "Where nodes share a pixel, the highest is shown." : "",
      values.includes(null) ? "Hatched nodes were not measured." : "",
      data.sets.some_left_out ? "There are too many sets, and some are left out." : "",
    ],
  );
  plot.end((x) => {
    const bar = bars.find(({ left, width }) => x >= left && x < left + width);
    if (!bar) return null;
    const { node, group, left, width, count } = bar;
    return {
      title: view.nodeTitle(node) + (count > 1 ? `, the highest of ${count}` : ""),
      lines: [
        { name: figure.title, value: valueWords(bar.value, figure.unit) },
        {
          name: `Mean of ${group.name} (${amountWords(group.nodes.length, "node")})`,
          value: valueWords(group.mean, figure.unit),
        },
      ],
      box: { ...area, left, width },
      node,
    };
  });
}
