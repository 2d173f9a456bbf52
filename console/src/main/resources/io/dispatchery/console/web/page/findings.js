// Reads a job's figures, and says in words why it is slow, stuck or failed. The gravest finding comes first.
import { h } from './dom.js';
import { hiddenError, whose } from './errors.js';
import { hotDetail, hotTitle } from './flame.js';
import { bytes, count, firstLine, micros, nanos, percent, plural, shorten, times } from './format.js';
import { capital, isFunction, partitionLabel, stageLabel, unit } from './names.js';
import { brief, quote, reasonView } from './reasons.js';
import { whereabouts } from './stacks.js';
import { fold, link } from './widgets.js';

const SECOND = 1e9;
const LEVELS = ['error', 'warning', 'note', 'fine'];
const named = ({ stage, name }) => (isFunction(stage) ? stageLabel(stage) : `stage ${stage} (${shorten(name, 40)})`);
const toStage = (stage) => link('stage', { id: stage.stage }, stage.calls ? 'Open function' : 'Open stage');
const gravestFirst = (findings) => d3.sort(findings.filter(Boolean), (finding) => LEVELS.indexOf(finding.level));

/** The errors are those that its attempts threw, latest first. */
export function jobFindings(whole, errors = []) {
  // A stage that an earlier job finished cost this one nothing.
  const job = { ...whole, stages: whole.stages.filter((stage) => !(stage.end < whole.start)) };
  const bySlowest = d3.sort(job.stages, (stage) => -(stage.longestRunning ?? stage.straggler)?.metrics.runNanos || 0);
  const findings = gravestFirst([
    outcome(job, errors),
    job.stackTrace && firstError(errors),
    ...bySlowest.map((stage) => longRunner(stage) ?? (!job.reason?.includes('\n\tat ') && cutShort(stage))),
    ...departures(job),
    recomputed(job),
    hotMethod(d3.greatest(job.stages, (stage) => stage.hot?.allSamples)),
    ...bySlowest.flatMap((stage) => [!job.stackTrace && failures(stage), skew(stage), ...overheads(stage)]),
  ]);
  return findings.length ? findings : [allWell(job, whole.stages.length < whole.stageCount)];
}

/** What is grave enough for the first page. The errors are those that the function's attempts threw. */
export const functionFindings = (stage, errors = []) =>
  gravestFirst([failedCalls(stage, errors), longRunner(stage), waitingCalls(stage)]);

export const stageFindings = (stage) =>
  gravestFirst([failedCalls(stage, []), longRunner(stage), waitingCalls(stage), failures(stage), skew(stage), ...overheads(stage)])
    .map((finding) => ({ ...finding, action: null, quotes: [] }));

/** Each quote of a finding is its title, its text, and whether its end matters most. A compact list folds them away. */
export const findingList = (findings, compact) =>
  findings.length > 0 && h('div', { class: 'findings' }, findings.map((finding) =>
    h('div', { class: `finding ${finding.level}` },
      h('div', { class: 'finding-text' },
        h('strong', {}, finding.title),
        finding.text && h('p', {}, finding.text),
        finding.reason && reasonView(finding.reason),
        finding.quotes?.map(([title, text, atEnd]) => text && fold(title, !compact, quote(text, atEnd)))),
      finding.action)));

function outcome({ status, reason, stackTrace }, [last]) {
  if (status === 'FAILED') {
    return {
      level: 'error',
      title: stackTrace ? shorten(firstLine(stackTrace), 200) : 'The job failed',
      reason,
      quotes: [['Stack trace', stackTrace], ['It printed last', stackTrace && last?.attempts.at(-1).lastLines, true]],
    };
  }
  if (status === 'WAITING') return { level: 'warning', title: 'The job is waiting', reason };
  return status === 'CANCELLED' && { level: 'warning', title: 'The job was cancelled', reason };
}

function failedCalls(stage, errors) {
  if (!stage.failure) return null;
  const { job, reason, stackTrace } = stage.failure;
  const last = errors.flatMap((error) => error.attempts).filter((attempt) => attempt.partition === job);
  return {
    level: 'error',
    title: `${plural(stage.calls.FAILED, 'call')} failed${stackTrace && `: ${shorten(firstLine(stackTrace), 200)}`}`,
    reason,
    quotes: [['Stack trace', stackTrace], ['It printed last', d3.greatest(last, (attempt) => attempt.sequence)?.lastLines, true]],
    action: toStage(stage),
  };
}

const waitingCalls = ({ calls, waiting }) =>
  waiting && { level: 'warning', title: `${plural(calls.WAITING, 'call')} cannot start yet`, reason: waiting };

function firstError(errors) {
  const { error, attempt } = hiddenError(errors) ?? {};
  return error && {
    level: 'error',
    title: `The first error was another: ${shorten(firstLine(error.stackTrace), 200)}`,
    text: `It was thrown by ${whose(error, attempt)}, and may be the cause of the later ones.`,
    quotes: [['Stack trace', error.stackTrace], ['It printed last', attempt.lastLines, true]],
  };
}

function longRunner(stage) {
  const attempt = stage.longestRunning;
  const run = attempt?.metrics.runNanos;
  if (!attempt || !(attempt.straggler || run > 3 * SECOND)) return null;
  const stack = stage.stacks.find((each) => each.attempt === attempt.attempt);
  const median = stage.spread.runNanos?.median;
  return {
    level: attempt.straggler ? 'warning' : 'note',
    title: `${capital(partitionLabel(attempt))} of ${named(stage)} has been running for ${nanos(run)}`,
    text: [
      median ? `The median ${unit(stage.stage)} took ${nanos(median)}.`
        : `No ${stage.calls ? 'call' : 'partition of the stage'} has finished yet.`,
      `It is on executor ${attempt.executor}.`,
      surplus(stage, attempt) ?? (run > 3 * SECOND && cause(attempt)),
      stack && whereabouts(stack),
    ].filter(Boolean).join(' '),
    quotes: [['Stack', stack?.frames]],
    action: toStage(stage),
  };
}

/** Says where the longest attempt of a stopped stage was when it was killed. */
function cutShort(stage) {
  const [attempt] = stage.stacks;
  return stage.status === 'STOPPED' && attempt?.status === 'KILLED' && {
    level: 'note',
    title: `Partition ${attempt.partition} of ${named(stage)} was killed after ${micros(attempt.end - attempt.start)}`,
    text: `It was on executor ${attempt.executor}. ${whereabouts(attempt)}`,
    quotes: [['Stack', attempt.frames]],
    action: toStage(stage),
  };
}

function hotMethod(stage) {
  const hot = stage?.hot;
  return hot?.allSamples >= 10 && stage.duration > 2e6 && hot.samples >= 0.3 * hot.allSamples && {
    level: 'note',
    title: `The hot method of ${named(stage)}: ${hotTitle(hot)}`,
    text: hotDetail(hot),
    action: link('stage', { id: stage.stage }, 'Open flame graph'),
  };
}

function skew(stage) {
  const attempt = stage.straggler;
  if (!attempt) return null;
  const run = attempt.metrics.runNanos;
  const median = stage.spread.runNanos.median;
  const input = surplus(stage, attempt);
  return {
    level: 'warning',
    title: `${input ? 'Skew' : 'A straggler'} in ${named(stage)}: `
      + `${partitionLabel(attempt)} took ${times(run / median)} the median`,
    text: `${nanos(run)} against ${nanos(median)}, on executor ${attempt.executor}. `
      + (input ? `${input}${stage.calls ? '' : ' Look for a key that is far more common than the rest.'}` : cause(attempt)),
    action: toStage(stage),
  };
}

/** Says how much more input an attempt had than its siblings, if that is much. */
function surplus(stage, attempt) {
  for (const [key, format] of [['recordsIn', (n) => plural(n, 'record')], ['bytesIn', bytes]]) {
    const amount = attempt.metrics[key];
    const median = stage.spread[key]?.median ?? 0;
    if (stage.spread.runNanos && amount >= Math.max(1000, 3 * median)) {
      return `It read ${format(amount)}, and the median ${unit(stage.stage)} ${format(median)}.`;
    }
  }
  return null;
}

function cause({ metrics }) {
  const part = (key) => Math.min(1, (metrics[key] ?? 0) / metrics.runNanos);
  if (part('fetchWaitNanos') > 0.5) return `It waited for input ${percent(part('fetchWaitNanos'))} of the time.`;
  if (part('gcNanos') > 0.3) return `Garbage collection took ${percent(part('gcNanos'))} of the time.`;
  if (!metrics.cpuNanos) return '';
  return part('cpuNanos') < 0.2
    ? `It used the CPU for only ${percent(part('cpuNanos'))} of the time: it was blocked, asleep or short of a core.`
    : `It used the CPU for ${percent(part('cpuNanos'))} of the time.`;
}

function failures(stage) {
  const last = stage.lastFailure;
  return last && {
    level: 'warning',
    title: `${plural(stage.byStatus.FAILED, 'attempt')} failed in ${named(stage)}`,
    text: `${capital(partitionLabel(last))}, on executor ${last.executor}: ${brief(last.reason ?? '', 400)}`,
    action: toStage(stage),
  };
}

/** One finding for each reason, with the losses of the executors that left for it. */
const departures = (job) => d3.groups(job.departures, (executor) => executor.reason).map(([reason, executors]) => {
  const lost = d3.sum(executors, (executor) => executor.lost);
  const first = d3.least(executors, (executor) => executor.removed);
  const others = executors.length > 1 ? ` and ${plural(executors.length - 1, 'other')}` : '';
  return {
    level: lost > 0 ? 'warning' : 'note',
    title: `Executor ${first.executor}${others} left, ${micros(first.removed - job.start)} into the job: `
      + `${lost > 0 ? plural(lost, 'attempt') : 'no attempt'} lost`,
    reason,
    action: others ? link('executors', {}, 'Open executors') : link('executor', { id: first.executor }, 'Open executor'),
  };
});

function recomputed(job) {
  const outputs = d3.sum(job.stages, (stage) => stage.byPurpose.RECOMPUTATION);
  const readers = d3.sum(job.stages, (stage) => stage.byStatus.INPUT_LOST);
  return outputs + readers > 0 && {
    level: 'warning',
    title: `Lost output: ${plural(outputs, 'partition')} computed again`,
    text: readers > 0 && `${plural(readers, 'attempt')} found an input gone.`,
  };
}

function overheads(stage) {
  const { runNanos, gcNanos, fetchWaitNanos, spilledBytes } = stage.sums;
  const note = (title, text) => ({ level: 'note', title, text, action: toStage(stage) });
  return [
    spilledBytes && note(`${bytes(spilledBytes)} spilled to disk in ${named(stage)}`,
      'More partitions, or a larger executor.memory, would keep it in memory.'),
    runNanos > SECOND && gcNanos > 0.25 * runNanos
      && note(`Garbage collection took ${percent(gcNanos / runNanos)} of the time of ${named(stage)}`,
        'Give executors a larger executor.memory, or hold less in each task.'),
    runNanos > SECOND && fetchWaitNanos > 0.5 * runNanos
      && note(`Waiting for input took ${percent(fetchWaitNanos / runNanos)} of the time of ${named(stage)}`,
        'The network, or the executors that hold the input, are the limit.'),
  ];
}

function allWell(job, partial) {
  const busiest = d3.greatest(job.stages, (stage) => stage.sums.runNanos);
  const total = d3.sum(job.stages, (stage) => stage.sums.runNanos);
  const most = busiest && job.stages.length > 1
    ? ` ${percent(busiest.sums.runNanos / total)} of the task time went to ${named(busiest)}.` : '';
  return {
    level: 'fine',
    title: partial ? 'Nothing stands out in the stages that are shown' : 'Nothing stands out',
    text: `${count(job.done)} of ${plural(job.partitions, 'partition')} done.${most}`,
  };
}
