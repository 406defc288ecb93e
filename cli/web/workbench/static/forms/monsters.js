// The dialog that finds a monster for a fight, or reads a pasted one.

import { $, $$, onClick, onSubmit, say, showParts } from "../dom.js";
import { draft } from "../editor/draft.js";
import { notify } from "../editor/notice.js";
import { searchable } from "../editor/search.js";
import { ask } from "../server.js";
import { request } from "./changes.js";

const dialog = $("#monsters");
const box = $("[type=search]", dialog);
const filter = searchable(dialog);
let fight;

async function list() {
  const { parts, error } = await ask("forms/search", { name: draft.name, text: draft.text });
  say($(".problem", dialog), error);
  if (parts) showParts(parts);
  filter();
}

onClick("[data-search]", (button) => {
  fight = button.dataset.search;
  box.value = "";
  say($("[role=status]", dialog), null);
  dialog.showModal();
  list();
});

onClick("[data-monster]", ({ dataset }) => {
  dialog.close();
  request("add_monster", { like: dataset.monster, file: dataset.file, fight }, $("#fight"));
});

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !box.value.trim()) return;
  event.preventDefault();
  const found = $$("li:not([hidden]) [data-monster]", dialog);
  const isNamed = (one) => $("b", one).textContent.toLowerCase() === box.value.trim().toLowerCase();
  (found.find(isNamed) ?? found[0])?.click();
});

onSubmit(dialog, async (typed, form) => {
  if (dialog.ariaBusy) return;
  const { error, notes, joined } = await request("paste", { ...typed, fight }, dialog);
  if (error) return;
  form.reset();
  if (joined) {
    dialog.close();
    if (notes.length) notify(notes.join(" "));
  } else {
    say($("[role=status]", dialog), notes.join(" "));
    list();
  }
});
