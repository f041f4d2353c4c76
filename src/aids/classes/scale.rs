//! Ordered values. Numbers, dates and lengths are all held as decimals: a date as its day's number.

use chrono::{Datelike, NaiveDate};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::aids::decisions::script::{after, key};
use crate::text::{counted, quoted};

// Within these, no sum or quotient of values is rounded.
const MAX_DIGITS: u32 = 19;
const MAX_PLACES: u32 = 8;
const MAX_LENGTH: i64 = 1_000_000_000;
const LAST_DAY: i64 = 3_652_059;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Integer,
    Decimal,
    Date,
    Length,
}

/// Both ends are inside it. One that is missing is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: Option<Decimal>,
    pub max: Option<Decimal>,
}

impl Range {
    pub fn holds(self, value: Decimal) -> bool {
        self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max)
    }

    pub fn ends(self) -> impl Iterator<Item = Decimal> {
        self.min.into_iter().chain(self.max)
    }
}

impl Scale {
    /// The values that exist.
    pub fn domain(self) -> Range {
        let between = |min: i64, max: i64| Range { min: Some(min.into()), max: Some(max.into()) };
        match self {
            Self::Integer | Self::Decimal => Range { min: None, max: None },
            Self::Date => between(1, LAST_DAY),
            Self::Length => between(0, MAX_LENGTH),
        }
    }

    pub fn value(self, text: &str) -> Result<Decimal, String> {
        let text = text.trim();
        let number = Decimal::from_str_exact(text).ok();
        let number = number.filter(|number| number.abs() < Decimal::from(10u64.pow(MAX_DIGITS)));
        let whole = number.filter(Decimal::is_integer).map(|number| number.normalize());
        let (value, form) = match self {
            Self::Integer => (whole, format!("a whole number of at most {MAX_DIGITS} digits")),
            Self::Length => (whole, format!("a length from 0 to {MAX_LENGTH}")),
            Self::Decimal => (
                number.filter(|it| it.scale() <= MAX_PLACES),
                format!("a number like 2.50, to at most {MAX_PLACES} places"),
            ),
            Self::Date => {
                let day = text.parse::<NaiveDate>().ok().filter(|_| text.find('-') == Some(4));
                (day.map(|day| day.num_days_from_ce().into()), "a date like 2030-12-31".into())
            }
        };
        let fault = || {
            format!("{} is not {form}. Write a range as “A to B”, “A or more” or “up to B”.", quoted(text))
        };
        value.filter(|&value| self.domain().holds(value)).ok_or_else(fault)
    }

    pub fn range(self, text: &str) -> Result<Range, String> {
        let text = key(text);
        let before = |endings: [&str; 2]| endings.iter().find_map(|ending| text.strip_suffix(ending));
        let (min, max) = if let Some(max) = after("up to", &text).or(before(["or less", "or earlier"])) {
            (None, Some(max))
        } else if let Some(min) = before(["or more", "or later"]) {
            (Some(min), None)
        } else {
            let text = after("from", &text).unwrap_or(&text);
            let (min, max) =
                ["to", "..", "–"].iter().find_map(|mark| text.split_once(mark)).unwrap_or((text, text));
            (Some(min), Some(max))
        };
        let read = |end: Option<&str>| end.map(|end| self.value(end)).transpose();
        match (read(min)?, read(max)?) {
            (Some(min), Some(max)) if min > max => Err("Put the lower end of the range first.".into()),
            (min, max) => Ok(Range { min, max }),
        }
    }

    pub fn show(self, value: Decimal, places: u32) -> String {
        let day =
            value.to_i32().filter(|_| self == Self::Date).and_then(NaiveDate::from_num_days_from_ce_opt);
        match day {
            Some(day) => day.to_string(),
            None if self == Self::Length => counted(value.to_usize().unwrap_or_default(), "character"),
            None => {
                let mut value = value.normalize();
                value.rescale(places);
                value.to_string()
            }
        }
    }

    pub fn name(self, range: Range, places: u32) -> String {
        let show = |value| self.show(value, places);
        let [less, more] = if self == Self::Date { ["earlier", "later"] } else { ["less", "more"] };
        match (range.min, range.max) {
            (Some(min), Some(max)) if min == max => show(min),
            (Some(min), Some(max)) if self == Self::Length => format!("{min} to {}", show(max)),
            (Some(min), Some(max)) => format!("{} to {}", show(min), show(max)),
            (Some(min), None) => format!("{} or {more}", show(min)),
            (None, max) => format!("{} or {less}", max.map(show).unwrap_or_default()),
        }
    }
}
