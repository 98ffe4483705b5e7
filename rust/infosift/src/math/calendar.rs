//! The Gregorian calendar.

/// The days from 1970, unless the month or the day is out of range.
pub(crate) fn day_number(year: i64, month: i64, day: i64) -> Option<f64> {
    // With years that begin in March, the leap day comes last.
    let (year, from_march) = (year - i64::from(month < 3), (month + 9) % 12);
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * from_march + 2) / 5 + day;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some((days - 719_469) as f64)
}
