// The list of executors, and the page of one with its log.
import { h } from './dom.js';
import { findingList } from './findings.js';
import { bytes, clock, count, date, micros, nanos, percent, plural } from './format.js';
import { outputCard } from './output.js';
import { reasonView } from './reasons.js';
import { alarm, badge, card, empty, heading, link, meter, muted, share, table, tiles } from './widgets.js';

/** An executor is silent once it has missed two heartbeats by this much. */
const LATE_MICROS = 3e6;

const status = (executor, { now, heartbeatInterval, status: state }) => {
  if (executor.removed) return 'LEFT';
  if (state === 'ENDED') return 'STOPPED';
  return now - executor.lastHeard > 2 * heartbeatInterval + LATE_MICROS ? 'SILENT' : 'ACTIVE';
};

/** The heap in use, or its peak once the executor is gone. */
function memory(executor, application) {
  const gone = executor.removed || application.status !== 'LIVE';
  const used = gone ? executor.peakMemoryBytes : executor.usedMemoryBytes;
  if (!used) return muted(executor.memoryBytes ? `of ${bytes(executor.memoryBytes)}` : '–');
  return meter(used, executor.memoryBytes, share(used, executor.memoryBytes) > 0.9 ? 'waiting' : 'running',
    [`${bytes(used)} / ${bytes(executor.memoryBytes)}`, gone && muted(' peak')]);
}

export async function executorsPage({ get, application }) {
  const { executors } = await get('executors');
  return card('Executors', null, executors.length === 0 ? empty('No executor has registered.') : table([
    ['Executor', (executor) => [link('executor', { id: executor.executor }, executor.executor),
      h('div', { class: 'muted' }, executor.host)]],
    ['Status', (executor) => [badge(status(executor, application)),
      executor.removed && [muted(` at ${clock(executor.removed)}`), reasonView(executor.reason)]], 'wide'],
    ['Busy slots', (executor) => meter(executor.busySlots, executor.cores, 'running')],
    ['Heap', (executor) => memory(executor, application)],
    ['Succeeded', (executor) => count(executor.succeeded), 'number'],
    ['Failures', (executor) => alarm(executor.failed), 'number'],
    ['Run time', (executor) => nanos(executor.runNanos), 'number'],
    ['', (executor) => executor.log && link('executor', { id: executor.executor }, 'Log')],
  ], d3.sort(executors, (executor) => Boolean(executor.removed))));
}

export async function executorPage({ get, application, parameters, entitle }) {
  const executor = (await get('executors')).executors.findLast((each) => each.executor === parameters.id);
  if (!executor) return empty('There is no such executor, or it is no longer kept.');
  entitle(`Executor ${executor.executor}`);
  const state = status(executor, application);
  const pairs = Object.entries({ ...executor.labels, ...executor.resources });
  return [
    heading([link('executors', {}, 'Executors'), ` / ${executor.executor}`], `Executor ${executor.executor}`, state, [
      executor.host,
      executor.processId > 0 && `process ${executor.processId}`,
      executor.cores > 0 && `registered ${date(executor.added)}`,
      ...pairs.map(([name, value]) => `${name} = ${value}`),
    ]),
    findingList([
      executor.removed && { level: 'warning', title: `It left at ${clock(executor.removed)}`, reason: executor.reason },
      state === 'SILENT' && { level: 'warning', title: `No heartbeat for ${micros(application.now - executor.lastHeard)}` },
    ].filter(Boolean)),
    tiles(
      ['Slots', count(executor.cores), `${count(executor.busySlots)} busy`],
      ['Peak heap', executor.peakMemoryBytes ? bytes(executor.peakMemoryBytes) : '–', `of ${bytes(executor.memoryBytes)}`],
      ['Succeeded', count(executor.succeeded), plural(executor.failed, 'failure')],
      ['Run time', nanos(executor.runNanos), `${percent(share(executor.gcNanos, executor.runNanos))} in garbage collection`]),
    await outputCard(get, { executor: executor.executor }, parameters),
    card('Log', h('code', { class: 'muted' }, executor.log), await log(executor, get)),
  ];
}

async function log(executor, get) {
  if (/^https?:\/\//.test(executor.log)) {
    return empty(h('a', { href: executor.log, target: '_blank', rel: 'noopener noreferrer' }, 'Open the log'));
  }
  try {
    const text = await get('log', { executor: executor.executor });
    return text ? h('div', { class: 'log' }, h('pre', {}, text)) : empty('The log is empty.');
  } catch (refusal) {
    return empty(refusal.message);
  }
}
