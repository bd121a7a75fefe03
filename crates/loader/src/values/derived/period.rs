//! The hour, day, week, month or year of a time, in UTC.
//!
//! A key counts periods from an origin, which is such that those of our time are small and not negative.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use polars_arrow::datatypes::TimeUnit;

use super::UNDECIDED;
use crate::values::column::Stored;
use crate::values::dates::ticks_per_second;
use crate::values::{Cell, parse_instant, parse_month};

const HOUR_SECONDS: i64 = 3600;
const DAY_SECONDS: i64 = 24 * HOUR_SECONDS;
/// Days and weeks count from 1900-01-01, which was a Monday.
const DAYS_TO_1970: i32 = 25_567;
/// A tight loop takes so many days from there, which end in 2258, short of where nanoseconds overflow.
const NEAR_DAYS: u32 = 1 << 17;
/// The keys of the open ends that databases write, and of times beyond the calendar.
const BEFORE_ALL: i32 = UNDECIDED + 1;
const AFTER_ALL: i32 = i32::MAX;

/// The key of the month of each near day.
static MONTHS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let mut months = Vec::new();
    for month in 1900 * 12.. {
        let end = Period::Month.start(i32::from(month) + 1).map(|end| Period::Day.key_at(end));
        match end.and_then(|end| u32::try_from(end).ok()) {
            Some(end) if months.len() < NEAR_DAYS as usize => months.resize(end as usize, month),
            _ => break,
        }
    }
    months
});

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Period {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl Period {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "hour" => Self::Hour,
            "day" => Self::Day,
            "week" => Self::Week,
            "month" => Self::Month,
            "year" => Self::Year,
            _ => return None,
        })
    }

    /// `None` if the cell holds no time. A number does not, since it could count any unit.
    pub(super) fn key_of(self, cell: &Cell) -> Option<i32> {
        let time = match cell {
            Cell::Date(date) => date.and_time(NaiveTime::MIN),
            &Cell::Instant(time) => time,
            Cell::Text(text) => match text.trim_ascii() {
                b"-infinity" => return Some(BEFORE_ALL),
                b"infinity" => return Some(AFTER_ALL),
                // A month lies in no one week or day.
                text => parse_instant(text)
                    .or_else(|| parse_month(text).filter(|_| matches!(self, Self::Month | Self::Year)))?,
            },
            _ => return None,
        };
        Some(self.key_at(time))
    }

    fn key_at(self, time: NaiveDateTime) -> i32 {
        let day = || time.date().to_epoch_days() + DAYS_TO_1970;
        match self {
            Self::Hour => {
                let hour = time.and_utc().timestamp().div_euclid(HOUR_SECONDS);
                i32::try_from(hour.max(BEFORE_ALL.into())).unwrap_or(AFTER_ALL)
            }
            Self::Day => day(),
            Self::Week => day().div_euclid(7),
            Self::Month => time.year() * 12 + time.month0().cast_signed(),
            Self::Year => time.year(),
        }
    }

    /// `None` beyond the calendar.
    fn start(self, key: i32) -> Option<NaiveDateTime> {
        let at = |seconds| DateTime::from_timestamp(seconds, 0).map(|time| time.naive_utc());
        let of_day = |day: i64| at((day - i64::from(DAYS_TO_1970)) * DAY_SECONDS);
        let of_month = |year, month0: i32| {
            NaiveDate::from_ymd_opt(year, month0.cast_unsigned() + 1, 1)
                .map(|date| date.and_time(NaiveTime::MIN))
        };
        match self {
            _ if matches!(key, BEFORE_ALL | AFTER_ALL) => None,
            Self::Hour => at(i64::from(key) * HOUR_SECONDS),
            Self::Day => of_day(key.into()),
            Self::Week => of_day(i64::from(key) * 7),
            Self::Month => of_month(key.div_euclid(12), key.rem_euclid(12)),
            Self::Year => of_month(key, 0),
        }
    }

    /// The start, as a column of dates or of timestamps would give it.
    pub(super) fn text(self, key: i32) -> String {
        match self.start(key) {
            Some(start) if self == Self::Hour => start.to_string(),
            Some(start) => start.date().to_string(),
            None if key < 0 => "-infinity".to_owned(),
            None => "infinity".to_owned(),
        }
    }

    /// Appends a key for each of `rows`, or none if they are not stored as times. Those of far times are undecided.
    pub(super) fn append_keys(self, stored: &Stored, rows: Range<usize>, keys: &mut Vec<i32>) {
        match *stored {
            Stored::Days(days) => {
                let since_1900 = |&day: &i32| u64::from(day.wrapping_add(DAYS_TO_1970).cast_unsigned()) * 24;
                self.append_of_ticks(days[rows].iter().map(since_1900), 1, keys);
            }
            // A copy of the loop for each unit divides by a constant, which takes only a multiplication.
            Stored::Ticks(ticks, unit) => match unit {
                TimeUnit::Second => self.append_of_timestamps(&ticks[rows], TimeUnit::Second, keys),
                TimeUnit::Millisecond => self.append_of_timestamps(&ticks[rows], TimeUnit::Millisecond, keys),
                TimeUnit::Microsecond => self.append_of_timestamps(&ticks[rows], TimeUnit::Microsecond, keys),
                TimeUnit::Nanosecond => self.append_of_timestamps(&ticks[rows], TimeUnit::Nanosecond, keys),
            },
            _ => {}
        }
    }

    #[inline(always)]
    fn append_of_timestamps(self, ticks: &[i64], unit: TimeUnit, keys: &mut Vec<i32>) {
        let per_hour = ticks_per_second(unit) * HOUR_SECONDS;
        let to_1970 = i64::from(DAYS_TO_1970) * 24 * per_hour;
        // An earlier time wraps around to a far one.
        let since_1900 = ticks.iter().map(|ticks| ticks.wrapping_add(to_1970).cast_unsigned());
        self.append_of_ticks(since_1900, per_hour.cast_unsigned(), keys);
    }

    /// `ticks` count from 1900.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "a near time has few hours and days")]
    fn append_of_ticks(self, ticks: impl Iterator<Item = u64>, per_hour: u64, keys: &mut Vec<i32>) {
        let per_day = 24 * per_hour;
        let end = u64::from(NEAR_DAYS) * per_day;
        macro_rules! append {
            (|$ticks:ident| $key:expr) => {
                keys.extend(ticks.map(|$ticks| if $ticks < end { $key } else { UNDECIDED }))
            };
        }
        match self {
            Self::Hour => append!(|ticks| (ticks / per_hour) as i32 - DAYS_TO_1970 * 24),
            Self::Day => append!(|ticks| (ticks / per_day) as i32),
            Self::Week => append!(|ticks| (ticks / (7 * per_day)) as i32),
            Self::Month => {
                let months = &MONTHS[..];
                append!(|ticks| months[(ticks / per_day) as usize].into());
            }
            Self::Year => {
                let months = &MONTHS[..];
                append!(|ticks| (months[(ticks / per_day) as usize] / 12).into());
            }
        }
    }
}
