// Asks before an action, and tells what came of it.

import { h, update } from "./dom.js";
import { actions, button, failure } from "./widgets.js";

const NOTICE_MS = 5_000;

/** Returns a function that takes the notice away. */
export function notify(...content) {
  const notice = h("div", { class: "notice" }, content);
  document.getElementById("notices").replaceChildren(notice);
  return () => notice.remove();
}

function succeed(message) {
  setTimeout(notify(message), NOTICE_MS);
  dispatchEvent(new Event("sluice:changed"));
}

/** Does something that needs no question. The action returns the words for its success. */
export async function act(action) {
  try {
    succeed(await action());
  } catch (error) {
    const dismiss = notify(
      failure(
        "That did not work.",
        error,
        button("Dismiss", () => dismiss()),
      ),
    );
  }
}

/**
 * Asks first, then gives the form's fields to the action. A failure leaves the dialog open to try again. Where there is
 * danger the focus starts on the way out, so that a stray Enter does nothing.
 */
export function ask({ title, body, confirm, danger = false, action }) {
  const problem = h("div", {});
  const submit = h("button", { class: danger ? "danger" : "primary" }, confirm);
  const back = h("button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Go back");

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      const message = await action(Object.fromEntries(new FormData(event.target)));
      dialog.close();
      succeed(message);
    } catch (error) {
      const report = failure("That did not work.", error);
      if (dialog.open) update(problem, report);
      else notify(report);
    } finally {
      submit.disabled = false;
    }
  }

  const dialog = show(title, h("form", { onsubmit }, body, problem, actions(back, submit)));
}

export function inform(title, ...body) {
  const dialog = show(title, body, actions(button("Close", () => dialog.close())));
}

function show(title, ...content) {
  const dialog = h("dialog", { "aria-labelledby": "question" }, h("h2", { id: "question" }, title), content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
