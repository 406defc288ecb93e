"""Tables of players with fair and crooked dice, thrown by Python's own generator."""

from forklore.events.envelope import Record
from forklore.sim.campaign.luck.rolls import Thrown
from forklore.sim.campaign.luck.tally import tally_rolls
from forklore.sim.campaign.luck.verdicts import judge_table

_RECORD = Record(1, 1, 1, "dice.rolled", 1, "", b"")


def roll(who, sides, faces, kept="all", unseen=()):
    data = {"actor": who, "source": "import", "faces": faces, "dropped": [], "rerolled": []}
    data["expression"] = f"{len(faces)}d{sides}"
    dice = [range(1, sides + 1)] * len(faces)
    return Thrown(_RECORD, data, dice, {"kept": kept, "unseen": unseen})


def judge(rolls):
    return judge_table(tally_rolls(rolls, lambda actor, _: actor), str)


def raises_alarm(found):
    named = any(one.verdict in ("lucky", "unlucky") for one in found.players)
    return named or any(one.fair is False for one in found.dice)


def plain(random, players, rolls, sides=20):
    for who in range(players):
        yield from (roll(str(who), sides, [random.randint(1, sides)]) for _ in range(rolls))


def party(random):
    """Checks, some with both dice of advantage; damage, written from high to low; a d100."""
    for who in "abcdef":
        for _ in range(100):
            yield roll(who, 20, [random.randint(1, 20) for _ in range(random.choice((1, 1, 2)))])
        for sides in (4, 6, 8, 100):
            for _ in range(20):
                faces = [random.randint(1, sides) for _ in range(random.randint(1, 3))]
                yield roll(who, sides, sorted(faces, reverse=True))


def vantage(random, is_said):
    """Advantage and disadvantage come in spells, and only the die that counted is written."""
    for who in "abcdef":
        for _ in range(15):
            kept = random.choice(("highest", "highest", "lowest", "all"))
            for _ in range(10):
                two = random.randint(1, 20), random.randint(1, 20)
                face = {"highest": max(two), "lowest": min(two), "all": two[0]}[kept]
                yield roll(who, 20, [face], kept if is_said else "unknown")


def forgetful(random):
    """Most 1s go unwritten: just too few to withhold a verdict."""
    for who in "abc":
        for _ in range(500):
            face = random.randint(1, 20)
            is_lost = face == 1 and random.random() < 0.8
            yield roll(who, 20, [], unseen=[20]) if is_lost else roll(who, 20, [face])


def exploding(random):
    for who in "abcdef":
        for _ in range(80):
            faces = [random.randint(1, 4)]
            while faces[-1] == 4:
                faces.append(random.randint(1, 4))
            yield roll(who, 4, faces)


def with_cheat(random, faces):
    yield from plain(random, 5, 100)
    yield from (roll("cheat", 20, [face]) for face in faces)


FAIR = {
    "one player, 40 d20s": lambda random: plain(random, 1, 40),
    "one player, 2,000 d20s": lambda random: plain(random, 1, 2000),
    "six players, five sizes of die each": party,
    "118 aliases, 12 d20s each": lambda random: plain(random, 118, 12),
    "twenty players, 30 coins each": lambda random: plain(random, 20, 30, 2),
    "six players with advantage, marked": lambda random: vantage(random, True),
    "six players with advantage, unmarked": lambda random: vantage(random, False),
    "three players who leave out most 1s": forgetful,
    "six players, exploding d4s": exploding,
}

CROOKED = {
    "one d20 of six that shows 20 three times too often, in 400 rolls": (
        lambda random: with_cheat(random, random.choices(range(1, 21), [17] * 19 + [57], k=400)),
        0.95,
    ),
    "one d20 of six whose advantage is passed off as plain, in 100 rolls": (
        lambda random: with_cheat(
            random, [max(random.randint(1, 20), random.randint(1, 20)) for _ in range(100)]
        ),
        0.95,
    ),
    "one d20 of six that shows 20 twice too often, in 400 rolls": (
        lambda random: with_cheat(random, random.choices(range(1, 21), [18] * 19 + [38], k=400)),
        0,
    ),
}
