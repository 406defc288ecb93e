// Every page works without this. It makes scrubbing live, guards forms, and saves some clicks.

import { submitOnChoice } from "./explorer/choosing.js";
import { guardForms } from "./explorer/forms.js";
import { followProgress } from "./explorer/progress.js";
import { watchServer } from "./explorer/pulse.js";
import { scrub } from "./explorer/scrubber.js";
import { pickSetting } from "./explorer/settings.js";
import { readStory } from "./explorer/story.js";
import { keepTyping } from "./explorer/typing.js";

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
