"""A plain stat block to hang prose on, and a game with what is read from it."""

from forklore import scenarios

HEAD = """Grub
Medium beast, unaligned
Armor Class 12
Hit Points 30
STR DEX CON INT WIS CHA
10 10 10 10 10 14
Challenge 1
"""
HIT = "Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) piercing damage"
JAB = f"Actions\nJab. {HIT}"
SAVE = "must succeed on a DC 11 Constitution saving throw"
AGAIN = "It repeats the save at the end of each of its turns, ending the condition on a success."
PUFF = "The grub spews soot in a 10-foot cone. Each creature there"


def fight(folder, text, characters):
    scenarios.bestiary(text=text, out=folder / "monsters.toml")
    (folder / "fight.toml").write_text(f'include = ["5e", "monsters.toml"]\n{characters}')
    return scenarios.load(folder / "fight.toml")
