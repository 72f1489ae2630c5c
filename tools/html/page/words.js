// Figures as the page prints them.

export const ABSENT = "not measured";
export const LEAST_SHARE = 1e-5; // that has figures of its own
export const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const figureFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const countFormat = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  notation: "compact",
});

/**
 * In the first unit that keeps the number under a thousand.
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return `${figureFormat.format(value)} ${units[unit]}`;
}

/** @param {number} ns */
function durationWords(ns) {
  if (ns >= 2 * DAY) return `${figureFormat.format(ns / DAY)} days`;
  if (ns >= 2 * HOUR) return `${figureFormat.format(ns / HOUR)} h`;
  if (ns >= 10 * MINUTE) return `${figureFormat.format(ns / MINUTE)} min`;
  return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} share */
function shareWords(share) {
  const percent = 100 * share;
  if (share > 0 && share < LEAST_SHARE) return "<0.001%";
  return `${figureFormat.format(Number(percent.toPrecision(percent < 1 ? 2 : 3)))}%`;
}

/** @type {Record<Unit, (value: number) => string>} */
const wordsByUnit = {
  share: shareWords,
  count: (count) => countFormat.format(count),
  "count/s": (count) => `${countFormat.format(count)}/s`,
  bytes: (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]),
  "bytes/s": (bytes) => `${wordsByUnit.bytes(bytes)}/s`,
  ns: (ns) => (ns === 0 ? "0 s" : durationWords(ns)),
};

/**
 * @param {Value} value
 * @param {Unit} unit
 */
export function valueWords(value, unit) {
  return value === null ? ABSENT : wordsByUnit[unit](value);
}

/** @param {number} count */
export function countWords(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} singular
 */
export function amountWords(count, singular) {
  return `${countWords(count)} ${singular}${count === 1 ? "" : "s"}`;
}

/**
 * In seconds, or in a long run as "2d 3h 4m 5s", without the parts that are zero.
 * @param {number} ns
 */
export function momentWords(ns) {
  /** @param {number} part */
  const seconds = (part) => Number((part / SECOND).toFixed(3));
  if (ns < 2 * MINUTE) return `${seconds(ns)} s`;
  const parts = {
    d: Math.floor(ns / DAY),
    h: Math.floor((ns % DAY) / HOUR),
    m: Math.floor((ns % HOUR) / MINUTE),
    s: seconds(ns % MINUTE),
  };
  return Object.entries(parts)
    .filter(([, count]) => count > 0)
    .map(([unit, count]) => `${count}${unit}`)
    .join(" ");
}

/** @param {Span} span */
export function spanWords(span) {
  return `${momentWords(span.start_ns)} to ${momentWords(span.end_ns)}`;
}

/**
 * @param {number} first
 * @param {number} count
 */
export function nodesWords(first, count) {
  return count === 1 ? `node ${first}` : `nodes ${first}–${first + count - 1}`;
}

/**
 * Why a picture is empty.
 * @param {Data} data
 * @param {DomainName} name
 */
export function absenceWords(data, name) {
  const domain = data.domains[name];
  if (domain.level === null) return "Not known: what is left of the logs does not say.";
  if (domain.nodes_binned === 0) return `Not measured: run with ${domain.more_with}.`;
  return name === "barrier" && data.barriers.count === 0
    ? "The logs tell of no barrier."
    : "Not measured: the logs hold nothing of this.";
}

/**
 * A sentence if only some nodes have bins.
 * @param {Data} data
 * @param {DomainName} name
 */
export function coverageWords(data, name) {
  const binned = data.domains[name].nodes_binned;
  const all = amountWords(data.run.nodes, "node");
  return binned < data.run.nodes ? `There are bins of ${countWords(binned)} of ${all}.` : "";
}
