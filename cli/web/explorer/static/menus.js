// A list that sends its form as soon as something is chosen from it.

export function submitOnChoice(field) {
  const first = field.value;
  const submit = () => field.value !== first && field.form.requestSubmit();
  // The arrow keys change a closed list at every press, so by keyboard it waits for Enter or Tab.
  let browsing = false;
  field.addEventListener("keydown", (event) => {
    browsing = event.key !== "Enter";
    if (!browsing) submit();
  });
  field.addEventListener("pointerdown", () => (browsing = false));
  field.addEventListener("change", () => browsing || submit());
  field.addEventListener("blur", () => browsing && submit());
}
