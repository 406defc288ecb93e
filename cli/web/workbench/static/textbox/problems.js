// What is wrong in the rules, or went wrong in play: marked at its line, and listed below.

import { $, element } from "../dom.js";
import { onChange } from "../editor/draft.js";
import { openIncluded } from "./included.js";
import { editor, goTo, showRules } from "./textbox.js";

const { session } = editor;
let inText = [];
let inPlay = [];
let markers = [];

export function showProblems(problems) {
  inText = problems;
  show();
}

function show() {
  const problems = [...inPlay, ...inText];
  const own = problems.filter(({ line, file }) => line && !file);
  for (const marker of markers) session.removeMarker(marker);
  markers = own.map(({ line, kind }) => session.addMarker(new ace.Range(line - 1, 0, line - 1, Infinity), kind, "fullLine"));
  session.setAnnotations(own.map(({ line, kind, message }) => ({ row: line - 1, type: kind, text: message })));
  $("#problems").replaceChildren(...problems.map((one) => element("li", { className: one.kind }, ...told(one))));
}

function told({ file, line, column, kind, message }) {
  const words = [kind === "warning" ? "Warning: " : "", message];
  if (!line) return words;
  const link = element("button", { className: "link" }, file ? `${file}, line ${line}` : `Line ${line}`);
  link.addEventListener("click", () => {
    if (file) return openIncluded(file, line, column);
    showRules();
    return goTo(editor, line, column);
  });
  return [link, " ", ...words];
}

document.addEventListener("failed", ({ target, detail: problem }) => {
  target.replaceChildren(...told(problem));
  target.classList.add("in-play");
  inPlay = [problem];
  show();
});

// It was of other rules. If these have it too, playing them brings it back.
onChange(["text", "tried"], () => {
  if (!inPlay.length) return;
  for (const said of document.querySelectorAll(".in-play")) {
    said.hidden = true;
    said.classList.remove("in-play");
  }
  inPlay = [];
  show();
});
