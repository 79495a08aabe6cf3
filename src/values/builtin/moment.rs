//! A clock time beside a date: the words for the day may say which half of it is meant.

use jiff::ZonedDateTime;
use jiff::civil::{Date, Time};
use smol_str::ToSmolStr;

use super::chart::Chart;
use super::clock::is_within;
use super::fields::Field;
use super::rules::{HALF_OF_DAY, rule_of};
use super::{BuiltIn, Phrases};
use crate::frame::{Slot, Value};
use crate::text::Span;
use crate::values::Numbers;

/// Most things happen in the twelve hours from this one, and the small hours end here.
const DAYBREAK: i8 = 7;

/// A slot that holds a time, and the date that goes with it. Each has its place in the normalised text.
pub struct Moment<'a> {
    pub time: (&'a mut Slot, Span),
    pub date: Option<(&'a mut Slot, Span)>,
}

impl Phrases {
    /// Makes the 7 of "7 tomorrow morning" 07:00, and puts "tonight at 1" on the next day.
    pub fn settle(
        &self,
        Moment { time: (time, at), date }: Moment,
        numbers: &Numbers,
        text: &str,
        now: &ZonedDateTime,
    ) {
        let Some(first) = clock(&time.value) else { return };
        if time.alternatives.is_empty() && (first.hour() >= DAYBREAK || date.is_none()) {
            return;
        }
        let window = self.window(numbers, text, at, date.as_ref().map(|(_, at)| *at));
        let day = date.as_ref().and_then(|(date, _)| day(&date.value));
        let is_exact = || {
            let readings = Chart::readings(self.rules(), rule_of(BuiltIn::Time), numbers, text, at.start as usize);
            readings.iter().any(|reading| reading.end == at.end as usize && reading.fields.has(Field::Exact))
        };
        match (window, day) {
            (Some(window), _) => keep_only(time, |time| is_within(time, window)),
            (None, Some(_)) if is_exact() => time.alternatives.clear(),
            (None, Some(day)) if day == now.date() => keep_only(time, |time| time > now.time()),
            // What clocks show next says nothing of another day.
            (None, Some(_)) if !is_within(first, DAYBREAK) => {
                time.alternatives.first_mut().into_iter().for_each(|other| std::mem::swap(other, &mut time.value));
            }
            (None, _) => {}
        }
        let is_past_midnight = window
            .zip(clock(&time.value))
            .is_some_and(|(window, time)| time.hour() < window - 12 && (day != Some(now.date()) || time <= now.time()));
        if let Some((date, _)) = date.filter(|_| is_past_midnight) {
            date.alternatives.iter_mut().chain([&mut date.value]).for_each(to_the_next_day);
        }
    }

    /// The first hour of the half of the day that is named in the date, just after it, or beside the time.
    fn window(&self, numbers: &Numbers, text: &str, time: Span, date: Option<Span>) -> Option<i8> {
        let between = |first: Span, second: Span| text.get(first.end as usize..second.start as usize);
        let words_between = |first, second| between(first, second).map(|gap| gap.split_whitespace().count());
        let belongs = |phrase: Span| {
            date.is_some_and(|date| date.overlaps(phrase) || words_between(date, phrase) == Some(0))
                || words_between(time, phrase) == Some(0)
                || words_between(phrase, time).is_some_and(|count| count <= 1)
        };
        let mut starts = [0].into_iter().chain(text.match_indices(' ').map(|(at, _)| at + 1));
        starts.find_map(|start| {
            Chart::readings(self.rules(), HALF_OF_DAY, numbers, text, start).iter().rev().find_map(|reading| {
                let phrase = Span::new(start, reading.end);
                reading.fields.small(Field::Window).filter(|_| !phrase.overlaps(time) && belongs(phrase))
            })
        })
    }
}

/// Drops the times that do not fit, unless none does.
fn keep_only(slot: &mut Slot, fits: impl Fn(Time) -> bool) {
    let all = [&slot.value].into_iter().chain(&slot.alternatives);
    let mut fitting = all.filter(|value| clock(value).is_some_and(&fits)).cloned();
    if let Some(first) = fitting.next() {
        (slot.value, slot.alternatives) = (first, fitting.collect());
    }
}

fn to_the_next_day(value: &mut Value) {
    if let Some(next) = day(value).and_then(|day| day.tomorrow().ok()) {
        *value = Value::Text(next.to_smolstr());
    }
}

/// The time that a value of the type `time` stands for.
pub fn clock(value: &Value) -> Option<Time> {
    let Value::Text(text) = value else { return None };
    matches!(text.as_bytes(), [_, _, b':', _, _, b':', _, _]).then(|| text.parse().ok())?
}

/// The day that a value of the type `date` stands for, unless it is a longer period.
pub fn day(value: &Value) -> Option<Date> {
    let Value::Text(text) = value else { return None };
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]).then(|| text.parse().ok())?
}
