"""A file's lines, indexed once, so that finding a hunk takes no pass over the file."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from seqthink_shell.patches.records import Hunk, Line, text_of


class Lines:
    """Lines are numbered from 0. Only those that the hunks mention are indexed, to keep memory near the file's size."""

    def __init__(self, text: str, hunks: Iterable[Hunk], *, is_strict: bool) -> None:
        """In `text`, every line ending is a line feed. If `is_strict`, hunks must know that the last line has none."""
        self._is_strict = is_strict
        self.text = text
        self._offsets = array("I")
        self._numbers: dict[str, array[int]] = {}
        for hunk in hunks:
            for wanted in (*(line.text for line in hunk.old_lines), *hunk.anchors, hunk.heading):
                self._numbers[wanted.strip()] = array("I")

        offset = 0
        while offset < len(text):
            end = text.find("\n", offset) + 1 or len(text)
            numbers = self._numbers.get(text[offset:end].strip())
            if numbers is not None:
                numbers.append(len(self._offsets))
            self._offsets.append(offset)
            offset = end
        self._offsets.append(len(text))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        return self.text[self._offsets[number] : self._offsets[number + 1]]

    @property
    def lacks_last_ending(self) -> bool:
        return bool(self.text) and not self.text.endswith("\n")

    def offset_of(self, number: int) -> int:
        """Where a line starts in the text. The number after the last line gives the text's end."""
        return self._offsets[number]

    def number_at(self, offset: int) -> int:
        """The line that holds a character of the text."""
        return bisect_left(self._offsets, offset + 1) - 1

    def numbers_of(self, text: str, within: range) -> Sequence[int]:
        """The lines that read `text`, apart from the white space around them. A hunk must have mentioned it."""
        numbers = self._numbers[text.strip()]
        return memoryview(numbers)[bisect_left(numbers, within.start) : bisect_left(numbers, within.stop)]

    def fits(self, old_lines: list[Line], start: int) -> bool:
        """Whether the file has exactly these lines from the line `start` on."""
        return self._has(text_of(old_lines), start, start + len(old_lines))

    def places_of(self, old_lines: list[Line], within: range) -> Iterator[int]:
        """Each line in `within` from which the file has exactly these lines. It looks only around the rarest."""
        occurrences = []
        for position, line in enumerate(old_lines):
            occurrences.append(self.numbers_of(line.text, range(within.start + position, within.stop + position)))
        rarest = min(range(len(old_lines)), key=lambda position: len(occurrences[position]))
        old_text = text_of(old_lines)
        for number in occurrences[rarest]:
            start = number - rarest
            if self._has(old_text, start, start + len(old_lines)):
                yield start

    def _has(self, wanted: str, start: int, end: int) -> bool:
        if start < 0 or end > len(self):
            return False
        if end == len(self) and self.lacks_last_ending and not self._is_strict:
            wanted = wanted.removesuffix("\n")  # Few who write a patch by hand know that the last line has no ending.
        length = self._offsets[end] - self._offsets[start]
        return length == len(wanted) and self.text.startswith(wanted, self._offsets[start])
