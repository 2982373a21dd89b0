// Shows why an upload was refused, in the words of the form, with a button for each option that Sluice offers.

import { batchPath } from "../api.js";
import { actions, button, failure, fieldsOf, link, route } from "../widgets.js";
import { OPTIONS, words } from "./upload-options.js";

/** The first branch passes over text that is quoted from the file. */
const PARAMETERS = new RegExp(
  String.raw`(send )?"Content-Type: ([^"]+)"|"[^"]*"|(\b[Aa]dd )?\??\b(${Object.keys(OPTIONS).join("|")})=((?<=decimal=)[.,]|[-\w]*)`,
  "g",
);

/** Sluice words its advice for a query string. This names the form's controls instead. */
const reworded = (detail) =>
  detail
    .replace(/ (With curl|A JSON body)[^.]*\./g, "")
    .replace(PARAMETERS, (match, send, type, add, name, value) => {
      if (type) return `${send ? "choose " : ""}“${words("format", type)}”`;
      const verb = (value ? "choose " : "fill in ").replace(/^./, (first) =>
        add === "Add " ? first.toUpperCase() : first,
      );
      return name ? `${add ? verb : ""}“${words(name, value)}”` : match;
    })
    .replace("Make a new dry run", "Check the file again")
    .replace("pool's file.decimal", "pool's own “Decimal mark”")
    .replace("Export with ?state=failed", "Export only the failed items")
    .replace(/^(expectItems|expectSum|expiresAt|lockHolders|lockKey)\b/, (name) => `“${words(name)}”`);

/** A refusal, with a button for each way out that it names. One that has a value sets it and checks the file again. */
export function refusal(title, { message, members = {} }, form) {
  const ways = [...(members.options ?? []), ...(members.contentType ? [`format=${members.contentType}`] : [])]
    .map((way) => way.split(/=(.*)/s))
    // One that is already chosen would only lead to the same refusal.
    .filter(([name, value]) => name in OPTIONS && !(value && fieldsOf(form)[name] === value));

  function take(name, value) {
    const input = form.elements[name];
    if (!value) {
      input.closest("details").open = true;
      return input.focus();
    }
    if (input.type === "checkbox") input.checked = true;
    else input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    form.requestSubmit();
  }

  return [
    failure(title, { message: reworded(message) }),
    actions(
      members.batch && link("Open the earlier batch", route(batchPath(members.batch), { q: members.key }), "button"),
      ways.map(([name, value]) => button(`${words(name, value)}${value ? "" : "…"}`, () => take(name, value))),
    ),
  ];
}
