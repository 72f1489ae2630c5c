// A figure by node and time.
import { offer } from "./choices.js";
import { colour, rampLegend, rampUpTo } from "./colours.js";
import { LABEL_GAP, LINE_HEIGHT } from "./plot.js";
import { highestOf } from "./view.js";
import { absenceWords, coverageWords, nodesWords, spanWords, valueWords } from "./words.js";

/** @import { TimePlot } from "./time_plot.js" */
/** @import { View } from "./view.js" */

const HEAT_HEIGHT = 384;
const TALLEST_ROW = 22;
const LEAST_ROW_WITH_GAP = 10;

/**
 * The row of a node that is blamed has room for its label, however many there are.
 * @param {View} view
 */
function layRows(view) {
  const usual = Math.min(Math.max(Math.round(HEAT_HEIGHT / view.rows.length), 1), TALLEST_ROW);
  let offset = 0;
  return view.rows.map((row) => {
    const isBlamed = row.count === 1 && view.blamed.has(row.first);
    const height = isBlamed ? Math.max(usual, LINE_HEIGHT) : usual;
    offset += height;
    return { ...row, isBlamed, height, offset: offset - height, gap: usual >= LEAST_ROW_WITH_GAP };
  });
}

/**
 * @param {TimePlot} plot
 * @param {ReturnType<typeof layRows>} rows
 */
function labelRows(plot, rows) {
  /** @type {number[]} */
  const taken = [];
  const every = 2 ** Math.ceil(Math.log2((LINE_HEIGHT * rows.length) / plot.area.height));
  const block = highestOf(rows.map(({ count }) => count));
  const round = rows.filter(({ first }) => first % (block * Math.max(every, 1)) === 0);
  for (const row of [...rows.filter(({ isBlamed }) => isBlamed), ...round]) {
    const y = plot.area.top + row.offset + row.height / 2;
    if (taken.some((other) => Math.abs(other - y) < LINE_HEIGHT - 2)) continue;
    taken.push(y);
    const style = colour(row.isBlamed ? "blame" : "faint");
    plot.label(`node ${row.first}`, plot.area.left - LABEL_GAP, y, "right", style);
  }
}

/**
 * Where columns are narrower than a pixel, it shows the highest of them.
 * @param {Box[]} boxes
 * @param {Value[]} values
 * @param {(box: Box, value: Value) => void} paint
 */
function eachVisibleCell(boxes, values, paint) {
  /** @type {Value} */
  let held = null;
  boxes.forEach((box, i) => {
    const value = values[i] ?? null;
    if (value !== null) held = Math.max(held ?? 0, value);
    if (box.width === 0) return;
    paint(box, held);
    held = null;
  });
}

/**
 * @param {TimePlot} plot
 * @param {View} view
 */
export function drawHeatMap(plot, view) {
  const { data } = view;
  const figure = offer("heat", data.figures);
  if (!figure.rows.some(Boolean)) return plot.leaveEmpty(absenceWords(data, figure.domain));

  const rows = layRows(view);
  const area = plot.beginOver(
    view,
    rows.reduce((sum, { height }) => sum + height, 0),
  );
  const values = figure.rows.map((row) => view.inSight(row));
  const highest = highestOf(values.map(highestOf));
  const shadeOf = rampUpTo(highest);
  const hatching = plot.hatching();
  const boxes = view.columns.map((column) => plot.boxOf(view.spanOf(column)));
  rows.forEach(({ offset, height, gap }, row) => {
    const strip = { top: area.top + offset, height: height - Number(gap) };
    eachVisibleCell(boxes, values[row] ?? [], (box, value) =>
      plot.paint({ ...box, ...strip }, value === null ? hatching : shadeOf(value)),
    );
  });
  labelRows(plot, rows);
  const selected = rows.findLast(({ first }) => view.selected !== null && first <= view.selected);
  if (selected)
    plot.outline(
      { ...area, top: area.top + selected.offset, height: selected.height },
      colour("accent"),
    );

  plot.describe(
    rampLegend(
      highest,
      figure.unit,
      values.some((row) => row.includes(null)),
    ),
    [
      figure.meaning,
      `A column is ${valueWords(data.grid.column_ns, "ns")}.`,
      view.isFolded ? "A row is the mean of its nodes; one that is blamed has its own." : "",
      coverageWords(data, figure.domain),
    ],
  );
  plot.end((x, y) => {
    const index = rows.findLastIndex(({ offset }) => area.top + offset <= y);
    const row = rows[index];
    if (!row) return null;
    const column = Math.floor(view.placeOf(plot.timeOf(x)));
    const span = view.spanOf(column);
    const lines = [
      { name: figure.title, value: valueWords(figure.rows[index]?.[column] ?? null, figure.unit) },
    ];
    return {
      title: `${nodesWords(row.first, row.count)}, ${spanWords(span)}`,
      lines,
      box: { ...plot.boxOf(span), top: area.top + row.offset, height: row.height },
      node: row.count === 1 ? row.first : undefined,
    };
  });
}
