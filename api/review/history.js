// The history tab and a row's history: who changed what, and going back.

import { call } from "./api.js";
import { entryList, folded, oldAndNew } from "./changes.js";
import { overruling } from "./conflicts.js";
import { answers, wideDialog } from "./dialogs.js";
import { html, show } from "./dom.js";
import { tell, tellSaved } from "./notices.js";
import { link } from "./place.js";
import { isChanged } from "./standing.js";
import { bullets, button, count, empty, field, time } from "./widgets.js";

const PAGE = 200;
const ENTRIES_OF_A_WRITE = 5;
const ENTRIES_OF_A_ROW = 4;
const SETTLE_MS = 80;
const WAYS = {
  entry: { title: "Restore this state?", yes: "Restore" },
  undo: { title: "Undo this change?", yes: "Undo it" },
  pair: { title: "Restore the pair to that moment?", yes: "Restore" },
};

export async function historyTab(review, params, signal) {
  const { mapping } = params;
  const read = async (range) =>
    (await call("GET", "history", { query: { ...review.names, mapping, limit: PAGE, ...range } })).entries;
  const list = html("ul", { class: "cards" });
  const [aside, more] = [html("div", {}), html("div", { class: "actions" })];
  const cards = new Map();
  let entries = [];

  /** Cards that are there stay, so that news takes nobody's focus. */
  function draw() {
    const writes = [...Map.groupBy(entries, ({ write }) => write)];
    for (const [index, [id, own]] of writes.entries()) {
      if (cards.get(id)?.size === own.length) continue;
      cards.get(id)?.element.remove();
      cards.set(id, { size: own.length, element: html("li", { class: "card" }, writeCard(review, own, mapping)) });
      list.insertBefore(cards.get(id).element, list.children[index] ?? null);
    }
    const title = `${count(review.setAside.length, "decision")} set aside, until their terms return`;
    const inWords = (each) =>
      `${review.inWords(each)}: ${each.status}${each.decided_by ? ` by ${each.decided_by}` : ""}`;
    show(aside, !mapping && folded(title, review.setAside, inWords));
  }

  /** A write of thousands of entries is not read to its end. */
  async function extend(before) {
    const older = await read({ before });
    const isFull = older.length === PAGE;
    const { id, write } = older.at(-1) ?? {};
    // Its first entry says what a new version was.
    const first = isFull && !mapping && id > write ? await read({ before: write + 1, limit: 1 }) : [];
    entries = [...entries, ...older, ...first];
    const next = mapping ? id : write;
    const none = entries.length === 0 && empty("Nothing has been decided yet", "Each change will be listed here.");
    show(more, none, isFull && button("Show older ones", () => extend(next)));
    draw();
  }

  await extend();
  review.watch(async () => {
    const newer = await read({ after: entries[0]?.id }).catch(() => []);
    if (entries.length === 0) show(more);
    entries = [...newer.filter(({ id }) => id > (entries[0]?.id ?? 0)), ...entries];
    draw();
  }, signal);
  const whole = html("a", { href: link("pair", { ...review.names, tab: "history" }) }, "Show the whole pair's");
  const narrowed = mapping && html("p", {}, "This is one mapping's history. ", whole);
  return html("section", { class: "history" }, narrowed, aside, list, more);
}

/** The entries of one write, the latest first. Fewer than all may have been read. */
function writeCard(review, entries, isOneRow) {
  const [{ by, at, reason, id, write }] = entries;
  const isWhole = ({ kind }) => kind === "ontology" || kind === "alignment";
  const lines = [...entries.filter(isWhole), ...entries.filter((each) => !isWhole(each)).reverse()];
  const line = (entry) => [entry.summary, " ", entry.kind !== "alignment" && restoreButton(review, entry)];
  const rest = lines.slice(ENTRIES_OF_A_WRITE);
  const total = isOneRow ? entries.length : id - write + 1;
  const ofPair = entries.find(({ target }) => target);
  return [
    html(
      "div",
      { class: "heading" },
      html("strong", {}, by),
      time(at),
      reason && html("q", {}, reason),
      !isOneRow &&
        html(
          "div",
          { class: "actions" },
          lines.some(({ kind, before }) => !isWhole({ kind }) || before) &&
            button("Undo…", () => goBack(review, id, "undo")),
          ofPair && button("Restore the pair to here…", () => goBack(review, ofPair.id, "pair")),
        ),
    ),
    bullets(lines.slice(0, ENTRIES_OF_A_WRITE).map(line)),
    folded(`${(total - ENTRIES_OF_A_WRITE).toLocaleString("en")} more`, rest, line),
  ];
}

function restoreButton(review, { id, summary }) {
  return button("restore…", () => goBack(review, id, "entry"), { class: "quiet", "aria-label": `Restore: ${summary}` });
}

/** A mapping's latest entries, and the old and the new of any term that changed since it was decided. */
export function rowHistory(review, mapping) {
  const [terms, entries] = [html("div", {}), html("div", {}, "…")];
  const query = { ...review.names, mapping: mapping.id, limit: PAGE };
  const all = html("a", { href: link("pair", { ...review.names, tab: "history", mapping: mapping.id }) }, "Show all");
  const line = (entry, index) => [
    html("strong", {}, entry.by),
    ` ${entry.summary}`,
    entry.reason && [": ", html("q", {}, entry.reason)],
    " ",
    time(entry.at),
    " ",
    index > 0 && restoreButton(review, entry),
  ];
  const draw = ({ entries: found }) => {
    const decided = found.findIndex(({ action }) => action === "set" || action === "imported");
    const since = found.slice(0, decided < 0 ? undefined : decided).filter(({ action }) => action !== "set-aside");
    show(terms, isChanged(mapping) && since.flatMap((entry) => entry.terms.map((term) => oldAndNew(term))));
    const lines = bullets(found.slice(0, ENTRIES_OF_A_ROW).map(line));
    show(entries, lines || "No change is recorded.", found.length > ENTRIES_OF_A_ROW && all);
  };
  const complain = (error) => show(entries, html("span", { class: "complaint" }, error.message));
  // A held arrow key passes many rows.
  setTimeout(() => entries.isConnected && call("GET", "history", { query }).then(draw, complain), SETTLE_MS);
  return { terms, entries };
}

async function goBack(review, id, how) {
  const path = `history/${id}/restore`;
  const seen = review.latestEntry;
  const shown = await call("POST", path, { json: { how }, query: { dry_run: true } });
  if (shown.entries.length === 0) return tell("That is already the current state.");
  const reason = html("input", { maxlength: 2000 });
  const question = [
    html("p", {}, `This makes ${count(shown.entries.length, "change")}, and can be undone too.`),
    html("div", { class: "changes", tabindex: 0 }, entryList(shown.entries)),
    field("Reason, if any", reason),
    answers(WAYS[how].yes),
  ];
  if (!(await wideDialog(WAYS[how].title, question))) return tell("Nothing was changed.");
  const json = { how, reason: reason.value.trim() || undefined };
  const { entries } = await overruling(seen, (acting) => call("POST", path, { json, ...acting }));
  tellSaved(entries.length === 1 ? `You ${entries[0].summary}.` : `You made ${count(entries.length, "change")}.`);
  await review.catchUp();
}
