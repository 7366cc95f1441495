package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import shop.money.Money;

public class Cart<T extends Priced> {
    private final List<T> items = new ArrayList<>();

    T first() { return items.get(0); }

    Money total(Priced.Rule<T> rule) {
        var total = Money.of(0);
        for (T item : items) {
            total = total.plus(rule.apply(item));
            item.label();
        }
        return Money.of(total, total);
    }

    static void check(Cart<Item> cart, Map<String, Item.Gift> gifts, Object thing) {
        cart.first().price();
        cart.total(item -> item.price());
        cart.total(Item::price);
        gifts.get("a").wrap();
        gifts.values().stream().map(gift -> gift.price()).forEach(money -> money.plus(2L));
        if (thing instanceof Item.Gift gift) {
            gift.price();
        }
        new Item() {
            void show() { label(); }
        };
    }
}
