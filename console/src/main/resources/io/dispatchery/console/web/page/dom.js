// Builds and updates elements. Data enters the page only here, as text nodes and attribute values, never as markup.

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const present = (value) => value !== undefined && value !== null && value !== false && value !== '';

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (present(value)) element.setAttribute(name, value);
  }
  // A child that is absent leaves an empty text, so that its siblings stay in their places when it comes or goes.
  for (const child of children.flat(Infinity)) element.append(present(child) ? child : '');
  return element;
}

/** Makes one element like another with the fewest changes, so that selection, focus and scrolling survive a refresh. */
export function patch(element, wanted) {
  const { value } = wanted;
  // Once a fold is on the page, the user opens and closes it.
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (name === 'open' || element.getAttribute(name) === wanted.getAttribute(name)) continue;
    if (wanted.hasAttribute(name)) element.setAttribute(name, wanted.getAttribute(name));
    else element.removeAttribute(name);
  }
  const before = [...element.childNodes];
  const after = [...wanted.childNodes];
  after.forEach((node, i) => {
    const old = before[i];
    if (!old) element.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.nodeType === Node.ELEMENT_NODE) patch(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
  before.slice(after.length).forEach((node) => node.remove());
  if (element.matches('input, select') && element !== document.activeElement) element.value = value;
}
