// Rejected messages, the most frequent failures, and replay.

import { call, callExactly, route } from "./api.js";
import { confirmed } from "./dialogs.js";
import { html } from "./dom.js";
import { tell } from "./notices.js";
import { olderAndOlder } from "./paging.js";
import { link, redraw } from "./place.js";
import { drawVerdict, problem } from "./verdict.js";
import { badge, button, count, empty, json, switcher, table, time } from "./widgets.js";

const TRAFFIC = [
  ["", "Live traffic"],
  ["true", "Only observed"],
];

export async function rejectionsView(params) {
  const observed = params.observed === "true";
  const kind = kindOf(params);
  const [{ failures }, recent] = await Promise.all([
    call("GET", "rejections/summary", { query: { observed, limit: 10 } }),
    olderAndOlder({
      read: async (page) =>
        (await callExactly("GET", "rejections", { query: { observed, ...kind, ...page } })).rejections,
      cursorOf: ({ id }) => id,
      draw: (rejection) => rejectionCard(rejection, observed),
    }),
  ]);
  const toolbar = html(
    "div",
    { class: "toolbar" },
    switcher(
      "Traffic",
      TRAFFIC,
      observed ? "true" : "",
      (observed) => (location.hash = link("rejections", { observed })),
    ),
    button("Refresh", redraw),
    !observed && failures.length > 0 && button("Replay all", () => replayAll({}, "every rejected message")),
  );
  const everyKind = html("a", { href: link("rejections", { observed }) }, "Show every kind");
  return html(
    "div",
    { class: "page" },
    html("h1", {}, "Rejections"),
    toolbar,
    failures.length > 0 && [
      html("h2", {}, "What fails most"),
      table(
        ["Messages", "Between", "Problem", "Next"],
        failures.map((failure) => failureRow(failure, observed)),
      ),
    ],
    recent && html("h2", {}, "The latest"),
    kind.code && html("p", {}, `Only ${kind.code} ${kind.path ?? ""}. `, everyKind),
    recent ??
      empty(
        "No rejections",
        observed
          ? "Send a copy of live traffic to /v1/messages?observe=true to see what would be rejected."
          : "A message that /v1/messages rejects appears here with its reasons, and can be replayed.",
      ),
  );
}

function kindOf({ source, target, concept, code, path }) {
  return { source, target, concept, code, path };
}

function failureRow(failure, observed) {
  const { source, target, concept } = failure;
  const kind = kindOf(failure);
  const actions = html(
    "div",
    { class: "actions" },
    html("a", { href: link("rejections", { observed, ...kind }) }, "Show"),
    source && target && html("a", { href: link("pair", { source, target, in: concept }) }, "Fix"),
    !observed && button("Replay", () => replayAll(kind, count(failure.count, "message"))),
  );
  const between = source ? [html("p", {}, `${source} → ${target}`), html("code", {}, concept)] : "no pair";
  return [failure.count, between, problem(failure), actions];
}

function rejectionCard({ id, at, message, verdict, replayed_as }, observed) {
  const parties =
    typeof message?.sender === "string" ? `${message.sender} → ${namesIn(message.receiver)}` : "no sender";
  const codes = new Set(verdict.problems.map(({ code }) => code));
  const title = html(
    "summary",
    {},
    replayed_as ? badge("delivered", "replayed") : badge("rejected"),
    html("strong", {}, parties),
    [...codes].map((code) => html("span", { class: "code" }, code)),
    time(at),
  );
  const replayButton = !observed && !replayed_as && button("Replay this message", () => replay(id));
  const body = html("div", { class: "halves" }, json(message), html("div", {}, drawVerdict(verdict), replayButton));
  return html("details", { class: "card" }, title, body);
}

// A malformed message may hold anything as its receiver.
function namesIn(receiver) {
  return [receiver]
    .flat()
    .map((name) => (typeof name === "string" ? name : JSON.stringify(name)))
    .join(", ");
}

async function replay(id) {
  const verdict = await call("POST", route`rejections/${id}/replay`);
  tell(verdict.id ? "Delivered." : `Still rejected: ${verdict.problems[0]?.detail}`);
  redraw();
}

async function replayAll(kind, which) {
  if (!(await confirmed(`Replay ${which}?`, "Each that now passes is delivered to its receiver, once.", "Replay")))
    return;
  let [delivered, undelivered, after] = [0, 0, "0"];
  while (after) {
    const page = await call("POST", "rejections/replay", { query: { ...kind, after } });
    delivered += Object.keys(page.delivered).length;
    undelivered += page.undelivered.length;
    after = page.next;
    tell(`Delivered ${count(delivered, "message")}; ${undelivered} still can't be.`);
  }
  redraw();
}
