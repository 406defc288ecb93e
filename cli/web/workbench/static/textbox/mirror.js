// The coloured, numbered copy of the text that shows through the text box.

import { $, element } from "../dom.js";

const mirror = $("#mirror");
let text = "";
let colours = ""; // a letter for each of the text's
let drawn = [];

// The part of `before` that gave way, and what took its place.
export function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, added: after.slice(start, after.length - tail) };
}

// New letters take their neighbour's colour until the server has had its say.
export function follow(typed) {
  const { start, end, added } = difference(text, typed);
  const guess = (colours[start - 1] ?? "p").repeat(added.length);
  [text, colours] = [typed, colours.slice(0, start) + guess + colours.slice(end)];
  draw();
}

export function paint(pieces) {
  colours = pieces.map(([colour, piece]) => colour.repeat(piece.length)).join("");
  draw();
}

export const lineAt = (number) => mirror.children[Math.min(number, drawn.length) - 1];

function draw() {
  let at = 0;
  const lines = text.split("\n").map((line) => {
    at += line.length + 1;
    return line + colours.slice(at - line.length - 1, at - 1);
  });
  const { start, end, added } = difference(drawn, lines);
  for (const old of [...mirror.children].slice(start, end)) old.remove();
  const made = document.createDocumentFragment();
  for (const line of added) made.append(drawLine(line));
  mirror.insertBefore(made, mirror.children[start] ?? null);
  drawn = lines;
}

// Its first half is the letters, and its second their colours.
function drawLine(line) {
  const runs = [...line.slice(line.length / 2).matchAll(/(.)\1*/g)];
  const spans = runs.map(({ 0: run, 1: className, index }) =>
    element("span", { className }, line.slice(index, index + run.length)),
  );
  return element("div", {}, ...spans);
}
