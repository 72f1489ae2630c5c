// Making and finding elements. Text only ever enters as text, so a name cannot become markup.

/**
 * @template {Element} Found
 * @param {string} selector
 * @param {new () => Found} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * @param {string} description a tag, and its classes after dots
 * @param {...(Node | string)} children
 */
export function element(description, ...children) {
  const [tag = "span", ...classes] = description.split(".");
  const made = document.createElement(tag);
  if (classes.length > 0) made.className = classes.join(" ");
  made.append(...children);
  return made;
}

/**
 * Children that have not changed stay, with their focus, selection and scrolling.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, i) => {
    if (!old[i]) parent.append(child);
    else if (!old[i].isEqualNode(child)) old[i].replaceWith(child);
  });
  for (const surplus of old.slice(children.length)) surplus.remove();
}

/** @param {string} colour */
export function swatch(colour) {
  const made = element("span.swatch");
  made.style.color = colour;
  return made;
}

/**
 * A note on what a list leaves out, if it does.
 * @param {Shortened<unknown>} list
 * @param {string} tag
 */
export function restOf(list, tag) {
  const rest = list.count - list.first.length;
  const text = `And ${rest.toLocaleString("en")} more, which rscope report --json lists.`;
  return rest > 0 ? [element(`${tag}.note`, text)] : [];
}
