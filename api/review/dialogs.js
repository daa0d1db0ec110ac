// Questions that need an answer before anything else is done.

import { html } from "./dom.js";

/** Resolves to the `value` of the button that was pressed, or to "" where the person cancels. */
export function dialog(title, ...content) {
  const form = html("form", { method: "dialog" }, html("h2", {}, title), content);
  const element = html("dialog", { "aria-label": title }, form);
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => {
    element.addEventListener("close", () => {
      element.remove();
      resolve(element.returnValue);
    });
  });
}

export function answers(yes) {
  const agree = yes && html("button", { value: "yes", class: "primary" }, yes);
  return html("div", { class: "actions" }, agree, html("button", { value: "", formnovalidate: true }, "Cancel"));
}

export async function confirmed(question, consequence, yes) {
  return Boolean(await dialog(question, html("p", {}, consequence), answers(yes)));
}
