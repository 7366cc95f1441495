package shop;

import static shop.money.Money.of;

import shop.money.*;

public class Item implements Priced {
    enum Size {
        SMALL,
        LARGE;

        int factor() { return ordinal() + 1; }
    }

    @Override
    public Money price() { return of(Size.LARGE.factor()); }

    static class Gift extends Item {
        @Override
        public Money price() { return super.price().plus(of("free")); }

        void wrap() {}
    }
}
