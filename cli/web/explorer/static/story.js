// A story opens at its present sentence, and is one stop for Tab: arrow keys go among its links.

const MOVES = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export function readStory(story) {
  const now = story.querySelector("[aria-current]");
  if (now) story.scrollTop = now.offsetTop - story.clientHeight / 2;

  const links = [...story.querySelectorAll("a")];
  const stopAt = (stop) => {
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  };
  stopAt(now?.querySelector("a") ?? links[0]);
  story.addEventListener("keydown", (event) => {
    const next = links[links.indexOf(event.target) + MOVES[event.key]];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    stopAt(next);
    next.focus();
  });
}
