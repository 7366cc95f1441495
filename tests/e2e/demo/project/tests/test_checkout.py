import unittest

from shop.checkout import pay


class Checkout(unittest.TestCase):
    def test_euros(self):
        self.assertEqual(pay(10, "EUR")["amount"], 900)

    def test_yen(self):
        self.assertEqual(pay(10, "JPY")["amount"], 1500)
