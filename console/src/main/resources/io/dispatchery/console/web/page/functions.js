// The calls of task graphs, counted by function.
import { h } from './dom.js';
import { findingList, functionFindings } from './findings.js';
import { bytes, count, nanos, tally } from './format.js';
import { spreadCell } from './spread.js';
import { alarm, badge, card, link, muted, table } from './widgets.js';

const MOST_FEATURES = 4;
const STATUSES = ['RUNNING', 'WAITING', 'FAILED', 'CANCELLED', 'SUCCEEDED'];
const amount = (n) => (n ? count(n) : muted('0'));

export const functionStatus = ({ calls }) => STATUSES.find((status) => calls[status] > 0);

export const callCounts = (functions) =>
  STATUSES.map((status) => [d3.sum(functions, ({ calls }) => calls[status]), status.toLowerCase()]);

export function callsTile(functions) {
  const counts = callCounts(functions.filter((each) => !each.copies));
  return ['Calls', count(d3.sum(counts, ([n]) => n)), tally(counts)];
}

/** A card for each of the few functions whose calls hang, have failed or cannot start. */
export function functionFeatures(get, functions) {
  const troubled = functions.filter((each) => functionFindings(each).length > 0);
  const hung = d3.sort(troubled.filter((each) => each.longestRunning), (each) => each.longestRunning.start);
  const failed = d3.sort(troubled.filter((each) => each.failure), (each) => -each.failure.job);
  const chosen = new Set([...hung.slice(0, MOST_FEATURES / 2), ...failed, ...troubled]);
  return Promise.all([...chosen].slice(0, MOST_FEATURES).map(async (each) => {
    const { errors } = each.failure ? await get('errors', { stage: each.stage }) : {};
    return card([muted('Function: '), link('stage', { id: each.stage }, each.name), badge(functionStatus(each) ?? each.status)],
      null, findingList(functionFindings(each, errors), true));
  }));
}

export const functionsCard = (functions) =>
  functions.length > 0 && card('Functions', muted('A call counts from when its arguments exist'),
    h('div', { class: 'functions' }, table([
      ['Name', (each) => link('stage', { id: each.stage }, each.name), 'wide'],
      ['Waiting', ({ calls }) => amount(calls.WAITING), 'number'],
      ['Running', ({ calls }) => amount(calls.RUNNING), 'number'],
      ['Succeeded', ({ calls }) => amount(calls.SUCCEEDED), 'number'],
      ['Failed', ({ calls }) => alarm(calls.FAILED), 'number'],
      ['Cancelled', ({ calls }) => amount(calls.CANCELLED), 'number'],
      ['Total time', ({ sums }) => nanos(sums.runNanos), 'number'],
      ['Median / longest', (each) => spreadCell('runNanos', each.spread.runNanos, each.straggler)],
      ['Bytes in', ({ sums }) => bytes(sums.bytesIn), 'number'],
      ['Bytes out', ({ sums }) => bytes(sums.bytesOut), 'number'],
      ['Retries', ({ byPurpose }) => amount(byPurpose.RETRY), 'number'],
      ['Recomputed', ({ byPurpose }) => amount(byPurpose.RECOMPUTATION), 'number'],
    ], functions)));
