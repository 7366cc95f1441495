"""A made-up payment library, which the demo installs in the shop's virtual environment."""


class Client:
    def charge(self, request):
        """Take a payment."""

    def create_refund(self, charge_id):
        """Give a payment back."""
