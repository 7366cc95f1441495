def charge_request(amount, currency):
    return {"amount": round(amount * 100), "currency": currency}
