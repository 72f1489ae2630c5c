// Where the ticks of an axis go.
import { DAY, HOUR, LEAST_SHARE, MINUTE, SECOND } from "./words.js";

/**
 * The least of 1, 2, 5, 10 and so on that is no less.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least * (1 - 1e-9)) ?? 10);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 */
function multiplesWithin(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * From zero to a round value that is no less than `highest`.
 * @param {number} highest
 * @param {Unit} unit
 * @param {number} mostSteps
 */
export function valueScale(highest, unit, mostSteps) {
  const reach = highest > 0 ? highest : 1;
  const isBytes = unit.startsWith("bytes") && reach >= 1;
  const base = isBytes ? 1024 ** Math.floor(Math.log2(reach) / 10) : 1;
  const leastStep = unit === "share" ? LEAST_SHARE : 0;
  const step = Math.max(base * roundStep(reach / base / mostSteps), leastStep);
  // Values are rounded, and 100.1% needs no new step.
  const steps = Math.max(Math.ceil(reach / step - 0.01), 1);
  return { top: steps * step, ticks: Array.from({ length: steps + 1 }, (_, i) => i * step) };
}

/**
 * @param {Span} span
 * @param {number} mostSteps
 */
export function timeTicks(span, mostSteps) {
  const least = (span.end_ns - span.start_ns) / mostSteps;
  const clockSteps = [
    ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
    ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ];
  const step =
    least < SECOND
      ? roundStep(least)
      : (clockSteps.find((each) => each >= least) ?? DAY * roundStep(Math.max(least / DAY, 1)));
  return multiplesWithin(span.start_ns, span.end_ns, step);
}
