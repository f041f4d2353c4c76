//! JSON values as test runners write them: any may be null, and none may fill the memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess};

use crate::formats::tidy;

/// A string, or a list of lines, cut in the middle if it is long.
#[derive(Clone, Default)]
pub struct Text(pub String);

/// A string that is kept whole.
#[derive(Default)]
pub struct Data(pub String);

/// A value of any type, as text. For fields on whose type producers disagree.
#[derive(Default)]
pub struct Loose(pub String);

/// A number, which may be written as a string. Anything else is none.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(from = "Loose")]
pub struct Number(pub Option<f64>);

impl From<Loose> for Number {
    fn from(value: Loose) -> Self {
        Self(value.trim().parse().ok())
    }
}

/// The first `N` items of a list.
pub struct Capped<T, const N: usize>(pub Vec<T>);

macro_rules! like_str {
    ($($kind:ty),*) => {$(
        impl Deref for $kind {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    )*};
}
like_str!(Text, Data, Loose);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_option(Strings { add: tidy::collect, in_list: false }).map(Self)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_option(Strings { add: String::push_str, in_list: true }).map(Self)
    }
}

#[derive(Clone, Copy)]
struct Strings {
    add: fn(&mut String, &str),
    in_list: bool,
}

impl<'de> de::DeserializeSeed<'de> for Strings {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<String, D::Error> {
        from.deserialize_option(self)
    }
}

impl<'de> de::Visitor<'de> for Strings {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text")
    }

    fn visit_none<E>(self) -> Result<String, E> {
        Ok(String::new())
    }

    /// As bytes, since JavaScript writes halves of surrogate pairs, which no `str` can hold.
    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<String, D::Error> {
        from.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        let mut text = String::new();
        (self.add)(&mut text, &tidy::lossy(bytes));
        Ok(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut lines: A) -> Result<String, A::Error> {
        if self.in_list {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let mut text = String::new();
        while let Some(line) = lines.next_element_seed(Self { in_list: true, ..self })? {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            (self.add)(&mut text, &line);
        }
        Ok(text)
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

macro_rules! displayed {
    ($($visit:ident($kind:ty)),*) => {$(
        fn $visit<E>(mut self, value: $kind) -> Result<Self, E> {
            tidy::collect(&mut self.0, &value.to_string());
            Ok(self)
        }
    )*};
}

impl Loose {
    fn add(&mut self, parts: &[&str]) {
        let separator = if self.0.is_empty() { "" } else { ", " };
        [separator].iter().chain(parts).for_each(|part| tidy::collect(&mut self.0, part));
    }
}

impl<'de> de::Visitor<'de> for Loose {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    displayed!(visit_str(&str), visit_bool(bool), visit_u64(u64), visit_i64(i64), visit_f64(f64));

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Self>()? {
            self.add(&[&item]);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry::<Self, Self>()? {
            self.add(&[&key, "=", &value]);
        }
        Ok(self)
    }
}

impl<T, const N: usize> Default for Capped<T, N> {
    fn default() -> Self {
        Self(vec![])
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Capped<T, N> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(First(PhantomData))
    }
}

struct First<T, const N: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const N: usize> de::Visitor<'de> for First<T, N> {
    type Value = Capped<T, N>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Capped::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut kept = vec![];
        while kept.len() < N {
            let Some(item) = items.next_element()? else { return Ok(Capped(kept)) };
            kept.push(item);
        }
        de::Visitor::visit_seq(IgnoredAny, items).map(|_| Capped(kept))
    }
}
