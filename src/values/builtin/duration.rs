//! Lengths of time.

use std::fmt::Write;

use jiff::Span;
use smol_str::SmolStrBuilder;

use super::fields::{Field, Fields};
use crate::frame::Value;

const UNITS: [Field; 7] =
    [Field::Years, Field::Months, Field::Weeks, Field::Days, Field::Hours, Field::Minutes, Field::Seconds];
/// Far beyond any calendar, and exact as a float.
const MAX_AMOUNT: f64 = 1e9;

/// Months and days differ in length, so only their fractions become smaller units.
#[derive(Clone, Copy)]
pub struct Length {
    months: i64,
    days: i64,
    pub milliseconds: i64,
}

impl Length {
    fn is_in(fields: &Fields) -> bool {
        UNITS.iter().any(|&unit| fields.has(unit))
    }

    pub fn of(fields: &Fields) -> Option<Self> {
        let sign = if fields.has(Field::Ago) { -1.0 } else { 1.0 };
        let amounts = UNITS.map(|unit| sign * fields.get(unit).unwrap_or(0.0));
        let [years, months, weeks, days, hours, minutes, seconds] = amounts;
        let months = 12.0 * years + months;
        let days = 7.0 * weeks + days + (30.0 * months.fract()).round();
        let seconds = ((24.0 * days.fract() + hours) * 60.0 + minutes) * 60.0 + seconds;
        let length = Self { months: months as i64, days: days as i64, milliseconds: (1000.0 * seconds).round() as i64 };
        amounts.iter().all(|amount| amount.abs() <= MAX_AMOUNT).then_some(length)
    }

    pub fn span(self) -> Option<Span> {
        Span::new().try_months(self.months).ok()?.try_days(self.days).ok()?.try_milliseconds(self.milliseconds).ok()
    }
}

/// In ISO 8601, with seconds carried into minutes and hours.
pub fn resolve(fields: &Fields) -> Option<Value> {
    let Length { months, days, milliseconds } = Length::of(fields).filter(|_| Length::is_in(fields))?;
    if months.min(days).min(milliseconds) < 0 {
        return None;
    }
    let mut text = SmolStrBuilder::new();
    let write = |text: &mut SmolStrBuilder, parts: &[(i64, char)]| {
        parts
            .iter()
            .filter(|(amount, _)| *amount > 0)
            .try_for_each(|(amount, unit)| write!(text, "{amount}{unit}"))
            .ok()
    };
    text.push('P');
    write(&mut text, &[(months / 12, 'Y'), (months % 12, 'M'), (days, 'D')])?;
    if milliseconds > 0 || months + days == 0 {
        text.push('T');
        write(&mut text, &[(milliseconds / 3_600_000, 'H'), (milliseconds / 60_000 % 60, 'M')])?;
        if milliseconds % 60_000 > 0 || milliseconds == 0 {
            write!(text, "{}S", (milliseconds % 60_000) as f64 / 1000.0).ok()?;
        }
    }
    Some(Value::Text(text.finish()))
}
