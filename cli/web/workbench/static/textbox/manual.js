// The cookbook and the reference, to search, read and insert from.

import { $, $$, onClick, showParts } from "../dom.js";
import { rewrite } from "../editor/draft.js";
import { notify } from "../editor/notice.js";
import { ask } from "../server.js";
import { replaceAll, write } from "./textbox.js";

const panel = $("#help");
const search = $("[type=search]", panel);

// It is long, so it is asked for when it is first looked at.
const watcher = new IntersectionObserver(async ([{ isIntersecting }]) => {
  const { parts } = isIntersecting ? await ask("manual", {}) : {};
  if (!parts) return;
  watcher.disconnect();
  showParts(parts);
  filter();
});
watcher.observe(panel);

function filter() {
  const words = search.value.toLowerCase().split(" ").filter(Boolean);
  const has = (part) => words.every((word) => part.textContent.toLowerCase().includes(word));
  const sections = $$("details", panel);
  for (const section of sections) {
    section.hidden = !has(section);
    section.classList.toggle("best", words.length > 0 && has($("summary", section)));
  }
  $(".unfound", panel).hidden = sections.some((section) => !section.hidden);
}

search.addEventListener("input", filter);

onClick("[data-section]", ({ dataset }) => {
  const section = document.getElementById(dataset.section);
  search.value = "";
  filter();
  section.open = true;
  $("summary", section).focus();
  section.scrollIntoView();
});

onClick("[data-script]", ({ dataset }) => write(dataset.script));

onClick("[data-recipe]", async ({ dataset }) => {
  const { text, said, error } = await rewrite("recipe", { recipe: dataset.recipe });
  notify(error ?? said);
  return error || replaceAll(text);
});
