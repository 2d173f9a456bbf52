// The first page: what most deserves a look, the functions of task graphs, and a list of jobs that can be searched and sorted.
import { h } from './dom.js';
import { findingList, jobFindings } from './findings.js';
import { clock, count, date, duration, jobName, micros, plural, tally } from './format.js';
import { callsTile, functionFeatures, functionsCard } from './functions.js';
import { here } from './navigation.js';
import { brief } from './reasons.js';
import { alarm, badge, card, empty, filter, link, meter, muted, table, tiles } from './widgets.js';

const STATUSES = ['running', 'waiting', 'failed', 'cancelled', 'succeeded'];

export async function jobsPage({ get, application, parameters: { text, status, sort, skip = 0 }, entitle }) {
  const [list, { executors }, { highlights }, { functions }] =
    await Promise.all([get('jobs', { text, status, sort, skip }), get('executors'), get('highlights'), get('functions')]);
  const { now } = application;
  const features = await Promise.all(highlights.map((highlight) => feature(get, highlight, now, highlights.length > 1 ? 2 : 3)));
  const [first, last] = [Number(skip), Number(skip) + list.jobs.length];
  const range = `${count(first + 1)}–${count(last)} of ${count(list.count)}`;
  entitle(['Jobs', text && `"${text}"`, status, sort && `${sort} first`, first > 0 && range].filter(Boolean).join(', '));
  const none = text || status || first > 0 ? 'No job matches.' : 'No job has been submitted.';
  return [
    overview(application, executors, functions),
    h('div', { class: 'features' }, await functionFeatures(get, functions), features),
    functionsCard(functions),
    (functions.length === 0 || jobCount(application) > 0) && card('Jobs',
      h('div', { class: 'aside' },
        filter('text', text, 'Search names and errors'),
        h('select', { id: 'status', name: 'status', 'aria-label': 'Status' },
          Object.assign(h('option', {}, 'Any status'), { value: '' }),
          STATUSES.map((each) => h('option', { value: each, selected: each === status && 'selected' }, each))),
        list.jobs.length > 0 && muted(range),
        first > 0 && h('a', { href: here({ skip: Math.max(0, first - list.pageSize) || null }) }, 'Previous'),
        last < list.count && h('a', { href: here({ skip: last }) }, 'Next')),
      list.jobs.length ? jobTable(list.jobs, now, sort) : empty(none),
      application.forgottenJobs > 0
        && h('p', { class: 'footnote' }, `The oldest ${count(application.forgottenJobs)} are no longer kept.`)),
  ];
}

const jobCount = ({ jobs }) => d3.sum(Object.values(jobs));

function overview({ jobs, attempts, start, now }, executors, functions) {
  const alive = executors.filter((executor) => !executor.removed);
  const left = executors.length - alive.length;
  const lost = attempts.EXECUTOR_LOST + attempts.INPUT_LOST;
  return tiles(
    ['Jobs', count(jobCount({ jobs })),
      tally([[jobs.ACTIVE, 'active'], [jobs.FAILED, 'failed'], [jobs.CANCELLED, 'cancelled'], [jobs.SUCCEEDED, 'succeeded']])],
    ...(functions.length > 0 ? [callsTile(functions)] : []),
    ['Attempts', count(d3.sum(Object.values(attempts)) - attempts.RETURNED),
      tally([[attempts.FAILED, 'failed'], [lost, 'lost'], [attempts.KILLED, 'killed'], [attempts.SUCCEEDED, 'succeeded']])],
    ['Executors', count(executors.length),
      tally([[d3.sum(alive, (e) => e.busySlots), `of ${plural(d3.sum(alive, (e) => e.cores), 'slot')} busy`],
        [alive.length, 'registered'], [left, 'left']])],
    ['Elapsed', micros(now - start), `since ${date(start)}`]);
}

async function feature(get, { job: id, longest, oldestOf }, now, most) {
  const job = await get('job', { id });
  const { errors } = job.stackTrace ? await get('errors', { job: id }) : {};
  const title = [
    longest && muted('Longest job: '),
    oldestOf > 1 && muted(`Oldest of ${count(oldestOf)} waiting: `),
    link('job', { id }, jobName(job)),
    badge(job.status),
  ];
  return card(title,
    meter(job.done, job.partitions, job.status, `${count(job.done)} / ${count(job.partitions)} · ${micros(duration(job, now))}`),
    findingList(jobFindings(job, errors).slice(0, most), true));
}

/** A column's title that sorts by it: falling at first, and rising at a second click. */
const sorter = (title, falling, rising, sort) =>
  h('a', { href: here({ sort: sort === falling ? rising : falling, skip: null }) },
    title, sort === falling && ' ↓', sort === rising && ' ↑');

const jobTable = (jobs, now, sort) => table([
  ['Job', (job) => muted(job.job), 'number'],
  ['Name', (job) => [link('job', { id: job.job }, jobName(job)),
    job.reason && h('div', { class: 'muted' }, brief(job.reason, 160))], 'wide'],
  ['Status', (job) => badge(job.status)],
  ['Partitions', (job) => meter(job.done, job.partitions, job.status)],
  ['Stages', (job) => count(job.stageCount), 'number'],
  ['Failures', (job) => alarm(job.failedAttempts), 'number'],
  [sorter('Started', 'latest', 'earliest', sort), (job) => clock(job.start), 'number'],
  [sorter('Duration', 'longest', 'shortest', sort), (job) => micros(duration(job, now)), 'number'],
], jobs);
