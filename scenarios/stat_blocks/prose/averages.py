"""The average of a block's dice, and where it states another."""

import re
from collections.abc import Iterator
from math import floor

from forklore.scenarios.stat_blocks.block import StatBlock, modifier
from forklore.scenarios.stat_blocks.prose.wording import DICE

_STATED = re.compile(rf"\b(\d{{1,4}}) ?\( ?({DICE}) ?\)")


def average(dice: str) -> float:
    terms = re.findall(r"([+-]?\d+)(?:d(\d+))?", dice.replace(" ", ""))
    return sum(int(count) * ((int(sides) + 1) / 2 if sides else 1) for count, sides in terms)


def disagreements(block: StatBlock) -> Iterator[str]:
    if found := re.search(DICE, block.hit_dice):
        dice = found[0]
        means = {floor(average(dice))}
        if not re.search("[+-]", dice):  # some files leave out what constitution adds
            means.add(
                floor(average(dice)) + int(dice.partition("d")[0]) * modifier(block.scores[2])
            )
        if block.hp not in {max(1, mean) for mean in means}:
            yield f"Hit points: {_differs(block.hp, dice)} It is played with {block.hp}."
    for passage in block.passages:
        for stated, dice in dict.fromkeys(_STATED.findall(" ".join(passage.text.split()))):
            if int(stated) not in (floor(average(dice)), max(1, floor(average(dice)))):
                yield f"{passage.name}: {_differs(int(stated), dice)} The dice are trusted."


def _differs(stated: int, dice: str) -> str:
    return f"the stated average is {stated}, but that of {dice} is {floor(average(dice))}."
