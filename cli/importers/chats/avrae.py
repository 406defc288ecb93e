"""Avrae's rolls, in a Discord channel as DiscordChatExporter or Discord's own API gives it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct

from forklore.cli.importers.chats import messages
from forklore.cli.importers.chats.messages import Message, Rolled
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.formulas import sides_in, terms_in
from forklore.cli.importers.rows import Die, Options, Parsed, Roll
from forklore.events.errors import ForkloreError

_POOL = re.compile(r"(?<!\w)(\d{0,4}d(\d{1,7}|%)[a-z<>\d]{0,40}) \(([-\d ,~!>]*)\)")
_TOTAL = re.compile(r"(?: = |\nTotal: )(-?\d{1,9})(?!\w)")
_MARKDOWN = re.compile(r"\*\*|`|\|\||__")
_TITLE = re.compile(r"(.{1,100}?) (?:makes an?|attacks with an?|attacks with|casts|uses) (.+?)!?")
_PRIVATE_ROOMS = ("DirectTextChat", "GuildPrivateThread")
_EPHEMERAL = 64
_ANSWERS_WITHIN = timedelta(seconds=10)


class _User(Struct, rename={"is_bot": "isBot"}):
    id: str | int = ""
    name: str = ""
    username: str = ""
    nickname: str | None = None
    is_bot: bool = False
    bot: bool = False

    @property
    def alias(self) -> str:
        return self.nickname or self.name or self.username

    @property
    def account(self) -> str:
        return str(self.id or self.name or self.username)


class _Field(Struct):
    name: str = ""
    value: str = ""


class _Embed(Struct):
    title: str | None = None
    description: str | None = None
    fields: list[_Field] = []


class _Interaction(Struct):
    user: _User | None = None


class _Post(Struct):
    id: str | int
    timestamp: datetime
    author: _User
    content: str = ""
    embeds: list[_Embed] = []
    mentions: list[_User] = []
    interaction: _Interaction | None = None
    flags: int = 0

    @property
    def is_bots(self) -> bool:
        return self.author.is_bot or self.author.bot or self.author.alias == "Avrae"

    @property
    def is_secret(self) -> bool:
        """It has a spoiler, or only whoever asked could see it."""
        texts = [self.content, *(embed.description or "" for embed in self.embeds)]
        texts += (field.value for embed in self.embeds for field in embed.fields)
        return bool(self.flags & _EPHEMERAL) or any(text.count("||") > 1 for text in texts)

    @property
    def time(self) -> datetime:
        """As the exporter's clock showed it."""
        return self.timestamp.replace(tzinfo=None)


class _Room(Struct):
    type: str | int = ""


class _Channel(Struct):
    messages: list[_Post]
    channel: _Room = msgspec.field(default_factory=_Room)


def fits(file: InputFile) -> bool:
    is_discord = file.has_keys("messages", "channel") or file.has_keys("author", "timestamp")
    return is_discord and not file.has_keys("_id")


def read(file: InputFile, options: Options) -> Parsed:
    try:
        found = msgspec.json.decode(file.text, type=_Channel | list[_Post])
    except (ValueError, RecursionError) as error:
        raise ForkloreError(
            f"{file.path} seems to be a Discord export, but cannot be read: {error}"
        ) from None
    posts = sorted(found if isinstance(found, list) else found.messages, key=lambda post: post.time)
    is_private = isinstance(found, _Channel) and found.channel.type in _PRIVATE_ROOMS
    parsed, names, said = Parsed("avrae", "message"), {}, []
    for number, post in enumerate(posts, 1):
        user = _asker(post, posts[max(0, number - 2)]) if post.is_bots else post.author
        rolls = list(_rolls(post)) if post.is_bots else []
        if rolls and "results omitted" in post.content:
            parsed.skip(number, "the rolls that Avrae left out of a long message")
        if user:
            names[user.account] = user.name or user.username
        who, account = (user.alias, user.account) if user else ("", "")
        words = "" if post.is_bots else " ".join(post.content.split())
        secret = is_private or post.is_secret
        said.append(Message(number, str(post.id), post.time, who, rolls, words, account, secret))
    return messages.add(parsed, said, options, names)


def _asker(post: _Post, before: _Post) -> _User | None:
    """Avrae names whom it rolls for, except in an embed. There, a command may still stand before it."""
    if post.interaction and post.interaction.user:
        return post.interaction.user
    if post.mentions:
        return post.mentions[0]
    is_command = before.content.startswith("!") and not before.is_bots
    return before.author if is_command and post.time - before.time <= _ANSWERS_WITHIN else None


def _rolls(post: _Post) -> Iterator[Rolled]:
    found = [(roll, label, "") for label, roll in _results(post.content)]
    for embed in post.embeds:
        title = " ".join(_MARKDOWN.sub("", embed.title or "").split())
        heading = _TITLE.fullmatch(title)
        who, what = (heading[1], heading[2]) if heading else ("", title)
        for part in (_Field("", embed.description or ""), *embed.fields):
            for label, roll in _results(part.value):
                # A spell's field is named for a target, and holds that target's save.
                is_targets = label.endswith(" Save") and part.name not in ("", "Meta")
                purpose = ": ".join(filter(None, [what, label]))
                found.append((roll, purpose, part.name if is_targets else who))
    return (Rolled(nth, *one) for nth, one in enumerate(found))


def _results(markdown: str) -> Iterator[tuple[str, Roll]]:
    """Each `To Hit: 1d20 (14) + 5 = 19`. The total of a plain `!roll` is on the next line."""
    text = _MARKDOWN.sub("", markdown).replace("\r", "")
    for line in re.split(r"\n(?!Total: )", text):
        first = re.search(r"(?<!\w)\d{0,4}d(?:\d{1,7}|%)[a-z<>\d]{0,40} \(", line)
        total = first and _TOTAL.search(line, first.end())
        if first and total:
            label = line[: first.start()].rpartition(": ")[0]
            shown = line[len(label) : total.start()].removeprefix(": ").strip()
            yield "" if label == "Result" else label, _roll(shown, int(total[1]))


def _roll(shown: str, total: int) -> Roll:
    formula = _POOL.sub(r"\1", shown).replace("~~", "")
    if shown.endswith("..."):  # cut short, to fit in a message
        return Roll(total, formula.partition(" (")[0], unseen=sides_in(terms_in(formula)))
    if pair := re.fullmatch(r"1?d% \((\d)?0\) \+ 1?d10 \((10|\d)\)", shown):  # d% is 0 to 90
        return Roll(total, formula, [Die(int(pair[1] or 0) * 10 + int(pair[2]), 100)])
    dice: list[Die] = []
    is_struck, at = False, 0
    for pool in _POOL.finditer(shown):
        is_struck ^= shown.count("~~", at, pool.start()) % 2 == 1
        at = pool.end()
        dice += _dice(pool[3].split(","), 0 if pool[2] == "%" else int(pool[2]), is_struck)
    return Roll(total, formula, dice)


def _dice(faces: Sequence[str], sides: int, is_struck: bool) -> Iterator[Die]:
    """`~~3~~` was dropped, `6!` exploded, and `1 -> 2` showed 1."""
    for face in faces:
        if number := re.search(r"\d{1,9}", face):
            yield Die(int(number[0]), sides, is_struck or "~~" in face)
        is_struck ^= face.count("~~") % 2 == 1
