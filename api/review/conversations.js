// Conversations: the latest ones, and one of them as a sequence diagram.

import { call, callExactly, route } from "./api.js";
import { html, show } from "./dom.js";
import { olderAndOlder } from "./paging.js";
import { link, redraw, remember } from "./place.js";
import { sequenceDiagram } from "./sequence.js";
import { button, empty, json, time } from "./widgets.js";

const PAGE = 200;

export async function conversationsView(params) {
  const [list, open] = await Promise.all([
    olderAndOlder({
      read: async (query) => (await call("GET", "conversations", { query })).conversations,
      cursorOf: ({ last_message }) => last_message,
      draw: (summary) => conversationLink(summary, summary.id === params.id),
    }),
    params.id && conversation(params).catch((error) => empty("This can't be shown", error.message)),
  ]);
  const byId = html("input", {
    type: "search",
    placeholder: "Open by id",
    "aria-label": "Open a conversation by its id",
  });
  byId.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && (location.hash = link("conversations", { id: byId.value.trim() })),
  );
  const hint = list
    ? empty("Choose a conversation", "It is drawn with each message as it was sent and as it arrived.")
    : empty("No conversations yet", "Messages that are dispatched with a conversation_id appear here.");
  return html(
    "div",
    { class: "conversations" },
    html(
      "div",
      {},
      html("h1", {}, "Conversations"),
      html("div", { class: "toolbar" }, byId, button("Refresh", redraw)),
      list,
    ),
    open || hint,
  );
}

function conversationLink(summary, isOpen) {
  return html(
    "a",
    { class: "card", href: link("conversations", { id: summary.id }), "aria-current": isOpen && "page" },
    html("strong", {}, summary.id),
    html("p", {}, standing(summary)),
    time(summary.updated_at),
  );
}

function standing({ protocol, state, ended }) {
  return [protocol ?? "no protocol", state, ended && "ended"].filter(Boolean).join(" · ");
}

async function conversation({ id, message: chosen }) {
  const [heading, diagram, more] = [
    html("div", {}),
    html("div", { class: "diagram card" }),
    html("div", { class: "actions" }),
  ];
  const content = html("aside", { class: "card", "aria-label": "The selected message" });
  const messages = [];

  function choose(message) {
    chosen = message.id;
    remember("conversations", { id, message: chosen });
    show(content, messageDetails(message));
  }

  async function extend(after) {
    const page = await callExactly("GET", route`conversations/${id}`, { query: { after, limit: PAGE } });
    messages.push(...page.messages);
    const selected = messages.find((message) => message.id === chosen) ?? messages[0];
    show(heading, html("h2", {}, id), html("p", { class: "muted" }, standing(page)));
    show(diagram, sequenceDiagram({ ...page, messages }, selected, choose));
    show(content, selected ? messageDetails(selected) : "Its messages are past their retention, and were removed.");
    show(more, page.next && button("Show later messages", () => extend(page.next)));
  }

  await extend(undefined);
  return html("section", { class: "conversation" }, heading, html("div", {}, diagram, more), content);
}

function messageDetails({
  id,
  at,
  delivered,
  performative,
  sender,
  receiver,
  content,
  conversation_id,
  ...parameters
}) {
  return [
    html("h2", {}, `${performative} from ${sender}`),
    html("p", {}, time(at)),
    Object.entries(parameters).map(([name, value]) =>
      html("p", { class: "muted" }, `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`),
    ),
    html("h3", {}, "As sent"),
    json(content),
    Object.entries(delivered).map(([name, got]) => [html("h3", {}, `As ${name} got it`), json(got)]),
  ];
}
