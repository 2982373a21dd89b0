// The held locks, a row for each holder.

import { forceRelease } from "../actions.js";
import { get, now } from "../api.js";
import { h } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { absolute, actions, ago, badge, command, empty, heading, link, pager, route, table } from "../widgets.js";

const COLUMNS = ["Key", "Holder", "Acquired", "Expires in", "Waiters", "Actions"];
const PAGE = 50;
const HOLDERS_SHOWN = 3;

export const locksView = (query) => ({
  title: "Locks",
  refreshMs: 1_000,
  load: () => get("locks", { prefix: query.prefix, after: query.after, limit: PAGE }),
  render: ({ locks, next }) => [
    heading("Locks", "Held now, in the order of their keys", search(query.prefix)),
    locks.length > 0
      ? table(
          "locks",
          COLUMNS,
          locks.flatMap((lock) => rows(lock, query.prefix)),
        )
      : none(query.prefix),
    pager("locks", query, next),
  ],
});

const search = (prefix) =>
  h("input", {
    type: "search",
    "aria-label": "Key prefix",
    placeholder: "Keys that start with…",
    value: prefix,
    oninput: (event) => location.replace(route("locks", { prefix: event.target.value })),
  });

function rows({ key, holders, waiting }, prefix) {
  const shown = key === prefix ? holders : holders.slice(0, HOLDERS_SHOWN);
  return shown.map((holder, at) => [
    `${holder.fence} ${key}`,
    [
      h("code", {}, key),
      holder.mode === "shared" && h("small", {}, `shared, holder ${at + 1} of ${count(holders.length)}`),
      at === shown.length - 1 &&
        shown.length < holders.length &&
        link(`Show ${plural(holders.length - shown.length, "more holder")}`, route("locks", { prefix: key })),
    ],
    [h("bdi", {}, holder.owner ?? "No owner given"), h("small", {}, `fence ${holder.fence}`)],
    ago(holder.acquiredAt),
    h("time", { datetime: holder.expiresAt, title: holder.expiresAt }, duration(Date.parse(holder.expiresAt) - now())),
    at === 0 && (waiting > 0 ? badge("warn", `${count(waiting)} waiting`) : h("small", {}, "none")),
    actions(forceRelease(key, holder)),
  ]);
}

const none = (prefix) =>
  prefix
    ? empty("No held lock starts with that", h("p", {}, "Keys are case-sensitive."))
    : empty(
        "No lock is held",
        h("p", {}, "This takes one for 30 seconds:"),
        command(`curl -X POST ${absolute("locks/reports/daily")}`),
      );
