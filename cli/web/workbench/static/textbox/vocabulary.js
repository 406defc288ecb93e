// The words that may stand at a place in the text, each with its meaning.

import { keywords } from "./colours.js";

const PROSE = new Set(["title", "name", "about", "text", "says", "include", "file"]);
const CODE = new Set(["expression", "script"]);

// As they were when the rules were last sound, since they seldom are in the middle of a word.
const known = { language: [], tables: [], names: [], members: [], actions: [], settings: [] };

export function learn(vocabulary) {
  Object.assign(known, vocabulary);
  for (const { name, kind } of known.language) if (kind === "keyword") keywords.add(name);
}

// `column` is just after the word's first letter, or after the dot that comes before it.
// Each name is what is left to write after the dots so far, and may have something to write `after` it.
export function wordsAt(session, { row, column }) {
  const before = session.getLine(row).slice(0, column);
  const [, stem] = before.match(/((?:[\w-]+\.)*)[\w-]*$/);
  const [type] = (session.getTokenAt(row, column)?.type ?? "text").split(".");
  if (type === "script") return inCode(session, row, before);
  if (type === "header") return under(stem, known.tables);
  if (type === "comment" || (type === "prose" && !/\{[^}]*$/.test(before))) return [];
  if (type === "prose") return inCode(session, row, before);
  const table = tableAt(session, row);
  if (type === "string") return inString(session, row, before, table);
  const [isKey, outer] = before.match(/^\s*(?:([\w.-]+)\s*=\s*\{(?:[^{}]*,)?\s*)?[\w.-]*$/) ?? [];
  return isKey === undefined ? [] : keysOf(table + (outer ? `${outer}.` : "") + stem);
}

function keysOf(table) {
  return under(table, known.settings).map((one) => {
    const [name, inner] = one.name.split(".");
    return inner ? { name, kind: "table", help: "" } : { ...one, after: " = " };
  });
}

function under(stem, words) {
  const within = words.filter(({ name }) => name.startsWith(stem));
  return within.map((one) => ({ ...one, name: one.name.slice(stem.length) }));
}

function tableAt(session, row) {
  for (let above = row; above >= 0; above--) {
    const header = session.getTokens(above).find(({ type }) => type === "header");
    if (header) return `${header.value.replaceAll(/[\s"'[\]]/g, "")}.`;
  }
  return "";
}

function inString(session, row, before, table) {
  const key = before.match(/([\w.-]+)\s*=\s*\[?\s*["'][^"']*$/)?.[1];
  const setting = known.settings.find(({ name }) => name === table + key);
  if (setting?.options) return setting.options.map((name) => ({ name, kind: "choice", help: setting.help }));
  const isProse = PROSE.has(key) && !CODE.has(setting?.kind);
  return isProse ? [] : [...(setting?.reads ?? []), ...inCode(session, row, before)];
}

function inCode(session, row, before) {
  const [, stem] = before.match(/((?:[A-Za-z_]\w*\.|\)\.)*)\w*$/);
  if (!stem && /\.\w*$/.test(before) && !/\.\.\w*$/.test(before)) return []; // a decimal
  if (!stem) return [...argumentsAt(before), ...localsAt(session, row), ...known.names, ...known.actions, ...known.language];
  const named = under(stem, [...known.names, ...known.actions, ...known.language]);
  const isSomeone = /^(actor|target|characters\.\w+)\.$/.test(stem) || !named.length;
  return isSomeone ? [...known.members, ...known.actions, ...named] : named;
}

function argumentsAt(before) {
  const [, called] = before.replaceAll(/\([^()]*\)/g, "").match(/(\w+)\((?:[^()]*,)?\s*\w*$/) ?? [];
  const action = known.actions.find(({ name }) => name === called);
  return (action?.arguments ?? []).map((one) => ({ ...one, after: " = " }));
}

// Those that the script has made so far.
function localsAt(session, row) {
  let first = row;
  while (first > 0 && session.getState(first - 1) !== "start") first--;
  return session.getLines(first, row).flatMap((line, at) =>
    [...line.matchAll(/\blet (\w+) *=|\b(\w+) in\b/g)].map(([, made, each]) => ({
      name: made ?? each,
      kind: "local",
      help: `from line ${first + at + 1}: ${line.trim()}`,
    })),
  );
}
