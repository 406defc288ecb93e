// The text of the rules, in Ace. Every change goes through it, so that Undo takes it back.

import { $ } from "../dom.js";
import { ScenarioMode } from "./colours.js";
import { change, draft } from "../editor/draft.js";
import { showTab } from "../editor/tabs.js";

const GLOW_MS = 2500;

export function editorIn(place, text, label) {
  const made = ace.edit(place, {
    value: text,
    mode: new ScenarioMode(),
    theme: { cssClass: "scenario" },
    newLineMode: "unix",
    wrap: true,
    behavioursEnabled: false,
    showFoldWidgets: false,
    showPrintMargin: false,
    textInputAriaLabel: label,
  });
  made.session.setOption("wrapMethod", "text");
  made.renderer.setScrollMargin(8, 24);
  // Tab moves the focus on, and the rest are the browser's keys or lead to Ace's own settings.
  made.commands.removeCommands(["indent", "outdent", "gotoline", "showSettingsMenu", "openCommandPalette"]);
  made.commands.removeCommands(["goToNextError", "goToPreviousError", "transposeletters"]);
  made.textInput.getElement().ariaLabel = label;
  return made;
}

export const editor = editorIn($("#text"), draft.text, "The rules");
const { session } = editor;

export function showRules() {
  showTab("rules");
  $("#rules").classList.remove("elsewhere");
  editor.resize(true);
  editor.focus();
}

// In place of the selection, and indented as the caret's line is.
export function write(text) {
  showRules();
  const [indent] = session.getLine(editor.getCursorPosition().row).match(/^\s*/);
  inOneUndo(() => editor.insert(text.replaceAll("\n", `\n${indent}`), true));
  editor.renderer.scrollCursorIntoView();
}

// Only what differs is touched. Unless it `shows` that, the tab and the focus stay where they are.
export function replaceAll(text, { shows = true } = {}) {
  const { start, end, added } = difference([...editor.getValue()], [...text]);
  const [from, to] = [start, end].map((at) => session.doc.indexToPosition(at));
  const last = inOneUndo(() => session.replace(ace.Range.fromPoints(from, to), added));
  if (!shows) return;
  showRules();
  goTo(editor, from.row + 1, from.column + 1);
  const glow = session.addMarker(ace.Range.fromPoints(from, last), "glow", "fullLine");
  setTimeout(() => session.removeMarker(glow), GLOW_MS);
}

export function goTo(within, line, column) {
  within.gotoLine(line, (column ?? 1) - 1, false);
  within.centerSelection();
}

function inOneUndo(act) {
  session.markUndoGroup();
  const result = act();
  session.markUndoGroup();
  return result;
}

// The part of `before` that gave way, and what took its place. By whole characters, so as to cut no emoji.
function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [start, end] = [head, before.length - tail].map((at) => before.slice(0, at).join("").length);
  return { start, end, added: after.slice(head, after.length - tail).join("") };
}

session.on("change", () => change({ text: editor.getValue() }));
