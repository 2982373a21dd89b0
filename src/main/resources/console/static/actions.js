// The buttons that change something. All but pause and resume ask first.

import { batchPath, lockPath, newIdempotencyKey, poolPath, send, withQuery } from "./api.js";
import { act, ask } from "./dialogs.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { brief, button, field, option } from "./widgets.js";

const paragraph = (...text) => h("p", {}, text);
const number = (name, value, limits) => h("input", { type: "number", name, value, required: true, ...limits });
const SLOTS = { min: 1, max: 10_000 };

export const batchName = (batch) => batch.name || batch.id;

function pauseOrResume(path, paused, name) {
  const toggle = async () => {
    await send("POST", `${path}/${paused ? "resume" : "pause"}`);
    return paused ? `Resumed ${name}.` : `Paused ${name}. Calls under way will finish.`;
  };
  return button(paused ? "Resume" : "Pause", () => act(toggle), paused && "primary");
}

export const pausePool = (pool) => pauseOrResume(poolPath(pool.name), pool.paused, pool.name);

export const pauseBatch = (batch) => pauseOrResume(batchPath(batch.id), batch.state === "paused", batchName(batch));

/** Only what was edited, so that a colleague's change to another field stands. */
const edited = (fields, old) => Object.entries(fields).filter(([name, text]) => text !== String(old[name] ?? ""));

export const changeLimits = (pool) =>
  button("Change limits", () =>
    ask({
      title: `Change the limits of ${pool.name}`,
      body: [
        field(
          "Limit",
          number("limit", pool.limit, SLOTS),
          "Calls at once. Running batches follow from their next call.",
        ),
        field("Rate", h("input", { name: "rate", value: pool.rate }), "Such as 50/s, 600/m or 1000/h. Empty for none."),
        field("Queue capacity", number("queueCapacity", pool.queueCapacity, { min: 0 }), "Items that may wait."),
      ],
      confirm: "Save",
      async action(fields) {
        const changes = edited(fields, pool).map(([name, text]) => [
          name,
          name === "rate" ? text || null : Number(text),
        ]);
        await send("PATCH", poolPath(pool.name), Object.fromEntries(changes));
        return `Changed ${pool.name}.`;
      },
    }),
  );

export const adjustBatch = (batch) =>
  button("Adjust", () =>
    ask({
      title: `Adjust ${batchName(batch)}`,
      body: [
        field(
          "Concurrency",
          number("concurrency", batch.concurrency, SLOTS),
          "Its own calls at once, within the pool's limit.",
        ),
        field("Priority", number("priority", batch.priority), "Higher goes first."),
      ],
      confirm: "Save",
      async action(fields) {
        const changes = edited(fields, batch).map(([name, text]) => [name, Number(text)]);
        if (changes.length > 0) await send("PATCH", batchPath(batch.id), Object.fromEntries(changes));
        return `Changed ${batchName(batch)}.`;
      },
    }),
  );

export const cancelBatch = (batch) =>
  button("Cancel batch", () =>
    ask({
      title: `Cancel ${batchName(batch)}?`,
      body: paragraph("Its queued items will not be sent. Calls under way finish and are recorded. Nothing is undone."),
      confirm: "Cancel the batch",
      danger: true,
      async action() {
        await send("POST", `${batchPath(batch.id)}/cancel`);
        return `Cancelled ${batchName(batch)}.`;
      },
    }),
  );

const RETRY_ADVICE = {
  failed: "The backend did not apply what failed, so it is safe to send again.",
  cancelled: "What was cancelled goes back in the queue, and is sent.",
  unknown: "The backend may already have applied this. If it did, a retry does it twice, such as paying twice.",
};

const subject = (items) => (items.length === 1 ? `item ${items[0].index}` : plural(items.length, "item"));
const summary = (items) =>
  items.length === 1 ? brief(items[0].item) : paragraph("Items ", items.map((item) => item.index).join(", "), ".");

/** Retries those items, or without them all that are in that state. */
export const retry = (label, batch, state, items) =>
  button(label, () => {
    // One key a question, so that confirming again after a lost answer cannot queue anything a second time.
    const headers = { "Idempotency-Key": newIdempotencyKey() };
    const what = items ? subject(items) : plural(batch.counts[state], `${state} item`);
    const danger = state === "unknown";
    ask({
      title: `Send ${what} again?`,
      body: [
        items && summary(items),
        paragraph(RETRY_ADVICE[state]),
        !items && paragraph("Any that was sent anew in another batch is left out."),
        danger &&
          h(
            "label",
            { class: "check" },
            h("input", { type: "checkbox", required: true }),
            "I have checked that sending it again is safe",
          ),
      ],
      confirm: "Send again",
      danger,
      async action() {
        const indexes = items?.map((item) => item.index);
        await send("POST", `${batchPath(batch.id)}/retry`, { states: [state], indexes }, headers);
        return `Queued ${what} again.`;
      },
    });
  });

export const resolve = (label, batch, items) =>
  button(label, () =>
    ask({
      title: `What became of ${subject(items)}?`,
      body: [
        summary(items),
        field(
          "Outcome",
          h(
            "select",
            { name: "state", required: true },
            option("", "Choose…"),
            option("succeeded", "Succeeded: the backend applied it"),
            option("failed", "Failed: the backend did not apply it"),
          ),
          "This only records what you found. Nothing is sent.",
        ),
        field("Note", h("input", { name: "note", maxlength: 1000 }), "How you know, for whoever looks next."),
      ],
      confirm: "Record",
      async action({ state, note }) {
        const indexes = items.map((item) => item.index);
        await send("POST", `${batchPath(batch.id)}/resolve`, { indexes, state, note: note || undefined });
        return `Recorded ${subject(items)} as ${state}.`;
      },
    }),
  );

/** Names the fence, so that it cannot hit someone who took the lock while the question was open. */
export const forceRelease = (key, { owner, fence }) =>
  button("Force release", () =>
    ask({
      title: "Take this lock from its holder?",
      body: [
        paragraph(
          h("code", {}, key),
          " is held by ",
          h("bdi", {}, owner ?? "an unnamed owner"),
          ` with fence ${fence}.`,
        ),
        paragraph(
          "The holder is not stopped. If it is still working, it will do so beside whoever gets the lock next.",
        ),
      ],
      confirm: "Force release",
      danger: true,
      async action() {
        await send("DELETE", withQuery(lockPath(key), { force: true, fence }));
        return `Fence ${fence} no longer holds ${key}.`;
      },
    }),
  );
