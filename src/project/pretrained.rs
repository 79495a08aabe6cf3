//! The pretrained model that the settings ask for.

use std::sync::Arc;

use super::{EncoderUse, Project, Settings};
use crate::diagnostic::Diagnostic;
use crate::recognise::vectors::Encode;
use crate::text::Language;

const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

#[derive(Clone, Debug, Hash)]
pub struct Choice {
    model: String,
    is_full: bool,
}

impl Choice {
    pub fn new(settings: &Settings, language: &Language) -> Option<Self> {
        let usual = if language.primary() == "en" { ENGLISH } else { MULTILINGUAL };
        (settings.encoder != EncoderUse::None).then(|| Self {
            model: settings.encoder_model.as_deref().unwrap_or(usual).to_owned(),
            is_full: settings.encoder == EncoderUse::Full,
        })
    }

    /// The encoder, and a number that changes with its files.
    #[cfg(feature = "encoder")]
    pub fn load(&self, project: &Project, may_download: bool) -> Result<(Arc<dyn Encode>, u64), Diagnostic> {
        use crate::encoder::Depth;

        let mut hub = super::Hub::from_environment(project.progress.clone());
        hub.offline |= !may_download;
        let encoder =
            hub.load(&self.model, project.root(), if self.is_full { Depth::Sentence } else { Depth::Words })?;
        let fingerprint = encoder.fingerprint();
        Ok((Arc::new(encoder), fingerprint))
    }

    #[cfg(not(feature = "encoder"))]
    pub fn load(&self, _: &Project, _: bool) -> Result<(Arc<dyn Encode>, u64), Diagnostic> {
        let origin = crate::diagnostic::Origin::file(&self.model);
        Err(Diagnostic::error(origin, "this build of sayso has no encoders")
            .with_help("build it with the feature `encoder`"))
    }
}
