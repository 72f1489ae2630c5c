// What the reader has chosen. It lives in the address, so it outlasts a reload and can be passed on.
import { element, fill, find } from "./dom.js";

const chosen = () => new URLSearchParams(location.hash.slice(1));

/** @type {Choices} */
let defaults = {};
let afterChoosing = () => {};

/** @param {ChoiceName} name */
export function choice(name) {
  return chosen().get(name) ?? defaults[name] ?? "";
}

/** @param {ChoiceName} name */
export function chosenNumber(name) {
  const number = parseFloat(choice(name));
  return Number.isFinite(number) ? number : null;
}

/** @param {Choices} changes an empty one is taken back */
export function choose(changes) {
  const all = chosen();
  for (const [name, value] of Object.entries(changes)) {
    if (value) all.set(name, value);
    else all.delete(name);
  }
  history.replaceState(null, "", `#${all}`);
  afterChoosing();
}

/**
 * @param {Choices} changes
 * @param {...(Node | string)} label
 */
export function choiceButton(changes, ...label) {
  const button = element("button", ...label);
  button.dataset.choices = JSON.stringify(changes);
  return button;
}

/**
 * Fills the menu of that name, and returns the option that is chosen, or else the first.
 * @template {{key: string, title: string}} Option
 * @param {ChoiceName} name
 * @param {Option[]} options
 */
export function offer(name, options) {
  const option = options.find(({ key }) => key === choice(name)) ?? options[0];
  if (!option) throw new Error(`nothing to offer for ${name}`);
  const menu = find(`select[name=${name}]`, HTMLSelectElement);
  fill(
    menu,
    options.map(({ key, title }) => new Option(title, key)),
  );
  if (menu.value !== option.key) menu.value = option.key;
  return option;
}

/**
 * @param {Choices} unlessChosen
 * @param {() => void} redraw
 */
export function listenForChoices(unlessChosen, redraw) {
  defaults = unlessChosen;
  afterChoosing = redraw;
  addEventListener("hashchange", redraw);
  addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement) choose({ [target.name]: target.value });
  });
  addEventListener("click", ({ target }) => {
    const changes = target instanceof Element && target.closest("button")?.dataset.choices;
    if (changes) choose(JSON.parse(changes));
  });
}
