// Small helpers for the page.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// It holds for elements that the server sends later, too, until they are out of date.
export function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target && !target.closest(".stale")) act(target);
  });
}

// The page stays where it is, and `act` gets the form's fields.
export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(fields(event.target), event.target);
  });
}

// A refusal is shown in the form, with all that was typed. A second click waits for the first.
export function onRequest(form, request, then) {
  onSubmit(form, async (typed) => {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const answer = await request(typed);
    form.ariaBusy = null;
    say($(".problem", form), answer.error);
    if (answer.error) return;
    form.closest("dialog")?.close();
    then(answer);
  });
}

export const leave = ({ go }) => location.assign(go);

export function afterPause(milliseconds, act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}

export function say(paragraph, text) {
  paragraph.textContent = text ?? "";
  paragraph.hidden = !text;
}

const shown = new WeakMap();

// Puts the server's HTML in its places, and leaves the focus, and what was unfolded, as they were.
export function showParts(parts) {
  for (const [name, html] of Object.entries(parts)) {
    const part = $(`[data-part=${name}]`);
    part.classList.remove("stale");
    if (shown.get(part) === html) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    const unfolded = $$("details[open]", part).map((details) => details.id);
    shown.set(part, html);
    part.innerHTML = html;
    for (const details of $$("details[id]", part)) details.open = unfolded.includes(details.id);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

export function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const fields = (form) => Object.fromEntries(new FormData(form));
