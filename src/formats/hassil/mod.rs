//! Home Assistant's sentence files, read in place.

mod document;
mod layout;

pub use document::read;
pub use layout::read_layout;

/// The domain of every hassil document.
const DOMAIN: &str = "home";
