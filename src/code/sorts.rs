//! What coverage and mutation reports have in common.

use std::io::BufRead;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::formats::coverage::{self, Coverage, Hotspot};
use crate::formats::mutation::{self, Mutation, Survivor};

const GAPS_KEPT: usize = 50;

pub trait Sort: Default + Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    const FORMATS: &'static str;
    type Totals: Copy + Default + Serialize + DeserializeOwned + Send;
    /// A place where testing falls short.
    type Gap: Serialize + DeserializeOwned + Send;

    /// With the name of its format, unless the file is of another sort.
    fn read(input: &mut dyn BufRead) -> Result<Option<(String, Self)>>;
    fn merge(&mut self, other: Self);
    fn figures(&self) -> (Self::Totals, Vec<Self::Gap>);

    /// As it is stored.
    fn packed(&self) -> Result<Vec<u8>> {
        Ok(zstd::encode_all(&postcard::to_stdvec(self)?[..], 1)?)
    }
}

impl Sort for Coverage {
    const NAME: &'static str = "coverage";
    const FORMATS: &'static str = "Cobertura, JaCoCo and LCOV";
    type Totals = coverage::Totals;
    type Gap = Hotspot;

    fn read(input: &mut dyn BufRead) -> Result<Option<(String, Self)>> {
        Ok(coverage::read(input)?.map(|(format, report)| (format.to_string(), report)))
    }

    fn merge(&mut self, other: Self) {
        Coverage::merge(self, other)
    }

    fn figures(&self) -> (Self::Totals, Vec<Hotspot>) {
        (self.totals(), self.hotspots(GAPS_KEPT))
    }
}

impl Sort for Mutation {
    const NAME: &'static str = "mutation";
    const FORMATS: &'static str = "PIT, Stryker and cargo-mutants";
    type Totals = mutation::Totals;
    type Gap = Survivor;

    fn read(input: &mut dyn BufRead) -> Result<Option<(String, Self)>> {
        Ok(mutation::read(input)?.map(|(format, report)| (format.to_string(), report)))
    }

    fn merge(&mut self, other: Self) {
        Mutation::merge(self, other)
    }

    fn figures(&self) -> (Self::Totals, Vec<Survivor>) {
        (self.totals(), self.survivors(GAPS_KEPT))
    }
}
