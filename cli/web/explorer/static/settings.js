// Searching the list of settings, and offering what the chosen one allows.

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function pickSetting(picker) {
  const search = picker.querySelector("[type=search]");
  const meaning = picker.querySelector("[aria-live]");
  const typed = picker.querySelector("[name=value]");
  const settings = [...picker.querySelectorAll("fieldset [name=setting]")];
  const ownerOf = (one) => one.closest("fieldset").firstElementChild.textContent;

  const narrow = () => {
    const words = wordsOf(search.value);
    for (const one of settings) {
      const own = wordsOf([ownerOf(one), one.parentElement.textContent, one.value].join(" "));
      one.parentElement.hidden = !words.every((word) => own.some((its) => its.startsWith(word)));
    }
    for (const group of picker.querySelectorAll("fieldset, details")) {
      group.hidden = !group.querySelector("label:not([hidden])");
    }
    for (const section of picker.querySelectorAll("details")) {
      section.open = search.value !== "" || Boolean(section.querySelector(":checked"));
    }
  };

  const explain = () => {
    const chosen = settings.find((one) => one.checked);
    const { allowed, now = "", choices = "[]" } = chosen?.dataset ?? {};
    const about = chosen && `${ownerOf(chosen)}: ${chosen.nextElementSibling.firstChild.textContent}`;
    meaning.textContent = chosen ? `${about.trim()}.${allowed ? ` It takes ${allowed}.` : ""}` : "";
    const options = JSON.parse(choices).map(([value, words]) => new Option(words, value));
    let field = typed;
    if (options.length > 0) {
      field = Object.assign(document.createElement("select"), { name: typed.name });
      field.append(...options);
      field.selectedIndex = Math.max(0, options.findIndex((one) => one.value === typed.value));
    }
    typed.placeholder = now;
    picker.querySelector("[name=value]").replaceWith(field);
  };

  search.closest("label").hidden = false;
  search.addEventListener("input", narrow);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const first = settings.find((one) => !one.parentElement.hidden);
    if (!first) return;
    first.closest("details").open = true;
    first.click();
    first.focus();
  });
  picker.addEventListener("change", ({ target }) => target.name === "setting" && explain());
  explain();
}
