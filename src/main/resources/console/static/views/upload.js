// Sends a file to a pool, in two steps: a dry run, then exactly what the dry run showed.

import { allPools, batchPath, call, newIdempotencyKey, outdated, withQuery } from "../api.js";
import { h, update } from "../dom.js";
import { amount, count, plural, target } from "../format.js";
import {
  actions,
  button,
  callout,
  empty,
  failure,
  field,
  figure,
  heading,
  link,
  option,
  route,
  table,
} from "../widgets.js";
import { skippedTable } from "./batch.js";
import { NEW } from "./pools.js";
import { WAIVERS, chosenOptions, optionControls, uploadOf } from "./upload-options.js";
import { refusal } from "./upload-refusal.js";

const SENT_BEFORE = { message: "It went to another pool or with other options. Look for it under Batches." };
const SAFE_TO_REPEAT = "It may have arrived. Sending the same file again from this tab is safe: it runs only once.";
const EARLIER_TRY = "An earlier try may have arrived. Look for it under Batches before you send a changed file.";

const identity = (file) => `sluice-upload ${file.size} ${file.lastModified} ${file.name}`;

/** A file keeps its key until its batch has been seen, through edits and reloads, so it cannot become two. */
function keyOf(file) {
  if (!sessionStorage.getItem(identity(file))) sessionStorage.setItem(identity(file), newIdempotencyKey());
  return sessionStorage.getItem(identity(file));
}

/** Marks a try that has had no clear answer. It goes by the name, since a file that is saved again gets a new key. */
const doubtOf = (file) => `sluice-in-doubt ${file.name}`;
const isInDoubt = (file) => sessionStorage.getItem(doubtOf(file)) !== null;

export const uploadView = (query) => ({
  title: "Upload",
  load: async () => (await allPools()).filter((pool) => pool.function),
  render: (pools) => [
    heading("Upload a file", "Each row becomes one call. You see a dry run before anything is sent."),
    pools.length > 0
      ? uploader(pools, query.pool)
      : empty(
          "No pool has a function yet",
          h("p", {}, "A file has only items, so its pool must say what to call."),
          link("Make a pool", route(`pools/${NEW}`), "button primary"),
        ),
  ],
});

function uploader(pools, chosen) {
  const result = h("section", { class: "dry-run", "aria-label": "Dry run", "aria-live": "polite" });
  const summary = h("small", {});
  const form = h("form", { class: "card upload", onsubmit: check, oninput: forget }, fields(pools, chosen, summary));
  let current = null;
  let checkedBefore = false;

  const show = (...content) => result.replaceChildren(...h("div", {}, content).childNodes);

  function forget({ target: input }) {
    if (checkedBefore && ["file", "pool"].includes(input.name)) {
      for (const name of Object.keys(WAIVERS)) form.elements[name].checked = false;
    }
    current = null;
    update(summary, chosenOptions(form).join(" · "));
    show();
  }

  async function post({ file, type, parameters }, more) {
    // A browser will not read a file that was saved since it was chosen, and fetch reports that like a lost connection.
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        form.elements.file.value = "";
        throw outdated(`${file.name} has changed on disk since you chose it. Choose it again, and check it.`);
      });
    return call(withQuery("batches", { ...parameters, ...more }), {
      method: "POST",
      body: file,
      headers: { "Content-Type": type, "Idempotency-Key": keyOf(file) },
    });
  }

  /** To a reused key the API advises a new one, which here would send the file twice. */
  const explain = (title, error) =>
    error.status === 422 ? failure("This file has already been sent.", SENT_BEFORE) : refusal(title, error, form);

  async function check(event) {
    event.preventDefault();
    const upload = (current = uploadOf(form));
    checkedBefore = true;
    show(h("p", { class: "empty" }, "Checking every row…"));
    const shown = await post(upload, { dryRun: true }).then(
      (dryRun) => [
        verdict(dryRun, upload.file),
        preview(dryRun, upload.parameters),
        dryRun.total > 0 && sender(dryRun, upload),
      ],
      (error) => explain(isInDoubt(upload.file) ? EARLIER_TRY : "Nothing was sent.", error),
    );
    if (current !== upload) return;
    show(shown);
    result.firstChild.scrollIntoView({ block: "nearest" });
  }

  function sender({ total, digest }, upload) {
    const problem = h("div", { class: "content" });
    const { file } = upload;

    async function send() {
      // A refusal says nothing of an earlier try whose answer was lost.
      const doubtedBefore = isInDoubt(file);
      sessionStorage.setItem(doubtOf(file), "");
      form.inert = true;
      try {
        const batch = await post(upload, { expectDigest: digest });
        [identity(file), doubtOf(file)].forEach((name) => sessionStorage.removeItem(name));
        location.assign(route(batchPath(batch.id)));
      } catch (error) {
        if (error.isRefusal && !doubtedBefore) sessionStorage.removeItem(doubtOf(file));
        const title = !error.isRefusal ? SAFE_TO_REPEAT : doubtedBefore ? EARLIER_TRY : "Nothing was sent.";
        // Any other refusal needs a new dry run, so the button goes.
        if (!error.isRefusal || error.status === 429) update(problem, explain(title, error));
        else show(explain(title, error));
      } finally {
        form.inert = false;
      }
    }

    return [actions(button(`Send ${plural(total, "item")} to ${upload.parameters.pool}`, send, "primary")), problem];
  }

  return h("div", { class: "content", "data-key": "uploader" }, form, result);
}

function verdict({ total }, file) {
  if (isInDoubt(file)) return callout({ tone: "warn", title: EARLIER_TRY, text: "The same file runs only once." });
  return total > 0
    ? callout({ tone: "succeeded", title: "The file has passed its dry run.", text: "Nothing has been sent yet." })
    : callout({ tone: "warn", title: "There is nothing to send.", text: "Every row is left out." });
}

function preview({ total, calls, lastCall, sums, skipped, skippedCount }, parameters) {
  const rows = [...calls.map(callRow), ...(total > calls.length ? [callRow(lastCall, total - 1)] : [])];
  return [
    Object.entries(WAIVERS).map(
      ([name, text]) => parameters[name] && callout({ tone: "warn", title: "A check is off.", text }),
    ),
    h(
      "dl",
      { class: "card totals" },
      figure("Items", count(total)),
      Object.entries(sums).map(([name, sum]) => figure(`Sum of ${name}`, amount(sum))),
      figure("Lines left out", count(skippedCount)),
    ),
    skippedCount > 0 && [
      h("h2", {}, "Lines left out"),
      h("div", { class: "scrolls", tabindex: 0 }, skippedTable(skipped)),
    ],
    total > 0 && [
      h("h2", {}, rows.length < total ? `The first ${calls.length} calls, and the last` : "The calls"),
      table("calls", ["Index", "Call", "Body"], rows),
    ],
  ];
}

/** The body is shown whole, since this is the last look before it goes. */
const callRow = (call, index) => [index, index, ...(call?.url ? httpCall(call) : otherCall(call))];

const httpCall = ({ method, url, body, confirm }) => [
  [h("code", {}, `${method} ${url}`), confirm && h("small", {}, `If in doubt, asks ${confirm.method} ${confirm.url}`)],
  h("code", {}, typeof body === "string" ? body : JSON.stringify(body ?? undefined)),
];

/** A plug-in's preview may have any shape. */
const otherCall = (call) => ["The pool's function", h("code", {}, JSON.stringify(call))];

const fields = (pools, chosen, summary) => [
  field(
    "Pool",
    h(
      "select",
      { name: "pool", required: true },
      option("", "Choose…"),
      pools.map((pool) => option(pool.name, `${pool.name} · ${target(pool.function)}`, chosen)),
    ),
  ),
  field(
    "File",
    h("input", { type: "file", name: "file", required: true, accept: ".csv,.tsv,.txt,.xlsx,.ndjson,.jsonl" }),
    "CSV or a workbook (.xlsx) with a header, or NDJSON (.ndjson, .jsonl).",
  ),
  h("details", {}, h("summary", {}, "More options", summary), optionControls()),
  actions(h("button", {}, "Check the file")),
];
