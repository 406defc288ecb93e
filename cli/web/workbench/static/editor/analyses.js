// Sweeps and playtests, which run when they are asked for.

import { $, $$, download, onClick, onSubmit } from "../dom.js";
import { draft, onChange, sent } from "./draft.js";
import { adopt, sliders, tryNumbers } from "./sliders.js";
import { showTab } from "./tabs.js";
import { Work } from "../work.js";

for (const form of $$("form.ask")) {
  const panel = form.closest(".work");
  const work = new Work(panel.id, panel);
  let asked = sent();
  onSubmit(form, (typed) => work.start((asked = sent(typed))));
  onChange(["text", "tried"], () => isAbout(asked, draft) || work.outdate());
  onChange(["included"], () => work.outdate());
}

// Trying a number that was swept leaves the sweep true.
function isAbout({ text, tried, form }, now) {
  const places = Object.keys({ ...tried, ...now.tried });
  const holds = (place) => tried[place] === now.tried[place] || [form.x, form.y].includes(place);
  return text === now.text && places.every(holds);
}

const sweep = $("#sweep form").elements;

// Gives whether the choice had to change.
function offer(select, values, usual, nameOf = (value) => value) {
  const chosen = select.value;
  const stays = select.length > 0 && values.includes(chosen);
  select.replaceChildren(...values.map((value) => new Option(nameOf(value) || "nothing else", value)));
  select.value = stays ? chosen : usual;
  return !stays;
}

function suggestRange(axis) {
  const slider = sliders().get(sweep[axis].value)?.querySelector("[type=range]");
  const end = (value) => (slider.step < 1 ? Number(value).toFixed(2) : String(Number(value)));
  sweep[`${axis}_from`].value = slider ? end(slider.min) : "";
  sweep[`${axis}_to`].value = slider ? end(slider.max) : "";
}

export function refreshAnalyses({ metrics, main }) {
  const all = sliders();
  const places = [...all.keys()];
  const nameOf = (place) => all.get(place)?.dataset.name;
  for (const select of $$("[data-metrics]")) offer(select, Object.keys(metrics), main, (metric) => metrics[metric]);
  if (offer(sweep.x, places, places[0], nameOf)) suggestRange("x");
  if (offer(sweep.y, ["", ...places], "", nameOf)) suggestRange("y");
}

for (const axis of "xy") sweep[axis].addEventListener("change", () => suggestRange(axis));

onClick("[data-try]", (square) => {
  tryNumbers(JSON.parse(square.dataset.try));
  showTab("odds", { focus: true });
});

onClick("[data-adopt]", (button) => {
  adopt(button.dataset.adopt);
  showTab("odds");
});
onClick("[data-download]", ({ dataset }) => download({ name: dataset.download, text: dataset.text }));
