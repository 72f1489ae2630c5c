// Each node as a point, by two figures.
import { offer } from "./choices.js";
import { colour, seriesColour } from "./colours.js";
import { SQUARE_HEIGHT } from "./matrix.js";
import { valueScale } from "./scales.js";
import { highestOf } from "./view.js";
import { absenceWords, amountWords, valueWords } from "./words.js";

/** @import { Plot } from "./plot.js" */
/** @import { View } from "./view.js" */

const REACH = 16;
const MANY_POINTS = 256;
const PIXELS_A_VALUE = 80;

/**
 * @param {Plot} plot
 * @param {number} highest
 * @param {Figure} figure
 */
function axisAcross(plot, highest, figure) {
  const { area } = plot;
  const { top, ticks } = valueScale(highest, figure.unit, Math.max(area.width / PIXELS_A_VALUE, 1));
  const xOf = (/** @type {number} */ value) => area.left + (value / top) * area.width;
  for (const tick of ticks) {
    plot.paint({ ...area, left: Math.round(xOf(tick)), width: 1 }, colour("rule"));
    plot.labelBelow(valueWords(tick, figure.unit), xOf(tick));
  }
  plot.labelBelow(figure.title, area.left + area.width / 2, 1);
  return xOf;
}

/**
 * @param {Plot} plot
 * @param {View} view
 * @param {{node: number, x: number, y: number}[]} points
 */
function drawPoints(plot, view, points) {
  const { pen } = plot;
  /** @param {{x: number, y: number}} point @param {number} radius @param {string} style */
  const dot = ({ x, y }, radius, style) => {
    pen.fillStyle = style;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  const usual = `${seriesColour(0)}${points.length > MANY_POINTS ? "60" : "b0"}`;
  for (const point of points) dot(point, points.length > MANY_POINTS ? 2 : 4.5, usual);
  for (const point of points) {
    const isSelected = point.node === view.selected;
    if (!isSelected && !view.blamed.has(point.node)) continue;
    const style = colour(view.blamed.has(point.node) ? "blame" : "accent");
    if (isSelected) dot(point, 7.5, colour("ink"));
    dot(point, 5.5, style);
    const side = point.x > plot.area.left + plot.area.width / 2 ? -1 : 1;
    plot.label(
      `node ${point.node}`,
      point.x + 11 * side,
      point.y,
      side < 0 ? "right" : "left",
      style,
    );
  }
}

/**
 * @param {Plot} plot
 * @param {View} view
 */
export function drawScatter(plot, view) {
  const { data } = view;
  const across = offer("x", data.figures);
  const up = offer("y", data.figures);
  const xs = view.nodeValues(across);
  const ys = view.nodeValues(up);
  const known = xs.flatMap((x, node) => {
    const y = ys[node] ?? null;
    return x === null || y === null ? [] : [{ node, x, y }];
  });
  const lacking = xs.some((x) => x !== null) ? up : across;
  if (known.length === 0)
    return plot.leaveEmpty(`${lacking.title}. ${absenceWords(data, lacking.domain)}`);

  plot.begin(SQUARE_HEIGHT, 1);
  const xOf = axisAcross(plot, highestOf(known.map(({ x }) => x)), across);
  const yOf = plot.valueAxis(highestOf(known.map(({ y }) => y)), up.unit);
  const points = known.map(({ node, x, y }) => ({ node, x: xOf(x), y: yOf(y) }));
  drawPoints(plot, view, points);

  const absent = data.run.nodes - known.length;
  plot.describe(
    [],
    [
      view.nodeSpanWords,
      absent > 0 ? `Not measured, and so left out: ${amountWords(absent, "node")}.` : "",
    ],
  );
  plot.end((x, y) => {
    /** @param {{x: number, y: number}} point */
    const distance = (point) => Math.hypot(point.x - x, point.y - y);
    const nearest = points.reduce((best, point) =>
      distance(point) < distance(best) ? point : best,
    );
    if (distance(nearest) > REACH) return null;
    const { node } = nearest;
    return {
      title: view.nodeTitle(node),
      lines: [
        { name: up.title, value: valueWords(ys[node] ?? null, up.unit) },
        { name: across.title, value: valueWords(xs[node] ?? null, across.unit) },
      ],
      box: { left: nearest.x - REACH / 2, top: nearest.y - REACH / 2, width: REACH, height: REACH },
      node,
    };
  });
}
