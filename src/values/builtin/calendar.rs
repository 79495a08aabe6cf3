//! Finds the day that some fields name.

use jiff::civil::{Date, Weekday};
use jiff::{ToSpan, ZonedDateTime};
use smol_str::{ToSmolStr, format_smolstr};

use super::duration::Length;
use super::fields::{Field, Fields};
use crate::frame::Value;

/// 29 February can be eight years away.
const MAX_TRIES: i32 = 9;

/// In ISO 8601: a day, or a whole week, month or year.
pub fn resolve(fields: &Fields, now: &ZonedDateTime) -> Option<Value> {
    let date = day_of(fields, now).filter(|date| date.year() > 0)?;
    Some(Value::Text(if fields.has(Field::WholeWeek) {
        format_smolstr!("{:04}-W{:02}", date.iso_week_date().year(), date.iso_week_date().week())
    } else if fields.has(Field::WholeMonth) {
        format_smolstr!("{:04}-{:02}", date.year(), date.month())
    } else if fields.has(Field::WholeYear) {
        format_smolstr!("{:04}", date.year())
    } else {
        date.to_smolstr()
    }))
}

fn day_of(fields: &Fields, now: &ZonedDateTime) -> Option<Date> {
    let length = Length::of(fields)?;
    let base = match length.milliseconds {
        0 => now.date().checked_add(length.span()?).ok()?,
        _ => now.checked_add(length.span()?).ok()?.date(),
    };
    if [Field::Year, Field::Month, Field::Day, Field::Nth].iter().any(|&field| fields.has(field)) {
        return search(fields, base);
    }
    let Some(weekday) = fields.small(Field::Weekday) else { return Some(base) };
    let ahead = Weekday::from_monday_one_offset(weekday).ok()?.since(base.weekday());
    let days = match ahead {
        _ if fields.has(Field::Weeks) => weekday - base.weekday().to_monday_one_offset(),
        _ if fields.has(Field::Before) => ahead - 7,
        0 if fields.has(Field::After) => 7,
        _ => ahead,
    };
    base.checked_add(days.days()).ok()
}

/// The nearest day that fits, trying other months or years where the phrase leaves them open.
fn search(fields: &Fields, base: Date) -> Option<Date> {
    let year = fields.get(Field::Year).map_or(base.year(), |year| year as i16);
    let first = Date::new(year, fields.small(Field::Month).unwrap_or(base.month()), 1).ok()?;
    if [Field::Year, Field::Years, Field::Months].iter().any(|&field| fields.has(field)) {
        return in_month(fields, first);
    }
    let base = if fields.has(Field::WholeMonth) { base.first_of_month() } else { base };
    let months = if fields.has(Field::Month) { 12 } else { 1 } * if fields.has(Field::Before) { -1 } else { 1 };
    let mut days =
        (0..MAX_TRIES).filter_map(|tries| in_month(fields, first.checked_add((tries * months).months()).ok()?));
    days.find(|&day| if months < 0 { day < base } else { day > base || day == base && !fields.has(Field::After) })
}

/// Where a day of the month and a weekday are both given, the day decides.
fn in_month(fields: &Fields, first: Date) -> Option<Date> {
    match (fields.small(Field::Day), fields.small(Field::Nth)) {
        (Some(-1), _) => Some(first.last_of_month()),
        (Some(day), _) => Date::new(first.year(), first.month(), day).ok(),
        (None, Some(nth)) => {
            first.nth_weekday_of_month(nth, Weekday::from_monday_one_offset(fields.small(Field::Weekday)?).ok()?).ok()
        }
        (None, None) => Some(first),
    }
}
