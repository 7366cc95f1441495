mod cart;
pub mod money;

pub use cart::{Cart, Item};
