// Draws the view that the URL names. A view is `async (params, signal) => element`; the signal fires when it is left.

import { aligningView } from "./aligning.js";
import { conversationsView } from "./conversations.js";
import { html, show } from "./dom.js";
import { fleetView } from "./fleet.js";
import { homeView } from "./home.js";
import { tell } from "./notices.js";
import { pairView } from "./pair.js";
import { here, redraw } from "./place.js";
import { rejectionsView } from "./rejections.js";
import { button, empty } from "./widgets.js";

const VIEWS = new Map([
  ["home", homeView],
  ["aligning", aligningView],
  ["pair", pairView],
  ["fleet", fleetView],
  ["rejections", rejectionsView],
  ["conversations", conversationsView],
]);

const main = document.querySelector("main");
let visit = new AbortController();

async function draw() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const { view, params } = here();
  markSection(view);
  main.ariaBusy = "true";
  const content = await (VIEWS.get(view) ?? homeView)(params, signal).catch(failedView);
  if (signal.aborted) return;
  show(main, content).ariaBusy = null;
  document.title = [main.querySelector("h1")?.textContent, "semantic-interop"].filter(Boolean).join(" · ");
  (main.querySelector("[data-focus]") ?? main).focus();
}

function markSection(view) {
  for (const section of document.querySelectorAll("[data-views]")) {
    section.ariaCurrent = section.dataset.views.split(" ").includes(view) ? "page" : null;
  }
}

function failedView(error) {
  const ways = html("div", { class: "actions" }, button("Try again", redraw), html("a", { href: "#/" }, "Alignments"));
  return html("div", { class: "page", role: "alert" }, empty("This can't be shown", error.message), ways);
}

addEventListener("hashchange", (event) => {
  // A redraw follows an action, whose news should stay.
  if (event.isTrusted) tell();
  draw();
});
draw();
