// The bar at the top of every page, which also says when the page is out of date.
import { h } from './dom.js';
import { clock } from './format.js';
import { route } from './navigation.js';
import { badge } from './widgets.js';

const TABS = ['Jobs', 'Timeline', 'Executors', 'Settings'];

/** The trouble is DISCONNECTED, NOT_ANSWERING or absent. */
export const header = (tab, application, trouble) =>
  h('header', {},
    h('div', { class: 'bar' },
      h('a', { class: 'brand', href: route('jobs') }, h('img', { src: 'icon.svg', alt: '' }), 'Dispatchery'),
      h('nav', {}, TABS.map((each) =>
        h('a', { href: route(each.toLowerCase()), 'aria-current': each === tab && 'page' }, each))),
      application && h('span', { class: 'application', 'data-tip': application.application }, application.name),
      application && badge(trouble && application.status === 'LIVE' ? trouble : application.status),
      !trouble && h('a', { class: 'button', href: 'api/trace', download: 'trace.json', 'data-tip': 'Opens in Perfetto' },
        'Download trace')),
    trouble && h('p', { class: 'notice', role: 'alert' }, notice(application, trouble)));

function notice(application, trouble) {
  const live = application?.status === 'LIVE';
  const retrying = `This page ${live ? `is as of ${clock(application.now)}, and ` : ''}keeps trying to reconnect.`;
  const afterwards = [' To look at a run after its end, start it with ',
    h('code', {}, '--event-log FILE'), ' and open that with ', h('code', {}, 'dispatchery history FILE'), '.'];
  if (trouble === 'NOT_ANSWERING') return `The console does not answer. Its process may be paused or very busy. ${retrying}`;
  if (!navigator.onLine) return `The browser is offline. ${retrying}`;
  if (application?.live && !live) return ['The console has stopped. This page shows how the application ended.', afterwards];
  return [`The console cannot be reached, and may have stopped. ${retrying}`, live && afterwards];
}
