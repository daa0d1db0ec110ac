// Who is at the page: a token, kept for this tab only, and the name that signs decisions.

import { answers, dialog } from "./dialogs.js";
import { html } from "./dom.js";
import { field } from "./widgets.js";

const forget = document.getElementById("forget-token");
const name = document.getElementById("reviewer");
let asking;

forget.hidden = !token();
forget.addEventListener("click", () => {
  sessionStorage.removeItem("token");
  location.reload();
});
name.value = localStorage.getItem("reviewer") ?? "";
name.addEventListener("input", () => localStorage.setItem("reviewer", name.value));

export function reviewer() {
  return name.value.trim() || name.placeholder;
}

/** A token that has a name signs with it, whatever is typed. */
export function signAs(holder) {
  name.readOnly = Boolean(holder);
  name.value = holder ?? localStorage.getItem("reviewer") ?? "";
}

export function token() {
  return sessionStorage.getItem("token");
}

/** Resolves to whether one was given. Requests that are refused together share one question. */
export function askForToken() {
  asking ??= ask().finally(() => (asking = undefined));
  return asking;
}

async function ask() {
  const input = html("input", { type: "password", required: true, autocomplete: "off" });
  const refused = token() && html("p", { class: "complaint", role: "alert" }, "That token is unknown, or may not do this.");
  const advice = html("p", {}, "Give a reviewer's, a read-only or the admin's. It is kept until you close this tab.");
  if (!(await dialog("This service needs a token", advice, refused, field("Token", input), answers("Sign in")))) {
    return false;
  }
  sessionStorage.setItem("token", input.value.trim());
  forget.hidden = false;
  return true;
}
