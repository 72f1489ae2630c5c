// A plot over time, on which dragging zooms.
import { choose } from "./choices.js";
import { colour } from "./colours.js";
import { Plot } from "./plot.js";
import { timeTicks } from "./scales.js";
import { WHOLE_RUN, highestOf, zoomTo } from "./view.js";
import { momentWords, spanWords, valueWords } from "./words.js";

/** @import { View } from "./view.js" */

const LEAST_DRAG = 4;
const PIXELS_A_TICK = 90;
const STACK_HEIGHT = 120;

export class TimePlot extends Plot {
  /** @param {string} id */
  constructor(id) {
    super(id);
    /** @type {Span} */
    this.span = { start_ns: 0, end_ns: 1 };
    /**
     * A time, because the picture may move on under the pointer.
     * @type {Value}
     */
    this.pressedAt = null;
    this.hasDragged = false;

    this.canvas.addEventListener("pointerdown", (event) => this.press(event));
    this.canvas.addEventListener("pointerup", (event) => this.release(event));
    this.canvas.addEventListener("pointercancel", () => (this.pressedAt = null));
    this.canvas.addEventListener("dblclick", () => choose(WHOLE_RUN));
  }

  /** @param {number} ns */
  xOf(ns) {
    const { start_ns, end_ns } = this.span;
    return this.area.left + ((ns - start_ns) / (end_ns - start_ns)) * this.area.width;
  }

  /** @param {number} x */
  timeOf(x) {
    const part = Math.min(Math.max((x - this.area.left) / this.area.width, 0), 1);
    return this.span.start_ns + part * (this.span.end_ns - this.span.start_ns);
  }

  /**
   * @param {Span} span
   * @returns {Box}
   */
  boxOf(span) {
    const left = Math.round(this.xOf(span.start_ns));
    return { ...this.area, left, width: Math.round(this.xOf(span.end_ns)) - left };
  }

  /**
   * @param {View} view
   * @param {number} height
   */
  beginOver(view, height) {
    const area = this.begin(height);
    this.span = view.span;
    for (const tick of timeTicks(view.span, Math.max(area.width / PIXELS_A_TICK, 1))) {
      const left = Math.round(this.xOf(tick));
      this.paint({ left, top: this.bottom, width: 1, height: 4 }, colour("hatch"));
      this.labelBelow(momentWords(tick), left);
    }
    return area;
  }

  /**
   * Draws shares on top of each other.
   * @param {View} view
   * @param {StackLayer[]} layers
   * @param {Series} measured null where nothing was
   */
  stack(view, layers, measured) {
    this.beginOver(view, STACK_HEIGHT);
    let sums = view.columns.map(() => 0);
    const stacked = layers.map((layer) => {
      sums = view.inSight(layer.shares).map((share, i) => (sums[i] ?? 0) + (share ?? 0));
      return { ...layer, tops: sums };
    });
    const yOf = this.valueAxis(highestOf(sums), "share");
    const boxes = view.columns.map((column) => this.boxOf(view.spanOf(column)));
    for (const { colour: style, tops } of stacked.reverse()) {
      boxes.forEach(({ left, width }, i) => {
        const top = yOf(tops[i] ?? 0);
        this.paint({ left, top, width: Math.max(width, 1), height: this.bottom - top }, style);
      });
    }
    const hatching = this.hatching();
    view.inSight(measured).forEach((value, i) => {
      if (value === null && boxes[i]) this.paint(boxes[i], hatching);
    });

    this.end((x) => {
      const column = Math.floor(view.placeOf(this.timeOf(x)));
      const lines = stacked.map(({ name, colour: style, shares }) => ({
        name,
        colour: style,
        value: valueWords(shares?.[column] ?? null, "share"),
      }));
      return { title: spanWords(view.spanOf(column)), lines, box: this.boxOf(view.spanOf(column)) };
    });
  }

  // ---- Zooming ----

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.pressedAt = this.timeOf(this.placeOf(event).x);
    this.hasDragged = false;
    this.canvas.setPointerCapture(event.pointerId);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Span | null}
   */
  draggedTo(event) {
    if (this.pressedAt === null) return null;
    const ends = [this.pressedAt, this.timeOf(this.placeOf(event).x)];
    const span = { start_ns: Math.min(...ends), end_ns: Math.max(...ends) };
    return this.boxOf(span).width >= LEAST_DRAG ? span : null;
  }

  /**
   * @override
   * @param {PointerEvent | null} event
   */
  point(event) {
    super.point(event);
    const span = event && this.draggedTo(event);
    if (!span) return;
    this.paint(this.boxOf(span), `${colour("accent")}40`);
    this.outline(this.boxOf(span), colour("accent"));
  }

  /** @param {PointerEvent} event */
  release(event) {
    const span = this.draggedTo(event);
    this.pressedAt = null;
    this.hasDragged = span !== null;
    if (span) choose(zoomTo(span));
  }

  /**
   * @override
   * @param {MouseEvent} event
   */
  click(event) {
    if (!this.hasDragged) super.click(event);
  }
}
