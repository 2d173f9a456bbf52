// Fits text into a chart, which cannot wrap or clip it as a page does.

const context = document.createElement('canvas').getContext('2d');

/** The sizes and weights of the classes of the same names. */
export const NAME = '600 13px';
export const SMALL = '400 11.5px';

export function widthOf(text, font) {
  context.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return context.measureText(text).width;
}

/** The text, or as much of its start as fits with an ellipsis, or nothing. */
export function fit(text, width, font) {
  if (widthOf(text, font) <= width) return text;
  const lengths = d3.range(1, Math.min(text.length, width));
  const length = d3.bisector((each) => context.measureText(`${text.slice(0, each)}…`).width).right(lengths, width);
  return length < 2 ? '' : `${text.slice(0, length)}…`;
}
