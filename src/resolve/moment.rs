//! Reads a frame's times together with its date.

use super::Lexicon;
use crate::frame::Slot;
use crate::schema::{Filler, Reading, TypeKind};
use crate::text::Sentence;
use crate::values::{BuiltIn, Moment};

impl Lexicon<'_> {
    /// `slots` begins with one for each filler. Only a single date and a single time are sure to belong together.
    pub(super) fn settle_times(&self, reading: &Reading, sentence: &Sentence, slots: &mut [Slot]) {
        let places = |wanted: BuiltIn| {
            let is_wanted = move |filler: &Filler| {
                let kind = filler.meaning.kind().map(|kind| &self.schema[kind].kind);
                matches!(kind, Some(TypeKind::BuiltIn(kind)) if *kind == wanted)
            };
            (0..reading.fillers.len()).filter(move |&index| is_wanted(&reading.fillers[index]))
        };
        let span = |index: usize| sentence.span(reading.fillers[index].source);
        for time in places(BuiltIn::Time) {
            let is_pair = places(BuiltIn::Time).count() == 1 && places(BuiltIn::Date).count() == 1;
            let date = places(BuiltIn::Date).next().filter(|_| is_pair);
            let moment = match date.and_then(|date| Some((date, slots.get_disjoint_mut([time, date]).ok()?))) {
                Some((date, [first, second])) => Moment { time: (first, span(time)), date: Some((second, span(date))) },
                None => Moment { time: (&mut slots[time], span(time)), date: None },
            };
            self.locale.settle(moment, sentence.text(), &self.request.now);
        }
    }
}
