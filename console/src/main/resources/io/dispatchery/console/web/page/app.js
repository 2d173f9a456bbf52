// Shows the page that the address names, and refreshes it each second while the console is live or out of reach.
import { h, patch } from './dom.js';
import { executorPage, executorsPage } from './executors.js';
import { findingList } from './findings.js';
import { watchFlameKeys } from './flame.js';
import { plural } from './format.js';
import { header } from './header.js';
import { jobPage, timelinePage } from './job.js';
import { jobsPage } from './jobs.js';
import { learnNames } from './names.js';
import { current, go, watchNavigation } from './navigation.js';
import { settingsPage } from './settings.js';
import { stagePage } from './stage.js';
import { dragging, watchDrags } from './timeline.js';
import { watchTips } from './tip.js';
import { empty } from './widgets.js';

const REFRESH_MILLIS = 1000;
const SLOW_MILLIS = 3000;
const GIVE_UP_MILLIS = 30_000;
const CARD_EDGES = 34;
const PAGES = new Map([
  ['jobs', ['Jobs', jobsPage]],
  ['job', ['Jobs', jobPage]],
  ['stage', ['Jobs', stagePage]],
  ['timeline', ['Timeline', timelinePage]],
  ['executors', ['Executors', executorsPage]],
  ['executor', ['Executors', executorPage]],
  ['settings', ['Settings', settingsPage]],
]);

const main = document.querySelector('main');
// A live console waits, before it stops, until each viewer has shown the application's end.
const viewer = Math.random().toString(36).slice(2);
let application = null;
let turn = 0;
let timer;

/** The server could not be reached, as opposed to its refusing a request. */
class Unreachable extends Error {}

/** Leaves out the parameters that have no value. */
async function get(name, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined));
  let response;
  let body;
  try {
    response = await fetch(`api/${name}?${query}`, { signal: AbortSignal.timeout(GIVE_UP_MILLIS) });
    body = await response.text();
  } catch (error) {
    throw new Unreachable(error.name === 'TimeoutError' ? 'NOT_ANSWERING' : 'DISCONNECTED');
  }
  if (!response.ok) throw new Error(body);
  return response.headers.get('Content-Type') === 'application/json' ? JSON.parse(body) : body;
}

async function show() {
  const mine = ++turn;
  clearTimeout(timer);
  const { name, parameters } = current();
  const [tab, page] = PAGES.get(name) ?? PAGES.get('jobs');
  const watching = application?.status !== 'ENDED';
  let [latest, title, content, trouble] = [application, tab];
  timer = setTimeout(() => showHeader(tab, 'NOT_ANSWERING'), SLOW_MILLIS);
  try {
    latest = await get('application', watching ? { viewer } : {});
    learnNames(latest);
    const width = main.clientWidth - CARD_EDGES;
    content = await page({ get, application: latest, parameters, width, entitle: (text) => { title = text; } });
  } catch (error) {
    if (error instanceof Unreachable) trouble = error.message;
    else content = h('div', { class: 'card', role: 'alert' }, empty(error.message));
  }
  if (mine !== turn) return;
  clearTimeout(timer);
  if (trouble) {
    showHeader(tab, trouble);
  } else if (!dragging()) {
    application = latest;
    showHeader(tab);
    document.title = `${title} · ${application?.name || 'Dispatchery'}`;
    showContent(name, parameters.id, content);
    if (watching && application?.status === 'ENDED') leave();
  }
  if (trouble || latest?.live) timer = setTimeout(refresh, REFRESH_MILLIS);
}

/** The console may stop before it answers. */
const leave = () => application?.live && fetch(`api/leave?viewer=${viewer}`, { keepalive: true }).catch(() => {});

function refresh() {
  if (document.hidden) document.addEventListener('visibilitychange', show, { once: true });
  else show();
}

function showHeader(tab, trouble) {
  patch(document.querySelector('header'), header(tab, application, trouble));
  if (!trouble) return;
  for (const badge of main.querySelectorAll('.badge:is(.running, .waiting, .active)')) {
    badge.className = 'badge';
    badge.textContent = `was ${badge.textContent}`;
  }
}

function showContent(name, id, content) {
  if (main.dataset.page !== name || main.dataset.id !== id) main.replaceChildren();
  const focused = document.activeElement.id;
  patch(main, h('main', { 'data-page': name, 'data-id': id }, findingList(caveats()), content));
  document.getElementById(focused)?.focus({ preventScroll: true });
}

const caveats = () => [
  application?.status === 'CUT_OFF' && {
    level: 'note',
    title: 'This log stops before the application did',
    text: 'The driver was killed, or is still running. What shows as running was running at the last line.',
  },
  application?.lostEvents > 0 && {
    level: 'note',
    title: `This view lacks ${plural(application.lostEvents, 'event')}`,
    text: 'They did not fit the listener queue, or are of a kind that this release does not know. '
      + 'Counts and charts may be short. The jobs themselves were not affected.',
  },
].filter(Boolean);

watchTips();
watchFlameKeys();
watchDrags((from, to) => go({ from, to }));
watchNavigation(show);
addEventListener('resize', show);
addEventListener('pagehide', leave);
show();
