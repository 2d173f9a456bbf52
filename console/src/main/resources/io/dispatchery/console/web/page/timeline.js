// Attempts over time: a row for each executor, and in it a lane for each busy slot.
import { describe, kindOf, legend, paintOrder } from './attempts.js';
import { h, svg } from './dom.js';
import { clock, micros, plural } from './format.js';
import { NAME, SMALL, fit } from './measure.js';
import { capital, stageLabel } from './names.js';
import { here, route } from './navigation.js';
import { brief, headline } from './reasons.js';
import { card, empty, muted } from './widgets.js';

const LEFT = 132;
const RIGHT = 28;
const TOP = 22;
const PADDING = 7;

let drag = null;

/** While the user drags across a timeline, it must stay as it is. */
export const dragging = () => drag !== null;

/** Times count from the origin. */
export function timelineCard(data, origin, width, zoomed) {
  const kinds = [...data.attempts.map(kindOf), data.spans.length > 0 && 'span'];
  return card('Timeline',
    h('div', { class: 'aside' }, legend(kinds),
      zoomed ? h('a', { href: here({ from: null, to: null }) }, 'Reset zoom') : muted('Drag to zoom')),
    data.executors.length ? chart(data, origin, width) : empty('No executor was registered during this time.'));
}

function chart(data, origin, width) {
  const x = d3.scaleLinear([data.from - origin, Math.max(data.to, data.from + 1) - origin], [LEFT, width - RIGHT]);
  const at = (moment) => Math.max(LEFT, Math.min(width - RIGHT, x(moment - origin)));
  const attempts = d3.group(data.attempts, (attempt) => attempt.executor);
  const spans = d3.group(data.spans, (span) => span.executor);
  const executors = [...d3.rollup(data.executors, (same) => same.at(-1), (executor) => executor.executor).values()];
  const lanes = executors.map((executor) => assignLanes(attempts.get(executor.executor) ?? [], executor.cores));
  const laneHeight = Math.max(4, Math.min(22, 360 / d3.sum(lanes)));
  let y = TOP;
  const rows = executors.map((executor, i) => {
    const height = Math.max(28, lanes[i] * laneHeight);
    const row = svg('g', { class: 'row', transform: `translate(0,${y + PADDING})` },
      svg('line', { class: 'rule', x2: width, y1: -PADDING, y2: -PADDING }),
      label(executor, height),
      absences(executor, data, at, height),
      (spans.get(executor.executor) ?? []).map((span) => mark(span, 'span', describeSpan(span), at, 0, height)),
      paintOrder(attempts.get(executor.executor) ?? []).map((attempt) =>
        mark(attempt, kindOf(attempt), describe(attempt), at, (attempt.lane * height) / lanes[i], height / lanes[i])));
    y += height + 2 * PADDING;
    return row;
  });
  const axis = svg('g', { class: 'axis', transform: `translate(0,${TOP})` });
  const ticks = x.ticks(Math.max(2, (width - LEFT) / 130)).filter(Number.isInteger);
  d3.select(axis).call(d3.axisTop(x).tickValues(ticks).tickSize(TOP - y).tickPadding(7).tickFormat(tickFormat(ticks)));
  const zoom = { 'data-from': data.from, 'data-to': data.to, 'data-left': LEFT, 'data-right': width - RIGHT };
  return svg('svg', { class: 'chart timeline', width, height: y, 'aria-label': 'Attempts over time', ...zoom },
    axis, rows, svg('rect', { class: 'selection', y: TOP, height: y - TOP }));
}

const describeSpan = (span) => `${span.stage === undefined ? 'Several stages' : capital(stageLabel(span.stage))}: `
  + `${plural(span.attempts, 'attempt')} in ${micros(span.end - span.start)}`;

/** Close ticks far from the origin take more digits than a duration usually has. */
function tickFormat(ticks) {
  const step = ticks[1] - ticks[0];
  if (!(ticks.at(-1) > 100 * step)) return micros;
  const seconds = d3.format(`,.${d3.precisionFixed(step / 1e6)}f`);
  return (tick) => `${seconds(tick / 1e6)} s`;
}

/** Gives each attempt the first lane that is free, and returns how many there are. Clocks differ, so bars may overlap. */
function assignLanes(attempts, slots) {
  const ends = [];
  for (const attempt of attempts) {
    const free = ends.findIndex((end) => end <= attempt.start);
    attempt.lane = free >= 0 ? free : ends.length < slots ? ends.length : d3.minIndex(ends);
    ends[attempt.lane] = attempt.end;
  }
  return Math.max(ends.length, Math.min(slots, 8));
}

const label = (executor, height) =>
  svg('a', { href: route('executor', { id: executor.executor }) },
    svg('text', { class: 'name', y: height / 2 - 2 }, fit(`Executor ${executor.executor}`, LEFT - 8, NAME)),
    svg('text', { class: 'small', y: height / 2 + 12 }, fit(executor.host, LEFT - 8, SMALL)));

/** Shades the time before an executor came, and after it left. */
function absences(executor, data, at, height) {
  const shade = (from, to, tip) => at(to) > at(from) && svg('rect',
    { class: 'absent', x: at(from), width: at(to) - at(from), y: -PADDING, height: height + 2 * PADDING, 'data-tip': tip });
  const before = shade(data.from, executor.added, `Registered at ${clock(executor.added)}`);
  if (!(executor.removed <= data.to)) return before;
  const left = at(executor.removed);
  const reason = brief(executor.reason, 200);
  return [
    before,
    shade(executor.removed, data.to, `Left at ${clock(executor.removed)}: ${reason}`),
    svg('line', { class: 'departure', x1: left, x2: left, y1: -PADDING, y2: height + PADDING }),
    svg('text', { class: 'small alarm', x: left + 8, y: height / 2 + 4 }, fit(`left: ${headline(reason)}`, at(data.to) - left - 12, NAME)),
  ];
}

function mark(item, kind, tip, at, y, height) {
  const plain = kind === 'ordinary' || kind === 'span';
  const length = at(item.end) - at(item.start);
  return svg('rect', {
    class: `mark ${kind} ${kind === 'straggler' ? item.purpose.toLowerCase() : ''} ${plain && item.stage % 2 ? 'odd' : ''}`,
    x: at(item.start),
    width: Math.max(plain ? 1 : 4, length - (length > 3 ? 1 : 0)),
    y: y + (height > 6 ? 1 : 0),
    height: height - (height > 6 ? 2 : 0.5),
    rx: length > 5 ? 2 : 0,
    'data-tip': tip,
    'data-route': item.stage !== undefined && route('stage', { id: item.stage }),
  });
}

/** Calls back with the period that the user drags across. A click on an attempt opens its stage. */
export function watchDrags(zoomTo) {
  const position = (event) => {
    const { left, right } = drag.chart.dataset;
    return Math.max(left, Math.min(right, d3.pointer(event, drag.chart)[0]));
  };
  addEventListener('pointerdown', (event) => {
    const chart = event.button === 0 && !event.target.closest('a') && event.target.closest('.timeline');
    drag = chart ? { chart, route: event.target.dataset.route } : null;
    if (drag) drag.start = position(event);
  });
  addEventListener('pointermove', (event) => {
    if (!drag) return;
    const [low, high] = d3.extent([drag.start, position(event)]);
    d3.select(drag.chart).select('.selection').attr('x', low).attr('width', high - low);
  });
  addEventListener('pointerup', (event) => {
    if (!drag) return;
    const [low, high] = d3.extent([drag.start, position(event)]);
    const { left, right, from, to } = drag.chart.dataset;
    const moment = d3.scaleLinear([+left, +right], [+from, +to]);
    if (high - low > 5) zoomTo(Math.floor(moment(low)), Math.ceil(moment(high)));
    else if (drag.route) location.hash = drag.route;
    drag = null;
  });
  addEventListener('pointercancel', () => { drag = null; });
}
