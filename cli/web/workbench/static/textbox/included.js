// The files that the rules include: each can be opened, and a change in one is noticed.

import { $, onClick } from "../dom.js";
import { change, draft } from "../editor/draft.js";
import { notify } from "../editor/notice.js";
import { explainUnderPointer } from "./names.js";
import { ask } from "../server.js";
import { editor, editorIn, goTo, showRules } from "./textbox.js";

const WATCH_MS = 1500;
const [panel, choice, link] = [$("#rules"), $("#files select"), $("#files a")];
const viewer = editorIn($("#included"), "", "The included file");
let files = []; // each has its `name`, and the `stamp` of its last change unless it is a built-in

export function showIncluded(included) {
  const chosen = choice.value;
  files = included;
  choice.replaceChildren(new Option("This game", ""), ...files.map(({ name }) => new Option(name)));
  choice.value = files.some(({ name }) => name === chosen) ? chosen : "";
  if (!choice.value) panel.classList.remove("elsewhere");
  $("#files").hidden = !files.length;
}

const isBuiltIn = (file) => files.some(({ name, stamp }) => name === file && !stamp);

async function load(file) {
  const { text, editable, error } = await ask("included", { name: draft.name, text: draft.text, form: { file } });
  if (text !== viewer.getValue()) viewer.session.setValue(text ?? "");
  link.hidden = !editable;
  $("#files small").textContent = error ?? (editable ? "" : isBuiltIn(file) ? "A built-in, to read only" : "Change it in another editor");
}

export async function openIncluded(file, line = 1, column = 1) {
  showRules();
  await load(file);
  choice.value = file;
  panel.classList.add("elsewhere");
  viewer.resize(true);
  viewer.focus();
  goTo(viewer, line, column);
}

async function watch() {
  const own = files.filter(({ stamp }) => stamp);
  if (own.length && !document.hidden) {
    const { changed } = await ask("changed", { form: Object.fromEntries(own.map(({ name, stamp }) => [name, stamp])) });
    if (changed && Object.keys(changed).length) notice(changed);
  }
  setTimeout(watch, WATCH_MS);
}

function notice(changed) {
  for (const file of files) file.stamp = changed[file.name] ?? file.stamp;
  if ($("#notice").hidden) notify(`${Object.keys(changed).join(" and ")} changed, and the rules were read again.`);
  if (panel.matches(".elsewhere")) load(choice.value);
  change({ text: draft.text, included: changed });
}

viewer.setReadOnly(true);
explainUnderPointer(viewer);
choice.addEventListener("change", async () => {
  if (choice.value) await openIncluded(choice.value);
  else showRules();
  choice.focus();
});
editor.on("focus", () => (choice.value = ""));

// It is edited in a tab of its own, which keeps its typing as this one does.
onClick("#files a", () => {
  link.search = new URLSearchParams({ file: choice.value, for: draft.name, line: viewer.getCursorPosition().row + 1 });
});
const { for: game, line } = Object.fromEntries(new URL(location).searchParams);
if (game) {
  showRules();
  goTo(editor, Number(line) || 1);
  if ($("#notice").hidden) notify(`Save it, and ${game} follows. Here it is read alone, without what that game adds.`);
}

watch();
