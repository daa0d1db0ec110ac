// Questions that need an answer before anything else is done.

import { html } from "./dom.js";

/** Resolves to the `value` of the button that was pressed, or to "" where the person cancels. */
export function dialog(title, ...content) {
  return ask(title, content, {});
}

export function wideDialog(title, ...content) {
  return ask(title, content, { class: "wide" });
}

function ask(title, content, attributes) {
  const form = html("form", { method: "dialog" }, html("h2", {}, title), content);
  const element = html("dialog", { "aria-label": title, ...attributes }, form);
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => {
    element.addEventListener("close", () => {
      element.remove();
      resolve(element.returnValue);
    });
  });
}

/** Where agreeing `isRisky`, a key that was typed ahead can only cancel. */
export function answers(yes, { isRisky } = {}) {
  const agree = yes && html("button", { value: "yes", class: "primary" }, yes);
  const cancel = html("button", { value: "", formnovalidate: true, autofocus: isRisky }, "Cancel");
  return html("div", { class: "actions" }, agree, cancel);
}

export async function confirmed(question, consequence, yes) {
  return Boolean(await dialog(question, html("p", {}, consequence), answers(yes)));
}
