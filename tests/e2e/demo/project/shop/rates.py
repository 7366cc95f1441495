PER_DOLLAR = {"USD": 1, "EUR": 0.9, "JPY": 150}


def convert(dollars, currency):
    return dollars * PER_DOLLAR[currency]
