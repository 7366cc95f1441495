from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from . import money
from .money import Money as Cash


class Item:
    def price(self) -> Cash:
        return Cash.zero()

    def label(self) -> str:
        return self.price().label()


class Gift(Item):
    def price(self) -> Cash:
        return super().price().plus(money.Money())

    def wrap(self) -> None:
        pass


T = TypeVar("T", bound=Item)


class Cart(Generic[T]):
    def __init__(self, items: list[T]) -> None:
        self.items = items
        self.paid = money.parse("")

    @property
    def first(self) -> T:
        return self.items[0]

    def each(self, action: Callable[[T], object]) -> None:
        for item in self.items:
            item.label()


@contextmanager
def opened() -> Iterator[Cart[Gift]]:
    yield Cart([Gift()])
