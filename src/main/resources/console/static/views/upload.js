// Sends a file to a pool, in two steps: a dry run, then exactly what the dry run showed.

import { allPools, batchPath, call, newIdempotencyKey, withQuery } from "../api.js";
import { h } from "../dom.js";
import { plural, target } from "../format.js";
import { actions, callout, empty, failure, field, heading, link, option, route, table } from "../widgets.js";

const CHARSETS = ["UTF-8", "windows-1252", "UTF-16"];

const WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

const mediaType = ({ name }) =>
  /\.xlsx$/i.test(name) ? WORKBOOK : /\.(ndjson|jsonl)$/i.test(name) ? "application/x-ndjson" : "text/csv";

const SENT_BEFORE = { message: "It went to another pool or with other options. Look for it under Batches." };

const identity = (file) => `sluice-upload ${file.size} ${file.lastModified} ${file.name}`;

/** A file keeps its key until its batch has been seen, through edits and reloads, so it cannot become two. */
function keyOf(file) {
  if (!sessionStorage.getItem(identity(file))) sessionStorage.setItem(identity(file), newIdempotencyKey());
  return sessionStorage.getItem(identity(file));
}

/** To a reused key the API advises a new one, which here would send the file twice. */
const uploadFailure = (title, error) =>
  error.status === 422 ? failure("This file has already been sent.", SENT_BEFORE) : failure(title, error);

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
          link("See the pools", route("pools")),
        ),
  ],
});

function uploader(pools, chosen) {
  const result = h("section", { class: "dry-run", "aria-live": "polite" });
  const form = h("form", { class: "card upload", onsubmit: check, oninput: forget }, fields(pools, chosen));
  let current = null;

  function forget() {
    current = null;
    result.replaceChildren();
  }

  function post({ file, ...parameters }, dryRun) {
    return call(withQuery("batches", { ...parameters, name: parameters.name || file.name, dryRun }), {
      method: "POST",
      body: file,
      headers: { "Content-Type": mediaType(file), "Idempotency-Key": keyOf(file) },
    });
  }

  async function check(event) {
    event.preventDefault();
    const upload = { ...Object.fromEntries(new FormData(form)), file: form.elements.file.files[0] };
    current = upload;
    result.replaceChildren(h("p", { class: "empty" }, "Checking every row…"));
    const shown = await post(upload, true).then(
      (dryRun) => preview(dryRun, upload),
      (error) => [uploadFailure("Nothing was sent.", error)],
    );
    if (current === upload) result.replaceChildren(...shown);
  }

  function preview({ total, calls, sums, skipped, skippedCount }, upload) {
    const problem = h("div", {});
    const label = `Send ${plural(total, "item")} to ${upload.pool}`;
    const start = h("button", { type: "button", class: "primary", onclick: send }, label);
    let inDoubt = false;

    async function send() {
      form.inert = start.disabled = true;
      start.textContent = "Sending…";
      try {
        const batch = await post(upload);
        sessionStorage.removeItem(identity(upload.file));
        location.assign(route(batchPath(batch.id)));
      } catch (error) {
        // A refusal says nothing of an earlier try whose answer was lost.
        inDoubt ||= !(error.status >= 400 && error.status < 500);
        const title = inDoubt
          ? "It may have arrived. Sending again from this tab is safe: it runs only once."
          : "Sluice refused it.";
        problem.replaceChildren(uploadFailure(title, error));
        form.inert = start.disabled = false;
        start.textContent = label;
        start.focus();
      }
    }

    const text = `Nothing has been sent yet. ${calls.length < total ? `The first ${calls.length} calls` : "The calls"} would be:`;
    return [
      callout({ tone: "succeeded", title: `Dry run: ${plural(total, "item")}, all valid.`, text }),
      table("calls", ["Index", "Call", "Body"], calls.map(callRow)),
      ...Object.entries(sums).map(([name, sum]) => h("p", {}, `${name} adds up to ${JSON.stringify(sum)}.`)),
      ...(skippedCount > 0 ? leftOut(skipped, skippedCount) : []),
      problem,
      actions(start),
    ];
  }

  return h("div", { class: "content", "data-key": "uploader" }, form, result);
}

const leftOut = (lines, count) => [
  h("p", {}, `${plural(count, "line")} of the file will be left out:`),
  table(
    "skipped",
    ["Line", "Why"],
    lines.map(({ line, reason }) => [line, line, reason]),
  ),
];

/** The body is shown whole, since this is the last look before it goes. */
const callRow = ({ method, url, body, item, confirm }, index) => [
  index,
  index,
  [
    h("code", {}, url ? `${method} ${url}` : "The pool's function"),
    confirm && h("small", {}, `If in doubt, asks ${confirm.method} ${confirm.url}`),
  ],
  h("code", {}, typeof body === "string" ? body : JSON.stringify(url ? (body ?? undefined) : item)),
];

const choice = (name, value, label) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", name, value }), label);

/** Left at its default, it sends no parameter, so the pool's own setting applies. */
const dropDown = (label, name, values) =>
  field(
    label,
    h(
      "select",
      { name },
      option("", "Default"),
      values.map(([value, text]) => option(value, text)),
    ),
  );

const fields = (pools, chosen) => [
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
  h(
    "details",
    {},
    h("summary", {}, "More options"),
    h(
      "div",
      {},
      field("Name", h("input", { name: "name" }), "The file's name by default."),
      field("Concurrency", h("input", { type: "number", name: "concurrency", min: 1 }), "The pool's limit by default."),
      field(
        "Pause after failures",
        h("input", { type: "number", name: "pauseAfterFailures", min: 1 }),
        "Counts failed and unknown items.",
      ),
      field("Attempts", h("input", { type: "number", name: "maxAttempts", min: 1 }), "5 by default."),
      field("Lock key", h("input", { name: "lockKey" }), "Such as accounts/{account}."),
      choice("onDuplicate", "skip", "Leave out rows that have succeeded before"),
      choice("allowDuplicate", "true", "Send this file again, though it was sent before"),
      field("Delimiter", h("input", { name: "delimiter" }), "One character, or tab. The header's by default."),
      dropDown("Encoding", "charset", CHARSETS.map((name) => [name, name])),
      dropDown("Decimal mark", "decimal", [[".", "Point: 1,250.00"], [",", "Comma: 1.250,00"]]),
      field("Sheet", h("input", { name: "sheet" }), "For a workbook with several filled sheets."),
      field("Header line", h("input", { type: "number", name: "headerLine", min: 1 }), "Lines above it are left out."),
      dropDown("Totals row", "totalsRow", [["true", "Check it and leave it out"], ["false", "There is none"]]),
      dropDown("Totals, damaged cells, hidden rows", "asIs", [["true", "Send them as they are"]]),
      dropDown("Cells of several lines", "multilineCells", [["true", "Allow them all"]]),
    ),
  ),
  actions(h("button", {}, "Check the file")),
];
