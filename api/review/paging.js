// A list that the service gives a page at a time, the latest first.

import { html, show } from "./dom.js";
import { button } from "./widgets.js";

const PAGE = 50;

/** `read({ before, limit })` gives items. Resolves to nothing where there are none at all. */
export async function olderAndOlder({ read, cursorOf, draw }) {
  const list = html("ul", { class: "cards" });
  const more = html("div", { class: "actions" });

  async function extend(before) {
    const items = await read({ before, limit: PAGE });
    list.append(...items.map((item) => html("li", {}, draw(item))));
    // A page of large messages may be short, so only an empty one shows the end.
    const cursor = items.length > 0 && cursorOf(items.at(-1));
    const hasOlder = cursor && (await read({ before: cursor, limit: 1 })).length > 0;
    show(more, hasOlder && button("Show older ones", () => extend(cursor)));
  }

  await extend(undefined);
  return list.childElementCount > 0 ? [list, more] : undefined;
}
