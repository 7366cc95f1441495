from shop.gateway import charge_request
from shop.rates import convert


def pay(dollars, currency):
    return charge_request(convert(dollars, currency), currency)
