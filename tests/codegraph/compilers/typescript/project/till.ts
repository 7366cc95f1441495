import * as shop from "./index";
import { Gift, open, parseMoney } from "./index";

export async function run(stock: Map<string, shop.Item>, { spare }: { spare: Gift }) {
  const cart = open();
  (await cart.first()).wrap();
  cart.each((gift) => gift.price());
  const item = stock.get("a");
  item?.price();
  if (item instanceof Gift) {
    item.wrap();
  }
  [spare].map((gift) => gift.price()).forEach((price) => price.label());
  parseMoney("1")!.label();
}
