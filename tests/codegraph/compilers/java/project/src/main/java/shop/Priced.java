package shop;

import shop.money.Money;

public interface Priced {
    Money price();

    default String label() { return "priced"; }

    interface Rule<T extends Priced> {
        Money apply(T item);
    }
}
