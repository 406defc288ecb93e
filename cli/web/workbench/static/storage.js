// Drafts, as the browser keeps them. A tab has its own copy, and an unsaved one also outlives the tab.
// Each state of it is stored under a new key, in place of the state that it came from. So two tabs
// on one file never write over each other: where they part, there are two drafts.

const fileOf = ({ folder, template, name }) => JSON.stringify([folder, template ?? name]);
export const isEdited = ({ text, saved }) => text !== saved;
export const isUnsaved = (draft) => isEdited(draft) || Boolean(draft.typedName) || Object.keys(draft.tried).length > 0;

// It is this tab's own from now on.
export const claim = (draft) => sessionStorage.setItem(fileOf(draft), JSON.stringify(draft));

// Gives false if the browser refuses.
export function store(draft, former) {
  try {
    draft.at = Date.now();
    draft.key = `${fileOf(draft)} ${crypto.randomUUID()}`;
    if (isUnsaved(draft)) localStorage.setItem(draft.key, JSON.stringify(draft));
    localStorage.removeItem(former.key);
    sessionStorage.removeItem(fileOf(former));
    claim(draft);
    return true;
  } catch {
    draft.key = former.key;
    return false;
  }
}

// The one that is asked for, or else this tab's own, or else the latest that any tab has left.
export function stored(start, key) {
  try {
    const left = draftsOf(start);
    const own = JSON.parse(sessionStorage.getItem(fileOf(start)));
    return left.find((one) => one.key === key) ?? own ?? left[0] ?? null;
  } catch {
    return null;
  }
}

export const draftsOf = (start) => unsavedIn(start.folder).filter((one) => fileOf(one) === fileOf(start));

// The latest first.
export function unsavedIn(folder) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(`[${JSON.stringify(folder)},`));
    const drafts = keys.map((key) => ({ at: 0, ...JSON.parse(localStorage.getItem(key)), key }));
    return drafts.sort((one, other) => other.at - one.at);
  } catch {
    return [];
  }
}
