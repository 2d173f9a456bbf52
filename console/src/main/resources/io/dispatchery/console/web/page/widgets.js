// The parts that pages share.
import { h, svg } from './dom.js';
import { count, words } from './format.js';
import { route } from './navigation.js';

export const link = (page, parameters, ...children) => h('a', { href: route(page, parameters) }, children);
export const muted = (...children) => h('span', { class: 'muted' }, children);
export const empty = (text) => h('p', { class: 'empty' }, text);
export const badge = (status) => h('span', { class: `badge ${status.toLowerCase()}` }, words(status));

export const card = (title, aside, ...children) =>
  h('section', { class: 'card' }, h('div', { class: 'card-head' }, h('h2', {}, title), aside), children);

/** A part that the user can open and close. */
export const fold = (summary, open, ...children) =>
  h('details', { open: open && 'open' }, h('summary', {}, summary), children);

/** A field that sets the parameter of this name as the user types. */
export const filter = (name, value, label, attributes = {}) =>
  h('input', { type: 'search', id: name, name, value, placeholder: label, 'aria-label': label, autocomplete: 'off', ...attributes });

export const heading = (trail, title, status, facts) =>
  h('div', { class: 'heading' },
    trail && h('div', { class: 'trail' }, trail),
    h('div', { class: 'title' }, h('h1', {}, title), status && badge(status)),
    facts && h('div', { class: 'facts' }, facts.filter(Boolean).map((fact) => h('span', {}, fact))));

export const tiles = (...items) =>
  h('div', { class: 'tiles' }, items.map(([label, value, note]) =>
    h('div', { class: 'tile' }, h('div', { class: 'label' }, label), h('div', { class: 'value' }, value),
      h('div', { class: 'muted' }, note))));

export const share = (part, whole) => (whole > 0 ? Math.max(0, Math.min(1, part / whole)) : 0);

export const meter = (part, whole, kind, label = `${count(part)} / ${count(whole)}`) =>
  h('div', { class: 'meter' },
    svg('svg', { class: kind.toLowerCase(), 'aria-hidden': 'true' },
      svg('rect', { class: 'track', width: '100%', height: 6, rx: 3 }),
      svg('rect', { class: 'fill', width: `${100 * share(part, whole)}%`, height: 6, rx: 3 })),
    h('span', {}, label));

/** Each column is its title, a function from a row to its cell, and a class. */
export const table = (columns, rows) =>
  h('div', { class: 'scroll' },
    h('table', {},
      h('thead', {}, h('tr', {}, columns.map(([title, , kind]) => h('th', { class: kind }, title)))),
      h('tbody', {}, rows.map((row) =>
        h('tr', {}, columns.map(([, cell, kind]) => h('td', { class: kind }, cell(row))))))));

/** A number that is worth a colour when it is not zero. */
export const alarm = (n) => (n ? h('span', { class: 'alarm' }, count(n)) : muted('0'));
