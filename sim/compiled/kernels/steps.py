"""What a kernel asks of its step, its scripts and its formulas."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial

from forklore.sim.compiled.kernels.choices import chosen
from forklore.sim.compiled.kernels.expressions import Expressions, Value
from forklore.sim.compiled.kernels.source import BOOL, FRACTION, INT, TEXT, Kind
from forklore.sim.compiled.lowering.calls import done
from forklore.sim.compiled.lowering.events import emit
from forklore.sim.compiled.lowering.program import Hole, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, exact, whole
from forklore.sim.engine.core.actions import ROLES

_PURPOSE = Kind("Purpose")
_TRIED = "unless_refused(end_trial())"
_MOST_HOLES = 4


class Steps:
    """In a trial, whatever would make an event ends it."""

    def __init__(self, body: Expressions, is_trial: bool) -> None:
        self._body, self._draft, self._is_trial = body, body.draft, is_trial

    def emit(self, node: ast.Call) -> None:
        body, draft, kind = self._body, self._draft, self._body.meaning(node.args[0])
        if self._is_trial:
            draft.line("return end_trial()")
        elif kind in draft.outline.heed:
            fields = {str(one.arg): f"_{one.arg}" for one in node.keywords}
            given = {f"_{one.arg}": body.code(one.value) for one in node.keywords}
            draft.line(draft.helper(given, lambda program: emit(program, kind, **fields)))
        else:
            draft.line("events += 1")

    def refusal(self, words: ast.expr) -> str:
        parts: list[str | Hole] = []
        values = []
        for part in words.values if isinstance(words, ast.JoinedStr) else [words]:
            match part:
                case ast.Constant(str() as text):
                    parts.append(text)
                case ast.FormattedValue(ast.Call(ast.Attribute(_, "name"), [who])):
                    parts.append(Hole("name"))
                    values.append(self._body.code(who))
                case ast.FormattedValue(node, _, how):
                    value = self._body.value(node)
                    spec = ast.unparse(how)[2:-1] if how else ""
                    parts.append(Hole("text" if value.kind == TEXT else "number", spec))
                    values.append(value.code)
        assert len(values) <= _MOST_HOLES, ast.unparse(words)
        values += ["0"] * (_MOST_HOLES - len(values))
        wording = self._draft.hole(lambda program: program.wordings[tuple(parts)])
        return f"raise_refusal({wording}, {', '.join(values)})"

    def method(
        self, owner: ast.expr, name: str, given: Sequence[ast.expr], named: Mapping[str, ast.expr]
    ) -> Value:
        body = self._body
        match name, given:
            case "roll", [sides, purpose, *actor]:
                key = f"ask({self._asking(purpose, actor)})"
                return Value(self._unless_trial(f"(1 + below({key}, {body.code(sides)}, 0, 0))"))
            case "chance", [odds, purpose, *actor]:
                return self._chance(body.code(odds, FRACTION), self._asking(purpose, actor))
            case "choose", [ast.Constant(str() as about), actor_, options, policy]:
                return self._choice(about, actor_, body.value(options), body.code(policy), named)
            case "decide", [ast.Constant(str() as about), actor_, policy]:
                return self._decision(about, actor_, body.holds(policy))
            case "do", [action]:
                return Value(self._unless_trial(self._action(ast.unparse(action), named)))
            case "keep", [played, outcome]:
                return Value(f"after({body.code(played)}, {body.code(outcome)})")
            case "play", [_]:
                return self._script(body.code(owner), named)
            case "value", [_, ast.Constant(str() as about)]:
                return self._formula(body.value(owner), {}, FRACTION, about)
            case "work_out" | "of", []:
                names = {key: body.value(one) for key, one in named.items()}
                return self._formula(body.value(owner), names, FRACTION if name == "of" else INT)
        raise AssertionError(f"a kernel cannot call {ast.unparse(owner)}.{name} so")

    def _unless_trial(self, code: str) -> str:
        return _TRIED if self._is_trial else code

    def _asking(self, purpose: ast.expr, actor: Sequence[ast.expr]) -> str:
        return f"{self._body.code(purpose, _PURPOSE)}, {self._body.code(actor[0]) if actor else 0}"

    def _chance(self, odds: str, asking: str) -> Value:
        held = self._draft.fresh()
        yes, every = f"numerator({held} := {odds})", f"denominator({held})"
        if self._is_trial:
            return Value(f"({yes} > 0 and (numerator({held}) >= {every} or {_TRIED}))", BOOL)
        return Value(f"chance({yes}, {every}, {asking})", BOOL)

    def _choice(
        self,
        purpose: str,
        actor: ast.expr,
        options: Value,
        policy: str,
        sees: Mapping[str, ast.expr],
    ) -> Value:
        body, kind = self._body, options.kind.parts[0]
        if self._is_trial:
            held = self._draft.fresh()
            only = f"heap[{held} + 1] if heap[({held} := {options.code})] == 1 else {_TRIED}"
            return Value(f"({only})", kind)
        is_steered = purpose in self._draft.outline.steers
        seen = {name: body.value(one) for name, one in sees.items() if is_steered}
        given = {"chooser": body.code(actor), "options": options.code, "policy": policy}
        given |= {f"_{name}": one.code for name, one in seen.items()}
        kinds = {name: one.kind for name, one in seen.items()}
        write = partial(chosen, purpose, kind, kinds)
        return Value(self._draft.helper(given, write, inline=not is_steered), kind)

    def _decision(self, purpose: str, actor: ast.expr, policy: str) -> Value:
        body = self._body
        if purpose not in self._draft.outline.steers:
            given = {"chooser": body.code(actor), "policy": f"({policy} != 0)"}
            lines = f"ask({body.purpose(purpose)}, chooser)", "return policy"
            return Value(self._unless_trial(self._draft.helper_of(given, lines)), BOOL)
        yes, no = body.literal("yes"), body.literal("no")
        habit = f"({yes.code} if {policy} else {no.code})"
        choice = self._choice(purpose, actor, body.listed([yes, no]), habit, {})
        return Value(f"({choice.code} == {yes.code})", BOOL)

    def _action(self, function: str, named: Mapping[str, ast.expr]) -> str:
        def write(program: Program) -> None:
            [name] = (
                f"{system.name}.{action.name}"
                for system in program.rules.systems
                for action in system.actions
                if action.run.__name__ == function.rpartition(".")[2]
            )
            scope = Scope.of(program, at_hand="0")
            program.line(f"return {done(scope, name, **{key: f'_{key}' for key in named})}")

        given = {f"_{key}": self._body.code(one) for key, one in named.items()}
        return self._draft.helper(given, write, inline=False)

    def _script(self, script: str, roles: Mapping[str, ast.expr]) -> Value:
        if script == "0":
            return Value("NEITHER")
        unit = self._draft.fresh()
        who = ", ".join(self._body.code(roles[role]) if role in roles else role for role in ROLES)
        played = self._unless_trial(f"play({unit}, {who}, depth, 0)")
        return Value(f"({played} if ({unit} := {script}) else NEITHER)")

    def _formula(
        self, formula: Value, names: Mapping[str, Value], kind: Kind, purpose: str = ""
    ) -> Value:
        """One that has a `purpose` has the step's roles at hand, and any other only its `names`."""
        outline, field = self._draft.outline, formula.kind.field
        if field not in outline.held:
            return Value("hand_over()", kind)
        # One that nothing reads is not worked out, and so cannot have too many digits.
        names = {k: one for k, one in names.items() if k in ROLES or (field, k) in outline.read}

        def write(program: Program) -> None:
            formulas = program.records.settings.held[field]
            roles = (
                {} if purpose else {role: f"_{role}" if role in names else "0" for role in ROLES}
            )
            for at in program.cases("which", len(formulas), 1):
                if self._is_trial and formulas[at - 1].rolls:
                    program.line("return end_trial()")
                    continue
                scope = Scope.of(program, at_hand="0", purpose=purpose, **roles)
                scope.locals.update(
                    {key: Value(f"_{key}", v.kind).typed for key, v in names.items()}
                )
                value = scope.value(formulas[at - 1])
                program.line(
                    f"return {exact(value) if kind == FRACTION else f'bounded({whole(value)})'}"
                )

        given = {"which": formula.code} | {f"_{key}": one.code for key, one in names.items()}
        call = self._draft.helper(given, write, inline=False)
        return Value(f"unless_refused({call})" if self._is_trial else call, kind)
