// For whom the barriers waited, over time and barrier by barrier.
import { colour, seriesColour } from "./colours.js";
import { element, fill, find, restOf, swatch } from "./dom.js";
import { absenceWords, amountWords, countWords, nodesWords, valueWords } from "./words.js";

/** @import { TimePlot } from "./time_plot.js" */
/** @import { View } from "./view.js" */

const MOST_LATE_ROWS = 6;
const LEAST_SHARE_WITH_LABEL = 0.17;

/**
 * The rows that were waited for longest, and then the rest as one.
 * @param {View} view
 * @param {Figure} lead
 * @returns {(StackLayer & {node?: number})[]}
 */
function lateLayers(view, lead) {
  const rows = view.rows
    .map(({ first, count }, row) => {
      const shares = lead.rows[row]?.map((mean) => mean && mean * count) ?? null;
      return { first, count, shares, mean: view.meanOf(shares) ?? 0 };
    })
    .filter(({ mean }) => mean > 0)
    .sort((a, b) => b.mean - a.mean);
  const worst = view.data.findings.first[0]?.node;
  const rest = rows.splice(MOST_LATE_ROWS);
  const layers = rows
    .sort((a, b) => a.first - b.first)
    .map(({ first, count, shares }, i) => ({
      name: nodesWords(first, count),
      colour: count === 1 && first === worst ? colour("blame") : seriesColour(i),
      shares,
      node: count === 1 ? first : undefined,
    }));
  const sums = rest[0]?.shares?.map((known, column) =>
    known === null ? null : rest.reduce((sum, { shares }) => sum + (shares?.[column] ?? 0), 0),
  );
  return sums ? [...layers, { name: "other nodes", colour: colour("rest"), shares: sums }] : layers;
}

/**
 * @param {Barrier} barrier
 * @param {(node: number) => string} colourOf
 */
function arriverShares(barrier, colourOf) {
  if (barrier.arrivers.length === 0) return valueWords(null, "share");
  const parts = barrier.arrivers.map(({ node, times_last, lead_ns, longest_lead_ns }) => {
    const share = times_last / Math.max(barrier.measured, times_last, 1);
    const words = `node ${node}, ${valueWords(share, "share")}`;
    const part = element("span", share >= LEAST_SHARE_WITH_LABEL ? words : "");
    part.title =
      `node ${node} was last ${amountWords(times_last, "time")}, ` +
      `by ${valueWords(lead_ns / Math.max(times_last, 1), "ns")} on average ` +
      `and ${valueWords(longest_lead_ns, "ns")} at most`;
    part.style.width = `${100 * share}%`;
    part.style.background = colourOf(node);
    return part;
  });
  return element("div.shares", ...parts);
}

/**
 * @param {Shortened<Barrier>} barriers
 * @param {(node: number) => string} colourOf
 */
function barrierTable(barriers, colourOf) {
  /** @param {string} tag @param {(Node | string)[]} cells */
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  const heading = row("th", [
    "Barrier",
    "Generations",
    "Mean spread",
    "Longest",
    "Who was last, over the whole run",
  ]);
  const rows = barriers.first.map((barrier) =>
    row("td", [
      barrier.name || (barrier.handle ?? ""),
      barrier.generations === null ? "not known" : countWords(barrier.generations),
      valueWords(barrier.mean_spread_ns, "ns"),
      valueWords(barrier.longest_spread_ns, "ns"),
      arriverShares(barrier, colourOf),
    ]),
  );
  return rows.length > 0 ? [element("table", heading, ...rows), ...restOf(barriers, "p")] : [];
}

/**
 * @param {TimePlot} plot
 * @param {View} view
 */
export function drawLateness(plot, view) {
  const { data } = view;
  const lead = data.figures.find(({ key }) => key === "barrier-lead");
  const layers = lead ? lateLayers(view, lead) : [];
  const colourOf = (/** @type {number} */ node) =>
    layers.find((layer) => layer.node === node)?.colour ?? colour("rest");
  fill(find("#barriers", HTMLElement), barrierTable(data.barriers, colourOf));
  if (!lead?.rows.some(Boolean)) return plot.leaveEmpty(absenceWords(data, "barrier"));

  const legend = layers.map(({ name, colour: style, shares }) =>
    element("span.key", swatch(style), `${name}: ${valueWords(view.meanOf(shares), "share")}`),
  );
  plot.describe(legend, [
    "The share of the time in which a barrier lacked only one node.",
    "Some node is always last: only a finding blames.",
  ]);
  plot.stack(view, layers, lead.rows[0] ?? null);
}
