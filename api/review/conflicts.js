// Writing as the reviewer, and asking before a write undoes what somebody else has done.

import { Refusal } from "./api.js";
import { answers, dialog } from "./dialogs.js";
import { html } from "./dom.js";
import { reviewer } from "./identity.js";

/** A request's options that say who writes, and which revision they have seen. */
export function acting(seen, query) {
  return { query: { by: reviewer(), ...query }, headers: seen === undefined ? {} : { "If-Match": `"${seen}"` } };
}

/** Calls `write(options)`, and again with the latest revision if the reviewer chooses to overrule another. */
export async function overruling(seen, write, query) {
  try {
    return await write(acting(seen, query));
  } catch (error) {
    // The rest of the service's message is advice for a program.
    const [, cause, latest] = error.message.match(/^(.*); to go ahead, .*If-Match: "(\d+)"[^"]*$/s) ?? [];
    if (error.code !== "would-overwrite" || !latest) throw error;
    const question = [html("p", {}, `Not saved, since ${cause}.`), answers("Save mine anyway", { isRisky: true })];
    if (await dialog("Somebody else has changed this", question)) return overruling(latest, write, query);
    throw new Refusal({ detail: `${cause}.`, code: error.code, isWrite: true });
  }
}
