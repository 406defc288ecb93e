// Names are completed at the caret, explain themselves there and under the pointer, and are listed.

import { $, afterPause, element, onClick } from "../dom.js";
import { keywords } from "./colours.js";
import { editor, write } from "./textbox.js";
import { learn, wordsAt } from "./vocabulary.js";
import { searchable } from "../editor/search.js";

const { Autocomplete } = ace.require("ace/autocomplete");
const { HoverTooltip } = ace.require("ace/tooltip");

const filter = searchable($("#names"));
const meaning = $("#meaning");

export function refreshNames(vocabulary) {
  const isFirst = !keywords.size;
  learn(vocabulary);
  if (isFirst) editor.session.bgTokenizer.start(0);
  filter();
  explainCaret();
}

const explained = ({ name, help }) => [element("code", {}, name), " · ", help];

// The word at a place, if it has a meaning. In `counters.gold`, either half gives that of the whole.
function wordAt(session, { row, column }) {
  const line = session.getLine(row);
  const start = line.slice(0, column).search(/\w*$/);
  const [rest] = line.slice(start).match(/^[\w.]*/);
  if (!/^\w/.test(rest)) return null;
  const words = wordsAt(session, { row, column: start + 1 });
  const fitting = words.filter(({ name, help }) => help && `${rest}.`.startsWith(`${name}.`));
  const [word] = fitting.toSorted((one, other) => other.name.length - one.name.length);
  if (word) return { ...word, range: new ace.Range(row, start, row, start + word.name.length) };
  return rest.includes(".") ? wordAt(session, { row, column: start + rest.indexOf(".") + 1 }) : null;
}

function explainCaret() {
  const word = wordAt(editor.session, editor.getCursorPosition());
  meaning.replaceChildren(...(word ? explained(word) : []));
}

export function explainUnderPointer(within) {
  const tooltip = new HoverTooltip();
  tooltip.setDataProvider((event) => {
    const word = wordAt(within.session, event.getDocumentPosition());
    if (word) tooltip.showForRange(within, word.range, element("div", {}, ...explained(word)), event);
  });
  tooltip.addToEditor(within);
}

const completer = {
  getCompletions(_, session, position, prefix, give) {
    const words = /^\d/.test(prefix) ? [] : wordsAt(session, position);
    const once = words.filter((one, at) => words.findIndex(({ name }) => name === one.name) === at);
    give(null, once.map(completion));
  },
};

// The caret ends between an action's brackets.
function completion({ name, kind, help, after = "" }, at) {
  const written = kind === "action" ? { snippet: `${name}($0)` } : { value: name + after };
  return { ...written, caption: name, meta: help || kind, docText: help, score: -at };
}

editor.setOptions({ enableBasicAutocompletion: [completer], enableLiveAutocompletion: [completer] });

// Enter after a whole word begins a line. Ace narrows its list late, which quick typing would outrun.
const popup = Autocomplete.for(editor);
popup.keyboardHandler.bindKey("Return", () => {
  popup.changeListener();
  if (popup.activated) popup.updateCompletions(true);
  const { filtered = [], filterText } = (popup.activated && popup.completions) || {};
  const isWhole = popup.getPopup().getRow() === 0 && filtered.some(({ caption }) => caption === filterText);
  if (filtered.length && !isWhole) return popup.insertMatch();
  popup.detach();
  return editor.execCommand("insertstring", "\n");
});

// After a dot, other words fit than before it.
editor.commands.on("afterExec", ({ command, args }) => {
  if (command.name !== "insertstring" || args !== ".") return;
  popup.detach();
  editor.execCommand("startAutocomplete");
});
editor.on("changeSelection", afterPause(0, explainCaret));
editor.session.on("tokenizerUpdate", explainCaret);
explainUnderPointer(editor);

onClick("button[data-name]", (button) => {
  const { row, column } = editor.getCursorPosition();
  const isInScript = editor.session.getTokenAt(row, column)?.type.startsWith("script") ?? true;
  write(button.dataset.name.replaceAll("-", isInScript ? "_" : "-"));
});
