// The front page's form for importing a file.

import { $, onClick, onSubmit } from "./dom.js";
import { Work } from "./work.js";

const form = $("#import form");
const work = new Work("import", $("#import"));

form.elements.file.addEventListener("change", ({ target }) => {
  form.elements.answer.value = ""; // it was about the file before
  form.elements.campaign.value ||= target.files[0]?.name.replace(/(\.\w+)?$/, ".db") ?? "";
});

onSubmit(form, ({ file, ...choices }) => {
  if (work.panel.ariaBusy !== "true") work.start(file, { ...choices, file: file.name });
});

onClick("[data-again]", (offer) => {
  for (const [name, value] of Object.entries(JSON.parse(offer.dataset.again))) form.elements[name].value = value;
  form.requestSubmit();
});
