// A panel's search box, which keeps the rows that have every word typed.

import { $, $$ } from "../dom.js";

const wordsOf = (text) => text.toLowerCase().replaceAll(/[._-]/g, " ");

// Gives the function to call when the rows have been replaced.
export function searchable(panel) {
  const box = $("[type=search]", panel);
  const filter = () => {
    const words = wordsOf(box.value).split(" ").filter(Boolean);
    const rows = $$("[data-find]", panel);
    for (const row of rows) row.hidden = !words.every((word) => wordsOf(row.dataset.find).includes(word));
    if (words.length) for (const folded of $$("details", panel)) folded.open = true;
    $(".unfound", panel).hidden = rows.some((row) => !row.hidden);
  };
  box.addEventListener("input", filter);
  return filter;
}
