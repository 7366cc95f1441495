from flask import Blueprint, Flask, request
from tillpay import Client

from shop.checkout import pay

orders = Blueprint("orders", __name__, url_prefix="/orders")


@orders.post("/<int:number>/pay")
def pay_order(number):
    return Client().charge(pay(request.json["dollars"], request.json["currency"]))


app = Flask(__name__)
app.register_blueprint(orders, url_prefix="/api/orders")
