#include <stdarg.h>

#include "cart.h"

using shop::Box;

void Log(const char* format, va_list arguments) {}

void Log(const char* format, ...) {
  va_list arguments;
  Log(format, arguments);
}

int main() {
  Log("%s", "start");
  Box<shop::Gift> box;
  box.Get().Wrap();
  shop::Item* item = &box.Get();
  static_cast<shop::Gift*>(item)->Wrap();
  item->Label();
  return shop::Cart::Empty().Total().Label();
}
