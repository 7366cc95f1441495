package main

import "example.test/shop/cart"

func main() {
	basket, _ := cart.New()
	basket.Undo.Push(cart.Item{})
	if last, ok := basket.Undo.Top(); ok {
		println(last.Label())
		println(basket.Rules["tax"](last).Label())
	}
	shelf := make(cart.Shelf)
	for _, row := range shelf {
		println(cart.Describe(row[0]), row[0].Price())
	}
	total := new(basket.Total().Add(1))
	println(total.Label())
}
