// A pool's calls under way over the last minute, under the line of its limit.

import { h } from "./dom.js";
import { SPAN_MS } from "./history.js";

const WIDTH = 240;
const HEIGHT = 48;
const MARGIN = 2;

export function plot(samples) {
  const last = samples.at(-1);
  const top = Math.max(...samples.flatMap((sample) => [sample.running, sample.limit]));
  const x = (sample) => (WIDTH * (1 - (last.at - sample.at) / SPAN_MS)).toFixed(1);
  const y = (value) => (HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * value) / top).toFixed(1);
  const line = (name) => samples.map((sample) => `${x(sample)} ${y(sample[name])}`).join(" L");
  return h(
    "svg",
    {
      class: "plot",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Calls under way over the last minute",
    },
    h("path", { class: "area", d: `M${x(samples[0])} ${HEIGHT} L${line("running")} V${HEIGHT} Z` }),
    h("path", { class: "limit", d: `M0 ${y(samples[0].limit)} L${line("limit")}` }),
    h("path", { class: "line", d: `M${line("running")}` }),
  );
}
