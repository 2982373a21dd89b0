// Says in plain words what a pool is doing and, if it is stuck, why.

import { count, duration, plural } from "./format.js";

const NEARLY_FULL = 0.8;
const STANDSTILL_MS = 30_000;

/** By the API's waitingOn. A tone is "bad" or "warn" if a person may have to step in. */
const REASONS = {
  backend: (pool) => ({
    tone: "bad",
    label: "Backend failing",
    title: "The backend is down or overloaded.",
    text: `Sluice has slowed down${pool.effectiveLimit < pool.limit ? ` to ${plural(pool.effectiveLimit, "call")} at a time` : ""}, and speeds up by itself once calls succeed.`,
  }),
  replica: () => ({
    tone: "bad",
    label: "No replica",
    title: "No replica is running this pool.",
    text: "That is normal for a few seconds after a restart. If it lasts, check the replicas and their database.",
  }),
  disk: () => ({
    tone: "bad",
    label: "Disk full",
    title: "Sluice's disk is nearly full.",
    text: "No call starts until there is room to record it. Grow the volume, or delete ended batches.",
  }),
  memory: () => ({
    tone: "warn",
    label: "Short of memory",
    title: "The items under way take all the memory that is meant for them.",
    text: "More start as calls end. To run more large items at once, give Sluice a larger heap.",
  }),
  paused: () => ({
    tone: "warn",
    label: "Pool paused",
    title: "Someone paused this pool.",
    text: "No call starts until it is resumed.",
  }),
  "batch-paused": () => ({
    tone: "warn",
    label: "Batch paused",
    title: "All that is queued is in paused batches.",
    text: "The pool itself is ready.",
  }),
  cooldown: () => ({
    tone: "warn",
    label: "Cooling down",
    title: "Slots are resting after calls that got no answer.",
    text: "The backend may still be working on those, so each slot stays taken for the cooldown.",
  }),
  "lock-key": (pool) => ({
    tone: pool.running > 0 ? "running" : "warn",
    label: "Waiting for locks",
    title: "The next items need locks that are taken.",
    text: "Each goes on when its lock is released or expires.",
  }),
  backoff: () => ({
    tone: "warn",
    label: "Retrying",
    title: "What is left has failed before.",
    text: "It is tried again by itself, within a minute unless the backend asked for longer.",
  }),
  confirming: () => working("What is queued waits behind items that the backend is being asked about."),
  slots: () => working("Every slot is in use."),
  concurrency: () => working("Its batches are each at their own concurrency."),
  rate: (pool) => working(`Calls are paced at ${pool.rate}.`),
  "start-at": () => ({ tone: "queued", label: "Scheduled", title: "Its batches wait for their start time." }),
};

const working = (title) => ({ tone: "running", label: "Running", title });

export const isTrouble = ({ tone }) => tone === "bad" || tone === "warn";

/** Why the pool's queue moves as it does. */
export function reason(pool, samples = []) {
  const why = pool.paused ? "paused" : pool.waitingOn;
  const still = standstill(samples);
  if ((why === "slots" || why === "concurrency") && still >= STANDSTILL_MS) {
    return {
      tone: "warn",
      label: "Slow calls",
      title: `The queue has not moved for ${duration(still)} or more.`,
      text: "The calls under way have not finished, so the backend may be hanging.",
    };
  }
  if (why) return REASONS[why](pool);
  if (pool.confirming > 0) return working(`Asking the backend about ${plural(pool.confirming, "item")}.`);
  return pool.running + pool.queued > 0 ? working("Items start as they come.") : { tone: "queued", label: "Idle" };
}

/** The trouble of its pool, if that is what keeps a batch waiting. */
export function holdUp(batch, pool) {
  const waits = batch.counts.queued > 0 && batch.state !== "paused" && pool && pool.waitingOn !== "batch-paused";
  return waits && isTrouble(reason(pool)) ? reason(pool) : null;
}

function standstill(samples) {
  const last = samples.at(-1);
  const since = samples.findLastIndex((sample) => sample.queued !== last.queued || sample.running === 0) + 1;
  return since < samples.length ? last.at - samples[since].at : 0;
}

export const unknownItems = (number) => ({
  tone: "unknown",
  label: "Needs a decision",
  title: `${plural(number, "item")} may or may not have been applied.`,
  text: "Sluice will not send such an item again by itself. Check with the backend, then resolve or retry it.",
});

export const fullQueue = (pool) =>
  pool.queueCapacity > 0 &&
  pool.queued > NEARLY_FULL * pool.queueCapacity && {
    tone: "warn",
    label: "Queue nearly full",
    title: `The queue holds ${count(pool.queued)} of ${plural(pool.queueCapacity, "item")}.`,
    text: "A batch that does not fit is refused.",
  };
