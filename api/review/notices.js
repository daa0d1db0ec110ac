// What the page says about the last thing that was done. Screen readers announce both places.

import { html, show } from "./dom.js";

const failure = document.getElementById("failure");
const news = document.getElementById("news");

export function tell(...words) {
  show(failure);
  show(news, words);
}

export function tellSaved(...words) {
  tell(html("strong", { class: "saved" }, "Saved. "), ...words);
}

export function tellAlso(words) {
  news.append(" ", words);
}

export function fail(error) {
  show(news);
  // Without an answer from the service itself, a write may still have arrived.
  const outcome = error.isWrite ? (error.code ? "Not saved: " : "Perhaps not saved: ") : "That didn't work: ";
  const dismiss = html("button", { onclick: () => show(failure) }, "Dismiss");
  show(failure, html("p", {}, html("strong", {}, outcome), error.message), dismiss);
}
