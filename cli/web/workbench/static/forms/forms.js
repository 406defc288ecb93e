// The forms' controls. Each names its request in `data-change`, and has the rest of it as data too.

// oxlint-disable import/no-unassigned-import -- it only listens to the page
import "./monsters.js";
import { $, $$, onClick, onSubmit } from "../dom.js";
import { isRedrawing, request } from "./changes.js";
import { showTab } from "../editor/tabs.js";

async function send(control, more = {}) {
  const { change, sent: _, ...form } = control.dataset;
  return request(change, { ...form, ...more }, control.closest(".form"));
}

onClick("button[data-change]", (button) => button.ariaDisabled === "true" || send(button));
onClick(".form [data-text]", () => showTab("rules", { focus: true }));

// Whatever the answer, a control shows what the game has: it is redrawn, or else put back.
async function choose(control) {
  const isSwitch = control.type === "checkbox";
  const { error } = await send(control, { value: String(isSwitch ? control.checked : control.value) });
  if (!error) return;
  if (isSwitch) control.checked = control.defaultChecked;
  else control.value = $("[selected]", control).value;
}

async function enter(box) {
  if (isRedrawing || box.value === (box.dataset.sent ?? box.defaultValue)) return;
  const { value } = box;
  box.dataset.sent = value;
  await send(box, { value });
  delete box.dataset.sent;
  if (box.value === value) box.value = box.defaultValue;
}

const BOX = "input[data-change]:not([type=checkbox])";

for (const panel of $$(".form")) {
  panel.addEventListener("change", ({ target }) => target.matches(`[data-change]:not(${BOX})`) && choose(target));
  panel.addEventListener("focusout", ({ target }) => target.matches(BOX) && enter(target));
  panel.addEventListener("keydown", ({ target, key }) => key === "Enter" && target.matches(BOX) && enter(target));
  onSubmit(panel, (typed, form) => send(form, typed));
}

// After each reading of the rules. The forms wait while those have problems.
export function refreshForms({ playable, parts }) {
  for (const panel of $$(".form")) {
    $("[data-part]", panel).inert = !playable;
    panel.classList.toggle("waiting", !playable);
  }
  if (!playable) return;
  $("#fight-tab").hidden = !parts.fight;
  if (!parts.fight && !$("#fight").hidden) showTab("characters");
}
