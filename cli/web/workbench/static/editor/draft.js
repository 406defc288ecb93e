// The game on screen. Each change is stored, so that a reload or a stopped server loses nothing.

import { $ } from "../dom.js";
import { ask } from "../server.js";
import { claim, draftsOf, isEdited, isUnsaved, store, stored } from "../storage.js";

export const start = JSON.parse($("#start").textContent);
const listeners = [];
let isStored = true;

// `saved` is the text that the file had at `version`, and `tried` the numbers that sliders have moved.
// `typedName` is what the name's box holds, if that is not the file's name.
export const draft = { pinned: start.text, ...start, saved: start.text, tried: {}, typedName: "" };

export function change(changes) {
  const former = { ...draft };
  isStored = store(Object.assign(draft, changes), former);
  for (const [names, listener] of listeners) {
    if (names.some((name) => name in changes)) listener();
  }
}

export function onChange(names, listener) {
  listeners.push([names, listener]);
}

// What the server is sent.
export function sent(form = {}) {
  const { name, text, tried, pinned } = draft;
  return { name, text, tried, pinned, form };
}

// Asks for a new text. The answer is dropped if any of what it `restsOn` has changed meanwhile.
export async function rewrite(question, form, restsOn = ["text"]) {
  const asked = sent(form);
  const answer = await ask(question, asked);
  return restsOn.every((part) => asked[part] === draft[part]) ? answer : { error: "The rules changed meanwhile; try that again." };
}

addEventListener("beforeunload", (event) => {
  if (!isStored && isUnsaved(draft)) event.preventDefault();
});

// Another tab that began from this very draft has gone on from it, and this one still shows it.
addEventListener("storage", ({ key, newValue }) => {
  if (key === draft.key && newValue === null) change({});
});

const address = new URL(location);
const left = stored(start, address.searchParams.get("draft"));
address.searchParams.delete("draft");
history.replaceState(null, "", address);

export const wasRestored = left !== null && isEdited(left) && left.text !== start.text;
if (left) {
  // With no typing in the text, the file is taken as it is now.
  const { key, tried, typedName = "" } = left;
  const whole = wasRestored || left.saved === start.text ? { ...left, name: start.name } : {};
  Object.assign(draft, whole, { key, tried, typedName });
  // Opening a draft stores no second copy of it.
  if (isUnsaved(draft) && draftsOf(start).some((one) => one.key === key)) claim(draft);
  else change({});
}
