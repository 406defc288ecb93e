// Says so when the server has stopped, or when someone else has written to the branch.

const EVERY_MS = 3000;
const { pulse, head } = document.querySelector("[data-pulse]").dataset;

/** The text at an address, or null if the server refuses it. It throws if none answers. */
export async function ask(address, options) {
  const stopped = document.querySelector("#stopped");
  try {
    const response = await fetch(address, options);
    stopped.hidden = true;
    return response.ok ? await response.text() : null;
  } catch (error) {
    stopped.hidden = false;
    throw error;
  }
}

export async function isServing() {
  try {
    const now = await ask(pulse);
    const isSending = document.querySelector("form[aria-busy]");
    document.querySelector("#changed").hidden = !head || now === head || Boolean(isSending);
    return true;
  } catch {
    return false;
  }
}

export function watchServer() {
  const look = async () => {
    if (!document.hidden) await isServing();
    setTimeout(look, EVERY_MS);
  };
  setTimeout(look, EVERY_MS);
  addEventListener("focus", isServing);
}
