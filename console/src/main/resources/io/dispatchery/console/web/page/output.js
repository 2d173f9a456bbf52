// What tasks printed, with filters.
import { h } from './dom.js';
import { clock, count, plural } from './format.js';
import { capital, partitionLabel, stageLabel, unit } from './names.js';
import { here } from './navigation.js';
import { card, empty, filter, muted } from './widgets.js';

/** The scope names a job, a stage or an executor. There is no card if nothing was printed. */
export async function outputCard(get, scope, { text, partition, executor }) {
  const { lines, matches, omitted, forgotten } = await get('output', { text, partition, executor, ...scope });
  if (lines.length === 0 && !text && !partition && !executor) return null;
  const notes = [
    matches > lines.length && `These are the last ${count(lines.length)} of ${plural(matches, 'line')}.`,
    !scope.executor && omitted > 0 && `Executors left out ${plural(omitted, 'line')} to keep to their rate.`,
    !scope.executor && forgotten > 0 && `The console no longer keeps ${plural(forgotten, 'earlier line')}.`,
  ].filter(Boolean);
  return card('Output',
    h('div', { class: 'aside' },
      filter('text', text, 'Search the output'),
      filter('partition', partition, capital(unit(scope.stage)), { class: 'short', inputmode: 'numeric', pattern: '\\d{1,10}' }),
      !scope.executor && filter('executor', executor, 'Executor', { class: 'short' })),
    lines.length === 0 ? empty('No line matches.')
      : h('div', { class: 'log output' }, h('div', {}, lines.map((line) => row(line, scope)))),
    notes.length > 0 && h('p', { class: 'footnote' }, notes.join(' ')));
}

/** The links only repeat the filters, so the Tab key passes over them. */
const only = (changes, text) => h('a', { href: here(changes), tabindex: -1 }, text);

const row = (line, scope) =>
  h('div', { class: 'line' },
    h('span', { class: 'source' },
      muted(`${clock(line.time)} `),
      line.partition === undefined ? muted('no task') : [
        scope.stage === undefined && muted(`${stageLabel(line.stage)} `),
        only({ partition: line.partition }, partitionLabel(line)),
      ],
      !scope.executor && [' ', only({ executor: line.executor }, `executor ${line.executor}`)]),
    h('code', {}, line.text));
