// The names that the rules can use: all of them in a list, and those that fit what is being typed.

import { $, $$, onClick } from "../dom.js";
import { beforeCaret, box, write } from "./textbox.js";
import { searchable } from "../editor/search.js";

const MOST = 8;
const strip = $("#suggestions");
const begun = () => beforeCaret().slice(-80).match(/[\w.]*$/)[0];

export const refreshNames = searchable($("#names"));

box.addEventListener("input", (event) => {
  const word = event.data?.length > 1 ? "" : begun().toLowerCase();
  const fits = ({ dataset: { name } }) => name !== word && `.${name}`.includes(`.${word}`);
  const found = word.length > 1 ? $$("#names [data-name]").filter(fits) : [];
  strip.replaceChildren(...found.slice(0, MOST).map((button) => button.cloneNode(true)));
});
box.addEventListener("pointerup", () => strip.replaceChildren());

onClick("[data-name]", (button) => {
  const typed = strip.contains(button) ? begun().length : 0;
  const isInScript = beforeCaret().split(/"{3}|'{3}/).length % 2 === 0;
  write(button.dataset.name.replaceAll("-", isInScript ? "_" : "-"), box.selectionStart - typed);
});
