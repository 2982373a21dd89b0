import { token } from "../api.js";
import { h } from "../dom.js";
import { failure, field } from "../widgets.js";

/** Asks for a token. The refusal is that of the last one tried, if any. */
export function signIn(refusal, then) {
  const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });

  function onsubmit(event) {
    event.preventDefault();
    token.set(input.value.trim());
    then();
  }

  return h(
    "form",
    { class: "card sign-in", onsubmit },
    h("h1", {}, "This Sluice needs a token"),
    h("p", {}, "The read scope is enough to look. Changing pools and forcing locks takes admin."),
    field("Token", input, "It stays in this tab, until you sign out or close it."),
    refusal && failure("That token was refused.", refusal),
    h("button", { class: "primary" }, "Sign in"),
  );
}
