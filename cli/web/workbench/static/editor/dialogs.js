// What opens over the page: the pinned version, a new band, a table's campaign and a report.

import { $, fields, onClick, say, showParts } from "../dom.js";
import { draft, sent } from "./draft.js";
import { adopt, rewrite } from "./sliders.js";
import { ask } from "../server.js";
import { Work } from "../work.js";

export function show(dialog) {
  say($(".problem", dialog), null);
  dialog.showModal();
}

// A refusal leaves it open, with all that was typed. A second click waits for the first.
export function onSubmit(dialog, request, then) {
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

export const leave = ({ go }) => location.assign(go);
onClick(".close", (button) => button.closest("dialog").close());

const pinned = $("#pinned");
onClick("#see-pinned", async () => {
  const { parts, error } = await ask("pinned", sent());
  showParts(parts ?? {});
  show(pinned);
  say($(".problem", pinned), error);
});
onSubmit(pinned, () => ({ text: draft.pinned }), ({ text }) => adopt(text));

const band = $("#band");
onClick("[data-band]", ({ dataset: { band: metric, stat, min, max, about, now } }) => {
  for (const [name, value] of Object.entries({ metric, stat, min, max })) $(`[name=${name}]`, band).value = value;
  $("[data-metric]", band).textContent = about;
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

const report = new Work("report", $("#report"));
report.panel.addEventListener("close", () => report.stop());
onClick("#get-report", () => {
  show(report.panel);
  report.start(sent());
});
