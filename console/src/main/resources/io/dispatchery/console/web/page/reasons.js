// How the driver's reasons are shown. One may name the failing record, and go on with a stack or the end of a log.
import { h } from './dom.js';
import { firstLine } from './format.js';

const LOG = /^([^]*?its log ends:)\s*([^]*)$/;
const STACK = /^([^]*?)\n(\tat [^]*)$/;
const RECORD = /^([^]*?); (in [^\n;]+, (?:on|at or before|in partition) .*)([^]*)$/;

/** Keeps both ends of a text that is too long. */
const abridge = (text, length) =>
  (text.length > length ? `${text.slice(0, length / 2)}…${text.slice(1 - length / 2)}` : text);

/** What a reason says before it quotes anything. */
export const headline = (reason) => firstLine(reason).split('; its log ends:')[0];

/** One line, with the record or the log's last lines if the reason has one. The very last may be the executor's own. */
export function brief(reason, length) {
  const [, , log] = reason.match(LOG) ?? [];
  if (log) {
    const lines = log.trimEnd().split('\n').slice(-2).map((line) => abridge(line, length));
    return `${abridge(headline(reason), length)}; its log ends: ${lines.join(' / ')}`;
  }
  const [, before, record] = reason.match(RECORD) ?? [];
  return record ? `${abridge(firstLine(before), length)}; ${record}` : abridge(firstLine(reason), length);
}

/** Text in a box that scrolls, and that opens at the start or at the end. */
export const quote = (text, atEnd) => h('div', { class: atEnd ? 'quote end' : 'quote' }, h('pre', {}, text));

/** The whole reason, with the step and the record first and marked. */
export function reasonView(reason) {
  const log = reason.match(LOG);
  const [, prose, quoted] = log ?? reason.match(STACK) ?? [reason, reason];
  const [, before, record, after] = prose.match(RECORD) ?? [prose, prose];
  return h('div', { class: 'reason' },
    record && h('mark', {}, record), h('p', {}, before, after), quoted && quote(quoted, log));
}
