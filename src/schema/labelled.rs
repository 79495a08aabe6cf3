//! Labelled sentences as readings.

use super::{Filler, IntentId, Meaning, Reading, Schema};
use crate::frame::{Label, LabelledFrame, LabelledSentence};
use crate::text::Sentence;

impl Schema {
    /// A sentence's labels, unread. `None` if it is out of scope, or names an intent or slot that is not known.
    pub fn reading(&self, labelled: &LabelledSentence, sentence: &Sentence) -> Option<Reading> {
        let frame = labelled.frame.as_ref()?;
        self.read_frame(self.intent_named(labelled.domain.as_deref(), &frame.intent)?, frame, sentence)
    }

    fn read_frame(&self, intent: IntentId, frame: &LabelledFrame, sentence: &Sentence) -> Option<Reading> {
        let fillers = frame.slots.iter().map(|label| self.read_label(intent, label, sentence));
        let mut fillers = fillers.collect::<Option<Vec<_>>>()?;
        fillers.sort_by_key(|filler| filler.source);
        Some(Reading::new(intent, fillers))
    }

    fn read_label(&self, intent: IntentId, label: &Label, sentence: &Sentence) -> Option<Filler> {
        let slot = self[intent].slots.iter().find(|slot| self[slot.slot] == label.name)?;
        let meaning = match &label.frame {
            Some(frame) => {
                let nested = self.frames_of(slot).find(|&nested| self[nested].name == frame.intent)?;
                Meaning::Frame(Box::new(self.read_frame(nested, frame, sentence)?))
            }
            None => Meaning::Unread,
        };
        let source = sentence.source_of_code_points(label.start..label.end);
        let (role, group) = (label.role.clone(), label.group.clone());
        (!source.is_empty()).then_some(Filler { slot: slot.slot, source, meaning, role, group })
    }
}
