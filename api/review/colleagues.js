// Keeps an open pair up with what others do to it, and says what that was.

import { html, show } from "./dom.js";
import { reviewer } from "./identity.js";
import { link } from "./place.js";

const POLL_MS = 1500;

export function colleaguesOf(review, signal) {
  const element = html("p", { class: "colleagues", role: "status" });
  review.watch((entries) => {
    const theirs = entries.filter(({ by }) => by !== reviewer());
    if (theirs.length === 0) return;
    const { by, summary } = theirs.find(({ kind }) => kind === "ontology") ?? theirs.at(-1);
    const more = html("a", { href: link("pair", { ...review.names, tab: "history" }) }, "History");
    show(
      element,
      html("span", {}, html("strong", {}, by), ` ${summary}${theirs.length > 1 ? ", and more" : ""}.`),
      more,
    );
  }, signal);
  poll(review, element, signal);
  return element;
}

async function poll(review, element, signal) {
  const complaint = html("span", { class: "complaint" });
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (signal.aborted) return;
    if (document.hidden) continue;
    try {
      await review.catchUp();
      complaint.remove();
    } catch (error) {
      const words = `Others' changes can't be shown: ${error.message}`;
      if (!complaint.isConnected || complaint.textContent !== words) show(element, show(complaint, words));
      // It would ask for the token again and again.
      if (error.code === "unauthenticated") return;
    }
  }
}
