// While a phone's keyboard is up, the text has all the room that is left, with the caret in it.

import { editor } from "./textbox.js";

const LEAST_KEYBOARD = 150;
const tallest = new Map(); // by width, which changes when the phone is turned

// Safari lays its keyboard over the page, so only the visual viewport tells of it.
function fit() {
  const height = Math.round(visualViewport.height * visualViewport.scale);
  tallest.set(innerWidth, Math.max(height, tallest.get(innerWidth) ?? 0));
  const isTyping = editor.isFocused() && tallest.get(innerWidth) - height > LEAST_KEYBOARD;
  document.body.classList.toggle("typing", isTyping);
  document.body.style.height = isTyping ? `${height}px` : "";
  if (isTyping) scrollTo(0, 0);
}

visualViewport.addEventListener("resize", fit);
editor.on("focus", fit);
fit();

// A problem or a meaning that appears below the text takes room from it too.
editor.renderer.on("resize", () => {
  if (editor.isFocused()) editor.renderer.scrollCursorIntoView(null, 0, { bottom: 8 });
});
