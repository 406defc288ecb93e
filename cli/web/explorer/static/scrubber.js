// Shows the story and the world at the slider's point, or on a day, without leaving the page.

import { ask } from "./server.js";
import { readStory } from "./story.js";

export function scrub(scrubber) {
  const panel = document.querySelector("#moment");
  const goToDay = document.querySelector("#go-to-day");
  const { at } = scrubber.elements;
  const { day } = goToDay.elements;
  let wanted = null;
  let busy = false;

  const query = (more) => {
    const filled = [...new FormData(scrubber)].filter(([, value]) => value !== "");
    return new URLSearchParams({ ...Object.fromEntries(filled), ...more }).toString();
  };

  const keepPlace = () => {
    document.querySelector("#return-to").value = at.value;
    const report = document.querySelector("nav a[href*='/report']");
    report.search = new URLSearchParams({ branch: scrubber.elements.branch.value, at: at.value });
  };

  const show = (html) => {
    // Someone who has scrolled to a value wants to watch it change.
    const { scrollTop } = panel.querySelector("#world");
    const { open } = panel.querySelector("#world details");
    panel.innerHTML = html;
    panel.querySelector("#world details").open = open;
    panel.querySelector("#world").scrollTop = scrollTop;
    readStory(panel.querySelector(".story"));
    const now = panel.firstElementChild.dataset;
    scrubber.elements.when.value = now.when;
    at.ariaValueText = now.when;
    if (document.activeElement !== day) day.value = now.day;
    return now;
  };

  // One request at a time, and then another if the reader has moved on meanwhile.
  const follow = async (next) => {
    wanted = next;
    if (busy) return;
    busy = true;
    const asked = wanted;
    const html = await ask(`moment?${asked}`).catch(() => undefined);
    busy = false;
    if (html === null) location.assign(`./?${asked}`); // the page says why it is refused
    if (!html) return;
    const now = show(html);
    if (wanted !== asked) return follow(wanted);
    at.value = now.seq;
    keepPlace();
    history.replaceState(null, "", `./?${query()}`);
  };

  // The filters belong to the form, but lie outside it.
  addEventListener("input", ({ target }) => {
    if (target === day && day.checkValidity()) follow(query({ day: day.value }));
    if (target.form !== scrubber) return;
    // A filter searches onward, and from the very end there is nothing to find.
    if (target !== at && at.value === at.max) at.value = 1;
    follow(query());
  });
  for (const form of [scrubber, goToDay]) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      follow(query(form === goToDay ? { day: day.value } : {}));
      panel.scrollIntoView();
    });
  }
  // A day past the end has led to the end, and the field should say which day that is.
  day.addEventListener("blur", () => (day.value = panel.firstElementChild.dataset.day));
  keepPlace();
}
