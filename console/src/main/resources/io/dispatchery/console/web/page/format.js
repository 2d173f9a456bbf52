// Numbers, times and names in words. The data has moments in microseconds and metrics in nanoseconds.

const digits = d3.format('.3~r');

export const count = d3.format(',d');
export const percent = d3.format('.0%');
export const times = (ratio) => `${ratio < 10 ? d3.format('.1~f')(ratio) : count(ratio)}×`;
export const plural = (n, word) => `${count(n)} ${word}${n === 1 ? '' : 's'}`;
/** Each part is a number and a word. It leaves out the zeros. */
export const tally = (parts) => parts.filter(([n]) => n > 0).map(([n, word]) => `${count(n)} ${word}`).join(' · ');
export const micros = (value) => nanos(value * 1000);
export const clock = (moment) => d3.timeFormat('%H:%M:%S')(moment / 1000);
export const date = (moment) => d3.timeFormat('%-d %b %Y, %H:%M:%S')(moment / 1000);
export const words = (constant) => constant.toLowerCase().replaceAll('_', ' ');
export const firstLine = (text) => text.split('\n', 1)[0];
export const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
export const jobName = (job) => job.name || `Job ${job.job}`;
export const duration = (job, now) => (job.end ?? now) - job.start;

/** A method, or a frame of a stack, without its package. */
export const shortName = (method) => method.replace(/^(?:[^.(]+\.)+(?=[^.(]+\.[^.(]+(?:\(|$))/, '');

export function nanos(value) {
  if (!value) return '0';
  if (value < 999.5e3) return `${digits(value / 1e3)} µs`;
  if (value < 999.5e6) return `${digits(value / 1e6)} ms`;
  if (value < 120e9) return `${digits(value / 1e9)} s`;
  const seconds = Math.round(value / 1e9);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function bytes(value) {
  if (!value) return '0';
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  let unit = 0;
  while (value >= 1000 && unit < units.length - 1) {
    value /= 1024;
    unit++;
  }
  return `${digits(value)} ${units[unit]}`;
}

export const METRICS = {
  runNanos: { label: 'Run time', format: nanos },
  cpuNanos: { label: 'CPU time', format: nanos },
  gcNanos: { label: 'Garbage collection', format: nanos },
  fetchWaitNanos: { label: 'Wait for input', format: nanos },
  queueNanos: { label: 'Wait for a slot', format: nanos },
  bytesIn: { label: 'Bytes in', format: bytes },
  recordsIn: { label: 'Records in', format: count },
  bytesOut: { label: 'Bytes out', format: bytes },
  recordsOut: { label: 'Records out', format: count },
  spilledBytes: { label: 'Spilled', format: bytes },
  peakMemoryBytes: { label: 'Peak memory', format: bytes },
};
