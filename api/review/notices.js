// What the page says about the last thing that was done. Screen readers announce both places.

import { html, show } from "./dom.js";

const failure = document.getElementById("failure");
const news = document.getElementById("news");

export function tell(...words) {
  show(failure);
  show(news, words);
}

export function tellAlso(words) {
  news.append(" ", words);
}

export function fail(error) {
  show(news);
  const dismiss = html("button", { onclick: () => show(failure) }, "Dismiss");
  show(failure, html("p", {}, html("strong", {}, "That didn't work: "), error.message), dismiss);
}
