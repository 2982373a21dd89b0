// The options of an upload, each of which is a query parameter.

import { h } from "../dom.js";
import { checkbox, field, fieldsOf, option } from "../widgets.js";

const WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const NDJSON = "application/x-ndjson";
const CSV = "text/csv";

const text = (label, hint) => ({ label, hint, type: "text" });
const number = (label, hint) => ({ label, hint, type: "number" });
const time = (label) => ({ label, hint: "In your time zone.", type: "datetime-local" });
const choice = (label, choices) => ({ label, choices });
const flag = (label, value) => ({ label, value });

const GROUPS = {
  "Reading the file": {
    format: choice("Format", { [CSV]: "Read as CSV", [WORKBOOK]: "Read as a workbook", [NDJSON]: "Read as NDJSON" }),
    sheet: text("Sheet", "For a workbook with several."),
    headerLine: number("Header line", "Lines above it are left out."),
    delimiter: text("Delimiter", "One character, or tab."),
    charset: text("Encoding", "Such as windows-1252. UTF-8 by default."),
    decimal: choice("Decimal mark", { ".": "Decimal point: 1,250.00", ",": "Decimal comma: 1.250,00" }),
    totalsRow: choice("Totals row", { true: "The last row is a total", false: "No row is a total" }),
  },
  Checks: {
    expectItems: number("Expected items", "Any other number is refused."),
    expectSum: text("Expected sum", "Such as Amount:1250.00."),
    onDuplicate: flag("Leave out rows that have succeeded", "skip"),
    allowDuplicate: flag("Send this file a second time", "true"),
    asIs: flag("Send doubtful rows as they are", "true"),
    multilineCells: flag("Allow cells of several lines", "true"),
  },
  Running: {
    name: text("Name", "The file's name by default."),
    concurrency: number("Concurrency", "The pool's limit by default."),
    priority: number("Priority", "Higher goes first. 0 by default."),
    maxAttempts: number("Attempts", "5 by default."),
    pauseAfterFailures: number("Pause after failures", "Counts failed and unknown items."),
    startAt: time("Start"),
    expiresAt: time("Expiry"),
    callbackUrl: text("Callback URL", "Is told when the batch ends."),
    lockKey: text("Lock key", "Such as accounts/{account}."),
    lockHolders: number("Items of a key at once", "One by default, in order."),
    ordered: flag("Let a key's items pass an unknown one", "false"),
  },
};
export const OPTIONS = Object.assign({}, ...Object.values(GROUPS));

/** Each lifts a guard, so it is only ever chosen for one file and pool. */
export const WAIVERS = {
  allowDuplicate: "If this file was sent before, its rows are applied a second time.",
  asIs: "Rows that look like totals, damaged cells and hidden rows are sent too.",
  multilineCells: "Lines within a quoted cell are not sent as rows of their own.",
};

/** A control that is left empty sends no parameter, so the pool's own setting applies. */
function control([name, { label, hint, type, choices, value }]) {
  if (value) return checkbox({ name, value }, label);
  const entries = choices && Object.entries({ "": "Default", ...choices });
  return field(
    label,
    entries
      ? h(
          "select",
          { name },
          entries.map((entry) => option(...entry)),
        )
      : h("input", { name, type }),
    hint,
  );
}

export const optionControls = () =>
  Object.entries(GROUPS).map(([title, group]) =>
    h("fieldset", {}, h("legend", {}, title), Object.entries(group).map(control)),
  );

/** An option as the form words it. */
export function words(name, value) {
  const { label, choices, value: flagged } = OPTIONS[name];
  return choices?.[value] ?? (flagged || !value ? label : `${label}: ${value}`);
}

/** The options that are set, in words. */
export const chosenOptions = (form) =>
  Object.entries(fieldsOf(form))
    .filter(([name, value]) => name in OPTIONS && value)
    .map(([name, value]) => words(name, value));

/** What the form says, as the parts of a request. */
export function uploadOf(form) {
  const { file, format, name, startAt, expiresAt, ...parameters } = fieldsOf(form);
  const instant = (local) => local && new Date(local).toISOString();
  return {
    file,
    type: format || (/\.xlsx$/i.test(file.name) ? WORKBOOK : /\.(ndjson|jsonl)$/i.test(file.name) ? NDJSON : CSV),
    parameters: {
      ...parameters,
      name: name || file.name,
      // A sheet's name may itself end in a space.
      sheet: form.elements.sheet.value,
      startAt: instant(startAt),
      expiresAt: instant(expiresAt),
    },
  };
}
