use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

/// The text with each accent joined to its letter (NFC), as most keyboards write it.
pub(crate) fn composed<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let (text, nfc) = (text.into(), ComposingNormalizerBorrowed::new_nfc());
    if text.is_ascii() || nfc.is_normalized(&text) { text } else { nfc.normalize(&text).into_owned().into() }
}
