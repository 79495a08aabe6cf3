//! A whole engine in one file.

use std::sync::Arc;

use super::store::{key, seal, unseal};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Origin};
use crate::engine::{Compiled, Engine, Model};
use crate::values::{LanguageFile, Locale};

type Bundle = (Arc<Compiled>, Vec<Catalog>, Vec<LanguageFile>, Option<Arc<Model>>);

impl Engine {
    /// What `sayso build --out` writes. A pretrained encoder does not go into a bundle, and its model is no use alone.
    pub fn to_bundle(&self) -> Result<Vec<u8>, Diagnostic> {
        if self.thesaurus().is_some() {
            let error = Diagnostic::error(Origin::file("bundle"), "a bundle cannot hold a pretrained encoder");
            return Err(error.with_help("build it with `--set encoder=none`, or ship the project's folder"));
        }
        Ok(seal(key("bundle"), &(self.compiled(), self.catalogs(), self.locale().own_files(), self.model())))
    }

    /// Loads a bundle that this version of sayso wrote. It reads no files and trains nothing.
    pub fn from_bundle(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let ((compiled, catalogs, files, model), _): (Bundle, _) = unseal(key("bundle"), bytes).map_err(|cause| {
            Diagnostic::error(Origin::file("bundle"), cause).with_help("write it again with `sayso build --out FILE`")
        })?;
        let locale = Locale::with_files(&compiled.schema.language, files).0;
        let engine = Self::new(compiled, catalogs, Arc::new(locale));
        Ok(model.map_or_else(|| engine.clone(), |model| engine.with_model(model)))
    }
}
