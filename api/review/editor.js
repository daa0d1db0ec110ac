// A text area with line numbers, since errors name lines. Ctrl+Enter submits it.

import { html, show } from "./dom.js";

export class Editor {
  #numbers = html("pre", { "aria-hidden": "true" });
  #area;

  constructor(label, { submit, onChange, placeholder }) {
    this.#area = html("textarea", {
      "aria-label": label,
      placeholder,
      spellcheck: "false",
      wrap: "off",
      oninput: () => {
        this.#number();
        onChange(this.text);
      },
      onscroll: () => (this.#numbers.scrollTop = this.#area.scrollTop),
      onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(),
    });
    this.element = html("div", { class: "editor" }, this.#numbers, this.#area);
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#area.dispatchEvent(new Event("input"));
  }

  goTo(line) {
    const lines = this.text.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    this.#area.focus();
    this.#area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.#area.scrollTop = (this.#area.scrollHeight * (line - 1)) / lines.length - this.#area.clientHeight / 2;
  }

  #number() {
    show(
      this.#numbers,
      this.text
        .split("\n")
        .map((_line, index) => `${index + 1}\n`)
        .join(""),
      "\n",
    );
  }
}
