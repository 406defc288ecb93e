// Tabs, by mouse and by the arrow keys.

import { $, $$, onClick } from "../dom.js";

export function showTab(name, { focus = false } = {}) {
  const chosen = $(`#${name}-tab`);
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
  if (focus) chosen.focus();
}

onClick("[role=tab]", (tab) => showTab(tab.getAttribute("aria-controls")));

// A row of tabs, or a chart's bars, is one stop for the Tab key.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

document.addEventListener("keydown", (event) => {
  const row = event.target.closest("[role=tablist], .bars");
  if (!row || !(event.key in STEPS)) return;
  const buttons = $$("button:not([hidden])", row);
  const next = buttons.at((buttons.indexOf(event.target) + STEPS[event.key]) % buttons.length);
  event.preventDefault();
  next.focus();
  if (next.role === "tab") next.click();
});
