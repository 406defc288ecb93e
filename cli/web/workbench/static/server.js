// Talking to Forklore, and noticing when it has stopped or come back.

import { $ } from "./dom.js";

const RETRY_MS = 1000;
const banner = $("#offline");

export const connection = new EventTarget();

export async function post(path, body, signal) {
  const sent = body instanceof File ? body : JSON.stringify(body);
  try {
    return await fetch(path, { method: "POST", body: sent, signal });
  } catch (error) {
    if (!signal?.aborted) awaitReturn();
    throw error;
  }
}

// Whatever goes wrong comes back as the answer's `error`.
export async function ask(question, body) {
  try {
    return await (await post(`/ask/${question}`, body)).json();
  } catch {
    return { error: "Forklore did not answer, so that was not done.", unanswered: true };
  }
}

export async function awaitReturn() {
  if (!banner.hidden) return;
  banner.hidden = false;
  while (!(await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => null))) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  banner.hidden = true;
  connection.dispatchEvent(new Event("back"));
}
