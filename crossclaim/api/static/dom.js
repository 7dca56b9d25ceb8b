// Create DOM elements. A string child always becomes a text node, so report content cannot inject markup.

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, children);
}

// Replace the children of `element` and return it. Nested arrays are flattened; falsy values except 0 are skipped.
export function setChildren(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

// Create an HTML element from hyperscript arguments: `h("p.note", { lang }, "text")`. The attributes are optional.
export function h(selector, ...args) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return populateElement(element, args[0]?.constructor === Object ? args.shift() : {}, args);
}

export const createSvgElement = (tag, attributes, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Return an array of the truthy `parts` with `separator` between them.
export const joinParts = (parts, separator) =>
  parts.filter(Boolean).flatMap((part, index) => (index ? [separator, part] : [part]));

export function downloadFile(filename, mimeType, content) {
  const href = URL.createObjectURL(new Blob([content], { type: mimeType }));
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
