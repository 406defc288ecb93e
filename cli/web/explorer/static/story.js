// A story opens at its present sentence, and is one stop for Tab: arrow keys go among its links and folds.

const MOVES = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export function readStory(story) {
  const now = story.querySelector("[aria-current]");
  if (now) story.scrollTop = now.offsetTop - story.clientHeight / 2;

  const stops = [...story.querySelectorAll("a, summary")];
  const shown = () => stops.filter((one) => !one.closest("details:not([open]) > :not(summary)"));
  const stopAt = (stop) => {
    for (const one of stops) one.tabIndex = one === stop ? 0 : -1;
  };
  stopAt(now?.querySelector("a") ?? shown()[0]);
  story.addEventListener("focusin", (event) => stops.includes(event.target) && stopAt(event.target));
  story.addEventListener("keydown", (event) => {
    const among = shown();
    const next = among[among.indexOf(event.target) + MOVES[event.key]];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  });
}
