// What opens over the page: a story, a new band, a table's campaign and a report.

import { $, fields, onClick, say } from "../dom.js";
import { draft, sent } from "./draft.js";
import { adopt, rewrite } from "./sliders.js";
import { ask } from "../server.js";
import { Work } from "../work.js";

function show(dialog) {
  say($(".problem", dialog), null);
  dialog.showModal();
}

// A refusal leaves it open, with all that was typed. A second click waits for the first.
function onSubmit(dialog, request, then) {
  const form = $("form", dialog);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    const answer = await request(fields(form));
    form.ariaBusy = false;
    say($(".problem", dialog), answer.error);
    if (answer.error) return;
    dialog.close();
    then(answer);
  });
}

function workIn(task, dialog) {
  const work = new Work(task, dialog);
  dialog.addEventListener("close", () => work.stop());
  return work;
}

const leave = ({ go }) => location.assign(go);
onClick(".close", (button) => button.closest("dialog").close());

const story = workIn("story", $("#story"));
let shown;
onClick("[data-seed]", ({ dataset: { seed, metric, label } }) => {
  shown = { ...sent({ metric }), seed: Number(seed) };
  $("#story-title").textContent = metric ? `${metric}: ${label}` : "A campaign outside the band";
  show(story.panel);
  story.start(shown);
});
onSubmit(story.panel, () => ask("explore", shown), leave);

const band = $("#band");
onClick("[data-band]", ({ dataset: { band: metric, stat, min, max, now } }) => {
  for (const [name, value] of Object.entries({ metric, stat, min, max })) $(`[name=${name}]`, band).value = value;
  $("[data-metric]", band).textContent = `The ${stat ? "pooled rate" : "mean"} of ${metric}`;
  $("[data-now]", band).textContent = now;
  show(band);
});
onSubmit(band, (form) => rewrite("band", form), ({ text }) => adopt(text));

const table = $("#table");
onClick("#start-table", () => {
  $("[name=campaign]", table).value ||= draft.name.replace(/\.toml$/i, "-table.db");
  show(table);
});
onSubmit(table, (form) => ask("start", sent(form)), leave);

const report = workIn("report", $("#report"));
onClick("#get-report", () => {
  show(report.panel);
  report.start(sent());
});
