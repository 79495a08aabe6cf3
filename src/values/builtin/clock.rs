//! Finds the time of day that some fields name.

use jiff::civil::Time;
use jiff::tz::AmbiguousOffset;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use smol_str::ToSmolStr;

use super::duration::Length;
use super::fields::{Field, Fields};
use crate::frame::Value;

const HALF_DAY: SignedDuration = SignedDuration::from_hours(12);

/// Gives the time in ISO 8601. On a twelve-hour clock there are two, and the one that comes next is first.
pub fn resolve(fields: &Fields, now: &ZonedDateTime, each: &mut dyn FnMut(Value)) {
    let times = times_of(fields, now).into_iter().flatten().flatten();
    times.for_each(|time| each(Value::Text(time.to_smolstr())));
}

fn times_of(fields: &Fields, now: &ZonedDateTime) -> Option<[Option<Time>; 2]> {
    let length = Length::of(fields)?;
    let Some(hour) = fields.small(Field::Hour) else {
        let then = now.checked_add(length.span()?).ok()?;
        return Some([Time::new(then.hour(), then.minute(), then.second(), 0).ok(), None]);
    };
    let [minute, second] = [Field::Minute, Field::Second].map(|field| fields.small(field).unwrap_or(0));
    let time = Time::new(if hour == 24 { 0 } else { hour }, minute, second, 0).ok()?;
    let time = time.wrapping_add(SignedDuration::from_secs(length.milliseconds / 1000));
    let other = (1..=12).contains(&hour).then(|| time.wrapping_add(HALF_DAY));
    if let Some(window) = fields.small(Field::Window) {
        let fits = |time: &Time| is_within(*time, window);
        return Some([Some(time).filter(fits), other.filter(fits)]);
    }
    Some(match other.filter(|_| !fields.has(Field::Exact)) {
        Some(other) if next_instant(other, now)? < next_instant(time, now)? => [Some(other), Some(time)],
        other => [Some(time), other],
    })
}

/// Whether a time is in the twelve hours from this one.
pub fn is_within(time: Time, window: i8) -> bool {
    (i32::from(time.hour()) - i32::from(window)).rem_euclid(24) < 12
}

/// When clocks next show a time. Where they change, a day skips some times and shows others twice.
fn next_instant(time: Time, now: &ZonedDateTime) -> Option<Timestamp> {
    let days = std::iter::successors(Some(now.date()), |day| day.tomorrow().ok()).take(3);
    let instants = days.map(|day| day.to_datetime(time)).flat_map(|wall| {
        let offsets = match now.time_zone().to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => [Some(offset), None],
            AmbiguousOffset::Fold { before, after } => [Some(before), Some(after)],
            AmbiguousOffset::Gap { .. } => [None, None],
        };
        offsets.into_iter().filter_map(move |offset| offset?.to_timestamp(wall).ok())
    });
    instants.into_iter().find(|&instant| instant > now.timestamp())
}
