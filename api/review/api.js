// Calls the service. Paths are relative, so that the page also works behind a proxy's prefix.

import { askForToken, signAs, token } from "./identity.js";

// Where the service's own advice is meant for a program.
const ADVICE = {
  superseded: "somebody has just aligned this pair again. Try once more.",
  unauthenticated: "this service needs a token.",
};

export class Refusal extends Error {
  constructor({ detail, code, line, isWrite }) {
    super(ADVICE[code] ?? detail);
    Object.assign(this, { code, line, isWrite });
  }
}

/** A template tag that keeps each name within its own segment of the path. */
export function route(strings, ...names) {
  return String.raw(strings, ...names.map(encodeURIComponent));
}

export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** The revision that an answer's ETag names. */
export function revisionOf(response) {
  return Number(response.headers.get("ETag").match(/\d+/));
}

/** For answers that hold messages, whose numbers must be shown with every digit. */
export async function callExactly(method, path, options) {
  const asWritten = (_name, value, { source } = {}) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value;
  return JSON.parse(await (await send(method, path, options)).text(), asWritten);
}

export async function send(method, path, { query = {}, json, body = JSON.stringify(json), headers = {} } = {}) {
  const given = (Array.isArray(query) ? query : Object.entries(query)).filter(([, value]) => value !== undefined);
  const url = `v1/${path}?${new URLSearchParams(given)}`;
  for (;;) {
    const sent = token();
    const response = await reach(url, { method, body, headers: { ...headers, ...authorization(sent) } });
    if (response.ok && sent) await introduce(sent);
    // 422 is a verdict, and so an answer.
    if (response.ok || response.status === 422) return response;
    const refusal = Object.assign(await refusalOf(response), { isWrite: method !== "GET" });
    const needsToken = response.status === 401 || (response.status === 403 && sent);
    if (!needsToken || (sent === token() && !(await askForToken()))) throw refusal;
  }
}

let introduced;

/** Asks once whose the token is. */
async function introduce(secret) {
  if (introduced === secret) return;
  introduced = secret;
  const response = await reach("v1/caller", { headers: authorization(secret) });
  if (response.ok) signAs((await response.json()).name);
}

function authorization(secret) {
  // A header holds bytes, and the service compares UTF-8.
  return secret ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(secret))}` } : {};
}

async function reach(url, request) {
  try {
    return await fetch(url, { ...request, cache: "no-store" });
  } catch {
    const isWrite = request.method !== "GET";
    throw new Refusal({ detail: "the service did not answer. Check that it is running, then try again.", isWrite });
  }
}

async function refusalOf(response) {
  const isOurs = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  return new Refusal(
    isOurs ? await response.json() : { detail: `the service answered with status ${response.status}` },
  );
}
