// What the run was, what is wrong with its logs, and which part of it is in sight.
import { choiceButton } from "./choices.js";
import { element, fill, find, restOf } from "./dom.js";
import { WHOLE_RUN } from "./view.js";
import { amountWords, countWords, momentWords, spanWords, valueWords } from "./words.js";

/** @import { View } from "./view.js" */

/** @param {Data} data */
function levelWords({ domains }) {
  const levels = Object.entries(domains).map(([name, { level }]) => ({ name, level }));
  const level = domains.ops.level;
  if (levels.every((each) => each.level === level)) return level && `level ${level}`;
  return levels.map((each) => `${each.name} ${each.level}`).join(", ");
}

/** @param {Data} data */
function showTitle(data) {
  const { run } = data;
  const program = run.program || "Unknown program";
  document.title = `${program} · Realmscope`;
  fill(find("#program", HTMLElement), [new Text(program)]);
  const facts = [
    amountWords(run.nodes, "node") + (run.hosts ? ` on ${amountWords(run.hosts, "host")}` : ""),
    valueWords(run.end_ns - run.start_ns, "ns"),
    levelWords(data),
    `run ${run.id}`,
  ];
  fill(find("#facts", HTMLElement), [new Text(facts.filter(Boolean).join(" · "))]);
}

/** @param {Data} data */
function showNotices({ run, grid, watch, damage, damage_if_running }) {
  const isRunning = watch?.state === "following" || watch?.state === "stopped";
  const listed = isRunning ? damage_if_running : damage;
  const items = listed.first.map(({ file, text }) =>
    element("li", file ? `${file}: ${text}` : text),
  );
  const sentences = [
    !run.complete && !isRunning && "This run is partial.",
    listed.count > 0 && (run.complete || isRunning) && "Not all is well with the logs.",
    run.nodes_read < run.nodes &&
      `There are logs of ${countWords(run.nodes_read)} of ${amountWords(run.nodes, "node")}.`,
    run.records_lost > 0 && `The profiler dropped ${amountWords(run.records_lost, "record")}.`,
    run.kept_from_ns !== null &&
      `-prof:keep has removed early bins: only from ${momentWords(run.kept_from_ns)} do all nodes have them.`,
    grid.start_ns - run.start_ns > grid.column_ns &&
      `The logs have no bins before ${momentWords(grid.start_ns)}, so the pictures begin there.`,
  ].filter(Boolean);
  const notice = element(
    "div.notice",
    element("strong", sentences.join(" ")),
    items.length > 0 ? element("ul", ...items, ...restOf(listed, "li")) : "",
  );
  fill(find("#notices", HTMLElement), sentences.length > 0 ? [notice] : []);
}

/** @param {View} view */
function showFocus(view) {
  const { isZoomed, selected } = view;
  fill(find("#focus", HTMLElement), [
    element("strong", spanWords(view.span)),
    ...(isZoomed ? [choiceButton(WHOLE_RUN, "Zoom out")] : []),
    ...(selected === null ? [] : [choiceButton({ node: "" }, `node ${selected} ×`)]),
    element("span.note", "Hover for values, drag to zoom in time, click to mark a node."),
  ]);
}

/** @param {Data} data */
function showAbout({ run, version }) {
  const audit = [
    run.started_unix_ms !== null && `Started ${new Date(run.started_unix_ms).toLocaleString()}`,
    run.clock_error_ns === null
      ? "the clocks' error is not known"
      : `clocks within ${valueWords(run.clock_error_ns, "ns")}`,
    `rscope ${version}`,
  ];
  fill(find("#about", HTMLElement), [
    element("p", element("code", run.command ?? "")),
    ...run.meta.first.map(({ key, value }) => element("p", `${key} = ${value}`)),
    ...restOf(run.meta, "p"),
    element("p", audit.filter(Boolean).join(" · ")),
  ]);
}

/** @param {View} view */
export function showSummary(view) {
  showTitle(view.data);
  showNotices(view.data);
  showFocus(view);
  showAbout(view.data);
}
