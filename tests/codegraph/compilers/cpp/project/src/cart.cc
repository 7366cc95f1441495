#include "cart.h"

namespace shop {
namespace {
Money Zero() { return {0}; }
}  // namespace

Money Gift::Price() const { return Zero().Plus(1); }

Money Cart::Total() const {
  auto total = Zero();
  for (const auto& item : items_) {
    total = total.Plus(item->Price());
  }
  return total.Plus(gift_.Get().Price());
}

Cart Cart::Empty() { return {}; }

}  // namespace shop
