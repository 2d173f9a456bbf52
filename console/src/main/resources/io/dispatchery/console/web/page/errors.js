// What attempts threw, with equal stack traces shown once.
import { h } from './dom.js';
import { count, firstLine, plural, shorten } from './format.js';
import { capital, stageLabel, unit } from './names.js';
import { quote } from './reasons.js';
import { card, fold, link, muted } from './widgets.js';

const exception = (error) => firstLine(error.stackTrace);
const className = (error) => exception(error).split(':')[0];

export const whose = (error, attempt) =>
  `${unit(error.stage)} ${attempt.partition}, attempt ${attempt.number + 1}, on executor ${attempt.executor}`;

/**
 * What the task that failed last threw at first, if that was something else. Failing that, the stage's first error if
 * it is of another class: only one attempt on an executor meets the error of a static initializer.
 */
export function hiddenError([last, ...others]) {
  if (!last) return null;
  const { partition } = last.attempts.at(-1);
  const throws = d3.sort(
    [last, ...others].filter((error) => error.stage === last.stage)
      .flatMap((error) => error.attempts.map((attempt) => ({ error, attempt }))),
    ({ attempt }) => attempt.sequence);
  const own = throws.find(({ attempt }) => attempt.partition === partition);
  if (exception(own.error) !== exception(last)) return own;
  return className(throws[0].error) === className(last) ? null : throws[0];
}

/** The errors come latest first, and are listed in the order in which they were first thrown. */
export const errorsCard = (errors, ofOneStage) =>
  errors.length > 0 && card('Errors', muted('Attempts with equal stack traces are listed together'),
    h('div', { class: 'entries errors' }, d3.sort(errors, (error) => error.attempts[0].sequence).map((error, i) =>
      fold([h('span', { class: 'alarm' }, plural(error.count, 'attempt')), ' ', shorten(exception(error), 200)],
        ofOneStage && i === 0,
        quote(error.stackTrace),
        error.attempts.map((attempt) => [
          h('p', { class: 'muted' }, link('stage', { id: error.stage }, capital(stageLabel(error.stage))), `, ${whose(error, attempt)}`,
            attempt.lastLines && '. It printed last:'),
          attempt.lastLines && quote(attempt.lastLines, true),
        ]),
        error.count > error.attempts.length
          && h('p', { class: 'muted' }, `${count(error.count - error.attempts.length)} more are not listed.`)))));
