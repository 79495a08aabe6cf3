//! Spell-out rules, by how they begin.

use rustc_hash::FxHashMap;

use crate::values::rbnf::{Part, RuleSet};

/// The rules that some public rule sets reach, indexed by how they begin.
#[derive(Clone, Debug, Default)]
pub struct Index {
    pub is_public: Vec<bool>,
    /// By the first two characters of their first word; the second is 0 for a word of one.
    pub by_word: FxHashMap<(char, char), Vec<Form>>,
    /// By the rule set of the number that they begin with, each with the byte that must follow it, if any.
    pub by_set: Vec<Vec<(Form, Option<u8>)>>,
    pub minus: Vec<Vec<Part>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    pub set: usize,
    pub rule: usize,
    pub form: usize,
}

impl Index {
    pub fn new(sets: &[RuleSet], wanted: impl Fn(&str) -> bool) -> Self {
        let is_public: Vec<bool> =
            sets.iter().map(|set| set.name.starts_with("spellout") && wanted(&set.name)).collect();
        let mut index = Self { by_set: vec![Vec::new(); sets.len()], ..Self::default() };
        let mut reached: Vec<usize> = (0..sets.len()).filter(|&set| is_public[set]).collect();
        let mut next = 0;
        while let Some(&set) = reached.get(next) {
            next += 1;
            let rules = sets[set].rules.iter().flat_map(|rule| &rule.forms);
            for inner in rules.chain(&sets[set].fractions).flatten().filter_map(set_of) {
                reached.extend((!reached.contains(&inner)).then_some(inner));
            }
            for (rule, forms) in sets[set].rules.iter().enumerate() {
                forms.forms.iter().enumerate().for_each(|(form, parts)| index.add(Form { set, rule, form }, parts));
            }
            let minus: Vec<Part> =
                sets[set].negative.iter().take_while(|part| set_of(part).is_none()).cloned().collect();
            if is_public[set] && minus.iter().any(|part| matches!(part, Part::Word(_))) && !index.minus.contains(&minus)
            {
                index.minus.push(minus);
            }
        }
        Self { is_public, ..index }
    }

    fn add(&mut self, form: Form, parts: &[Part]) {
        let mut spoken = parts.iter().filter(|part| !matches!(part, Part::Gap(_)));
        match spoken.next() {
            Some(Part::Word(words)) => {
                for word in words {
                    let forms = self.by_word.entry(opening(word)).or_default();
                    forms.extend((forms.last() != Some(&form)).then_some(form));
                }
            }
            Some(part) => {
                let follower = match spoken.next() {
                    Some(Part::Word(words)) if words.len() == 1 => words[0].bytes().next(),
                    _ => None,
                };
                set_of(part).into_iter().for_each(|set| self.by_set[set].push((form, follower)));
            }
            None => {}
        }
    }
}

pub fn set_of(part: &Part) -> Option<usize> {
    match *part {
        Part::Quotient(set) | Part::Remainder(set) | Part::Same(set) => Some(set),
        _ => None,
    }
}

pub fn opening(word: &str) -> (char, char) {
    let mut letters = word.chars();
    (letters.next().unwrap_or('\0'), letters.next().unwrap_or('\0'))
}
