// Shows the view that the address names, and keeps it fresh.
//
// A view is {title, load, render, refreshMs}: load() gets its data, and render(data) gives its elements. Without
// refreshMs it is loaded once.

import { token } from "./api.js";
import { h, update } from "./dom.js";
import { duration } from "./format.js";
import { batchView } from "./views/batch.js";
import { batchesView } from "./views/batches.js";
import { locksView } from "./views/locks.js";
import { poolsView } from "./views/pools.js";
import { signIn } from "./views/sign-in.js";
import { uploadView } from "./views/upload.js";
import { button, empty, failure, link, route } from "./widgets.js";

const VIEWS = new Map(Object.entries({ pools: poolsView, batches: batchesView, locks: locksView, upload: uploadView }));
const RETRY_MS = 2_000;

const main = document.querySelector("main");
const signOutButton = document.getElementById("sign-out");
const trouble = h("div", { class: "trouble" });
const content = h("div", { class: "content" });

let view;
let shownPath;
let loadedAt;
let latestLoad = 0;
let timer;

function navigate() {
  const address = URL.parse(location.hash.slice(1), location.origin) ?? new URL(location.origin);
  const [, named, id] = address.pathname.split("/");
  const section = VIEWS.has(named) ? named : "pools";
  const query = Object.fromEntries(address.searchParams);
  view = section === "batches" && id ? batchView(id, query) : VIEWS.get(section)(query);
  document.title = `${view.title} · Sluice`;
  for (const tab of document.querySelectorAll(".top nav a")) {
    tab.ariaCurrent = tab.hash === route(section) ? "page" : null;
  }
  // A change of filter keeps the page, and so the focus.
  if (address.pathname !== shownPath || !view.refreshMs) {
    clear();
    if (shownPath) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownPath = address.pathname;
  refresh();
}

function clear() {
  loadedAt = null;
  trouble.replaceChildren();
  content.replaceChildren(h("p", { class: "empty", "data-key": "loading" }, "Loading…"));
}

async function refresh() {
  clearTimeout(timer);
  signOutButton.hidden = !token.get();
  const load = ++latestLoad;
  let wait = view.refreshMs;
  try {
    const data = await view.load();
    if (load !== latestLoad) return;
    const focused = document.activeElement;
    update(content, view.render(data));
    // A card that moves up the list loses the focus.
    if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
    update(trouble);
    loadedAt = performance.now();
  } catch (error) {
    if (load !== latestLoad) return;
    wait = explain(error);
  }
  if (wait) timer = setTimeout(refreshIfSeen, wait);
}

/** Returns when to try again, if that could help. */
function explain(error) {
  if (error.status === 401) {
    const refusal = token.get() ? error : null;
    token.forget();
    signOutButton.hidden = true;
    clear();
    content.replaceChildren(signIn(refusal, navigate));
    content.querySelector("input").focus();
    return null;
  }
  if (error.status >= 400 && error.status < 500 && error.status !== 429) {
    clear();
    const way =
      error.status === 403 && token.get()
        ? button("Use another token", signOut)
        : link("See the pools", route("pools"));
    update(content, empty(error.status === 403 ? "Not allowed" : "Nothing to show", h("p", {}, error.message), way));
    return null;
  }
  const age = loadedAt && `What you see is ${duration(performance.now() - loadedAt)} old.`;
  update(trouble, failure(age || "Could not load this page.", error, "Trying again…"));
  if (!loadedAt) update(content);
  return RETRY_MS;
}

function refreshIfSeen() {
  if (document.hidden) timer = setTimeout(refreshIfSeen, 250);
  else refresh();
}

function signOut() {
  token.forget();
  location.reload();
}

/** The first click may have put another button under the pointer: Resume in place of Pause, or a dialog's own. */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

// Without rawJSON, long numbers would lose digits. The page's own text then says what is needed.
if (JSON.rawJSON) {
  main.replaceChildren(trouble, content);
  signOutButton.onclick = signOut;
  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("hashchange", navigate);
  addEventListener("sluice:changed", () => view.refreshMs && refresh());
  navigate();
}
