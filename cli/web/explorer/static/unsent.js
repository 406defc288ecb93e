// What was typed into a form and not sent is there again when one comes back to that form.

const { campaign } = document.querySelector("[data-pulse]").dataset;
const FIELDS = "input[name]:not([type=hidden]), select[name], textarea[name]";
const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");

export function keepTyping(form) {
  const name = JSON.stringify(["typed", campaign, form.getAttribute("action")]);
  const typed = takeBack(name);
  let isSent = false;

  for (const field of form.querySelectorAll(FIELDS)) {
    if (!(field.name in typed)) continue;
    if (field.type === "radio") {
      if (typed[field.name] !== field.value) continue;
      field.checked = true;
    } else {
      if (typed[field.name] === field[propertyOf(field)]) continue;
      field[propertyOf(field)] = typed[field.name];
    }
    field.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", ({ target }) => {
    if (target.matches(FIELDS)) typed[target.name] = target[propertyOf(target)];
  });
  form.addEventListener("formdata", () => (isSent = true));
  addEventListener("pagehide", () => {
    if (!Object.values(typed).some(Boolean)) return;
    // Each page that is left has a key of its own, so that two tabs never write over each other.
    if (isSent) sessionStorage.setItem(name, JSON.stringify(typed));
    else localStorage.setItem(name + Date.now(), JSON.stringify(typed));
  });
}

// What was just sent, if it was refused, or else the latest that was left unsent.
function takeBack(name) {
  try {
    const sent = sessionStorage.getItem(name);
    sessionStorage.removeItem(name);
    if (sent) return document.querySelector("main > .problem") ? JSON.parse(sent) : {};
    const key = Object.keys(localStorage).filter((one) => one.startsWith(name)).sort().pop();
    const left = localStorage.getItem(key);
    localStorage.removeItem(key);
    return JSON.parse(left ?? "{}");
  } catch {
    return {}; // a browser may refuse all storage
  }
}
