// The file: nothing is written until it is asked for.

import { $, download, onClick, onSubmit } from "../dom.js";
import { change, draft, onChange, start, wasRestored } from "./draft.js";
import { notify } from "./notice.js";
import { adopt } from "./sliders.js";
import { ask } from "../server.js";
import { draftsOf, isEdited } from "../storage.js";

const form = $("#file");
const { name: nameBox } = form.elements;

function showState() {
  const isTrying = Object.keys(draft.tried).length > 0;
  const saved = isTrying ? "Saved, without the numbers being tried" : "Saved";
  $("#saved").textContent = !draft.version || isEdited(draft) || draft.typedName ? "Not saved" : saved;
}

const nameBesides = (name) => (nameBox.value === name ? "" : nameBox.value);

// Under another name it is a new file, which may replace none.
async function save() {
  const typed = nameBox.value;
  const name = typed.trim().replace(/(?<!\.toml)$/i, ".toml");
  const { text } = draft;
  const over = name === draft.name ? draft.version : "";
  const { version, error, stale } = await ask("save", { name, text, form: { version: over } });
  notify(error, { offersReload: stale });
  if (error) return;
  if (nameBox.value === typed) nameBox.value = name;
  change({ name, version, saved: text, template: null, typedName: nameBesides(name) });
  document.title = `${name} · Forklore`;
  history.replaceState(null, "", `?${new URLSearchParams({ file: name })}`);
}

async function reload() {
  const { text, version, error } = draft.template ? start : await ask("load", { name: draft.name });
  if (error) return notify(error, { offersReload: true });
  const isLoss = (isEdited(draft) && draft.text !== text) || Object.keys(draft.tried).length > 0;
  if (isLoss && !confirm(`Discard your unsaved changes to ${draft.name}?`)) return;
  notify("It is loaded. Undo (Ctrl+Z) brings back what you had typed.");
  adopt(text);
  change({ version, saved: text });
}

// One at a time, or a double click would take its own first save for somebody else's.
let saving = Promise.resolve();
onSubmit(form, () => (saving = saving.then(save)));
document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});
onClick("#reload", reload);
onClick("#rescue", () => download(draft));
onChange(["text", "saved", "tried", "typedName"], showState);
nameBox.addEventListener("input", () => change({ typedName: nameBesides(draft.name) }));

nameBox.value = draft.typedName || draft.name;
if (draft.template) $("#reload").textContent = "Start again";
const others = draftsOf(start).some((one) => one.key !== draft.key);
const said = [
  wasRestored && "This is what you had typed and not saved.",
  others && "Another tab's unsaved changes to this game are on the front page.",
];
notify(said.filter(Boolean).join(" "), { offersReload: wasRestored });
showState();
