// A message about the file or the last thing asked for, which stays until it is dealt with.

import { $, onClick } from "../dom.js";

export function notify(message, { offersReload = false } = {}) {
  $("#notice").hidden = !message;
  $("#notice span").textContent = message ?? "";
  $("#reload").hidden = !offersReload;
}

onClick("#dismiss", () => notify(null));
