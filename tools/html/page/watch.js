// Following a running job. A page from a file may not fetch one, but it may load itself in a hidden
// frame, and that copy posts its data back.
import { fill, find } from "./dom.js";

const FEED_QUERY = "?feed=";
const SHORTEST_POLL_MS = 1000;
const LONGEST_POLL_MS = 5000;

const STATE_WORDS = {
  following: "Live",
  overdue: "No news: is rscope still watching?",
  ended: "The job has ended",
  silent: "The logs have stopped growing",
  stopped: "No longer watching",
};

export const isFeed = parent !== window && location.search.startsWith(FEED_QUERY);

/** @param {string} json */
export function feed(json) {
  parent.postMessage(json, "*"); // a file has no origin to name
}

/**
 * @param {Watch} watch
 * @param {boolean} isOverdue
 */
function showWatch(watch, isOverdue) {
  const state = watch.state === "following" && isOverdue ? "overdue" : watch.state;
  const badge = find("#watch", HTMLElement);
  const time = new Date(watch.written_unix_ms).toLocaleTimeString();
  badge.hidden = false;
  badge.className = state;
  fill(badge, [new Text(`${STATE_WORDS[state]} · as of ${time}`)]);
}

/**
 * @param {string} json that the page came with
 * @param {Watch} watch
 * @param {(data: Data) => void} update
 */
export function follow(json, watch, update) {
  let changedAt = performance.now();
  /** @type {HTMLIFrameElement | null} */
  let frame = null;
  let isLoading = false;

  function poll() {
    showWatch(watch, performance.now() - changedAt > watch.overdue_ms);
    if (watch.state !== "following") return frame?.remove();
    setTimeout(poll, Math.min(Math.max(watch.period_ms / 2, SHORTEST_POLL_MS), LONGEST_POLL_MS));
    if (isLoading) return;
    // A new frame each time, since sending one elsewhere would fill the history.
    frame?.remove();
    frame = document.createElement("iframe");
    frame.hidden = true;
    frame.src = new URL(FEED_QUERY + Date.now(), location.href).href;
    frame.addEventListener("load", () => (isLoading = false));
    isLoading = true;
    document.body.append(frame);
  }

  addEventListener("message", (event) => {
    if (!frame || event.source !== frame.contentWindow || event.data === json) return;
    json = event.data;
    changedAt = performance.now();
    /** @type {Data} */
    const data = JSON.parse(json);
    watch = data.watch ?? { ...watch, state: "stopped" };
    update(data);
    showWatch(watch, false);
  });
  poll();
}
