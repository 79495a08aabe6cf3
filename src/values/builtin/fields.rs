//! What a phrase says, before it is resolved, and the arithmetic with which rules say it.

use smallvec::SmallVec;

use crate::diagnostic::closest;

macro_rules! fields {
    ($($field:ident $name:literal)*) => {
        /// docs/values.md gives their meanings.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field { $($field),* }

        const NAMES: &[(&str, Field)] = &[$(($name, Field::$field)),*];
    };
}

fields! {
    Value "value"
    Years "years" Months "months" Weeks "weeks" Days "days" Hours "hours" Minutes "minutes" Seconds "seconds" Ago "ago"
    Year "year" Month "month" Day "day" Weekday "weekday" Nth "nth" After "after" Before "before"
    WholeWeek "whole_week" WholeMonth "whole_month" WholeYear "whole_year"
    Hour "hour" Minute "minute" Second "second" Window "window" Exact "exact"
    A "a" B "b" N "n"
}

impl Field {
    pub fn named(name: &str) -> Result<Self, Mistake> {
        let found = NAMES.iter().find(|(known, _)| *known == name);
        found
            .map(|&(_, field)| field)
            .ok_or_else(|| Mistake::unknown("field", name, NAMES.iter().map(|(name, _)| *name)))
    }

    /// Whether only the line that fills it can see it.
    fn is_scratch(self) -> bool {
        self >= Self::A
    }
}

/// What is wrong with a line of a rule, and what would fix it.
pub struct Mistake {
    pub message: String,
    pub help: String,
}

impl Mistake {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let help = match closest(name, known.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the {what}s are {}", known.collect::<Vec<_>>().join(", ")),
        };
        Self::new(format!("there is no {what} `{name}`"), help)
    }
}

const MAX_FIELDS: usize = 10;

/// A few fields and their numbers. It is copied at each step of a search, so it is small and sparse.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fields {
    filled: u32,
    /// In the order of their fields.
    numbers: [f64; MAX_FIELDS],
}

impl Fields {
    pub fn value(number: f64) -> Self {
        let mut numbers = [0.0; MAX_FIELDS];
        numbers[0] = number;
        Self { filled: 1 << Field::Value as u32, numbers }
    }

    pub fn has(&self, field: Field) -> bool {
        self.filled >> field as u32 & 1 == 1
    }

    pub fn get(&self, field: Field) -> Option<f64> {
        self.has(field).then(|| self.numbers[self.place(field)])
    }

    /// A field that is a calendar's or a clock's. A number that fits none stays too large to be valid.
    pub fn small(&self, field: Field) -> Option<i8> {
        self.get(field).map(|number| if number.fract() == 0.0 { number as i8 } else { i8::MAX })
    }

    fn place(&self, field: Field) -> usize {
        (self.filled & ((1 << field as u32) - 1)).count_ones() as usize
    }

    /// Adds to what the field holds. Fails if too many are filled.
    pub fn add(&mut self, field: Field, number: f64) -> Option<()> {
        let place = self.place(field);
        if self.has(field) {
            self.numbers[place] += number;
        } else {
            let count = Some(self.filled.count_ones() as usize).filter(|&count| count < MAX_FIELDS)?;
            (place..count).rev().for_each(|at| self.numbers[at + 1] = self.numbers[at]);
            self.numbers[place] = number;
            self.filled |= 1 << field as u32;
        }
        Some(())
    }

    pub fn plus(mut self, other: &Self) -> Option<Self> {
        if self.filled == 0 {
            return Some(*other);
        }
        let mut rest = other.filled;
        for &number in &other.numbers[..rest.count_ones() as usize] {
            self.add(NAMES[rest.trailing_zeros() as usize].1, number)?;
            rest &= rest - 1;
        }
        Some(self)
    }

    /// What a line says, given what its references said.
    pub fn after(mut self, effects: &[Effect]) -> Option<Self> {
        let before = self;
        self.filled &= (1 << Field::A as u32) - 1;
        self.numbers[self.filled.count_ones() as usize..].fill(0.0);
        for effect in effects {
            self.add(effect.field, Some(effect.evaluate(&before)).filter(|number| number.is_finite())?)?;
        }
        Some(self)
    }
}

/// `minutes = 60 * n + 30`. A field alone is a flag, set to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    field: Field,
    terms: SmallVec<[(Operator, Operand); 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    Quotient,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Number(f64),
    Field(Field),
}

const OPERATORS: [(&str, Operator); 6] = [
    ("+", Operator::Plus),
    ("-", Operator::Minus),
    ("*", Operator::Times),
    ("//", Operator::Quotient),
    ("/", Operator::Over),
    ("%", Operator::Remainder),
];

impl Effect {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let (name, sum) = text.split_once('=').unwrap_or((text, "1"));
        let field = Field::named(name.trim())?;
        if field.is_scratch() {
            return Err(Mistake::new(format!("`{}` ends with its line", name.trim()), "set `value` or another field"));
        }
        let (mut operator, mut rest) = match sum.trim().strip_prefix('-') {
            Some(rest) => (Operator::Minus, rest),
            None => (Operator::Plus, sum),
        };
        let mut terms = SmallVec::new();
        loop {
            let (operand, tail) = rest.split_at(rest.find(['+', '-', '*', '/', '%']).unwrap_or(rest.len()));
            terms.push((operator, Operand::parse(operand.trim())?));
            let Some(&(sign, next)) = OPERATORS.iter().find(|(sign, _)| tail.starts_with(sign)) else {
                return Ok(Self { field, terms });
            };
            (operator, rest) = (next, &tail[sign.len()..]);
        }
    }

    /// An empty field counts as 0.
    fn evaluate(&self, fields: &Fields) -> f64 {
        let (sum, product) = self.terms.iter().fold((0.0, 0.0), |(sum, product): (f64, f64), &(operator, operand)| {
            let number = match operand {
                Operand::Number(number) => number,
                Operand::Field(field) => fields.get(field).unwrap_or(0.0),
            };
            match operator {
                Operator::Plus => (sum + product, number),
                Operator::Minus => (sum + product, -number),
                Operator::Times => (sum, product * number),
                Operator::Over => (sum, product / number),
                Operator::Quotient => (sum, (product / number).trunc()),
                Operator::Remainder => (sum, product % number),
            }
        });
        sum + product
    }
}

impl Operand {
    fn parse(text: &str) -> Result<Self, Mistake> {
        if text.starts_with(char::is_alphabetic) {
            return Field::named(text).map(Self::Field);
        }
        let help = "join numbers and fields with +, -, *, /, // or %, as in `minutes = 60 * n + 30`";
        text.parse().map(Self::Number).map_err(|_| Mistake::new(format!("`{text}` is not a number or a field"), help))
    }
}
