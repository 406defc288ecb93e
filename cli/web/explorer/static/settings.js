// Searching the list of settings, and offering what the chosen one allows.

export function pickSetting(picker) {
  const search = picker.querySelector("[type=search]");
  const list = picker.querySelector("[name=setting]");
  const meaning = picker.querySelector("p");
  const typed = picker.querySelector("[name=value]");
  const settings = [...list.querySelectorAll("optgroup option")];

  const narrow = () => {
    const words = search.value.toLowerCase().split(" ");
    for (const one of settings) {
      const text = [one.parentElement.label, one.text, one.value, one.dataset.help].join(" ");
      one.hidden = !words.every((word) => text.toLowerCase().includes(word));
    }
    for (const group of list.querySelectorAll("optgroup")) {
      group.hidden = !group.querySelector("option:not([hidden])");
    }
  };

  const explain = () => {
    const [chosen] = list.selectedOptions;
    const { help, allowed, now = "", choices = "[]" } = chosen?.dataset ?? {};
    const about = [help, allowed && `It takes ${allowed}`].filter(Boolean).join(". ");
    meaning.textContent = chosen?.value ? `${chosen.parentElement.label}: ${about}.` : "";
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
    list.value = settings.find((one) => !one.hidden)?.value ?? "";
    explain();
    list.focus();
  });
  list.addEventListener("change", explain);
  explain();
}
