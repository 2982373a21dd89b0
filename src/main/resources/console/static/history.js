// What this page has seen lately, for plots and rates. The API has only the present.

export const SPAN_MS = 60_000;

const series = new Map();

/** Adds a sample, and returns those of the last minute, oldest first. */
export function record(name, sample) {
  const at = performance.now();
  const samples = (series.get(name) ?? []).filter((old) => at - old.at <= SPAN_MS);
  samples.push({ at, ...sample });
  series.set(name, samples);
  return samples;
}

setInterval(() => {
  for (const [name, samples] of series) {
    if (performance.now() - samples.at(-1).at > SPAN_MS) series.delete(name);
  }
}, SPAN_MS);
