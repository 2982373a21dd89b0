// Sends a file to a pool, in two steps: a dry run, then exactly what the dry run showed.

import { allPools, batchPath, call, newIdempotencyKey, withQuery } from "../api.js";
import { h } from "../dom.js";
import { plural, target } from "../format.js";
import { actions, callout, empty, failure, field, heading, link, option, route, table } from "../widgets.js";

const CHARSETS = ["UTF-8", "windows-1252", "UTF-16"];

/** A file keeps its key until its batch has been seen, whatever is edited or chosen anew, so it cannot become two. */
const keys = new Map();
const identity = (file) => `${file.size} ${file.lastModified} ${file.name}`;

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

  function post({ file, charset, ...parameters }, dryRun) {
    if (!keys.has(identity(file))) keys.set(identity(file), newIdempotencyKey());
    const type = /\.(ndjson|jsonl)$/i.test(file.name) ? "application/x-ndjson" : "text/csv";
    return call(withQuery("batches", { ...parameters, name: parameters.name || file.name, dryRun }), {
      method: "POST",
      body: file,
      headers: { "Content-Type": `${type}; charset=${charset}`, "Idempotency-Key": keys.get(identity(file)) },
    });
  }

  async function check(event) {
    event.preventDefault();
    const upload = { ...Object.fromEntries(new FormData(form)), file: form.elements.file.files[0] };
    current = upload;
    result.replaceChildren(h("p", { class: "empty" }, "Checking every row…"));
    const shown = await post(upload, true).then(
      (dryRun) => preview(dryRun, upload),
      (error) => [failure("Nothing was sent.", error)],
    );
    if (current === upload) result.replaceChildren(...shown);
  }

  function preview({ total, calls }, upload) {
    const problem = h("div", {});
    const label = `Send ${plural(total, "item")} to ${upload.pool}`;
    const start = h("button", { type: "button", class: "primary", onclick: send }, label);

    async function send() {
      form.inert = start.disabled = true;
      start.textContent = "Sending…";
      try {
        const batch = await post(upload);
        keys.delete(identity(upload.file));
        location.assign(route(batchPath(batch.id)));
      } catch (error) {
        const refused = error.status >= 400 && error.status < 500;
        const title = refused
          ? "Sluice refused it."
          : "It may have arrived. Sending again from here is safe: it runs only once.";
        problem.replaceChildren(failure(title, error));
        form.inert = start.disabled = false;
        start.textContent = label;
      }
    }

    const text = `Nothing has been sent yet. ${calls.length < total ? `The first ${calls.length} calls` : "The calls"} would be:`;
    return [
      callout({ tone: "succeeded", title: `Dry run: ${plural(total, "item")}, all valid.`, text }),
      table("calls", ["Index", "Call", "Body"], calls.map(callRow)),
      problem,
      actions(start),
    ];
  }

  return h("div", { class: "content", "data-key": "uploader" }, form, result);
}

/** The body is shown whole, since this is the last look before it goes. */
const callRow = ({ method, url, body, item }, index) => [
  index,
  index,
  h("code", {}, url ? `${method} ${url}` : "The pool's function"),
  h("code", {}, JSON.stringify(url ? (body ?? undefined) : item)),
];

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
    h("input", { type: "file", name: "file", required: true, accept: ".csv,.tsv,.txt,.ndjson,.jsonl" }),
    "CSV with a header line, or NDJSON (.ndjson, .jsonl).",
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
      field(
        "Encoding",
        h(
          "select",
          { name: "charset" },
          CHARSETS.map((name) => option(name, name)),
        ),
      ),
    ),
  ),
  actions(h("button", {}, "Check the file")),
];
