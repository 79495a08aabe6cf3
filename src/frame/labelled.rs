use crate::Name;

/// A sentence with the frame that it should get.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelledSentence {
    pub text: String,
    pub domain: Option<Name>,
    /// `None`: out of scope.
    pub frame: Option<LabelledFrame>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelledFrame {
    pub intent: Name,
    pub slots: Vec<Label>,
}

/// A slot's place, in code points of the whole sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub name: Name,
    pub start: usize,
    pub end: usize,
    /// The row's `value`, where it says more than the words do (a synonym's canonical form).
    pub value: Option<super::Value>,
    pub role: Option<Name>,
    pub group: Option<Name>,
    pub frame: Option<LabelledFrame>,
}

impl LabelledFrame {
    /// The places of the slots that words filled.
    pub fn of(intent: &Name, slots: &[super::Slot]) -> Self {
        let label = |slot: &super::Slot| {
            Some(Label {
                name: slot.name.clone(),
                start: slot.start?,
                end: slot.end?,
                value: None,
                role: slot.role.clone(),
                group: slot.group.clone(),
                frame: slot.frame.as_ref().map(|frame| Self::of(&frame.intent, &frame.slots)),
            })
        };
        Self { intent: intent.clone(), slots: slots.iter().filter_map(label).collect() }
    }
}
