// The front page.

import { $, afterPause, element, leave, onClick, onRequest } from "./dom.js";
import { ask, connection } from "./server.js";
import { unsavedIn } from "./storage.js";
import { Work } from "./work.js";

const box = $("#dice");
const odds = new Work("dice", $("#dice-work"));
const show = () => (box.value.trim() ? odds.start({ form: { dice: box.value } }) : odds.outdate());

box.addEventListener("input", afterPause(150, show));
connection.addEventListener("back", show);
onClick("[data-dice]", (example) => {
  box.value = example.dataset.dice;
  show();
});
show();

onClick("[href='#history']", () => ($("#import").open = true));

onRequest($("#begin"), (form) => ask("begin", { form }), leave);

// One file may have several, from several tabs, so each says what sets it apart.
function changesIn({ text, saved, tried, typedName }) {
  const lines = new Set(saved.split("\n"));
  const typed = text.split("\n").find((line) => !lines.has(line) && line.trim());
  const numbers = Object.entries(tried).map(([place, value]) => value.said ?? `${place} → ${value}`);
  return [typed?.trim().slice(0, 60), ...numbers, typedName && `as ${typedName}`].filter(Boolean).join("; ");
}

for (const draft of unsavedIn($("#folder").textContent)) {
  const { name, template, key, at } = draft;
  const href = `/edit?${new URLSearchParams({ ...(template ? { template } : { file: name }), draft: key })}`;
  const when = at ? new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "";
  const parts = [element("b", {}, name), "Carry on with it", element("code", {}, changesIn(draft)), element("small", {}, when)];
  $("#unsaved ul").append(element("li", {}, element("a", { className: "cover", href }, ...parts)));
  $("#unsaved").hidden = false;
}
