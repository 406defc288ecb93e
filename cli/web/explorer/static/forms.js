// A form is sent once, and only if the server is there: the browser's error page would lose it.

import { isServing } from "./server.js";

export function guardForms() {
  let cleared = null;
  addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (form.method !== "post" || form === cleared) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
    form.ariaBusy = "true";
    if (await isServing()) {
      cleared = form;
      form.requestSubmit(submitter);
      cleared = null;
    } else {
      form.ariaBusy = null;
    }
  });
  // A page that the Back button brings out of the cache has forms that are already spent.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
