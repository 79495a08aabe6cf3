//! A turn's words, parted into the dialog's own and the rest.

use crate::engine::wording::{Wording, place_of_span};
use crate::text::{Sentence, Span};
use crate::values::{Cue, Locale};

/// A phrase of several kinds counts as the first.
const OPENERS: [Cue; 7] = [Cue::Dont, Cue::No, Cue::Yes, Cue::Also, Cue::Instead, Cue::Wait, Cue::Polite];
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
    /// It opens with a "wait" that may belong to the next word, as in "wait five minutes".
    pub may_hesitate: bool,
    /// What follows an opening "don't". The core keeps that word, so that it corrects nothing.
    pub forbidden: Option<Wording>,
}

impl<'a> Heard<'a> {
    pub fn new(text: &str, locale: &'a Locale) -> Self {
        let (sentence, wording) = (Sentence::new(text, locale.language()), Wording::new(text));
        let all = Span::new(0, sentence.text().len());
        let (mut core, mut around, mut may_negate) = (all, Vec::new(), false);
        let (mut may_hesitate, mut forbidden) = (false, None);
        let goes_on = |phrase: Span| text[sentence.source(phrase).end as usize..].starts_with(' ');
        // "Never mind, play some jazz".
        let cancel = locale.phrasebook().at_edge(&[Cue::Cancel], sentence.text(), all, false);
        if let Some((cue, span)) = cancel.filter(|&(_, span)| !goes_on(span) && span != all) {
            core = without(&sentence, core, span);
            around.push(cue);
        }
        while let Some((cue, span)) = opener(locale, &sentence, core) {
            let rest = without(&sentence, core, span);
            if cue == Cue::Dont {
                forbidden = Some(wording.part(place_of_span(&sentence, rest)));
                break;
            }
            core = rest;
            let negations = &locale.words().negations;
            let is_negation = negations.is_empty() || negations.iter().any(|word| word == sentence.slice(span));
            let next = sentence.slice(core).split(' ').next().unwrap_or_default();
            let runs_on = goes_on(span) && !core.is_empty() && !locale.words().is_article(next);
            may_negate = cue == Cue::No && is_negation && runs_on || cue == Cue::Polite && may_negate;
            may_hesitate =
                runs_on && locale.phrasebook().phrases(Cue::Wait).iter().any(|wait| wait == sentence.slice(span));
            around.push(cue);
        }
        while let Some((cue, span)) = locale.phrasebook().at_edge(&CLOSERS, sentence.text(), core, true) {
            core = without(&sentence, core, span);
            around.push(cue);
        }
        let [whole, core] = [all, core].map(|span| wording.part(place_of_span(&sentence, span)));
        Self { locale, sentence, whole, core, around, may_negate, may_hesitate, forbidden }
    }

    /// The words that may name an option.
    pub fn answer(&self) -> &Wording {
        if self.may_negate { &self.whole } else { &self.core }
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
        let allowed = [Cue::No, Cue::Dont, Cue::Instead, Cue::It, Cue::Yes];
        self.is_only(Cue::No, &allowed) || self.is_only(Cue::Dont, &allowed)
    }

    pub fn cancels(&self) -> bool {
        self.is_only(Cue::Cancel, &[Cue::No, Cue::Instead, Cue::Yes, Cue::Wait])
    }

    /// Whether the speaker only asks for time.
    pub fn hesitates(&self) -> bool {
        self.is_only(Cue::Wait, &[Cue::No, Cue::Instead, Cue::Yes, Cue::Also])
    }

    /// Whether it begins anew after its first words, as "one second, the kitchen" does.
    pub fn restarts(&self) -> bool {
        self.around.iter().any(|cue| matches!(cue, Cue::Wait | Cue::Cancel))
    }

    pub fn is_puzzled(&self) -> bool {
        self.is_only(Cue::Puzzled, &[])
    }

    /// The words of the core that make it a statement, a question or a comparison. "It is the oven" is none.
    pub fn remarks(&self) -> Vec<String> {
        let (book, core) = (self.locale.phrasebook(), self.core.sentence(self.locale.language()));
        let follows_it = |span: &Span| book.find(Cue::It, core.text()).iter().any(|it| it.end + 1 == span.start);
        let remarks = book.find(Cue::Remark, core.text()).into_iter().filter(|span| !follows_it(span));
        remarks.map(|span| core.slice(span).to_owned()).collect()
    }

    pub fn corrects(&self) -> bool {
        self.around.iter().any(|cue| matches!(cue, Cue::No | Cue::Instead))
    }

    pub fn carries_on(&self) -> bool {
        self.around.contains(&Cue::Also)
    }
}

/// The phrase that a part of a sentence opens with. "No, more milk" does not open with "no more".
fn opener(locale: &Locale, sentence: &Sentence, part: Span) -> Option<(Cue, Span)> {
    let among = |cues| locale.phrasebook().at_edge(cues, sentence.text(), part, false);
    let is_parted = |span: Span| sentence.original()[sentence.source(span).range()].contains(',');
    among(&OPENERS).filter(|&(cue, span)| cue != Cue::Dont || !is_parted(span)).or_else(|| among(&OPENERS[1..]))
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
