#include "cart.h"

using shop::Box;

int main() {
  Box<shop::Gift> box;
  box.Get().Wrap();
  shop::Item* item = &box.Get();
  static_cast<shop::Gift*>(item)->Wrap();
  item->Label();
  return shop::Cart::Empty().Total().Label();
}
