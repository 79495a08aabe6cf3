//! What a domain is, whichever file format it came from.

mod model;
mod template;

pub use model::{
    Block, Class, ClassKind, ClassValue, Definitions, Domain, Filter, Fractions, Intent, NumberRange, SlotOptions,
    Syntax, Template,
};
pub use template::{Expression, SlotReference, is_special};
