"""The prompts, and the server's instructions."""

from collections.abc import Mapping

from seqthink_common.server.service import Prompt

_MINIMAL_INSTRUCTIONS = (
    "Notes that outlast your context, unlike your own plan or to-do list. On a task of many steps, record findings and "
    "decisions with {tool}, passing back the session id. Skip it for simple questions."
)
_INSTRUCTIONS = (
    "Memory that outlasts your context, unlike your own plan or to-do list. When returning to a task, or after a "
    "compaction, call resume_thinking first. On long tasks, record findings and decisions with {tool}. "
    "Skip it for simple questions. Pass back the session id from each reply. Quote your evidence and say what you "
    "assume, and you will be told when a step no longer stands. search_thoughts finds what earlier chats decided."
)
_PROMPTS = (
    (
        "sequential-thinking-guidance",
        "Work through a problem in recorded steps",
        """Work through this with {tool}, one short step a call.

1. Begin with the goal, and what would count as done.
2. Pass the session id from the reply back on every later call.
3. Make each step add something: a fact, an inference or a choice. Use your other tools between steps.
4. When a step proves wrong, revise it by number. To try another way, branch from where the ways part.
5. Heed the reply's warnings. Stop as soon as you have the answer, whatever total you estimated.

The tool only keeps and checks the record. If the problem turns out to be simple, just answer it.""",
    ),
    (
        "tree-of-thoughts",
        "Weigh a conservative, a balanced and an aggressive option, then choose or merge",
        """Decide this with {tool}, passing the session id back on every call.

1. State the goal, and the criteria that a good answer must meet.
2. In a generation step, give three options: a conservative, a balanced and an aggressive one.
3. Develop each on its own branch from that step, with the branch ids conservative, balanced and aggressive. End each
   branch with an evaluation step that has a score from 1 to 10.
4. Criticise the ranking. What is the worst risk of each option? Which score owes something to bias, such as liking
   the first idea or the familiar one? Correct any such step in a reflexion that names it in revisesThought.
5. Finish with a selection step: name the winner in selectedOption, or combine the best parts with mergeBranches.
   Say why the others lost.""",
    ),
    (
        "verify-assumptions",
        "Form a hypothesis, pause, gather evidence and resume",
        """Investigate this with {tool}, passing the session id back on every call.

1. State a hypothesis, and list in assumptions whatever it needs that you have not checked.
2. Pause, by setting nextThoughtNeeded to false. The reply lists what is open.
3. Gather evidence with your other tools. Look first for what would prove you wrong.
4. Resume in the same session. Put what you found in evidence, with its ev_ receipt or path:line and a double-quoted
   passage, and pass the assumption's id in confirms or refutes.
5. After a refutation, reconsider the decisions that went stale, and form a new hypothesis.
6. Conclude when nothing is open. If something cannot be checked, say so in your answer.""",
    ),
)


def instructions(tool: str, profile: str) -> str:
    """What a client tells its model about this server, whose thinking tool is listed as `tool`."""
    template = _MINIMAL_INSTRUCTIONS if profile == "minimal" else _INSTRUCTIONS
    return template.format(tool=tool)


def prompts(tool: str, profile: str) -> list[Prompt]:
    """The prompts of a profile. The minimal one has only the first, since it lacks the fields that the others teach."""
    chosen = _PROMPTS[:1] if profile == "minimal" else _PROMPTS
    return [_prompt(name, description, text.format(tool=tool)) for name, description, text in chosen]


def _prompt(name: str, description: str, text: str) -> Prompt:
    def render(arguments: Mapping[str, str]) -> str:
        problem = arguments.get("problem", "").strip()
        if not problem:
            return text
        return f"{text}\n\nThe problem:\n{problem}"

    return Prompt(name, description, {"problem": "What to think about"}, render)
