// A stage's sampled stacks as a flame graph: each call lies below its caller, as wide as its share of the samples.
import { h, svg } from './dom.js';
import { count, percent, plural, shortName } from './format.js';
import { SMALL, fit } from './measure.js';
import { go, here } from './navigation.js';
import { card, muted } from './widgets.js';

const ROW = 21;
const NARROWEST = 1.5;

export const hotTitle = (hot) => `${percent(hot.samples / hot.allSamples)} of the samples are in ${shortName(hot.method)}`;

export const hotDetail = (hot) => hot.callSamples >= 0.2 * hot.samples
  && `${percent(hot.callSamples / hot.samples)} of those are in its calls of ${shortName(hot.call)}.`;

export function flameCard({ profile, hot }, zoom, width) {
  if (!hot) return null;
  const root = d3.stratify().id((frame) => frame.frame).parentId((frame) => frame.caller)(profile)
    .sort((a, b) => d3.ascending(a.data.method, b.data.method));
  const top = root.find((node) => node.id === zoom) ?? root;
  const boxes = layOut(top, width);
  return card('Flame graph',
    h('div', { class: 'aside' },
      h('span', { class: 'chip hot' }, 'hot method'), h('span', { class: 'chip own' }, 'your code'),
      h('span', { class: 'chip platform' }, 'JDK and Dispatchery'),
      top === root ? muted('Click to zoom') : h('a', { href: here({ frame: null }) }, 'Reset zoom')),
    h('p', { class: 'lead' }, h('strong', {}, `${hotTitle(hot)}. `), hotDetail(hot)),
    svg('svg', { class: 'chart flame', width, height: (d3.max(boxes, (each) => each.row) + 1) * ROW, 'aria-label': 'Flame graph' },
      boxes.map((each) => box(each, top, hot))),
    h('p', { class: 'footnote' }, `${plural(hot.allSamples, 'sample')} of attempts, whether they ran or waited. `
      + "The hot method's share leaves out the other methods of yours that it calls. "
      + 'On the keyboard, the arrows move, Enter zooms and Escape resets.'));
}

/** A call that only leads to the user's code, and takes no time of its own, gets no row. */
const isPlumbing = (node) => node.parent && node.children?.[0].data.samples === node.data.samples
  && !node.ancestors().some((each) => each.data.own);

/** The callers of the top frame take the whole width, as it does. */
function layOut(top, width) {
  const boxes = top.ancestors().slice(1).reverse().filter((node) => !isPlumbing(node))
    .map((node, row) => ({ node, row, x: 0, width }));
  const scale = width / top.data.samples;
  const place = (node, x, row) => {
    if (node.data.samples * scale < NARROWEST) return;
    const shown = node === top || !isPlumbing(node);
    if (shown) boxes.push({ node, row, x, width: node.data.samples * scale });
    let next = x;
    for (const child of node.children ?? []) {
      place(child, next, shown ? row + 1 : row);
      next += child.data.samples * scale;
    }
  };
  place(top, 0, boxes.length);
  return boxes;
}

function box({ node, row, x, width }, top, hot) {
  const { method = 'All samples', samples, own } = node.data;
  const self = samples - d3.sum(node.children ?? [], (child) => child.data.samples);
  const share = percent(samples / hot.allSamples);
  const tip = `${method}\n${plural(samples, 'sample')}, ${share} of all; ${count(self)} in the method itself`;
  const kind = method === hot.method ? 'hot' : own ? 'own' : 'platform';
  return svg('a', {
    id: `frame-${node.id}`,
    href: here({ frame: node.parent && node.id }),
    class: node.depth < top.depth ? `${kind} caller` : kind,
    tabindex: node === top ? 0 : -1,
    'aria-label': tip,
    'data-tip': tip,
    'data-row': row,
  },
  svg('rect', { x, y: row * ROW, width: Math.max(1, width - 1), height: ROW - 1, rx: 2 }),
  width > 30 && svg('text', { x: x + 5, y: row * ROW + 14 }, fit(`${shortName(method)}  ${share}`, width - 10, SMALL)));
}

/** The frames are in the order of a walk from the top: each comes after its caller, and before its right neighbour. */
export function watchFlameKeys() {
  addEventListener('keydown', (event) => {
    if (!event.target.matches('.flame a') || event.altKey || event.ctrlKey || event.metaKey) return;
    const frames = [...event.target.parentNode.children];
    const index = frames.indexOf(event.target);
    const below = (rows) => (frame) => frame.dataset.row - event.target.dataset.row === rows;
    const targets = {
      ArrowUp: frames.slice(0, index).findLast(below(-1)),
      ArrowDown: frames.slice(index + 1, index + 2).find(below(1)),
      ArrowLeft: frames.slice(0, index).findLast(below(0)),
      ArrowRight: frames.slice(index + 1).find(below(0)),
    };
    if (event.key === 'Escape') go({ frame: null });
    if (event.key in targets) event.preventDefault();
    targets[event.key]?.focus();
  });
}
