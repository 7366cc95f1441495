package cart

import "example.test/shop/money"

type Priced interface {
	Price() money.Cents
}

type Named struct{ Name string }

func (n Named) Label() string { return n.Name }

type Item struct {
	Named
	Cost money.Cents
}

func (i Item) Price() money.Cents { return i.Cost }

// Gift has the fields of Item, but none of its own methods.
type Gift Item

func (g Gift) Price() money.Cents { return 0 }

type Shelf map[string][]*Item

type Rule func(Item) money.Cents
