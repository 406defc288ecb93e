"""A browser's tab on the explorer, with no browser."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.routes import ROUTES
from forklore.cli.web.explorer.state import Explorer
from forklore.cli.web.explorer.visit import shown


class Tab:
    """It follows redirects, waits for work, and sends a form with its hidden fields."""

    def __init__(self, db):
        self.explorer = db if isinstance(db, Explorer) else Explorer(db)
        self.html = ""

    def go(self, address, method="GET", **form):
        parts = urlsplit(address.removeprefix("."))
        form = {key: text for key, text in (dict(parse_qsl(parts.query)) | form).items() if text}
        if parts.path == "/job" and method == "GET":
            assert self.explorer.jobs[form["n"]].job.wait(60)
        answer = shown(ROUTES[method, parts.path], self.explorer, Form(form))
        if isinstance(answer, Redirect):
            return self.go(answer.to)
        self.html = answer
        return self

    def form(self, button):
        """What presses it, as often as one likes."""
        forms = re.findall(r'<form[^>]*"post" action="(.*?)">(.*?)</form>', self.html, re.DOTALL)
        action, body = next(one for one in forms if f">{button}</button>" in one[1])
        action = next(iter(re.findall(f'formaction="(.*?)"[^>]*>{button}', body)), action)
        fields = re.findall('type="hidden" name="(.*?)" value="(.*?)"', body)
        fields += re.findall(f'<button[^>]*name="([^"]*)" value="([^"]*)"[^>]*>{button}<', body)
        sent = {name: html.unescape(value) for name, value in fields}
        return lambda **typed: self.go(html.unescape(action), "POST", **sent | typed)

    def press(self, button, **typed):
        return self.form(button)(**typed)

    def within(self, opening, closing):
        return text_of(self.html.partition(opening)[2].partition(closing)[0])

    def options(self, field):
        listed = self.html.partition(f'name="{field}"')[2].partition("</select>")[0]
        return dict(re.findall('<option value="([^"]+)"[^>]*>(.*?)<', html.unescape(listed)))

    @property
    def text(self):
        return self.within("<main>", "</main>")

    @property
    def question(self):
        return self.within("<h2>", "</h2>")

    @property
    def story(self):
        told = self.html.partition('class="story')[2].partition("</div>")[0]
        return [text_of(line) for line in re.findall("<li.*?</li>", told, re.DOTALL)]


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())
