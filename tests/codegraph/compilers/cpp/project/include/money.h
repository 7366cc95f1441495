#pragma once

struct Money {
  Money Plus(int cents) const;
  Money Plus(const Money& other) const;
  int Label() const { return cents; }

  int cents;
};
