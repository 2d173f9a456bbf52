// A job's stages as a picture, with data flowing from left to right.
import { h, svg } from './dom.js';
import { bytes, count, micros, words } from './format.js';
import { NAME, SMALL, fit, widthOf } from './measure.js';
import { route } from './navigation.js';
import { share } from './widgets.js';

const WIDTH = 264;
const HEIGHT = 70;
const GAP = 76;

export function stageGraph(stages) {
  const nodes = layOut(stages);
  const places = new Map(nodes.map((node) => [node.data.stage, node]));
  const edges = nodes.flatMap((to) =>
    to.data.inputs.map((id) => places.get(id)).filter((from) => from?.left < to.left).map((from) => [from, to]));
  const arches = edges.some(([from, to]) => from.depth - to.depth > 1) ? 26 : 0;
  const width = d3.max(nodes, (node) => node.left) + WIDTH + 2;
  const height = d3.max(nodes, (node) => node.top) + HEIGHT + 2 + arches;
  return h('div', { class: 'scroll padded' },
    svg('svg', { class: 'graph', width, height, viewBox: `-1 ${-1 - arches} ${width} ${height}`, 'aria-label': 'Stage graph' },
      edges.map(([from, to]) => edge(from, to)), nodes.map(box)));
}

/** A tidy tree, in which a stage that several read hangs from the one furthest from the result. */
function layOut(stages) {
  const root = { children: [] };
  const readers = new Map();
  for (const stage of [...stages].reverse()) {
    const parent = readers.get(stage.stage) ?? root;
    const node = { ...stage, children: [], level: (parent.level ?? 0) + 1 };
    parent.children.unshift(node);
    for (const input of stage.inputs) {
      if (!(readers.get(input)?.level >= node.level)) readers.set(input, node);
    }
  }
  const tree = d3.tree().nodeSize([HEIGHT + 18, WIDTH + GAP]).separation(() => 1);
  const nodes = tree(d3.hierarchy(root)).descendants().slice(1);
  const top = d3.min(nodes, (node) => node.x);
  const right = d3.max(nodes, (node) => node.y);
  return nodes.map((node) => Object.assign(node, { left: right - node.y, top: node.x - top }));
}

function edge(from, to) {
  const source = [from.left + WIDTH, from.top + HEIGHT / 2];
  const target = [to.left - 6, to.top + HEIGHT / 2];
  const above = Math.min(from.top, to.top) - 14;
  const path = from.depth - to.depth > 1
    ? d3.line().curve(d3.curveBumpX)([source, [source[0] + GAP, above], [target[0] - GAP + 12, above], target])
    : d3.linkHorizontal()({ source, target });
  const size = from.data.sums.bytesOut;
  return svg('g', { class: 'edge' },
    svg('path', { d: path }),
    svg('path', { class: 'arrow', d: `M${target}m5,0l-7,-4v8z` }),
    size && from.parent === to
      && svg('text', { class: 'small', x: source[0] + 6, y: source[1] + (to.top < from.top ? 16 : -7) }, bytes(size)));
}

function box({ data: stage, left, top }) {
  const [kind, flag = ''] = [
    stage.byStatus.FAILED > 0 && ['alarm', `${count(stage.byStatus.FAILED)} failed`],
    (stage.straggler || stage.longestRunning?.straggler) && ['caution', 'straggler'],
    stage.byPurpose.RECOMPUTATION > 0 && ['again', 'recomputed'],
  ].find(Boolean) ?? [];
  const number = `${stage.stage}  `;
  const progress = `${count(stage.done)} / ${count(stage.partitions)} · `
    + (stage.start ? micros(stage.duration) : words(stage.status));
  const bar = { x: 12, y: 55, height: 5, rx: 2.5 };
  return svg('a', {
    href: route('stage', { id: stage.stage }),
    class: `node ${stage.status.toLowerCase()}`,
    transform: `translate(${left},${top})`,
    'data-tip': `${stage.name}\n${stage.kind}, ${words(stage.status)}`,
  },
  svg('rect', { class: 'frame', width: WIDTH, height: HEIGHT, rx: 8 }),
  svg('text', { class: 'name', x: 12, y: 23 },
    svg('tspan', { class: 'small' }, number), fit(stage.name, WIDTH - 24 - widthOf(number, SMALL), NAME)),
  svg('text', { class: 'small', x: 12, y: 43 }, fit(progress, WIDTH - 24 - widthOf(flag, NAME), SMALL)),
  svg('text', { class: 'small', x: WIDTH - 12, y: 43, 'text-anchor': 'end' }, svg('tspan', { class: kind }, flag)),
  svg('rect', { ...bar, class: 'track', width: WIDTH - 24 }),
  svg('rect', { ...bar, class: 'fill', width: (WIDTH - 24) * share(stage.done, stage.partitions) }));
}
