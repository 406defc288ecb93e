// Polling in place, unlike reloading, leaves the keyboard's focus on Cancel.

import { ask } from "./server.js";

export function followProgress(progress) {
  const poll = async () => {
    const html = await ask(location.href, { redirect: "manual" });
    const now = new DOMParser().parseFromString(html ?? "", "text/html").querySelector("#progress");
    if (document.querySelector("form[aria-busy]")) return; // Cancel is on its way
    if (now) {
      progress.value = now.value;
      again(200);
    } else {
      location.reload();
    }
  };
  const again = (wait) => setTimeout(() => poll().catch(() => again(2000)), wait);
  again(0);
}
