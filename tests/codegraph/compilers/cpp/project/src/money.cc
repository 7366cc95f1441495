#include "money.h"

Money Money::Plus(int more) const { return {cents + more}; }

Money Money::Plus(const Money& other) const { return Plus(other.cents); }
