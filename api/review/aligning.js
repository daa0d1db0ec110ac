// An alignment runs as a job. Its id is in the URL, so a reload goes on waiting for the same one.

import { call, route } from "./api.js";
import { acting } from "./conflicts.js";
import { html, show } from "./dom.js";
import { fail } from "./notices.js";
import { link } from "./place.js";
import { button } from "./widgets.js";

const POLL_MS = 300;

export async function startAligning(source, target) {
  const job = await call("POST", "alignments", {
    ...acting(),
    json: { source, target },
    headers: { Prefer: "respond-async" },
  });
  location.hash = link("aligning", { job: job.id });
}

export async function aligningView(params, signal) {
  const job = await call("GET", route`jobs/${params.job}`);
  const state = html("div", { class: "card" });
  follow(job, state, signal).catch((error) => {
    fail(error);
    show(
      state,
      button("Align again", () => startAligning(job.source, job.target), { class: "primary" }),
    );
  });
  return html("div", { class: "page" }, html("h1", {}, `Aligning ${job.source} with ${job.target}`), state);
}

async function follow(job, state, signal) {
  const bar = html("progress", { "aria-label": "Progress" });
  const stage = html("p", { role: "status" });
  show(state, stage, bar, html("p", { class: "muted" }, "It continues if you leave this page."));
  while (!signal.aborted) {
    if (job.error) throw new Error(job.error.detail);
    if (job.alignment) return location.replace(link("pair", { source: job.source, target: job.target }));
    const words = job.status === "queued" ? "Waiting for its turn…" : `Working: ${job.progress?.stage ?? "starting"}…`;
    if (stage.textContent !== words) show(stage, words);
    if (job.progress?.total) bar.value = job.progress.done / job.progress.total;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await call("GET", route`jobs/${job.id}`);
  }
}
