"""Staleness against a plain model that recomputes every closure from the definition."""

import itertools
from dataclasses import dataclass, field

from hypothesis import given, settings
from hypothesis import strategies as st

_sessions = itertools.count()


@dataclass
class Model:
    """Thought n is the nth. Thoughts and assumptions are the nodes of two graphs: what rests on what, and dependsOn."""

    lines: dict = field(default_factory=lambda: {None: []})
    rests_on: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    makers: dict = field(default_factory=dict)
    refuted_by: dict = field(default_factory=dict)
    revised: set = field(default_factory=set)
    line_through: dict = field(default_factory=dict)

    def stale(self):
        stale = set()
        for label, refuter in self.refuted_by.items():
            earlier = {step for step in range(1, refuter) if label in self.reach(step, self.rests_on)}
            sources = earlier | {label}
            stale |= earlier | {
                one for one in self.names if one > refuter and self.reach(one, self.names, refuter) & sources
            }
        return sorted(stale - self.revised)

    def reach(self, node, edges, barrier=None):
        direct = edges.get(node, set()) - {barrier}
        return direct.union(*(self.reach(one, edges, barrier) for one in direct))


def draw_step(data, model):
    """Adds a random step to the model, and returns the call that means it."""
    number = len(model.rests_on) + 1
    earlier = st.integers(1, number - 1) if number > 1 else st.nothing()
    maybe = lambda strategy: data.draw(st.none() | strategy)  # noqa: E731
    labels = st.sampled_from(list(model.makers)) if model.makers else st.nothing()
    call = {"branchId": data.draw(st.sampled_from([None, "a", "b"])) if number > 1 else None}
    if call["branchId"] not in model.lines:
        call["branchFromThought"] = data.draw(earlier)
        model.lines[call["branchId"]] = list(model.line_through[call["branchFromThought"]])
    line = model.lines[call["branchId"]]

    steps, assumptions = (
        maybe(st.sets(earlier, max_size=2) if number > 1 else st.nothing()) or set(),
        {maybe(labels)} - {None},
    )
    call["dependsOn"] = [*map(str, steps), *assumptions]
    model.names[number] = steps | assumptions
    model.rests_on[number] = set(model.names[number] or line)
    line.append(number)
    model.line_through[number] = list(line)
    if revised := maybe(earlier) if data.draw(st.booleans()) else None:
        call["revisesThought"] = revised
        model.revised.add(revised)
    if label := maybe(labels):
        verdict = data.draw(st.sampled_from(["refutes", "refutes", "confirms"]))
        call[verdict] = [label]
        if verdict == "refutes":
            model.refuted_by.setdefault(label, number)
        else:
            model.refuted_by.pop(label, None)
    if data.draw(st.booleans()):
        call["assumptions"] = [f"premise {number}"]
        model.makers[label := f"A{len(model.makers) + 1}"] = number
        model.rests_on[number].add(label)
    return call


@settings(max_examples=120)
@given(data=st.data())
def test_the_stale_set_is_the_models(chat, data):
    model, name, told = Model(), f"s{next(_sessions)}", []
    for number in range(1, data.draw(st.integers(4, 11)) + 1):
        call = draw_step(data, model)
        reply = chat.think(number=number, sessionId=name, **call)
        assert ("staleThoughts" in reply) == (model.stale() != told)
        told = reply.get("staleThoughts", told)
        assert told == model.stale()
        if data.draw(st.integers(0, 9)) == 0:
            chat.summarize(1, reply["thoughtHistoryLength"], sessionId=name)
