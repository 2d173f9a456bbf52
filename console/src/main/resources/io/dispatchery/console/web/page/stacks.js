// Where long attempts are, or were last seen.
import { chip, kindOf } from './attempts.js';
import { h } from './dom.js';
import { micros, shortName } from './format.js';
import { capital, partitionLabel } from './names.js';
import { quote } from './reasons.js';
import { card, fold, muted } from './widgets.js';

/** A sentence about an attempt that has a stack. */
export function whereabouts({ status, state, ownFrame }) {
  const place = ownFrame ? `, in ${shortName(ownFrame)}` : '';
  return `${status === 'RUNNING' ? 'Its thread is' : 'When last seen, its thread was'} ${state}${place}.`;
}

export const stacksCard = (stacks) =>
  stacks.length > 0 && card('Stacks of long attempts', muted('The innermost call comes first'),
    h('div', { class: 'entries stacks' }, stacks.map((attempt, i) =>
      fold([
        `${capital(partitionLabel(attempt))}, on executor ${attempt.executor}, ${micros(attempt.end - attempt.start)} `,
        chip(kindOf(attempt)), h('p', { class: 'muted' }, whereabouts(attempt)),
      ], i === 0 && attempt.status !== 'SUCCEEDED', quote(attempt.frames)))));
