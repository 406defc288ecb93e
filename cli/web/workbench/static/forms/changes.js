// A form's change is made by the server, in the text, and comes back with the forms as they then are.

import { $, $$, onClick, say } from "../dom.js";
import { draft, onChange, rewrite } from "../editor/draft.js";
import { replaceAll } from "../textbox/textbox.js";

const history = []; // the text before and after each change
let queue = Promise.resolve();
let waiting = 0;
let showReading;

export let isRedrawing = false;
export const onReading = (show) => (showReading = show);

// One at a time, each on the text that the last one left, so that three quick presses are three.
export async function request(change, form, panel) {
  waiting += 1;
  panel.ariaBusy = "true";
  const answer = await (queue = queue.then(() => make(change, form)));
  waiting -= 1;
  if (!waiting) for (const busy of $$(".form, #monsters")) busy.ariaBusy = null;
  say($(".problem", panel), answer.error?.replace(/^./, (first) => first.toUpperCase()));
  return answer;
}

async function make(change, form) {
  const { text } = draft;
  const answer = await rewrite(`forms/${change}`, form);
  if (answer.error) return answer;
  if (answer.text !== text) {
    history.push({ before: text, after: answer.text });
    replaceAll(answer.text, { shows: false });
  }
  redraw(answer);
  return answer;
}

// What is being typed in another box stays, and the focus stays near a control that has gone.
function redraw(answer) {
  const former = document.activeElement;
  const panel = former.closest(".form");
  const isTyping = former.type === "text" && former.value !== (former.dataset.sent ?? former.defaultValue);
  isRedrawing = true;
  showReading(answer);
  isRedrawing = false;
  if (!panel || former.isConnected) return;
  if (!panel.contains(document.activeElement)) $("[data-undo]", panel).focus({ preventScroll: true });
  else if (isTyping) document.activeElement.value = former.value;
  else if (former.type === "text") document.activeElement.select();
}

onChange(["text"], () => {
  for (const button of $$("[data-undo]")) button.disabled = history.at(-1)?.after !== draft.text;
});

onClick("[data-undo]", async () => {
  await queue;
  if (history.at(-1)?.after === draft.text) replaceAll(history.pop().before, { shows: false });
});
