//! The time that dates are read against, as cases, requests and `--now` give it.

/// A time with its zone, or with an offset alone.
pub fn read_time(text: &str) -> Result<jiff::ZonedDateTime, String> {
    let with_offset = || {
        let offset = jiff::fmt::temporal::Pieces::parse(text)
            .ok()
            .filter(|pieces| pieces.time_zone_annotation().is_none())?
            .to_numeric_offset()?;
        Some(jiff::ZonedDateTime::new(text.parse().ok()?, offset.to_time_zone()))
    };
    text.parse().or_else(|error| {
        with_offset().ok_or_else(|| format!("{error}; write it like 2027-03-10T09:00:00+01:00[Europe/Berlin]"))
    })
}
