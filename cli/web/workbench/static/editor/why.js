// The Why tab. It works only while it is open, since it plays the game many times over.

import { $, fields, onClick, onSubmit } from "../dom.js";
import { onChange, sent } from "./draft.js";
import { showTab } from "./tabs.js";
import { tryLever } from "./sliders.js";
import { Work } from "../work.js";

const panel = $("#why");
const form = $("form", panel);
const work = new Work("why", panel);
let isSound = false; // as far as is known, of the game on screen
let isAsked = false;

function explainIfOpen() {
  if (!isSound || isAsked || panel.hidden) return;
  isAsked = true;
  work.start(sent(fields(form)));
}

export function refreshWhy() {
  isSound = true;
  explainIfOpen();
}

function again() {
  isAsked = false;
  explainIfOpen();
}

onChange(["text", "tried", "included"], () => {
  isSound = isAsked = false;
  work.outdate();
});
onClick("#why-tab", explainIfOpen);
form.addEventListener("change", again);
onSubmit(form, again);

onClick("[data-lever]", ({ dataset: { lever: place, value, said } }) => {
  tryLever(place, value, said);
  showTab("odds", { focus: true });
});
