#pragma once

#include <memory>
#include <vector>

#include "money.h"

namespace shop {

class Item {
 public:
  virtual Money Price() const = 0;
  int Label() const { return Price().Label(); }
};

class Gift : public Item {
 public:
  Money Price() const override;
  void Wrap() {}
};

template <typename T>
class Box {
 public:
  T& Get() { return value_; }
  const T& Get() const { return value_; }

 private:
  T value_;
};

class Cart {
 public:
  Money Total() const;
  static Cart Empty();

 private:
  std::vector<std::unique_ptr<Item>> items_;
  Box<Gift> gift_;
};

}  // namespace shop
