// Every pool, those in trouble first.

import { batchName, changeLimits, pausePool } from "../actions.js";
import { allPools, batchPath, get } from "../api.js";
import { fullQueue, isTrouble, reason, unknownItems } from "../diagnosis.js";
import { h } from "../dom.js";
import { count, plural, target } from "../format.js";
import { record } from "../history.js";
import { plot } from "../plot.js";
import { absolute, actions, badge, bar, callout, command, empty, figure, heading, link, route } from "../widgets.js";

const URGENCY = ["bad", "warn", "unknown", "running", "queued"];
const FAILING = ["backend", "backoff", "cooldown"];
/** Each quote costs requests at every refresh. */
const MOST_QUOTES = 6;
const PAUSED_SHOWN = 3;

export const poolsView = () => ({ title: "Pools", refreshMs: 1_000, load, render });

async function load() {
  const [pools, paused] = await Promise.all([allPools(), get("batches", { state: "paused" })]);
  const failing = pools.filter((pool) => FAILING.includes(pool.waitingOn)).slice(0, MOST_QUOTES);
  const errors = new Map(await Promise.all(failing.map(async ({ name }) => [name, await lastError(name)])));
  return pools.map((pool) =>
    assess(
      pool,
      paused.batches.filter((batch) => batch.pool === pool.name),
      errors.get(pool.name),
    ),
  );
}

async function lastError(pool) {
  const { batches } = await get("batches", { pool, state: "running", limit: 20 });
  return batches.find((batch) => batch.lastError)?.lastError;
}

/** What there is to say about a pool. Each finding may have a link to where it can be dealt with. */
function assess(pool, pausedBatches, quote) {
  const samples = record(`pool ${pool.name}`, { running: pool.running, queued: pool.queued, limit: pool.limit });
  const why = reason(pool, samples);
  const saidByBatches = pool.waitingOn === "batch-paused" && pausedBatches.length > 0;
  const findings = [
    isTrouble(why) && !saidByBatches && { ...why, quote, way: wayOut(pool) },
    ...pausedBatches.slice(0, PAUSED_SHOWN).map((batch) => ({
      tone: "warn",
      label: "Batch paused",
      title: `The batch “${batchName(batch)}” is paused.`,
      text: batch.pausedReason,
      way: ["Open batch", route(batchPath(batch.id))],
    })),
    fullQueue(pool),
    pool.unknown > 0 && {
      ...unknownItems(pool.unknown),
      way: ["Review", route("batches", { pool: pool.name, state: "unknown" })],
    },
  ].filter(Boolean);
  return { pool, samples, why, findings, status: findings[0] ?? why };
}

function wayOut({ name, waitingOn }) {
  if (waitingOn === "lock-key") return ["See locks", route("locks")];
  return waitingOn && waitingOn !== "paused" && ["See batches", route("batches", { pool: name })];
}

function render(pools) {
  const troubled = pools.filter(({ findings }) => findings.length > 0).length;
  const sum = (name) => count(pools.reduce((total, { pool }) => total + pool[name], 0));
  const rank = ({ status }) => URGENCY.indexOf(status.tone);
  return [
    heading(
      troubled > 0 ? `${plural(troubled, "pool needs", "pools need")} attention` : "All pools are fine",
      `${plural(pools.length, "pool")} · ${sum("running")} running · ${sum("queued")} queued`,
    ),
    pools.toSorted((a, b) => rank(a) - rank(b)).map(card),
    pools.every(({ pool }) => pool.name === "default") && firstPool(),
  ];
}

function card({ pool, samples, why, findings, status }) {
  const slots = `${count(pool.running)} of ${count(pool.limit)}`;
  return h(
    "article",
    { class: `card pool ${status.tone}`, "data-key": pool.name, "aria-label": pool.name },
    h(
      "header",
      {},
      h("h2", {}, link(pool.name, route("batches", { pool: pool.name })), badge(status.tone, status.label)),
      h("code", {}, pool.function ? target(pool.function) : "Each batch brings its function"),
      !isTrouble(why) && why.title && h("small", {}, why.title),
    ),
    h(
      "dl",
      {},
      figure("Slots in use", slots, bar(slots, pool.limit, [["running", pool.running]])),
      figure("Queued", count(pool.queued)),
      pool.confirming > 0 && figure("Confirming", count(pool.confirming)),
    ),
    h("figure", {}, h("figcaption", {}, "Calls, last minute"), plot(samples)),
    actions(pausePool(pool), changeLimits(pool)),
    findings.map((finding) => callout(finding, finding.way && link(...finding.way, "button"))),
  );
}

const firstPool = () =>
  empty(
    "Give a backend its own pool",
    h("p", {}, "A pool caps the calls that all batches together make to one backend. This one only sleeps:"),
    command(
      `curl -X PUT ${absolute("pools/demo")} -H 'Content-Type: application/json' \\\n` +
        `  -d '{"limit": 4, "function": {"type": "sleep", "duration": "1s"}}'`,
    ),
  );
