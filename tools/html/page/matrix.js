// Congestion and traffic from each node to each.
import { offer } from "./choices.js";
import { colour, rampLegend, rampUpTo } from "./colours.js";
import { LABEL_GAP, LINE_HEIGHT } from "./plot.js";
import { highestOf } from "./view.js";
import { absenceWords, nodesWords, valueWords } from "./words.js";

/** @import { Plot } from "./plot.js" */
/** @import { View } from "./view.js" */

export const SQUARE_HEIGHT = 320;
const LEAST_CELL_WITH_GAP = 8;
const NUMBER_WIDTH = 36;

/** @type {{key: Layer, title: string, unit: Unit}[]} */
const LAYERS = [
  { key: "congested_ns", title: "Time congested", unit: "ns" },
  { key: "bytes", title: "Bytes sent", unit: "bytes" },
  { key: "messages", title: "Messages sent", unit: "count" },
];

/**
 * @param {Data} data
 * @param {Layer} layer
 */
export function highestLink(data, layer) {
  return highestOf(data.matrix[layer].map((row) => highestOf(row ?? [])));
}

/**
 * @param {Plot} plot
 * @param {View} view
 */
export function drawMatrix(plot, view) {
  const { data } = view;
  const { block } = data.matrix;
  const layer = offer("matrix", LAYERS);
  const rows = data.matrix[layer.key];
  if (!rows.some(Boolean)) return plot.leaveEmpty(absenceWords(data, "network"));

  const area = plot.begin(SQUARE_HEIGHT, 1);
  const side = rows.length;
  /** @param {number} index @param {number} length */
  const edge = (index, length) => Math.round((index * length) / side);
  const gap = Number(area.height / side >= LEAST_CELL_WITH_GAP);
  /** @param {number} row @param {number} column */
  const cellAt = (row, column) => ({
    left: area.left + edge(column, area.width),
    top: area.top + edge(row, area.height),
    width: edge(column + 1, area.width) - edge(column, area.width) - gap,
    height: edge(row + 1, area.height) - edge(row, area.height) - gap,
  });

  const highest = highestLink(data, layer.key);
  const shadeOf = rampUpTo(highest);
  const hatching = plot.hatching();
  /** @param {number} need @param {number} length */
  const stride = (need, length) => 2 ** Math.max(Math.ceil(Math.log2((need * side) / length)), 0);
  rows.forEach((values, i) => {
    for (let column = 0; column < side; column++)
      plot.paint(cellAt(i, column), values ? shadeOf(values[column] ?? 0) : hatching);
    const { left, top, width, height } = cellAt(i, i);
    const style = colour(block === 1 && view.blamed.has(i) ? "blame" : "faint");
    if (i % stride(LINE_HEIGHT, area.height) === 0)
      plot.label(`from ${i * block}`, area.left - LABEL_GAP, top + height / 2, "right", style);
    if (i % stride(NUMBER_WIDTH, area.width) === 0)
      plot.labelBelow(String(i * block), left + width / 2, 0, style);
  });
  plot.labelBelow("to node", area.left + area.width / 2, 1);
  if (view.selected !== null) {
    const index = Math.floor(view.selected / block);
    const { left, top, width, height } = cellAt(index, index);
    plot.outline({ ...area, left, width }, colour("accent"));
    plot.outline({ ...area, top, height }, colour("accent"));
  }

  plot.describe(rampLegend(highest, layer.unit, rows.includes(null)), [
    "Over the whole run.",
    block > 1 ? `A cell sums the links between two blocks of ${block} nodes.` : "",
    layer.key === "congested_ns" && highest > 0
      ? "A column that stands out is one target, held up from all sides."
      : "",
  ]);
  /** @param {number} index */
  const blockWords = (index) =>
    nodesWords(index * block, Math.min(block, data.run.nodes - index * block));
  plot.end((x, y) => {
    const row = Math.floor(((y - area.top) / area.height) * side);
    const column = Math.floor(((x - area.left) / area.width) * side);
    return {
      title: `${blockWords(row)} to ${blockWords(column)}`,
      lines: LAYERS.map(({ key, title, unit }) => ({
        name: title,
        value: valueWords(data.matrix[key][row]?.[column] ?? null, unit),
      })),
      box: cellAt(row, column),
      node: block === 1 ? column : undefined,
    };
  });
}
