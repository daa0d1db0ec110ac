// One side of a new pair: a file to store, or an ontology that is stored already.

import { call, route } from "./api.js";
import { acting } from "./conflicts.js";
import { html } from "./dom.js";
import { tell } from "./notices.js";
import { replaceOntology } from "./versions.js";
import { count, field } from "./widgets.js";

export class Upload {
  #role;
  #known;
  #sent;
  #file = html("input", { type: "file", onchange: () => this.#fileChosen() });
  #imports = html("input", { type: "file", multiple: true });
  #name = html("input", { maxlength: 256, spellcheck: "false" });
  #stored = html("select", { onchange: () => this.#storedChosen() }, html("option", { value: "" }, "Choose…"));
  #forFile = html(
    "div",
    { hidden: true },
    field("Store it as", this.#name),
    field("Files that it imports or refers to, if any", this.#imports),
  );

  constructor(role, ontologies) {
    this.#role = role;
    this.#known = new Map(ontologies.map((each) => [each.name, each]));
    for (const { name, concepts } of ontologies) {
      this.#stored.append(html("option", { value: name }, `${name} (${count(concepts, "concept")})`));
    }
    this.element = html(
      "fieldset",
      { class: "card" },
      html("legend", {}, role),
      field("File", this.#file),
      this.#forFile,
      ontologies.length > 0 && field("Or a stored one", this.#stored),
    );
  }

  get file() {
    return this.#file.files[0];
  }

  name() {
    const name = this.file ? this.#name.value.trim() : this.#stored.value;
    if (name) return name;
    (this.file ? this.#name : this.#file).focus();
    throw new Error(`the ${this.#role.toLowerCase()} needs a ${this.file ? "name" : "file"}.`);
  }

  /** Resolves to false where the person would rather not replace what is stored. */
  async store() {
    if (!this.file) return true;
    const name = this.name();
    const body = new FormData();
    body.append("file", this.file);
    for (const file of this.#imports.files) body.append("imports", file);
    if (this.#known.has(name) && this.#sent !== name) {
      if (!(await replaceOntology(this.#known.get(name), body))) return false;
    } else {
      tell(`Reading ${this.file.name}…`);
      // Revision 0 says that nothing is stored, so a colleague's upload of a moment ago is not replaced.
      await call("PUT", route`ontologies/${name}`, { body, ...acting(this.#sent === name ? undefined : 0) });
    }
    this.#sent = name;
    return true;
  }

  #fileChosen() {
    this.#stored.value = "";
    this.#name.value = this.file?.name.replace(/(?<=.)\.[^.]*$/, "") ?? "";
    this.#forFile.hidden = !this.file;
  }

  #storedChosen() {
    this.#file.value = "";
    this.#forFile.hidden = true;
  }
}
