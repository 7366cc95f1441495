#[derive(Clone, Copy, Default)]
pub struct Cents(pub u32);

impl Cents {
    pub fn new(cents: u32) -> Self {
        Cents(cents)
    }

    pub fn plus(self, other: Cents) -> Cents {
        Self::new(self.0 + other.0)
    }

    pub fn label(&self) -> String {
        self.0.to_string()
    }
}

pub trait Priced {
    fn price(&self) -> Cents;

    fn doubled(&self) -> Cents {
        self.price().plus(self.price())
    }
}

#[cfg(unix)]
pub fn separator() -> char {
    '/'
}

#[cfg(windows)]
pub fn separator() -> char {
    '\\'
}
