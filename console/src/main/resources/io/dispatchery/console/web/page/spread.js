// How a measure varies across a stage's partitions.
import { describe, kindOf, paintOrder } from './attempts.js';
import { h, svg } from './dom.js';
import { METRICS, count } from './format.js';
import { muted } from './widgets.js';

/** A box from the first to the third quartile, with whiskers to the least and the most, on a scale from zero. */
export function boxPlot(key, spread, straggler) {
  if (!spread) return muted('–');
  const { format } = METRICS[key];
  const x = d3.scaleLinear([0, spread.max], [1, 96]);
  const tip = ['min', 'p25', 'median', 'p75', 'p95', 'max'].map((name) => `${name}: ${format(spread[name])}`).join('\n');
  return svg('svg', { class: `box${straggler ? ' straggler' : ''}`, width: 100, height: 14, 'data-tip': tip },
    svg('line', { x1: x(spread.min), x2: x(spread.max), y1: 7, y2: 7 }),
    svg('rect', { x: x(spread.p25) - 1, width: x(spread.p75) - x(spread.p25) + 3, y: 2, height: 10, rx: 1.5 }),
    svg('circle', { cx: x(spread.max), cy: 7, r: 2.5 }));
}

export const spreadCell = (key, spread, straggler) =>
  h('div', { class: 'meter' }, boxPlot(key, spread, straggler),
    spread && h('span', {}, METRICS[key].format(spread.median), muted(' / '), METRICS[key].format(spread.max)));

/** A bar for each attempt, by partition, with a line at the median. */
export function partitionChart(stage, key, width) {
  const [left, right, top, bottom] = [66, width - 12, 12, 190];
  const { format, label } = METRICS[key];
  const attempts = stage.attempts.filter((attempt) => attempt.metrics[key]);
  const most = d3.max(attempts, (attempt) => attempt.metrics[key]) ?? 1;
  // Byte ticks are round in binary units.
  const unit = key.startsWith('bytes') ? 1024 ** Math.floor(Math.log2(most) / 10) : 1;
  const x = d3.scaleLinear([-0.5, stage.partitions - 0.5], [left, right]);
  const y = d3.scaleLinear([0, most / unit], [bottom, top]).nice(4);
  const bar = Math.max(1, Math.min(36, (x(1) - x(0)) * 0.8));
  const xAxis = svg('g', { class: 'axis', transform: `translate(0,${bottom})` });
  const yAxis = svg('g', { class: 'axis', transform: `translate(${left},0)` });
  d3.select(xAxis).call(
    d3.axisBottom(x).tickValues(x.ticks(Math.min(7, width / 90)).filter(Number.isInteger)).tickSize(0).tickPadding(8).tickFormat(count));
  d3.select(yAxis).call(d3.axisLeft(y).tickValues(y.ticks(4).filter((n) => unit > 1 || Number.isInteger(n)))
    .tickSize(left - right).tickPadding(8).tickFormat((n) => format(n * unit)));
  const median = stage.spread[key] && y(stage.spread[key].median / unit);
  const tallestFirst = d3.sort(attempts, (attempt) => -attempt.metrics[key]);
  return svg('svg', { class: 'chart partitions', width, height: bottom + 26, 'aria-label': `${label} by partition` },
    xAxis, yAxis,
    (bar > 3 ? tallestFirst : paintOrder(tallestFirst)).map((attempt) => {
      const kind = kindOf(attempt);
      const thickness = kind === 'ordinary' ? bar : Math.max(3, bar);
      const height = Math.max(kind === 'ordinary' ? 1 : 3, bottom - y(attempt.metrics[key] / unit));
      return svg('rect', {
        class: `mark ${kind}`, x: x(attempt.partition) - thickness / 2, width: thickness, y: bottom - height, height,
        'data-tip': describe(attempt),
      });
    }),
    median && svg('line', { class: 'median', x1: left, x2: right, y1: median, y2: median }));
}
