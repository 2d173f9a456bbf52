// How an attempt is coloured and described, alike in every chart.
import { h } from './dom.js';
import { METRICS, words } from './format.js';
import { capital, partitionLabel, stageLabel } from './names.js';
import { brief } from './reasons.js';

const KINDS = {
  ordinary: 'succeeded',
  running: 'running',
  straggler: 'straggler',
  failed: 'failed',
  retry: 'retry',
  recomputation: 'recomputed',
  speculation: 'speculative',
  lost: 'executor or input lost',
  killed: 'killed',
  span: 'many attempts',
};

export function kindOf(attempt) {
  if (attempt.status === 'FAILED') return 'failed';
  if (attempt.status === 'KILLED') return 'killed';
  if (attempt.status.endsWith('_LOST')) return 'lost';
  if (attempt.straggler) return 'straggler';
  if (attempt.purpose !== 'FIRST') return attempt.purpose.toLowerCase();
  return attempt.status === 'RUNNING' ? 'running' : 'ordinary';
}

/** Ordinary attempts first, so that the others are painted over them. */
export const paintOrder = (attempts) => d3.sort(attempts, (attempt) => kindOf(attempt) !== 'ordinary');

export const chip = (kind) => h('span', { class: `chip ${kind}` }, KINDS[kind]);

export const legend = (kinds) =>
  h('div', { class: 'legend' }, Object.keys(KINDS).filter((kind) => kinds.includes(kind)).map(chip));

export function describe(attempt) {
  const purpose = attempt.purpose === 'FIRST' ? '' : `${words(attempt.purpose)}, `;
  return [
    `${capital(stageLabel(attempt.stage))}, ${partitionLabel(attempt)}, on executor ${attempt.executor}`,
    `${purpose}${words(attempt.status)}${attempt.straggler ? ', straggler' : ''}`,
    attempt.cold && 'Among the first on a new executor, which had classes to load',
    ...['runNanos', 'cpuNanos', 'fetchWaitNanos', 'bytesIn', 'recordsIn', 'spilledBytes']
      .filter((key) => attempt.metrics[key])
      .map((key) => `${METRICS[key].label}: ${METRICS[key].format(attempt.metrics[key])}`),
    attempt.reason && brief(attempt.reason, 200),
  ].filter(Boolean).join('\n');
}
