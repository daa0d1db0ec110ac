// Draws a conversation: a lifeline for each agent, and an arrow to each receiver of each message.

import { svg } from "./dom.js";

const NARROWEST = 190;
const USUAL_WIDTH = 620;
const HEAD = 44;
const STEP = 34;
const PADDING = 8;
const LETTER = 7.3;

export function sequenceDiagram({ initiator, participants, messages }, selected, choose) {
  const agents = [...new Set([initiator, ...messages.flatMap((message) => [message.sender, ...receiversOf(message)])])];
  // The last agent needs room for a message to itself.
  const columns = agents.length + (messages.some((each) => receiversOf(each).includes(each.sender)) ? 0.5 : 0);
  const column = Math.max(USUAL_WIDTH / columns, NARROWEST);
  const width = column * columns;
  const x = (agent) => column * (agents.indexOf(agent) + 0.5);
  let bottom = HEAD + PADDING;

  const bands = messages.map((message) => {
    const top = bottom;
    const arrows = receiversOf(message).map((receiver, index) =>
      arrow(x(message.sender), x(receiver), top + STEP * (index + 1) - PADDING, labelOf(message, receiver)),
    );
    bottom += STEP * arrows.length + PADDING;
    return band(message, { top, width, height: bottom - top }, arrows, message === selected, choose);
  });

  const stateOf = (agent) =>
    Object.hasOwn(participants, agent) ? participants[agent] : agent === initiator ? "initiator" : "";
  const lifelines = agents.map((agent) => lifeline(agent, stateOf(agent), x(agent), bottom + PADDING));
  const attributes = { class: "sequence", role: "group", "aria-label": "Sequence diagram" };
  return svg("svg", { ...attributes, width, height: bottom + PADDING }, lifelines, bands);
}

function receiversOf(message) {
  return [...new Set([message.receiver].flat())].filter((name) => Object.hasOwn(message.delivered, name));
}

function labelOf({ performative, content, delivered }, receiver) {
  if (typeof content === "string") return [performative, `“${content.slice(0, 200)}”`];
  const concepts = new Set([content, delivered[receiver]].map((each) => each?.["@type"] ?? each?.type));
  return [performative, [...concepts].filter((name) => typeof name === "string").join(" → ")];
}

function lifeline(agent, state, x, bottom) {
  const width = NARROWEST - 2 * PADDING;
  return svg(
    "g",
    { class: "lifeline" },
    svg("title", {}, agent),
    svg("line", { x1: x, x2: x, y1: HEAD, y2: bottom }),
    svg("rect", { x: x - width / 2, y: 1, width, height: HEAD - 1, rx: 6 }),
    svg("text", { x, y: state ? 19 : 27, class: "agent" }, clip(agent, width)),
    svg("text", { x, y: 35, class: "state" }, clip(state, width)),
  );
}

function band(message, { top, width, height }, arrows, isSelected, choose) {
  const words = `${message.performative} from ${message.sender} to ${receiversOf(message).join(", ")}`;

  function select() {
    for (const other of element.parentNode.querySelectorAll(".message")) other.ariaPressed = String(other === element);
    choose(message);
  }

  function onkeydown(event) {
    const next = { ArrowDown: element.nextSibling, ArrowUp: element.previousSibling }[event.key];
    if (next?.matches(".message")) {
      event.preventDefault();
      next.focus();
    }
  }

  const attributes = {
    class: "message",
    role: "button",
    tabindex: 0,
    "aria-label": words,
    "aria-pressed": String(isSelected),
  };
  const element = svg(
    "g",
    { ...attributes, onkeydown, onfocus: select },
    svg("rect", { y: top, width, height, rx: 6 }),
    arrows,
  );
  return element;
}

function arrow(from, to, y, [performative, gist]) {
  const direction = to > from ? 1 : -1;
  const shaft = from === to ? `M${from} ${y - 14} h24 v14 h-24` : `M${from} ${y} H${to}`;
  const start = from === to ? from + 30 : Math.min(from, to) + 12;
  const room = Math.max(Math.abs(to - from), NARROWEST) - 16 - (performative.length + 1) * LETTER;
  return [
    svg("path", { class: "shaft", d: shaft }),
    svg("path", { class: "head", d: `M${to} ${y} l${-9 * direction} -4.5 v9 z` }),
    svg(
      "text",
      { x: start, y: y - 7 },
      svg("title", {}, `${performative} ${gist}`),
      svg("tspan", { class: "performative" }, performative),
      ` ${clip(gist, room)}`,
    ),
  ];
}

function clip(text, width) {
  const [letters, most] = [[...text], Math.max(Math.floor(width / LETTER), 1)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
