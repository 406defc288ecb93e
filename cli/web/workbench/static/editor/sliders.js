// Sliders. A number is only tried until it is kept, which writes it into the rules.

import { $, $$, onClick } from "../dom.js";
import { change, draft, onChange, rewrite, sent } from "./draft.js";
import { replaceAll } from "../textbox/textbox.js";
import { notify } from "./notice.js";
import { searchable } from "./search.js";
import { ask } from "../server.js";

const panel = $("#numbers");
const filter = searchable(panel);
let before = draft.text; // the last sound text

export const sliders = () => new Map($$(".slider", panel).map((slider) => [slider.dataset.place, slider]));
const written = (slider) => $("[type=number]", slider).defaultValue;
const isSame = (one, other) => Object.is(parseFloat(one), parseFloat(other));

// Without those that the rules no longer have, or now say themselves.
function stillTried(tried) {
  const all = sliders();
  const differs = ([place, value]) => value.said || (all.has(place) && !isSame(value, written(all.get(place))));
  return Object.fromEntries(Object.entries(tried).filter(differs));
}

export function tryNumbers(numbers) {
  change({ tried: stillTried({ ...draft.tried, ...numbers }) });
}

// Dice, a list or a rule has no slider to be named by, so it brings what is `said` of it.
export function tryLever(place, value, said) {
  tryNumbers({ [place]: sliders().has(place) && /^-?[\d.]+$/.test(value) ? value : { value, said } });
}

// What has been typed into the text takes the place of what was being tried.
export async function refreshNumbers() {
  const { text } = draft;
  const count = (tried) => Object.keys(tried).length;
  filter();
  show();
  const { places = [] } = count(draft.tried) && text !== before ? await ask("retyped", sent({ before })) : {};
  if (text !== draft.text) return;
  before = text;
  const left = Object.entries(stillTried(draft.tried)).filter(([place]) => !places.includes(place));
  if (left.length < count(draft.tried)) change({ tried: Object.fromEntries(left) });
}

function show() {
  const said = Object.values(draft.tried).flatMap((value) => value.said ?? []);
  for (const [place, slider] of sliders()) {
    const isMoved = typeof draft.tried[place] === "string";
    const value = isMoved ? draft.tried[place] : written(slider);
    const inputs = $$("input", slider).filter((input) => !isSame(input.value, value));
    for (const input of inputs) input.value = value;
    slider.classList.toggle("tried", place in draft.tried);
    if (isMoved) said.push(`${slider.dataset.name} ${written(slider) || "none"} → ${value}`);
  }
  $("#trial span").textContent = `Trying ${said.join(", ")}`;
  $("#trial").hidden = !said.length;
}

export function adopt(text) {
  replaceAll(text);
  change({ tried: {} });
}

panel.addEventListener("input", ({ target }) => {
  const slider = target.closest(".slider");
  if (slider && target.value) tryNumbers({ [slider.dataset.place]: target.value });
});
panel.addEventListener("focusout", show);
onChange(["tried"], show);

onClick("#put-back", () => change({ tried: {} }));
onClick("#keep", async () => {
  const { text, error } = await rewrite("keep", {}, ["text", "tried"]);
  return error ? notify(error) : adopt(text);
});
