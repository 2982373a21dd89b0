// The list of batches, newest first.

import { batchName } from "../actions.js";
import { allPools, batchPath, get } from "../api.js";
import { holdUp } from "../diagnosis.js";
import { h } from "../dom.js";
import { capitalized, count } from "../format.js";
import { done, pace, progressBar } from "../progress.js";
import { ago, badge, empty, heading, link, option, pager, route, table, tabs } from "../widgets.js";

const STATES = ["running", "queued", "paused", "failed", "succeeded", "cancelled"];
const CHOICES = [["", "All"], ...STATES.map((state) => [state, capitalized(state)]), ["unknown", "With unknown items"]];
const PAGE = 50;

export function batchesView(query) {
  const { pool, state, after } = query;
  const filter = state === "unknown" ? { unknown: true } : { state };
  return {
    title: "Batches",
    refreshMs: 1_000,
    load: () => Promise.all([get("batches", { pool, ...filter, after, limit: PAGE }), allPools()]),
    render: ([{ batches, next }, pools]) => [
      heading(
        "Batches",
        "Newest first",
        poolChooser(pools, query),
        link("Upload a file", route("upload", { pool }), "button primary"),
      ),
      tabs("batches", query, CHOICES),
      batches.length > 0
        ? table(
            "batches",
            ["Batch", "State", "Progress", "Pace", "Created"],
            batches.map((batch) =>
              row(
                batch,
                holdUp(
                  batch,
                  pools.find(({ name }) => name === batch.pool),
                ),
              ),
            ),
          )
        : none(query, next),
      pager("batches", query, next),
    ],
  };
}

const poolChooser = (pools, { pool, state }) =>
  h(
    "select",
    {
      "aria-label": "Pool",
      onchange: (event) => location.assign(route("batches", { pool: event.target.value, state })),
    },
    option("", "All pools"),
    [...new Set([...pools.map(({ name }) => name), pool].filter(Boolean))].map((name) => option(name, name, pool)),
  );

const row = (batch, trouble) => [
  batch.id,
  [
    link(batchName(batch), route(batchPath(batch.id), { state: batch.counts.unknown > 0 ? "unknown" : null })),
    h("small", {}, batch.pool),
  ],
  badge(batch.state),
  [
    progressBar(batch),
    h(
      "small",
      {},
      `${count(done(batch))} of ${count(batch.total)}`,
      ["failed", "unknown"]
        .filter((state) => batch.counts[state] > 0)
        .map((state) => [" · ", h("b", { class: state }, `${count(batch.counts[state])} ${state}`)]),
    ),
  ],
  [h("div", {}, pace(batch)), trouble && badge(trouble.tone, trouble.label)],
  ago(batch.createdAt),
];

function none({ pool, state }, next) {
  if (next) return empty("None on this page", h("p", {}, "The next page has older batches."));
  return pool || state
    ? empty("No batch matches", link("Show all batches", route("batches")))
    : empty("No batches yet", h("p", {}, "Upload a CSV or NDJSON file to a pool, or POST items to /batches."));
}
