// One section's canvas: its axes, legend and note, and what the pointer does on it.
import { choice, choose } from "./choices.js";
import { colour } from "./colours.js";
import { fill, find } from "./dom.js";
import { valueScale } from "./scales.js";
import { hideTip, showTip } from "./tip.js";
import { valueWords } from "./words.js";

export const LINE_HEIGHT = 14;
export const LABEL_GAP = 6;
const MARGIN = { left: 84, top: 8, right: 20, bottom: 22 };
const HATCH_PERIOD = 6;
const PIXELS_A_STEP = 28;

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  return pen;
}

export class Plot {
  /** @param {string} id of the section */
  constructor(id) {
    this.section = find(`#${id}`, HTMLElement);
    this.canvas = find("canvas", HTMLCanvasElement, this.section);
    this.pen = penOf(this.canvas);
    /** @type {Box} */
    this.area = { left: 0, top: 0, width: 0, height: 0 };
    /** @type {(x: number, y: number) => Tip | null} */
    this.probe = () => null;
    /** @type {PointerEvent | null} */
    this.pointer = null;
    /** The picture without what the pointer adds. */
    this.clean = document.createElement("canvas");

    this.canvas.addEventListener("pointermove", (event) => this.point(event));
    this.canvas.addEventListener("pointerleave", () => this.point(null));
    this.canvas.addEventListener("click", (event) => this.click(event));
  }

  /** @param {string} why */
  leaveEmpty(why) {
    this.canvas.hidden = true;
    this.describe([], [why]);
  }

  /**
   * Clears the canvas, and returns the area within the axes.
   * @param {number} height of that area
   * @param {number} extraLines of labels below it
   */
  begin(height, extraLines = 0) {
    const { canvas, pen } = this;
    const outerHeight = MARGIN.top + height + MARGIN.bottom + extraLines * LINE_HEIGHT;
    canvas.hidden = false;
    canvas.style.height = `${outerHeight}px`;
    canvas.width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
    canvas.height = Math.round(outerHeight * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    const width = Math.max(canvas.clientWidth - MARGIN.left - MARGIN.right, 1);
    this.area = { left: MARGIN.left, top: MARGIN.top, width, height };
    return this.area;
  }

  /** @param {(x: number, y: number) => Tip | null} probe tells what is at a point of the area */
  end(probe) {
    this.probe = probe;
    this.clean.width = this.canvas.width;
    this.clean.height = this.canvas.height;
    penOf(this.clean).drawImage(this.canvas, 0, 0);
    if (this.pointer) this.point(this.pointer);
  }

  /**
   * @param {Node[]} legend
   * @param {string[]} sentences
   */
  describe(legend, sentences) {
    const place = this.section.querySelector(".legend");
    if (place) fill(place, legend);
    const note = new Text(sentences.filter(Boolean).join(" "));
    fill(find(":scope > .note", HTMLElement, this.section), [note]);
  }

  // ---- Drawing ----

  get right() {
    return this.area.left + this.area.width;
  }

  get bottom() {
    return this.area.top + this.area.height;
  }

  /**
   * @param {Box} box
   * @param {string | CanvasPattern} style
   */
  paint({ left, top, width, height }, style) {
    this.pen.fillStyle = style;
    this.pen.fillRect(left, top, width, height);
  }

  /**
   * @param {Box} box
   * @param {string} style
   */
  outline({ left, top, width, height }, style) {
    this.pen.strokeStyle = style;
    this.pen.lineWidth = 1.5;
    this.pen.strokeRect(left, top, width, height);
  }

  /** The look of what was not measured. */
  hatching() {
    const tile = document.createElement("canvas");
    tile.width = tile.height = HATCH_PERIOD;
    const pen = penOf(tile);
    pen.fillStyle = colour("hatch");
    for (let i = 0; i < HATCH_PERIOD; i++) pen.fillRect(i, HATCH_PERIOD - 1 - i, 1, 1);
    return this.pen.createPattern(tile, "repeat") ?? colour("hatch");
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {CanvasTextAlign} align
   * @param {string} style
   */
  label(text, x, y, align, style = colour("faint")) {
    this.pen.fillStyle = style;
    this.pen.textAlign = align;
    this.pen.fillText(text, x, y);
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} line
   * @param {string} [style]
   */
  labelBelow(text, x, line = 0, style) {
    const half = this.pen.measureText(text).width / 2;
    const centre = Math.min(x, this.canvas.clientWidth - half);
    this.label(text, centre, this.bottom + (line + 1) * LINE_HEIGHT, "center", style);
  }

  /**
   * Rules the area from zero up, and gives the y of a value.
   * @param {number} highest
   * @param {Unit} unit
   */
  valueAxis(highest, unit) {
    const { left, width, height } = this.area;
    const { top, ticks } = valueScale(highest, unit, Math.min(height / PIXELS_A_STEP, 6));
    const yOf = (/** @type {number} */ value) => this.bottom - (value / top) * height;
    for (const tick of ticks) {
      this.paint({ left, top: Math.round(yOf(tick)), width, height: 1 }, colour("rule"));
      this.label(valueWords(tick, unit), left - LABEL_GAP, yOf(tick), "right");
    }
    return yOf;
  }

  // ---- The pointer ----

  /** @param {MouseEvent} event */
  placeOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** @param {MouseEvent} event */
  tipAt(event) {
    const { x, y } = this.placeOf(event);
    // Just outside counts as on the edge, where a zero is drawn.
    const nearX = Math.min(Math.max(x, this.area.left), this.right - 1);
    const nearY = Math.min(Math.max(y, this.area.top), this.bottom - 1);
    return Math.hypot(x - nearX, y - nearY) <= LABEL_GAP ? this.probe(nearX, nearY) : null;
  }

  /** @param {PointerEvent | null} event */
  point(event) {
    const { pen, canvas } = this;
    this.pointer = event;
    pen.save();
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(this.clean, 0, 0);
    pen.restore();
    const tip = event && this.tipAt(event);
    if (tip?.box) this.outline(tip.box, colour("ink"));
    if (tip && event) showTip(tip, event);
    else hideTip();
  }

  /** @param {MouseEvent} event */
  click(event) {
    const node = this.tipAt(event)?.node;
    if (node !== undefined) choose({ node: choice("node") === String(node) ? "" : String(node) });
  }
}
