//! A turn's words, parted into the dialog's own and the rest.

use crate::engine::wording::{Wording, place_of_span};
use crate::text::{Sentence, Span};
use crate::values::{Cue, Locale};

const OPENERS: [Cue; 5] = [Cue::No, Cue::Yes, Cue::Also, Cue::Instead, Cue::Polite];
const CLOSERS: [Cue; 3] = [Cue::Also, Cue::Instead, Cue::Polite];

pub(super) struct Heard<'a> {
    locale: &'a Locale,
    sentence: Sentence,
    /// Without the punctuation at its ends.
    pub whole: Wording,
    /// The same without "and", "no, make that", "please" and the like.
    pub core: Wording,
    around: Vec<Cue>,
    /// It opens with a "no" that may belong to the next word, as in "no music".
    pub may_negate: bool,
}

impl<'a> Heard<'a> {
    pub fn new(text: &str, locale: &'a Locale) -> Self {
        let (sentence, wording) = (Sentence::new(text, locale.language()), Wording::new(text));
        let all = Span::new(0, sentence.text().len());
        let (mut core, mut around, mut may_negate) = (all, Vec::new(), false);
        while let Some((cue, span)) = locale.phrasebook().at_edge(&OPENERS, sentence.text(), core, false) {
            core = without(&sentence, core, span);
            let goes_on = text[sentence.source(span).end as usize..].starts_with(' ');
            let next = sentence.slice(core).split(' ').next().unwrap_or_default();
            may_negate = cue == Cue::No && goes_on && !locale.words().articles.iter().any(|article| article == next)
                || cue == Cue::Polite && may_negate;
            around.push(cue);
        }
        while let Some((cue, span)) = locale.phrasebook().at_edge(&CLOSERS, sentence.text(), core, true) {
            core = without(&sentence, core, span);
            around.push(cue);
        }
        let [whole, core] = [all, core].map(|span| wording.part(place_of_span(&sentence, span)));
        Self { locale, sentence, whole, core, around, may_negate }
    }

    /// Whether it has such a phrase, and beside it nothing but courtesies and the `allowed` phrases.
    fn is_only(&self, wanted: Cue, allowed: &[Cue]) -> bool {
        let cues = [&[wanted, Cue::Polite], allowed].concat();
        let (mut rest, mut is_found) = (Span::new(0, self.sentence.text().len()), false);
        while let Some((cue, span)) = self.locale.phrasebook().at_edge(&cues, self.sentence.text(), rest, false) {
            rest = without(&self.sentence, rest, span);
            is_found |= cue == wanted;
        }
        is_found && rest.is_empty()
    }

    /// A question is no clear yes.
    pub fn is_yes(&self) -> bool {
        self.is_only(Cue::Yes, &[]) && !self.sentence.original().contains('?')
    }

    pub fn is_no(&self) -> bool {
        self.is_only(Cue::No, &[Cue::Instead, Cue::It, Cue::Yes])
    }

    pub fn cancels(&self) -> bool {
        self.is_only(Cue::Cancel, &[Cue::No, Cue::Instead, Cue::Yes])
    }

    pub fn corrects(&self) -> bool {
        self.around.iter().any(|cue| matches!(cue, Cue::No | Cue::Instead))
    }

    pub fn carries_on(&self) -> bool {
        self.around.contains(&Cue::Also)
    }
}

/// A part of a sentence without the phrase at one of its ends.
fn without(sentence: &Sentence, part: Span, phrase: Span) -> Span {
    let (start, end) = (part.start as usize, part.end as usize);
    if phrase.start == part.start {
        Span::new(end - sentence.text()[phrase.end as usize..end].trim_start().len(), end)
    } else {
        Span::new(start, start + sentence.text()[start..phrase.start as usize].trim_end().len())
    }
}
