// How Ace tells the parts of a scenario apart: TOML, with scripts and expressions in its strings.

const { Mode } = ace.require("ace/mode/text");
const { TextHighlightRules } = ace.require("ace/mode/text_highlight_rules");

// The language's own words, which the server tells.
export const keywords = new Set();

const comment = { token: "comment", regex: /#.*/ };
const dice = (within) => ({ token: `${within}.dice`, regex: /\b\d*d(?:\d+|%|F\b)(?:(?:kh|kl|dh|dl)\d*)?/ });

const script = (quotes) => [
  { token: "quote", regex: `${quotes}{3}`, next: "start" },
  comment,
  { token: "prose", regex: /"[^"]*(?:"(?!""(?!"))|$)/ },
  dice("script"),
  { token: "script.number", regex: /\b\d+\b/ },
  { token: (word) => (keywords.has(word) ? "script.keyword" : "script"), regex: /\.?\w+/ },
  { defaultToken: "script" },
];

const string = (quote) => [
  { token: "quote", regex: `${quote}|$`, next: "start" },
  ...(quote === '"' ? [{ token: "string", regex: /\\./ }] : []),
  dice("string"),
  { defaultToken: "string" },
];

class Rules extends TextHighlightRules {
  $rules = {
    start: [
      comment,
      { token: "quote", regex: '"""', next: "script" },
      { token: "quote", regex: "'''", next: "literalScript" },
      { token: "quote", regex: '"', next: "string" },
      { token: "quote", regex: "'", next: "literalString" },
      { token: "header", regex: /^\s*\[\[?[A-Za-z_][^\],#]*\]{0,2}/ },
      { token: "key", regex: /[\w.-]+(?=\s*=)/ },
      { token: "number", regex: /\b(?:\d[\d_.]*|true|false)\b/ },
    ],
    script: script('"'),
    literalScript: script("'"),
    string: string('"'),
    literalString: string("'"),
  };
}

export class ScenarioMode extends Mode {
  HighlightRules = Rules;
  lineCommentStart = "#";

  getNextLineIndent(_, line, step) {
    return this.$getIndent(line) + (/^[^#]*:\s*$/.test(line) ? step : "");
  }
}
