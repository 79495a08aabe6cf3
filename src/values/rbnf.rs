//! CLDR's rule-based number formats: their notation, and spelling a number with them.

use smallvec::SmallVec;

use crate::Name;
use crate::text::{Language, fold};

/// Some rule sets hand a number to each other; none does so this often.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    pub name: Name,
    /// By ascending base.
    pub rules: Vec<Rule>,
    /// `x.x`
    pub fractions: Vec<Vec<Part>>,
    /// `-x`
    pub negative: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub base: u64,
    pub divisor: u64,
    /// The form for multiples of the divisor, then the full form if that differs.
    pub forms: SmallVec<[Vec<Part>; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// One of these; plural forms are not told apart.
    Word(SmallVec<[Name; 1]>),
    Gap(char),
    Quotient(usize),
    Remainder(usize),
    Same(usize),
    /// Digits, or a rule set that is not there.
    Unspoken,
}

pub fn parse(text: &str, language: &Language) -> Vec<RuleSet> {
    let lines = || text.lines().map(str::trim);
    let names: Vec<&str> = lines().filter_map(|line| line.strip_prefix('%')?.strip_suffix(':')).collect();
    let mut sets: Vec<RuleSet> = Vec::new();
    for line in lines() {
        if let Some(name) = line.strip_prefix('%').and_then(|line| line.strip_suffix(':')) {
            sets.push(RuleSet { name: name.into(), ..RuleSet::default() });
            continue;
        }
        let own = sets.len().wrapping_sub(1);
        let (Some((head, body)), Some(set)) = (line.split_once(": "), sets.last_mut()) else { continue };
        let body = body.trim_end_matches(';').trim_start_matches('\'');
        let mut forms = forms(body).into_iter().map(|form| parts(&form, own, &names, language));
        let number = |digits: &str| digits.replace([',', '>'], "").parse::<u64>().ok();
        let (base, radix) = head.split_once('/').unwrap_or((head, "10"));
        match (head, number(base), number(radix)) {
            ("-x", ..) => set.negative = forms.next().unwrap_or_default(),
            ("x.x" | "x,x", ..) => set.fractions.extend(forms.next_back()),
            (_, Some(base), Some(radix @ 2..)) => {
                let exponent = base.max(1).ilog(radix).saturating_sub(head.matches('>').count() as u32);
                set.rules.push(Rule { base, divisor: radix.pow(exponent), forms: forms.collect() });
            }
            _ => {}
        }
    }
    sets
}

/// `a[b]c` is `ac` for a multiple of the divisor, else `abc`; `a[b|d]c` gives `adc` for a multiple.
fn forms(body: &str) -> Vec<String> {
    let split = body.split_once('[').and_then(|(head, rest)| Some((head, rest.split_once(']')?)));
    let Some((head, (inner, tail))) = split else { return vec![body.to_owned()] };
    let (full, round) = inner.split_once('|').unwrap_or((inner, ""));
    vec![format!("{head}{round}{tail}"), format!("{head}{full}{tail}")]
}

fn parts(mut rest: &str, own: usize, names: &[&str], language: &Language) -> Vec<Part> {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, '-' | '\u{ad}' | '\u{200b}' | ',');
    let mut parts = Vec::new();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let (part, tail) = match first {
            '<' | '>' | '=' => {
                let (name, tail) = after.split_once(first).unwrap_or((after, ""));
                let set = name.strip_prefix('%').and_then(|name| names.iter().position(|known| *known == name));
                let part = match (first, set.or(name.is_empty().then_some(own))) {
                    (_, None) => Part::Unspoken,
                    ('<', Some(set)) => Part::Quotient(set),
                    ('>', Some(set)) => Part::Remainder(set),
                    (_, Some(set)) => Part::Same(set),
                };
                let is_tripled = first != '=' && (tail.len() == 1 || tail.get(1..2) == Some(" "));
                (part, tail.strip_prefix(first).filter(|_| is_tripled).unwrap_or(tail))
            }
            '$' => {
                let (plurals, tail) = after.split_once('$').unwrap_or((after, ""));
                let words = plurals.split('{').skip(1).filter_map(|form| form.split_once('}'));
                (Part::Word(words.map(|(word, _)| fold(word, language).into()).collect()), tail)
            }
            _ if is_gap(first) => (Part::Gap(first), after),
            _ => {
                let (word, tail) = rest.split_at(rest.find(|c| is_gap(c) || "<>=$".contains(c)).unwrap_or(rest.len()));
                (Part::Word(SmallVec::from_buf([fold(word, language).into()])), tail)
            }
        };
        parts.push(part);
        rest = tail;
    }
    parts
}

impl RuleSet {
    /// The index of the rule that spells a number.
    pub fn rule_for(&self, number: u64) -> Option<usize> {
        let index = self.rules.partition_point(|rule| rule.base <= number).checked_sub(1)?;
        let rule = &self.rules[index];
        // CLDR's roll-back: 200 is spelt by the rule for 100, not by the one for 101.
        let has_remainder = || rule.forms[0].iter().any(|part| matches!(part, Part::Remainder(_)));
        let rolls_back = number.is_multiple_of(rule.divisor) && !rule.base.is_multiple_of(rule.divisor);
        Some(index.saturating_sub(usize::from(rolls_back && has_remainder())))
    }
}

pub fn spell(sets: &[RuleSet], set: usize, number: u64, depth: u32, out: &mut String) -> Option<()> {
    let rule = &sets[set].rules[sets[set].rule_for(number).filter(|_| depth < MAX_DEPTH)?];
    let form = if number.is_multiple_of(rule.divisor) { rule.forms.first() } else { rule.forms.last() };
    for part in form? {
        match *part {
            Part::Word(ref words) => out.push_str(words.last()?),
            Part::Gap(gap) => out.extend(matches!(gap, ' ' | '-').then_some(gap)),
            Part::Quotient(set) => spell(sets, set, number / rule.divisor, depth + 1, out)?,
            Part::Remainder(set) => spell(sets, set, number % rule.divisor, depth + 1, out)?,
            Part::Same(set) => spell(sets, set, number, depth + 1, out)?,
            Part::Unspoken => return None,
        }
    }
    Some(())
}
