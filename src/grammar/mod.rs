//! What a domain is, whichever file format it came from.

mod model;
mod template;

pub use model::{
    Block, Class, ClassKind, ClassValue, Definitions, Domain, Filter, Fractions, Intent, NumberRange, SlotOptions,
    Syntax, Template,
};
#[cfg(feature = "shell")]
pub use template::is_special;
pub use template::{Expression, SlotReference};
