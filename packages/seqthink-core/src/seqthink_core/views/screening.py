"""Makes a copy of a record in which every free text has been cleaned, of secrets or of injections."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from seqthink_common.checks.results import Check
from seqthink_core.reasoning.matching import fold
from seqthink_core.records import Activity, Assumption, Citation, Record, Step

T = TypeVar("T")
Clean = Callable[[str], str]


def cleaned_record(record: Record, clean: Clean) -> Record:
    """The session's name stays as it is, since a caller has to pass it back."""
    return Record(
        session=replace(record.session, plan=_cleaned(record.session.plan, clean)),
        steps=[_step(step, clean) for step in record.steps],
        branches=[replace(branch, name=clean(branch.name), label=clean(branch.label)) for branch in record.branches],
        assumptions=[_assumption(assumption, clean) for assumption in record.assumptions],
        options=[replace(option, text=clean(option.text)) for option in record.options],
        citations=[_citation(citation, clean) for citation in record.citations],
        activity=[_event(event, clean) for event in record.activity],
        outputs={event_id: clean(output) for event_id, output in record.outputs.items()},
    )


def _step(step: Step, clean: Clean) -> Step:
    return replace(
        step, text=clean(step.text), decision=_cleaned(step.decision, clean), given=_cleaned(step.given, clean)
    )


def _assumption(assumption: Assumption, clean: Clean) -> Assumption:
    text = clean(assumption.text)
    if text == assumption.text:
        return assumption
    # Two assumptions may have differed only in what was taken out, and their folded texts must stay apart.
    return replace(assumption, text=text, folded=f"{fold(text)} {assumption.id}")


def _citation(citation: Citation, clean: Clean) -> Citation:
    return replace(
        citation,
        source=clean(citation.source),
        summary=clean(citation.summary),
        facts=clean(citation.facts),
        quotations=_cleaned(citation.quotations, clean),
    )


def _event(event: Activity, clean: Clean) -> Activity:
    checks = [Check.from_json(_cleaned(check.to_json(), clean)) for check in event.checks]
    return replace(event, text=clean(event.text), checks=checks)


def _cleaned(value: T, clean: Clean) -> T:
    """A copy of JSON data in which each string, and each key, has been cleaned."""
    result: Any = value
    if isinstance(value, str):
        result = clean(value)
    elif isinstance(value, list):
        result = [_cleaned(item, clean) for item in value]
    elif isinstance(value, dict):
        result = {clean(key): _cleaned(item, clean) for key, item in value.items()}
    return cast(T, result)
