use crate::money::{self, Cents, Priced};
use std::ops::Deref;

pub struct Item {
    pub cost: Cents,
}

impl Item {
    pub fn label(&self) -> char {
        money::separator()
    }
}

impl Priced for Item {
    fn price(&self) -> Cents {
        self.cost
    }
}

pub struct Gift(Item);

impl Deref for Gift {
    type Target = Item;

    fn deref(&self) -> &Item {
        &self.0
    }
}

pub enum Line {
    Goods(Item),
    Discount { amount: Cents },
}

pub struct Cart {
    pub lines: Vec<Line>,
    pub gift: Option<Box<Gift>>,
}

impl Cart {
    pub fn total(&self) -> Option<Cents> {
        let mut total = Cents::new(0);
        for line in &self.lines {
            match line {
                Line::Goods(item) => total = total.plus(item.doubled()),
                Line::Discount { amount } => println!("{}", amount.label()),
            }
        }
        self.gift.as_ref()?.label();
        Some(total)
    }
}

pub fn cheapest<T>(items: &[T]) -> Cents
where
    T: Priced,
{
    items[0].price()
}
