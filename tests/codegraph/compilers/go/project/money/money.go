package money

type Cents int

func (c Cents) Add(other Cents) Cents { return c + other }

func (c Cents) Label() string { return "cents" }

func Sum[T any](items []T, price func(T) Cents) (total Cents) {
	for _, item := range items {
		total = total.Add(price(item))
	}
	return total
}

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(item T) { s.items = append(s.items, item) }

func (s *Stack[T]) Top() (T, bool) { return s.items[0], true }
