// The time of all workers by kind, over time.
import { choice, choiceButton } from "./choices.js";
import { colour, seriesColour } from "./colours.js";
import { swatch } from "./dom.js";
import { absenceWords, coverageWords, valueWords } from "./words.js";

/** @import { TimePlot } from "./time_plot.js" */
/** @import { View } from "./view.js" */

/** No name holds one. */
const BETWEEN_NAMES = "\n";

/**
 * A kind keeps its colour when it changes places in a running job.
 * @type {string[]}
 */
let kindsByColour = [];

/** @param {string[]} kinds */
function assignColours(kinds) {
  kindsByColour = kindsByColour.map((kind) => (kinds.includes(kind) ? kind : ""));
  for (const kind of kinds.filter((each) => !kindsByColour.includes(each))) {
    const free = kindsByColour.indexOf("");
    kindsByColour[free < 0 ? kindsByColour.length : free] = kind;
  }
}

/** @param {Band} band */
const bandName = ({ name, item }) => (item === null ? name : `${item} › ${name}`);
/** @param {Band} band */
const bandKey = (band) => `${band.sort}:${bandName(band)}`;

/** @param {Band} band */
function bandColour(band) {
  if (band.sort === "kind") return seriesColour(kindsByColour.indexOf(bandKey(band)));
  return colour(band.sort === "rest" ? "rest" : band.name);
}

/**
 * @param {TimePlot} plot
 * @param {View} view
 */
export function drawWorkerTime(plot, view) {
  const { data } = view;
  if (data.bands.length === 0) return plot.leaveEmpty(absenceWords(data, "bgwork"));

  assignColours(data.bands.filter(({ sort }) => sort === "kind").map(bandKey));
  const toggled = choice("toggled").split(BETWEEN_NAMES).filter(Boolean);
  const layers = data.bands.map((band) => {
    const key = bandKey(band);
    const isToggled = toggled.includes(key);
    return {
      name: bandName(band),
      colour: bandColour(band),
      shares: band.shares,
      isShown: (band.sort === "state") === isToggled,
      afterClick: isToggled ? toggled.filter((other) => other !== key) : [...toggled, key],
    };
  });
  const legend = layers.map((layer) => {
    const button = choiceButton(
      { toggled: layer.afterClick.join(BETWEEN_NAMES) },
      swatch(layer.colour),
      `${layer.name} ${valueWords(view.meanOf(layer.shares), "share")}`,
    );
    button.ariaPressed = String(layer.isShown);
    return button;
  });
  plot.describe(legend, [
    "Shares of all background workers' time. Click a name to show or hide it.",
    coverageWords(data, "bgwork"),
  ]);
  plot.stack(
    view,
    layers.filter(({ isShown }) => isShown),
    data.bands[0]?.shares ?? null,
  );
}
