// What opens over the page: the pinned version, a new band, a table's campaign and a report.

import { $, leave, onClick, onRequest, say, showParts } from "../dom.js";
import { draft, rewrite, sent } from "./draft.js";
import { adopt } from "./sliders.js";
import { ask } from "../server.js";
import { Work } from "../work.js";

export function show(dialog) {
  say($(".problem", dialog), null);
  dialog.showModal();
}

onClick(".close", (button) => button.closest("dialog").close());

const pinned = $("#pinned");
onClick("#see-pinned", async () => {
  const { parts, error } = await ask("pinned", sent());
  showParts(parts ?? {});
  show(pinned);
  say($(".problem", pinned), error);
});
onRequest($("form", pinned), () => ({ text: draft.pinned }), ({ text }) => adopt(text));

const band = $("#band");
onClick("[data-band]", ({ dataset: { band: metric, stat, min, max, about, now } }) => {
  for (const [name, value] of Object.entries({ metric, stat, min, max })) $(`[name=${name}]`, band).value = value;
  $("[data-metric]", band).textContent = about;
  $("[data-now]", band).textContent = now;
  show(band);
});
onRequest($("form", band), (form) => rewrite("band", form, ["text", "tried"]), ({ text }) => adopt(text));

const table = $("#table");
onClick("#start-table", () => {
  $("[name=campaign]", table).value ||= draft.name.replace(/\.toml$/i, "-table.db");
  show(table);
});
onRequest($("form", table), (form) => ask("start", sent(form)), leave);

const report = new Work("report", $("#report"));
report.panel.addEventListener("close", () => report.stop());
onClick("#get-report", () => {
  show(report.panel);
  report.start(sent());
});
