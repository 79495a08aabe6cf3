//! Reads number words by running the spell-out rules backwards.
//!
//! Rules such as `<< hundred` begin with another number, so reading starts from the first word and grows upwards.

use std::ops::Range;

use smallvec::SmallVec;

use super::index::{Form, Index, opening, set_of};
use crate::values::rbnf::{Part, RuleSet};

/// Bounds the work on "one thousand one thousand one thousand…".
const MAX_STEPS: u32 = 10_000;
const MAX_DECIMALS: i32 = 9;

#[derive(Clone, Copy, PartialEq)]
struct Found {
    set: usize,
    number: u64,
    end: usize,
}

/// The numbers that a form's parts have read so far.
#[derive(Clone, Copy, Default)]
struct Partial {
    quotient: Option<u64>,
    remainder: Option<u64>,
    same: Option<u64>,
}

type Finds = SmallVec<[Found; 16]>;

/// Gives the end and value of every number that starts at a byte of the text.
pub fn read(sets: &[RuleSet], index: &Index, text: &str, at: usize, each: &mut dyn FnMut(usize, f64)) {
    let mut search =
        Search { sets, index, text, steps: MAX_STEPS, most: u64::MAX, known: SmallVec::new(), inner: Finds::new() };
    search.unsigned(at, each);
    for minus in &index.minus {
        if let Some(start) = search.words(minus, at) {
            search.unsigned(start, &mut |end, number| each(end, -number));
        }
    }
}

struct Search<'a> {
    sets: &'a [RuleSet],
    index: &'a Index,
    text: &'a str,
    steps: u32,
    /// What follows "thousand" is less than a thousand, which keeps a run of number words from nesting.
    most: u64,
    /// Many forms ask for the number inside them at one place. By that place and `most`, where in `inner` they are.
    known: SmallVec<[(usize, u64, Range<usize>); 8]>,
    inner: Finds,
}

impl Search<'_> {
    fn unsigned(&mut self, at: usize, each: &mut dyn FnMut(usize, f64)) {
        let mut told = SmallVec::<[(usize, f64); 8]>::new();
        let mut tell = |end: usize, number: f64| {
            if !told.contains(&(end, number)) {
                told.push((end, number));
                each(end, number);
            }
        };
        let finds = self.integers(at);
        for found in finds.iter().filter(|found| self.index.is_public[found.set]) {
            tell(found.end, found.number as f64);
            for parts in &self.sets[found.set].fractions {
                self.fraction(parts, found.end, &mut |end, part, whole| {
                    tell(end, (found.number as f64 * whole + part) / whole)
                });
            }
        }
    }

    /// Reads what follows the whole number in `<< point >>`, as a numerator and a denominator.
    fn fraction(&mut self, parts: &[Part], at: usize, each: &mut dyn FnMut(usize, f64, f64)) {
        let [Part::Quotient(_), point @ .., Part::Remainder(set)] =
            parts.strip_suffix(&[Part::Gap(' ')]).unwrap_or(parts)
        else {
            return;
        };
        let Some(start) = self.words(point, at) else { return };
        // Some languages name the denominator: "five tenths".
        for rule in self.sets[*set].rules.iter().filter(|_| self.sets[*set].name.contains("fractions")) {
            let [Part::Quotient(set), unit @ ..] = &rule.forms[0][..] else { continue };
            for found in self.integers(start).into_iter().filter(|found| found.set == *set && found.number < rule.base)
            {
                self.words(unit, found.end)
                    .into_iter()
                    .for_each(|end| each(end, found.number as f64, rule.base as f64));
            }
        }
        let (mut at, mut part) = (start, 0.0);
        for place in 1..=MAX_DECIMALS {
            let digits =
                self.integers(at).into_iter().filter(|found| self.index.is_public[found.set] && found.number < 10);
            let Some(digit) = digits.max_by_key(|found| found.end) else { return };
            (at, part) = (digit.end, 10.0 * part + digit.number as f64);
            each(at, part, 10f64.powi(place));
            at += self.gap_at(at);
        }
    }

    /// Every whole number of every rule set that starts here.
    fn integers(&mut self, at: usize) -> Finds {
        let mut finds = Finds::new();
        let (first, second) = opening(&self.text[at..]);
        let seconds = if second == '\0' { &['\0'][..] } else { &['\0', second] };
        for &form in seconds.iter().filter_map(|&second| self.index.by_word.get(&(first, second))).flatten() {
            self.extend(form, self.parts(form), Partial::default(), at, &mut finds);
        }
        let mut next = 0;
        while let Some(&found) = finds.get(next) {
            next += 1;
            let follower = self.text[found.end..].bytes().find(|byte| !matches!(byte, b' ' | b'-'));
            let forms = self.index.by_set[found.set].iter();
            for &(form, _) in forms.filter(|(_, wanted)| wanted.is_none() || *wanted == follower) {
                let [first, rest @ ..] = self.parts(form) else { continue };
                if matches!(first, Part::Quotient(_)) && !self.may_be_quotient(form, found.number) {
                    continue;
                }
                self.extend(form, rest, Partial::default().with(first, found.number), found.end, &mut finds);
            }
        }
        finds
    }

    /// Rules out most of what [`Self::number`] would, before the rest of the form is read.
    fn may_be_quotient(&self, form: Form, quotient: u64) -> bool {
        let round = quotient.saturating_mul(self.sets[form.set].rules[form.rule].divisor);
        round <= self.most && self.is_within_reach(form, round)
    }

    /// The next rule may roll back to this form's, but the one after it cannot.
    fn is_within_reach(&self, form: Form, number: u64) -> bool {
        self.sets[form.set].rules.get(form.rule + 2).is_none_or(|later| number < later.base)
    }

    fn inner_integers(&mut self, at: usize, most: u64) -> Range<usize> {
        if let Some((.., found)) = self.known.iter().find(|known| (known.0, known.1) == (at, most)) {
            return found.clone();
        }
        let outer = std::mem::replace(&mut self.most, most);
        let finds = self.integers(at);
        self.most = outer;
        let found = self.inner.len()..self.inner.len() + finds.len();
        self.inner.extend_from_slice(&finds);
        self.known.push((at, most, found.clone()));
        found
    }

    /// Without the gaps that it begins with.
    fn parts<'s>(&self, form: Form) -> &'s [Part]
    where
        Self: 's,
    {
        let parts = &self.sets[form.set].rules[form.rule].forms[form.form];
        &parts[parts.iter().take_while(|part| matches!(part, Part::Gap(_))).count()..]
    }

    fn extend(&mut self, form: Form, parts: &[Part], partial: Partial, at: usize, finds: &mut Finds) {
        let [part, rest @ ..] = parts else {
            let found = self.number(form, partial).map(|number| Found { set: form.set, number, end: at });
            return finds.extend(found.filter(|found| !finds.contains(found)));
        };
        self.steps = self.steps.saturating_sub(1);
        let rule = &self.sets[form.set].rules[form.rule];
        // An inner number may end in a gap, which it leaves unread.
        let at = if partial.is_empty() || matches!(part, Part::Gap(_)) { at } else { at + self.gap_at(at) };
        match part {
            _ if self.steps == 0 || rule.base > self.most => {}
            Part::Gap(_) if rest.is_empty() => self.extend(form, rest, partial, at, finds),
            Part::Gap(_) => self.extend(form, rest, partial, at + self.gap_at(at), finds),
            Part::Word(words) => {
                for word in words.iter().filter(|word| self.text[at..].starts_with(word.as_str())) {
                    self.extend(form, rest, partial, at + word.len(), finds);
                }
            }
            Part::Unspoken => {}
            _ => {
                // The inner rule set may begin with a gap of its own, or say nothing for zero.
                let Some(set) = set_of(part) else { return };
                let is_private = !self.index.is_public[set];
                let start = at + if is_private { self.gap_at(at) } else { 0 };
                let most = if matches!(part, Part::Remainder(_)) { self.most.min(rule.divisor - 1) } else { self.most };
                for index in self.inner_integers(start, most) {
                    let found = self.inner[index];
                    if found.set == set {
                        self.extend(form, rest, partial.with(part, found.number), found.end, finds);
                    }
                }
                if self.sets[set].rules.first().is_some_and(|rule| rule.base == 0 && rule.forms[0].is_empty()) {
                    self.extend(form, rest, partial.with(part, 0), at, finds);
                }
            }
        }
    }

    /// The number that a form has read, if the rules would spell it with that form.
    fn number(&self, form: Form, partial: Partial) -> Option<u64> {
        let set = &self.sets[form.set];
        let rule = &set.rules[form.rule];
        let number = match partial {
            Partial { same: Some(same), .. } => same,
            Partial { quotient: None, remainder: None, .. } => rule.base,
            Partial { quotient, remainder, .. } => {
                let round = quotient.unwrap_or(rule.base / rule.divisor).checked_mul(rule.divisor)?;
                round.checked_add(Some(remainder.unwrap_or(0)).filter(|&remainder| remainder < rule.divisor)?)?
            }
        };
        if !self.is_within_reach(form, number) || number < rule.base {
            return None;
        }
        let fits_form = rule.forms.len() == 1 || number.is_multiple_of(rule.divisor) == (form.form == 0);
        (fits_form && set.rule_for(number) == Some(form.rule)).then_some(number)
    }

    fn words(&self, parts: &[Part], at: usize) -> Option<usize> {
        parts.iter().try_fold(at, |at, part| match part {
            Part::Word(words) => {
                let said = words.iter().filter(|word| self.text[at..].starts_with(word.as_str()));
                said.map(|word| at + word.len()).max()
            }
            _ => Some(at + self.gap_at(at)),
        })
    }

    /// Spaces, hyphens and CLDR's soft hyphens stand for each other.
    fn gap_at(&self, at: usize) -> usize {
        usize::from(matches!(self.text.as_bytes().get(at), Some(b' ' | b'-')))
    }
}

impl Partial {
    fn is_empty(self) -> bool {
        self.quotient.or(self.remainder).or(self.same).is_none()
    }

    fn with(self, part: &Part, number: u64) -> Self {
        match part {
            Part::Quotient(_) => Self { quotient: Some(number), ..self },
            Part::Remainder(_) => Self { remainder: Some(number), ..self },
            _ => Self { same: self.same.or(Some(number)), ..self },
        }
    }
}
