from typing import Self


class Money:
    @classmethod
    def zero(cls) -> Self:
        return cls()

    def plus(self, other: "Money") -> Self:
        return self

    def label(self) -> str:
        return "money"


def parse(text: str) -> Money | None:
    return Money.zero() if text else None
