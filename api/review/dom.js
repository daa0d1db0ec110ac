// Builds elements. A string is always a text node, never markup.

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children. Lists are flattened, and what is absent or false is left out. */
export function show(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) content.append(child);
  element.replaceChildren(content);
  return element;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

function isPresent(value) {
  return value !== undefined && value !== null && value !== false;
}
