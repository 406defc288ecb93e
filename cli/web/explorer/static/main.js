// Every page works without this. It makes scrubbing live, guards forms, and saves some clicks.

import { submitOnChoice } from "./menus.js";
import { guardForms } from "./forms.js";
import { followProgress } from "./progress.js";
import { watchServer } from "./server.js";
import { scrub } from "./scrubber.js";
import { pickSetting } from "./settings.js";
import { readStory } from "./story.js";
import { keepTyping } from "./unsent.js";

const each = (selector, enliven) => {
  for (const element of document.querySelectorAll(selector)) enliven(element);
};

watchServer();
guardForms();
each("form[method=post]", keepTyping);
each("[data-submits]", submitOnChoice);
each("[data-settings]", pickSetting);
each(".story", readStory);
each("#scrubber", scrub);
each("#progress", followProgress);
