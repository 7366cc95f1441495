using Shop.Values;

namespace Shop.Extras;

public static class ItemExtras
{
    public static Money Taxed(this IPriced item) => item.Price();

    public static Money Taxed(this Gift gift) => gift.Price();

    extension(Item item)
    {
        public Money Doubled() => item.Price().Plus(item.Price());

        public Gift AsGift => new();
    }

    extension(Money)
    {
        public static Money Zero() => Money.Of(0);
    }
}
