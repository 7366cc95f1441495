using System.Collections.Generic;
using System.Threading.Tasks;
using Shop.Extras;

namespace Shop;

public class Till
{
    public async Task Run(Cart<Gift> cart, Dictionary<string, Item> stock, Cart plain)
    {
        cart[0]?.Wrap();
        cart.Each(gift => gift.Taxed());
        (await cart.FirstAsync()).Price();
        if (stock.TryGetValue("a", out var item))
        {
            item.Taxed().Round("up");
            item.Doubled();
            item.AsGift.Wrap();
        }
        Values.Money.Zero();
    }
}
