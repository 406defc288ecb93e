// What is wrong in the rules: marked at its line, and listed below.

import { $, $$, element } from "../dom.js";
import { goTo } from "./textbox.js";
import { lineAt } from "./mirror.js";

export function showProblems(problems) {
  for (const line of $$("#mirror > [class]")) line.removeAttribute("class");
  for (const { line, kind } of problems) if (line) lineAt(line).classList.add(kind);
  $("#problems").replaceChildren(...problems.map(listed));
}

function listed({ line, column, kind, message }) {
  const item = element("li", { className: kind }, kind === "warning" ? "Warning: " : "", message);
  if (line) {
    const link = element("button", { className: "link" }, `Line ${line}`);
    link.addEventListener("click", () => goTo(line, column));
    item.prepend(link, " ");
  }
  return item;
}
