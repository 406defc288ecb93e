// The text box. Changes go through the browser's own editing, so that Undo takes them back.

import { $, afterPause } from "../dom.js";
import { change, draft } from "../editor/draft.js";
import { difference, follow, lineAt, paint } from "./mirror.js";
import { ask } from "../server.js";
import { showTab } from "../editor/tabs.js";

export const box = $("#text");

export function write(text, start = box.selectionStart, end = box.selectionEnd) {
  showTab("rules");
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  if (text || start < end) document.execCommand(text ? "insertText" : "delete", false, text);
  reveal("nearest");
}

export function replaceAll(text) {
  // By whole characters, since an emoji must not be cut in two.
  const before = [...box.value];
  const { start, end, added } = difference(before, [...text]);
  write(added.join(""), ...[start, end].map((at) => before.slice(0, at).join("").length));
  reveal("center").animate({ background: ["var(--glow)", "transparent"] }, 2500);
}

export function goTo(line, column) {
  const above = box.value.split("\n").slice(0, line - 1);
  const at = above.reduce((sum, text) => sum + text.length + 1, column - 1);
  write("", at, at);
  reveal("center");
}

export const beforeCaret = () => box.value.slice(0, box.selectionStart);

function reveal(block) {
  const line = lineAt(beforeCaret().split("\n").length);
  line.scrollIntoView({ block });
  return line;
}

async function colour() {
  const { text } = draft;
  const { colours } = await ask("colour", { text });
  if (colours && text === draft.text) paint(colours);
}

const colourSoon = afterPause(60, colour);

box.addEventListener("input", () => {
  follow(box.value);
  box.scrollTop = 0; // it grows with the mirror, and the sheet around both does the scrolling
  reveal("nearest");
  change({ text: box.value });
  colourSoon();
});

// Tab is left to move the focus, so Enter does the indenting.
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const line = beforeCaret().split("\n").pop();
  event.preventDefault();
  write(`\n${line.match(/^\s*/)[0]}${/^[^#]*:\s*$/.test(line) ? "    " : ""}`);
});

box.value = draft.text;
box.setSelectionRange(0, 0);
follow(draft.text);
colour();
