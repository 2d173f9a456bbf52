// The page of one job, and the timeline of all.
import { errorsCard } from './errors.js';
import { findingList, jobFindings } from './findings.js';
import { bytes, count, date, duration, jobName, micros, plural } from './format.js';
import { stageGraph } from './graph.js';
import { outputCard } from './output.js';
import { spreadCell } from './spread.js';
import { timelineCard } from './timeline.js';
import { alarm, badge, card, empty, fold, heading, link, meter, muted, table } from './widgets.js';

const MOST_FINDINGS = 5;

export async function jobPage({ get, application: { now }, parameters, width, entitle }) {
  const { id, from, to } = parameters;
  const [job, timeline, { errors }, output] = await Promise.all([
    get('job', { id }), get('timeline', { job: id, from, to }), get('errors', { job: id }),
    outputCard(get, { job: id }, parameters),
  ]);
  entitle(job.name ? `${job.name}, job ${job.job}` : jobName(job));
  const findings = jobFindings(job, errors);
  const minor = findings.slice(MOST_FINDINGS);
  const missing = job.stageCount - job.stages.length;
  return [
    heading([link('jobs', {}, 'Jobs'), ` / ${job.job}`], jobName(job), job.status, [
      meter(job.done, job.partitions, job.status, `${count(job.done)} / ${plural(job.partitions, 'partition')}`),
      micros(duration(job, now)),
      `started ${date(job.start)}`,
    ]),
    findingList(findings.slice(0, MOST_FINDINGS)),
    minor.length > 0 && fold(plural(minor.length, 'more finding'), false, findingList(minor)),
    timelineCard(timeline, job.start, width, from),
    card('Stages', missing > 0 && muted(`${count(missing)} of ${count(job.stageCount)} are not shown`),
      job.stages.length ? [stageGraph(job.stages), stageTable(job.stages)] : empty('They are no longer kept.')),
    errorsCard(errors, false),
    output,
  ];
}

const stageTable = (stages) => table([
  ['Stage', (stage) => muted(stage.stage), 'number'],
  ['Name', (stage) => link('stage', { id: stage.stage }, stage.name), 'wide'],
  ['Status', (stage) => badge(stage.status)],
  ['Run time, median / max', (stage) => spreadCell('runNanos', stage.spread.runNanos, stage.straggler)],
  ['Bytes in, median / max', (stage) => spreadCell('bytesIn', stage.spread.bytesIn)],
  ['Bytes out', (stage) => bytes(stage.sums.bytesOut), 'number'],
  ['Failures', (stage) => alarm(stage.byStatus.FAILED), 'number'],
  ['Duration', (stage) => (stage.start ? micros(stage.duration) : muted('–')), 'number'],
], stages);

export async function timelinePage({ get, application, parameters: { from, to }, width }) {
  return timelineCard(await get('timeline', { from, to }), application.start, width, from);
}
