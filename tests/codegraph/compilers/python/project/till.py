import shop.money
from shop import Cart
from shop.cart import Gift, Item, opened


def run(stock: dict[str, Item]) -> None:
    with opened() as cart:
        cart.first.wrap()
        cart.each(lambda gift: gift.price())
    for _, item in stock.items():
        item.price()
        if isinstance(item, Gift):
            item.wrap()
    paid = Cart([Item()]).paid or shop.money.Money()
    paid.label()
