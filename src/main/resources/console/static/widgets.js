// The pieces that several views share.

import { now, withQuery } from "./api.js";
import { h } from "./dom.js";
import { capitalized, clip, duration } from "./format.js";

/** The address of a view. */
export const route = (path, parameters) => withQuery(`#/${path}`, parameters);

export const link = (text, href, kind) => h("a", { href, class: kind }, text);

export const button = (text, onclick, kind) => h("button", { type: "button", class: kind, onclick }, text);

export const badge = (tone, text = capitalized(tone)) => h("span", { class: `badge ${tone}` }, text);

export const actions = (...buttons) => h("div", { class: "actions" }, buttons);

export const heading = (title, subtitle, ...buttons) =>
  h("header", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", {}, subtitle)), actions(buttons));

export const empty = (title, ...advice) => h("div", { class: "card empty" }, h("h2", {}, title), advice);

export const command = (text) => h("pre", {}, text);

/** The URL of an API path, for commands to copy. */
export const absolute = (path) => new URL(path, location.href).href;

export const figure = (label, ...value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));

export const field = (label, input, hint) =>
  h("label", { class: "field" }, h("span", {}, label), input, hint && h("small", {}, hint));

export const option = (value, text, chosen) => h("option", { value, selected: value === chosen }, text);

/** A finding in plain words, with what Sluice or the backend said, and what can be done. */
export const callout = ({ tone, title, text, quote }, ...buttons) =>
  h(
    "div",
    { class: `callout ${tone}` },
    h(
      "div",
      {},
      h("p", {}, h("strong", {}, title), " ", text),
      quote && h("samp", {}, "Last error: ", clip(quote, 400)),
    ),
    actions(buttons),
  );

export const failure = (title, error, ...buttons) =>
  h("div", { role: "alert" }, callout({ tone: "bad", title, text: error.message }, buttons));

export function ago(time) {
  const age = now() - Date.parse(time);
  return h("time", { datetime: time, title: time }, age < 1000 ? "just now" : `${duration(age)} ago`);
}

/** Each row is a key and its cells. Cells carry their column's name, which narrow screens show beside them. */
export const table = (kind, columns, rows) =>
  h(
    "table",
    { class: `card ${kind}` },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        columns.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map(([key, ...cells]) =>
        h(
          "tr",
          { "data-key": key },
          cells.map((cell, at) => h("td", { "data-column": columns[at] }, h("div", {}, cell))),
        ),
      ),
    ),
  );

/** Links that set the state parameter. Each choice is a state and its label. */
export const tabs = (path, query, choices) =>
  h(
    "nav",
    { class: "tabs", "aria-label": "Filter by state" },
    choices.map(([state, ...label]) =>
      h(
        "a",
        {
          href: route(path, { ...query, state, after: null }),
          "aria-current": state === (query.state ?? "") && "true",
        },
        label,
      ),
    ),
  );

export const pager = (path, query, next) =>
  actions(
    Boolean(query.after) && link("First page", route(path, { ...query, after: null }), "button"),
    Boolean(next) && link("Next page", route(path, { ...query, after: next }), "button"),
  );

/** Parts of a whole, side by side. Each is a tone and an amount. However small, a part stays visible. */
export function bar(label, whole, parts) {
  const shown = parts.filter(([, amount]) => amount > 0);
  const widths = shown.map(([, amount]) => Math.max(1, (100 * amount) / whole));
  const length = Math.max(
    100,
    widths.reduce((sum, width) => sum + width, 0),
  );
  let end = 0;
  return h(
    "svg",
    { class: "bar", viewBox: `0 0 ${length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    shown.map(([tone], at) =>
      h("rect", { class: tone, x: (end += widths[at]) - widths[at], width: widths[at], height: 1 }),
    ),
  );
}

/** A user's JSON value in brief: an object as its first few fields. */
export function brief(value) {
  const text = (part) => clip(typeof part === "string" ? part : JSON.stringify(part), 120);
  const fields =
    value && typeof value === "object" && !Array.isArray(value) && !JSON.isRawJSON(value) ? Object.entries(value) : [];
  return h(
    "div",
    { class: "value" },
    fields.length === 0 && text(value),
    fields
      .slice(0, 6)
      .map(([name, part]) => h("span", {}, h("i", {}, clip(name, 40)), " ", h("bdi", {}, text(part)), " ")),
    fields.length > 6 && "…",
  );
}
