// The data, as seen through the zoom.
import { chosenNumber } from "./choices.js";
import { spanWords } from "./words.js";

/** @type {Choices} */
export const WHOLE_RUN = { from: "", to: "" };

/**
 * @param {Span} span
 * @returns {Choices}
 */
export function zoomTo(span) {
  return { from: String(Math.round(span.start_ns)), to: String(Math.round(span.end_ns)) };
}

/** @param {Value[]} values */
export function highestOf(values) {
  return values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
}

export class View {
  /** @param {Data} data */
  constructor(data) {
    const { grid } = data;
    this.data = data;

    /** @param {Value} ns @param {number} otherwise */
    const place = (ns, otherwise) => (ns === null ? otherwise : this.placeOf(ns));
    const first = Math.max(Math.floor(place(chosenNumber("from"), 0)), 0);
    const end = Math.min(Math.ceil(place(chosenNumber("to"), grid.columns)), grid.columns);
    /** Those in sight: the zoom is widened to whole columns. */
    this.columns = Array.from({ length: first < end ? end - first : grid.columns }, (_, i) =>
      first < end ? first + i : i,
    );
    this.isZoomed = this.columns.length < grid.columns;
    /** @type {Span} */
    this.span = {
      start_ns: this.spanOf(this.columns[0] ?? 0).start_ns,
      end_ns: this.spanOf(this.columns.at(-1) ?? 0).end_ns,
    };

    this.rows = grid.first_nodes.map((node, row) => ({
      first: node,
      count: (grid.first_nodes[row + 1] ?? data.run.nodes) - node,
    }));
    this.isFolded = this.rows.length < data.run.nodes;
    this.blamed = new Set(data.findings.first.map(({ node }) => node));
    const node = chosenNumber("node");
    this.selected = node !== null && node >= 0 && node < data.run.nodes ? Math.floor(node) : null;
  }

  /**
   * In columns from the first.
   * @param {number} ns
   */
  placeOf(ns) {
    return (ns - this.data.grid.start_ns) / this.data.grid.column_ns;
  }

  /**
   * @param {number} column
   * @returns {Span}
   */
  spanOf(column) {
    const { grid } = this.data;
    const start_ns = grid.start_ns + column * grid.column_ns;
    return { start_ns, end_ns: Math.min(start_ns + grid.column_ns, grid.end_ns) };
  }

  /** @param {Series | undefined} series */
  inSight(series) {
    return this.columns.map((column) => series?.[column] ?? null);
  }

  /**
   * Over the columns in sight that were measured.
   * @param {Series | undefined} series
   */
  meanOf(series) {
    let sum = 0;
    let ns = 0;
    for (const column of this.columns) {
      const value = series?.[column] ?? null;
      if (value === null) continue;
      const { start_ns, end_ns } = this.spanOf(column);
      sum += value * (end_ns - start_ns);
      ns += end_ns - start_ns;
    }
    return ns > 0 ? sum / ns : null;
  }

  /** Nodes that share a row have no figures of their own over time. */
  get nodesFollowZoom() {
    return this.isZoomed && !this.isFolded;
  }

  /**
   * @param {Figure} figure
   * @returns {Value[]}
   */
  nodeValues(figure) {
    if (this.nodesFollowZoom) return figure.rows.map((row) => this.meanOf(row));
    return figure.nodes ?? Array(this.data.run.nodes).fill(null);
  }

  /** What those values cover. */
  get nodeSpanWords() {
    return this.nodesFollowZoom ? `From ${spanWords(this.span)}.` : "Over the whole run.";
  }

  /** @param {number} node */
  nodeTitle(node) {
    const host = this.data.sets.list.find((set) => set.type === "host" && set.nodes.includes(node));
    return host ? `node ${node} on ${host.name}` : `node ${node}`;
  }
}
