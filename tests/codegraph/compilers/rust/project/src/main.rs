use shop::money::Priced;
use shop::*;

fn main() {
    let cart = Cart { lines: Vec::new(), gift: None };
    cart.total().map(|total| total.label());
    let item = Item { cost: money::Cents::new(1) };
    assert_eq!(item.price().label(), "1");
}
