//! Reads number words by running CLDR's spell-out rules backwards.
//!
//! Rules such as `<< hundred` begin with another number, so reading starts from the first word and grows upwards.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rbnf::{self, Part, RuleSet};
use crate::text::Language;

/// Bounds the work on "one thousand one thousand one thousand…".
const MAX_STEPS: u32 = 10_000;
const MAX_DECIMALS: i32 = 9;

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    sets: Vec<RuleSet>,
    cardinals: Reader,
    ordinals: OnceLock<Reader>,
}

/// The rules that some public rule sets reach, indexed by how they begin.
#[derive(Clone, Debug, Default)]
struct Reader {
    is_public: Vec<bool>,
    /// By the first two characters of their first word; the second is 0 for a word of one.
    by_word: FxHashMap<(char, char), Vec<Form>>,
    /// By the rule set of the number that they begin with, each with the byte that must follow it, if any.
    by_set: Vec<Vec<(Form, Option<u8>)>>,
    minus: Vec<Vec<Part>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Form {
    set: usize,
    rule: usize,
    form: usize,
}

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

impl Numbers {
    pub fn new(rules: &str, language: &Language) -> Self {
        let sets = rbnf::parse(rules, language);
        let is_cardinal =
            |name: &str| (name.contains("cardinal") || name.contains("numbering")) && !name.contains("year");
        Self { cardinals: Reader::new(&sets, is_cardinal), sets, ordinals: OnceLock::new() }
    }

    /// Gives the end and value of every cardinal in words that starts at a byte of normalised text.
    /// A number may end inside a word.
    #[inline]
    pub fn cardinals(&self, text: &str, at: usize, mut each: impl FnMut(usize, f64)) {
        self.read(&self.cardinals, text, at, &mut each);
    }

    /// The same for ordinals.
    pub fn ordinals(&self, text: &str, at: usize, mut each: impl FnMut(usize, f64)) {
        let reader = self.ordinals.get_or_init(|| Reader::new(&self.sets, |name| name.contains("ordinal")));
        self.read(reader, text, at, &mut each);
    }

    /// A whole number in words, if the language has them.
    pub fn spell(&self, number: f64) -> Option<String> {
        self.spell_with("spellout-numbering", number)
    }

    pub fn spell_ordinal(&self, number: f64) -> Option<String> {
        self.spell_with("spellout-ordinal", number)
    }

    fn spell_with(&self, prefix: &str, number: f64) -> Option<String> {
        let set = self.sets.iter().position(|set| set.name.starts_with(prefix) && !set.name.contains("year"))?;
        let mut words = String::new();
        (number >= 0.0 && number.fract() == 0.0)
            .then(|| rbnf::spell(&self.sets, set, number as u64, 0, &mut words))??;
        Some(words)
    }

    fn read(&self, reader: &Reader, text: &str, at: usize, each: &mut dyn FnMut(usize, f64)) {
        let mut search = Search { sets: &self.sets, reader, text, steps: MAX_STEPS, most: u64::MAX };
        search.unsigned(at, each);
        for minus in &reader.minus {
            if let Some(start) = search.words(minus, at) {
                search.unsigned(start, &mut |end, number| each(end, -number));
            }
        }
    }
}

impl Reader {
    fn new(sets: &[RuleSet], wanted: impl Fn(&str) -> bool) -> Self {
        let is_public: Vec<bool> =
            sets.iter().map(|set| set.name.starts_with("spellout") && wanted(&set.name)).collect();
        let mut reader = Self { by_set: vec![Vec::new(); sets.len()], ..Self::default() };
        let mut reached: Vec<usize> = (0..sets.len()).filter(|&set| is_public[set]).collect();
        let mut next = 0;
        while let Some(&set) = reached.get(next) {
            next += 1;
            let rules = sets[set].rules.iter().flat_map(|rule| &rule.forms);
            for inner in rules.chain(&sets[set].fractions).flatten().filter_map(set_of) {
                reached.extend((!reached.contains(&inner)).then_some(inner));
            }
            for (rule, forms) in sets[set].rules.iter().enumerate() {
                forms.forms.iter().enumerate().for_each(|(form, parts)| reader.index(Form { set, rule, form }, parts));
            }
            let minus: Vec<Part> =
                sets[set].negative.iter().take_while(|part| set_of(part).is_none()).cloned().collect();
            if is_public[set]
                && minus.iter().any(|part| matches!(part, Part::Word(_)))
                && !reader.minus.contains(&minus)
            {
                reader.minus.push(minus);
            }
        }
        Self { is_public, ..reader }
    }

    fn index(&mut self, form: Form, parts: &[Part]) {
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

struct Search<'a> {
    sets: &'a [RuleSet],
    reader: &'a Reader,
    text: &'a str,
    steps: u32,
    /// What follows "thousand" is less than a thousand, which keeps a run of number words from nesting.
    most: u64,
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
        for found in finds.iter().filter(|found| self.reader.is_public[found.set]) {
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
                self.integers(at).into_iter().filter(|found| self.reader.is_public[found.set] && found.number < 10);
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
        for &form in seconds.iter().filter_map(|&second| self.reader.by_word.get(&(first, second))).flatten() {
            self.extend(form, self.parts(form), Partial::default(), at, &mut finds);
        }
        let mut next = 0;
        while let Some(&found) = finds.get(next) {
            next += 1;
            let follower = self.text[found.end..].bytes().find(|byte| !matches!(byte, b' ' | b'-'));
            let forms = self.reader.by_set[found.set].iter();
            for &(form, _) in forms.filter(|(_, wanted)| wanted.is_none() || *wanted == follower) {
                let [first, rest @ ..] = self.parts(form) else { continue };
                self.extend(form, rest, Partial::default().with(first, found.number), found.end, &mut finds);
            }
        }
        finds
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
                let is_private = !self.reader.is_public[set];
                let start = at + if is_private { self.gap_at(at) } else { 0 };
                let most = if matches!(part, Part::Remainder(_)) { self.most.min(rule.divisor - 1) } else { self.most };
                let outer = std::mem::replace(&mut self.most, most);
                let inner = self.integers(start);
                self.most = outer;
                for found in inner.into_iter().filter(|found| found.set == set) {
                    self.extend(form, rest, partial.with(part, found.number), found.end, finds);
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

fn set_of(part: &Part) -> Option<usize> {
    match *part {
        Part::Quotient(set) | Part::Remainder(set) | Part::Same(set) => Some(set),
        _ => None,
    }
}

fn opening(word: &str) -> (char, char) {
    let mut letters = word.chars();
    (letters.next().unwrap_or('\0'), letters.next().unwrap_or('\0'))
}

/// The end and value of the number in ASCII digits at a byte of the text: the whole run, with any sign and fraction.
pub fn digits(text: &str, at: usize) -> Option<(usize, f64)> {
    let bytes = text.as_bytes();
    let run = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = at + usize::from(bytes.get(at) == Some(&b'-'));
    let whole = run(start);
    if whole == start {
        return None;
    }
    match bytes.get(whole..whole + 2) {
        Some([b'.' | b',', b'0'..=b'9']) => {
            let end = run(whole + 1);
            Some((end, text[at..end].replace(',', ".").parse().ok()?))
        }
        _ => Some((whole, text[at..whole].parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use crate::text::{Language, Sentence};
    use crate::values::Locale;

    fn read(locale: &Locale, text: &str) -> Vec<f64> {
        let (sentence, mut numbers) = (Sentence::new(text, locale.language()), Vec::new());
        let text = sentence.text();
        locale.numbers().cardinals(text, 0, |end, number| numbers.extend((end == text.len()).then_some(number)));
        numbers
    }

    #[test]
    fn words_are_read_in_several_scripts() {
        for (language, text, number) in [
            ("en", "twenty-one", 21.0),
            ("en", "minus one hundred and five point two five", -105.25),
            ("de-AT", "einundzwanzig Komma fünf", 21.5),
            ("de", "eine", 1.0),
            ("fr", "quatre vingt dix-sept", 97.0),
            ("es", "treinta y una", 31.0),
            ("ru", "двадцать целых пять десятых", 20.5),
            ("zh-CN", "一百零五", 105.0),
            ("zh-TW", "兩", 2.0),
        ] {
            assert_eq!(read(&Locale::new(&Language::new(language)), text), [number], "{text}");
        }
        assert!(read(&Locale::new(&Language::default()), "twenty twenty").is_empty());
    }

    #[test]
    fn every_language_reads_what_it_spells() {
        let files = super::super::locale::SHIPPED.get_dir("cldr").unwrap().files();
        let tags = files.filter_map(|file| file.path().file_name()?.to_str()?.strip_suffix(".txt"));
        let mut unread = Vec::new();
        for tag in tags {
            let locale = Locale::new(&Language::new(tag));
            for number in (0..=130).chain([200, 365, 1000]).map(f64::from) {
                let words = locale.numbers().spell(number).filter(|words| !read(&locale, words).contains(&number));
                unread.extend(words.map(|words| format!("{tag} {number} {words}")));
            }
        }
        assert_eq!(unread, [""; 0]);
    }
}
