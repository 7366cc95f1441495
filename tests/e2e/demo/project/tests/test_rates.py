import unittest

from shop.rates import convert


class Rates(unittest.TestCase):
    def test_dollars_stay_dollars(self):
        self.assertEqual(convert(10, "USD"), 10)
