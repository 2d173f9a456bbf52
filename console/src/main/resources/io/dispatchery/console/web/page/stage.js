// The page of one stage, or of one function.
import { chip, kindOf, legend } from './attempts.js';
import { h } from './dom.js';
import { errorsCard } from './errors.js';
import { findingList, stageFindings } from './findings.js';
import { flameCard } from './flame.js';
import { METRICS, bytes, count, micros, nanos, plural, tally } from './format.js';
import { callCounts, functionStatus } from './functions.js';
import { capital, unit } from './names.js';
import { outputCard } from './output.js';
import { reasonView } from './reasons.js';
import { boxPlot, partitionChart } from './spread.js';
import { stacksCard } from './stacks.js';
import { alarm, card, empty, heading, link, meter, muted, table } from './widgets.js';

const ROWS = 10;
const executorLink = ({ executor }) => link('executor', { id: executor }, executor);

export async function stagePage({ get, parameters, width, entitle }) {
  const scope = { stage: parameters.id };
  const [stage, { errors }, output] =
    await Promise.all([get('stage', { id: parameters.id }), get('errors', scope), outputCard(get, scope, parameters)]);
  entitle(stage.calls ? stage.name : `${stage.name}, stage ${stage.stage}`);
  const size = ['bytesIn', 'recordsIn', 'bytesOut'].find((key) => stage.spread[key]) ?? 'bytesIn';
  const chart = (key, aside) => card(`${METRICS[key].label} by partition`, aside,
    stage.attempts.some((attempt) => attempt.metrics[key])
      ? partitionChart(stage, key, width > 900 ? (width - 50) / 2 : width) : empty('Nothing has been measured.'));
  const longestFirst = d3.sort(stage.attempts, (attempt) => attempt.start - attempt.end);
  const isRunningCall = (attempt) => stage.calls && attempt.status === 'RUNNING';
  const running = longestFirst.filter(isRunningCall).slice(0, ROWS);
  const slowest = longestFirst.filter((attempt) => !isRunningCall(attempt)).slice(0, ROWS);
  const unsuccessful = d3.sort(stage.attempts.filter((attempt) => attempt.reason),
    (attempt) => attempt.status !== 'FAILED', (attempt) => -attempt.end);
  const custom = Object.entries(stage.custom);
  return [
    stage.calls ? functionHeading(stage) : stageHeading(stage),
    findingList(stageFindings(stage)),
    errorsCard(errors, true),
    running.length > 0 && card('Running calls', null, attemptTable(running)),
    stacksCard(stage.stacks),
    flameCard(stage, parameters.frame, width),
    output,
    !stage.calls && h('div', { class: 'pair' },
      chart('runNanos', legend(stage.attempts.filter((attempt) => attempt.metrics.runNanos).map(kindOf))),
      chart(size, muted('The dashed line is the median'))),
    stage.spread.runNanos && card('Spread of successful attempts',
      stage.sampled && muted('Charts and quantiles come from a sample. Maxima and totals are exact.'), spreadTable(stage)),
    unsuccessful.length > 0 && card('Attempts that did not succeed',
      unsuccessful.length > 2 * ROWS && muted(`${2 * ROWS} of them, failures first`),
      failureTable(unsuccessful.slice(0, 2 * ROWS))),
    slowest.length > 0 && card('Slowest attempts', null, attemptTable(slowest)),
    stage.executors.length > 0 && card('By executor', null, executorTable(stage.executors)),
    custom.length > 0 && card("The tasks' own metrics", null,
      table([['Name', ([name]) => name, 'wide'], ['Total', ([, total]) => count(total), 'number']], custom)),
  ];
}

const stageHeading = (stage) =>
  heading([link('jobs', {}, 'Jobs'), ' / ', link('job', { id: stage.job }, `${stage.job}`), ` / stage ${stage.stage}`],
    stage.name, stage.status, [
      meter(stage.done, stage.partitions, stage.status, `${count(stage.done)} / ${plural(stage.partitions, 'partition')}`),
      stage.start && micros(stage.duration),
      stage.kind,
      stage.cores !== 1 && `${stage.cores} cores for each task`,
      ...stage.inputs.slice(0, 8).map((id) => link('stage', { id }, `reads stage ${id}`)),
    ]);

const functionHeading = (stage) =>
  heading([link('jobs', {}, 'Jobs'), ' / function'], stage.name, functionStatus(stage), [
    `Calls: ${tally(callCounts([stage]))}`,
    stage.sums.runNanos && `${nanos(stage.sums.runNanos)} in all`,
  ]);

function spreadTable({ spread, sums, straggler }) {
  const quantile = (title, name) => [title, (key) => METRICS[key].format(spread[key][name]), 'number'];
  return table([
    ['Measure', (key) => METRICS[key].label],
    ['', (key) => boxPlot(key, spread[key], key === 'runNanos' && straggler)],
    quantile('Least', 'min'), quantile('25%', 'p25'), quantile('Median', 'median'),
    quantile('75%', 'p75'), quantile('95%', 'p95'), quantile('Most', 'max'),
    ['Total of all attempts', (key) => (key === 'peakMemoryBytes' ? muted('–') : METRICS[key].format(sums[key])), 'number'],
  ], Object.keys(METRICS).filter((key) => spread[key]));
}

const identity = ([{ stage }]) => [
  [capital(unit(stage)), (attempt) => count(attempt.partition), 'number'],
  ['Attempt', (attempt) => count(attempt.number + 1), 'number'],
  ['Executor', executorLink],
  ['', (attempt) => chip(kindOf(attempt))],
];

const failureTable = (attempts) =>
  table([...identity(attempts), ['Reason', (attempt) => reasonView(attempt.reason), 'wide']], attempts);

const attemptTable = (attempts) => table([
  ...identity(attempts),
  ['Run time', (attempt) => micros(attempt.end - attempt.start), 'number'],
  ...['cpuNanos', 'gcNanos', 'fetchWaitNanos', 'bytesIn', 'recordsIn', 'bytesOut'].map((key) =>
    [METRICS[key].label, (attempt) => METRICS[key].format(attempt.metrics[key] ?? 0), 'number']),
], attempts);

function executorTable(executors) {
  const mean = (executor) => executor.runNanos / executor.succeeded || 0;
  const most = d3.max(executors, mean);
  return table([
    ['Executor', executorLink],
    ['Mean run time', (executor) => meter(mean(executor), most, 'running', nanos(mean(executor)))],
    ['Succeeded', (executor) => count(executor.succeeded), 'number'],
    ['Failures', (executor) => alarm(executor.failed), 'number'],
    ['Total run time', (executor) => nanos(executor.runNanos), 'number'],
    ['Bytes in', (executor) => bytes(executor.bytesIn), 'number'],
  ], d3.sort(executors, (executor) => -mean(executor)).slice(0, 100));
}
