"""Sentences that have no bearing on a fight with no map.

Those are about moving, senses, light, hiding, speech, objects, and whatever takes more than a day.
"""

from forklore.scenarios.stat_blocks.prose.wording import Sentence, joined, pattern

_CHECKS = r"(?:(?:{ability} \([\w ]+\)|perception|stealth)(?: (?:and|or) )? ?)+ ?checks?"
_ON_ITS_TURN = r"(?:as a bonus action |(?:once )?on (?:each of )?its turns? )"
_MANOEUVRE = r"take(?:s)? the (?:(?:dash|disengage|hide|or|and) )+actions?"

_MOVING = (
    r"{self} can (?:climb|burrow|(?:long )?jump|swim|squeeze) {calm}",
    r"{self} can (?:move (?:across|through|over)|walk (?:on|across)) {calm}",
    r"with a {n}-foot running start {self} can (?:long )?jump {calm}",
    r"self's long jump {calm}",
    r"(?:additionally )?difficult terrain {calm} cost it extra move?ment",
    r"{self} ignores (?:movement restrictions|difficult terrain){calm}(?: and {self} knows the location "
    r"of any other creature {calm})?",
    r"{self} can (?:enter|occupy|move through) (?:a hostile creature's|an enemy's|a(?:nother)? creature's|"
    r"other creatures)(?: space)?{calm}(?: for a tiny creature)?",
    r"self needn't spend extra movement to move a creature it is grappling",
    r"it takes <[^>]+> if it ends its turn inside an object",
    r"{self} (?:doesn't provoke|provokes no) (?:an )?opportunity attacks?"
    r"(?: when it \w+ out of an enemy's reach)?",
    rf"{_ON_ITS_TURN}?{{self}} (?:can )?(?:use a bonus action to )?{_MANOEUVRE}"
    r"(?: as a bonus action)?(?: on each of its turns)?",
    rf"while in dim light or darkness {{self}} (?:can )?{_MANOEUVRE}(?: as a bonus action)?",
    rf"{_ON_ITS_TURN}?{{self}} (?:can )?(?:then )?(?:moves?|fly|flies|jumps?|swims?|burrows?) up to "
    rf"{{calm}}(?: toward (?:a hostile creature|an enemy) (?:that )?it can see| without provoking "
    r"opportunity attacks)?",
    r"{self} teleports(?: along with {calm})? up to {n} feet to an unoccupied {calm}",
    r"while doing so {self} doesn't disturb {calm}",
)
_SENSES = (
    rf"(?:while {{calm}} )?{{self}} (?:has (?:dis)?advantage on|makes an?) {_CHECKS}{{calm}}",
    rf"{_CHECKS} made to {{calm}} have disadvantage",
    r"self's perception is {n} (?:when|while) perceiving {calm}",
    r"self (?:is given a quarry by|(?:also )?knows the (?:direction and distance to|location of)) its {calm}",
    r"magical darkness doesn't impede {calm}",
    r"{self} can't use its blindsight while deafened{calm}",
    r"(?:while \w+ )?{self} (?:sheds|emits) (?:bright|dim) light {calm}",
    r"as a bonus action {self} can (?:alter the radius|set itself ablaze or extinguish its flames)",
    r"while in contact with a web {self} knows the (?:exact )?location of any other creature {calm}",
    r"{self} can (?:pinpoint|perfectly recall|sense|smell|see {n} feet into) {calm}",
    r"{self} (?:senses magic|knows if it hears a lie){calm}",
    r"this trait otherwise works like the detect magic spell but isn't itself magical",
    r"(?:while|if) (?:{self} (?:remains|is) )?motionless{calm} {self} is indistinguishable from {calm}",
    r"{self} is immune to (?:scrying and to )?any effect that would sense its emotions "
    r"{calm}(?: divination spell that it refuses)?",
    r"when one of self's heads is asleep its other head is awake",
)
_SPEECH = (
    r"{self} can (?:mimic|communicate with|speak with) {calm}",
    rf"a creature that hears (?:the sounds|them) can tell {{calm}} dc {{n}} {_CHECKS}",
    r"{self} can (?:transmit|communicate) simple {calm} (?:to|with) any creature {calm}",
    r"this form of telepathy doesn't allow the receiving creature to telepathically respond",
    r"{self} can (?:command|control) {calm} using a \w+ telepathy",
    r"while {self} is on the same plane of existence as its master {calm}",
)
_BODIES = (
    r"(?:while out of water )?{self} can (?:only )?"
    r"(?:breathe (?:air|water|only|both|underwater)|hold its breath){calm}",
    r"self can breathe air and water but it must be submerged {calm}",
    r"(?:{self}|an? \w+(?: \w+)?) (?:doesn't|does not) (?:require|need) "
    r"(?:air|food|sleep|to (?:eat|breathe|sleep)){calm}",
    r"{self} is immune to any (?:spell or )?effect that would alter its form",
    r"{self} can't (?:shape-shift|wear or carry anything)",
    r"{self} (?:is considered to be|counts as) {calm} carrying capacity",
    r"{self} can grant resistance to {type} damage to anyone riding it",
    r"for every {n} feet {self} moves in water {calm} it takes <[^>]+>",
    r"{self} (?:can use its action to polymorph|polymorphs|shape-shifts) (?:into|to) {calm}",
    r"(?:other than {calm} )?its (?:game )?statistics (?:other than its (?:size|speed|ac|and| )+ )?are "
    r"(?:the same|unchanged){calm}",
    r"it reverts to its true form if it dies",
    r"any equipment {calm}(?:transformed|invisible with it)",
)
_OBJECTS = (
    r"{self} deals double damage to objects and structures",
    r"if the target is a flammable object {calm} it (?:also )?(?:catches fire|starts burning|ignites)",
    r"(?:the \w+ ignites )?flammable objects {calm}",
    r"(?:failure or success: )?being underwater doesn't grant resistance (?:against|to) this (?:\w+ )?damage",
    r"hit or miss: the \w+ returns to self's hand immediately after a ranged attack",
)
_AFTERWARDS = (
    r"(?:if|when) {self} dies(?: outside {calm})? its body (?:disintegrates|dissolves|disappears|crumbles)"
    r"(?:(?! new body){calm}| {calm} new body instantly reviving with all its hp somewhere {calm})",
    r"if (?:it dies|destroyed) {self} (?:returns to life|gains a new body) in {dice} days "
    r"(?:and regains|reviving with) all its hp{calm}",
    r"(?:a \w+ that dies|if self dies) in the nine hells {calm} all its hp in {dice} days unless [^.<]*",
    r"only a wish spell can prevent this trait from functioning",
    r"a {calm}humanoid slain by this attack rises {n} hours later {calm}(?: unless {calm} destroyed)?",
    r"self can have no more than \w+ zombies under its control at (?:one|a) time",
    r"every 24 hours that elapse {foe} must repeat the save reducing its hp maximum by {dice} on a failure",
    r"this reduction lasts until the disease is cured",
    r"{foe} dies if the disease reduces its hp maximum to 0",
)

_ANY = "|".join((*_MOVING, *_SENSES, *_SPEECH, *_BODIES, *_OBJECTS, *_AFTERWARDS))


def has_no_bearing(sentences: list[Sentence]) -> bool:
    """A change of shape has none only if the figures are said to stay."""
    text = joined(sentences)
    is_changed = pattern("polymorph|shape-shifts").search(text) and "statistics" not in text
    return bool(sentences) and not is_changed and all(is_harmless(one.plain) for one in sentences)


def is_harmless(plain: str) -> bool:
    return bool(pattern(_ANY).fullmatch(plain))
