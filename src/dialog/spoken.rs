//! The stock sentences, and dates, times and durations as people say them.

use jiff::civil::{Date, Time};
use minijinja::{Value as Shown, context};

use super::reply::environment;
use crate::engine::Engine;
use crate::values::{Phrasebook, Stock};

/// It owns what it needs, as a template's filter must.
#[derive(Clone)]
pub(super) struct Speaker {
    engine: Engine,
    today: Date,
}

impl Speaker {
    pub fn new(engine: Engine, today: Date) -> Self {
        Self { engine, today }
    }

    fn book(&self) -> &Phrasebook {
        self.engine.locale().phrasebook()
    }

    /// A broken template, which `sayso check` reports, is said as it was written.
    pub fn stock(&self, stock: Stock, values: Shown) -> String {
        let template = self.book().say.get(&stock).map_or("", String::as_str);
        environment().render_str(template, values).unwrap_or_else(|_| template.to_owned())
    }

    pub fn list(&self, items: Vec<String>) -> String {
        if items.len() < 2 { items.concat() } else { self.stock(Stock::List, context! { items }) }
    }

    /// An ISO 8601 value in words. Any other text stays as it is.
    pub fn spoken(&self, value: &str) -> String {
        let said = match value.as_bytes() {
            [b'P', ..] => self.duration(value),
            [_, _, b':', ..] => self.time(value),
            [_, _, _, _, b'-', b'W', ..] => self.week(value),
            [_, _, _, _, b'-', _, _] => self.month(value),
            [_, _, _, _, b'-', _, _, b'-', _, _] => self.day(value),
            _ => None,
        };
        said.unwrap_or_else(|| value.to_owned())
    }

    fn duration(&self, value: &str) -> Option<String> {
        let (days, time) = value.strip_prefix('P')?.split_once('T').unwrap_or((&value[1..], ""));
        let marked = |text: &'_ str, marks: &'static str, first: usize| -> Option<Vec<(f64, usize)>> {
            let part = |part: &str| {
                Some((part.get(..part.len() - 1)?.parse().ok()?, first + marks.find(part.chars().last()?)?))
            };
            text.split_inclusive(char::is_alphabetic).map(part).collect()
        };
        let say = |(count, unit): (f64, usize)| {
            let (one, many) = self.book().units.get(unit)?;
            Some(format!("{count} {}", if count == 1.0 { one } else { many }))
        };
        let parts: Vec<_> =
            marked(days, "D", 0)?.into_iter().chain(marked(time, "HMS", 1)?).map(say).collect::<Option<_>>()?;
        (!parts.is_empty()).then(|| self.list(parts))
    }

    fn time(&self, value: &str) -> Option<String> {
        let time: Time = value.parse().ok()?;
        let mm = format!("{:02}", time.minute());
        Some(self.stock(Stock::Time, context! { hour => time.hour(), minute => time.minute(), mm }))
    }

    fn week(&self, value: &str) -> Option<String> {
        let (year, week) = value.split_once("-W")?;
        Some(self.stock(Stock::Week, context! { year, week => week.parse::<u8>().ok()? }))
    }

    fn month(&self, value: &str) -> Option<String> {
        let date: Date = format!("{value}-01").parse().ok()?;
        Some(self.stock(Stock::Month, context! { month => self.month_name(date)?, year => date.year() }))
    }

    fn day(&self, value: &str) -> Option<String> {
        let date: Date = value.parse().ok()?;
        let weekday = self.book().weekdays.get(date.weekday().to_monday_zero_offset() as usize)?.as_str();
        let values = context! {
            weekday,
            day => date.day(),
            month => self.month_name(date)?,
            year => date.year(),
            this_year => date.year() == self.today.year(),
            days => date.duration_since(self.today).as_hours() / 24,
        };
        Some(self.stock(Stock::Day, values))
    }

    fn month_name(&self, date: Date) -> Option<&str> {
        self.book().months.get(date.month() as usize - 1).map(String::as_str)
    }
}
