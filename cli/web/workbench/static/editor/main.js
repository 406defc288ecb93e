// The editor's page: after each pause, the rules are read, and then played.

// oxlint-disable import/no-unassigned-import -- these only listen to the page
import "./dialogs.js";
import "./file.js";
import "./stories.js";
import "../textbox/keyboard.js";
import "../textbox/manual.js";
import { $, afterPause, onClick, showParts } from "../dom.js";
import { change, draft, onChange, sent } from "./draft.js";
import { onReading } from "../forms/changes.js";
import { refreshForms } from "../forms/forms.js";
import { refreshNames } from "../textbox/names.js";
import { showIncluded } from "../textbox/included.js";
import { notify } from "./notice.js";
import { refreshNumbers } from "./sliders.js";
import { showProblems } from "../textbox/problems.js";
import { ask, connection } from "../server.js";
import { refreshAnalyses } from "./analyses.js";
import { refreshWhy } from "./why.js";
import { Work } from "../work.js";

const TYPING_MS = 300;
const SLIDING_MS = 120;

const forecast = new Work("forecast", $("#odds"));
let playable = null; // the last text that was found sound
let isRead = false; // whether a form's change has brought the text's reading with it

function play(form) {
  if (draft.text !== playable) return;
  forecast.start(sent(form));
  refreshWhy();
}

async function read() {
  const { name, text } = draft;
  const answer = await ask("read", { name, text });
  if (text !== draft.text || answer.unanswered) return;
  show(answer);
}

function show(answer) {
  showProblems(answer.problems ?? [{ kind: "error", message: answer.error }]);
  $("#paused").hidden = Boolean(answer.playable);
  playable = answer.playable ? draft.text : null;
  showParts(answer.parts ?? {});
  showIncluded(answer.files ?? []);
  refreshNames(answer.vocabulary);
  refreshForms(answer);
  if (!playable) return;
  refreshAnalyses(answer);
  refreshNumbers().then(() => play());
}

onChange(["text", "tried", "pinned"], () => forecast.outdate());
onChange(["text"], () => (isRead = false));
onChange(["text"], afterPause(TYPING_MS, () => isRead || read()));
onReading((answer) => {
  isRead = true;
  show(answer);
});
onChange(["tried", "pinned"], afterPause(SLIDING_MS, play));
connection.addEventListener("back", read);

onClick("#more", () => play({ patient: "yes" }));
onClick("#pin", async () => {
  const { text, error } = await ask("keep", sent());
  return error ? notify(error) : change({ pinned: text });
});

read();
