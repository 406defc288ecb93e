"""A system's choice, by the scenario's strategy or else by the policy. It is `Step.choose`."""

from collections.abc import Mapping

from forklore.sim.compiled.kernels.expressions import Value
from forklore.sim.compiled.kernels.source import TEXT, WHO, Kind
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.values.expressions import Scope, exact
from forklore.sim.dice.syntax import Chain, If, Node, Number, walk
from forklore.sim.engine.language.strategy.scores import TIER
from forklore.sim.engine.language.typed import form


def chosen(purpose: str, kind: Kind, sees: Mapping[str, Kind], program: Program) -> None:
    """The body of a function of `chooser`, `options`, `policy`, and a `_NAME` for each that it sees."""
    program.line("if heap[options] == 1: return heap[options + 1]")
    program.line(f"key = ask({program.purposes[purpose]}, chooser)")
    if score := program.rules.strategy.scores.get(purpose):
        program.line("liked = new_list(heap[options])", "best_tier = 0", "best = 1")
        with program.block("for at in range(1, heap[options] + 1)"):
            program.line("option = heap[options + at]")
            scope = _at_option(program, purpose, kind, score)
            for name, seen in sees.items():
                value = Value(f"heap[_{name} + at]", *seen.parts) if seen.parts else None
                scope.locals[f"${name}"] = (value or Value(f"_{name}", seen)).typed
            _rank(scope, score)
            program.line(
                "if not tier or tier < best_tier: continue",
                "lead = 1 if tier > best_tier else lead_of(by, best)",
                "if lead > 0: heap[liked] = 0; best_tier = tier; best = by",
                "if lead >= 0: push(liked, option)",
            )
        program.line("if heap[liked]: return heap[liked + 1 + lot(key, heap[liked])]")
    program.line("if policy != MISSING: return policy")
    program.line("return heap[options + 1 + lot(key, heap[options])]")


def _at_option(program: Program, purpose: str, kind: Kind, score: Node) -> Scope:
    """As `choice_env`."""
    scope, texts = Scope.of(program, actor="chooser", at_hand="0"), program.texts
    named = {one.value for one in walk(score) if isinstance(one, form.Constant)}
    numbers = {one: int(one) for one in sorted(named) if one.removeprefix("-").isdecimal()}
    if kind == WHO:
        site = program.rules.strategy.asked(purpose)
        word = "".join(site.among.words) if site and site.among else ""
        keys = program.data(texts[one] for one in (word, *program.slots))
        text, number, who = f"numbers[{keys} + option]", "0", "option"
    elif kind == TEXT:
        program.tables_by_text["digits"] = lambda one: (
            int(one) if one.removeprefix("-").isdecimal() and len(one) < 16 else 0
        )
        text, number = "option", "digits[option]"
        who = program.let(program.by_text(program.slots, "option"))
    else:
        text, number, who = program.let("-1"), "option", "0"
        for name, value in numbers.items():
            program.line(f"if option == {program.number(value)}: {text} = {texts[name]}")
    scope.locals.update({"$option": text, "$number": number})
    return scope.but(target=program.let(f"{who} if status[{who}] else target"))


def _rank(scope: Scope, score: Node) -> None:
    """Set `tier` and `by`, the two parts of what `ranked` adds up: no fraction could hold both."""
    program = scope.program
    match score:
        case If(test, raised, otherwise):
            with program.block(f"if {scope.holds(test)}"):
                _rank(scope, raised)
            with program.block("else"):
                _rank(scope, otherwise)
        case Chain(Number(tiers), ((_, by),)):
            program.line(f"by = {exact(scope.value(by))}", f"tier = {tiers // TIER}")
        case _:
            program.line("tier = 0")
