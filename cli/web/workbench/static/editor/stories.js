// What a bar leads to: what its runs have in common, and their stories, one after another.

import { $, leave, onClick, onRequest } from "../dom.js";
import { show } from "./dialogs.js";
import { ask } from "../server.js";
import { sent } from "./draft.js";
import { Work } from "../work.js";

const dialog = $("#story");
const another = $("#another");
const story = new Work("story", $("#told"));
const alike = new Work("alike", $("#alike"), (update) => update.seeds && offer(update.seeds));
let asked;
let seeds = [];
let at = 0;

const shown = () => ({ ...asked, seed: Number(seeds[at]) });

function offer(more) {
  seeds = [...new Set([...seeds, ...more])];
  another.hidden = seeds.length < 2;
}

function tell(next) {
  at = next % seeds.length;
  $("h3", story.panel).textContent = alike.panel.hidden ? "" : `Story ${at + 1}`;
  story.start(shown());
}

onClick("[data-seed]", ({ dataset: { seed, metric, title, label, low, high } }) => {
  asked = sent({ metric, low, high });
  seeds = [];
  offer([seed]);
  $("#story-title").textContent = metric ? `${title}: ${label}` : "A campaign outside the band";
  alike.panel.hidden = !metric;
  show(dialog);
  tell(0);
  if (metric) alike.start(asked);
});
onClick("#another", () => {
  tell(at + 1);
  story.panel.scrollIntoView();
});
onRequest($("form", dialog), () => ask("explore", shown()), leave);
dialog.addEventListener("close", () => [story, alike].forEach((work) => work.stop()));
