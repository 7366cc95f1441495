package cart

import cash "example.test/shop/money"

type Cart struct {
	Items []Item
	Undo  cash.Stack[Item]
	Rules map[string]Rule
}

func New() (*Cart, error) { return &Cart{Items: []Item{{Cost: 1}}}, nil }

func (c *Cart) Total() cash.Cents {
	return cash.Sum(c.Items, func(item Item) cash.Cents { return item.Price() })
}

func Describe(priced Priced) string {
	switch value := priced.(type) {
	case Item:
		return value.Label()
	case Gift:
		return value.Price().Label()
	}
	return priced.Price().Label()
}
