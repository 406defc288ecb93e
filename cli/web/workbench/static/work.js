// Long work, shown in a panel as it comes in. Starting it again cancels what was under way.

import { $, $$, download, say, showParts } from "./dom.js";
import { awaitReturn, post } from "./server.js";

export class Work {
  #running = new AbortController();

  constructor(task, panel, onUpdate = () => {}) {
    this.task = task;
    this.panel = panel;
    this.onUpdate = onUpdate;
    $(".stop", panel)?.addEventListener("click", () => this.stop());
  }

  // What is on screen stays, faded, so that the eye can follow the change.
  outdate() {
    this.stop();
    for (const part of $$("[data-part]", this.panel)) part.classList.add("stale");
  }

  stop() {
    this.#running.abort();
    this.panel.ariaBusy = false;
  }

  async start(body, query = {}) {
    this.outdate();
    const { signal } = (this.#running = new AbortController());
    this.panel.ariaBusy = true;
    $("progress", this.panel)?.setAttribute("value", 0);
    say($(".problem", this.panel), null);
    try {
      const response = await post(`/work/${this.task}?${new URLSearchParams(query)}`, body, signal);
      for await (const update of updates(response)) {
        if (!signal.aborted) this.#show(update);
      }
    } catch {
      if (!signal.aborted) awaitReturn();
    }
    if (!signal.aborted) this.panel.ariaBusy = false;
  }

  #show(update) {
    this.onUpdate(update);
    if (update.parts) showParts(update.parts);
    if (update.share) $("progress", this.panel).value = update.share;
    if (update.error) say($(".problem", this.panel), update.error);
    if (update.problem) $(".problem", this.panel).dispatchEvent(new CustomEvent("failed", { bubbles: true, detail: update.problem }));
    if (update.download) {
      download(update.download);
      this.panel.close();
    }
  }
}

async function* updates(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
  if (rest) yield JSON.parse(rest);
}
