//! The combinations of some conditions' values, numbered so that the last condition changes fastest.

pub const MAX_CONDITIONS: usize = 50;
pub const MAX_VALUES: usize = 200;
pub const MAX_COMBINATIONS: usize = 1 << 20;

/// For each condition the values that match, in ascending order. None listed means that any does.
pub type Pattern = Vec<Vec<usize>>;

#[derive(Clone, Debug)]
pub struct Space {
    pub sizes: Vec<usize>,
    strides: Vec<usize>,
    pub count: usize,
}

impl Space {
    /// Takes the number of values of each condition, and says which limit they pass, if any.
    pub fn new(sizes: Vec<usize>) -> Result<Self, String> {
        if sizes.len() > MAX_CONDITIONS || sizes.iter().any(|size| !(1..=MAX_VALUES).contains(size)) {
            return Err(format!(
                "Use at most {MAX_CONDITIONS} conditions, each with 1 to {MAX_VALUES} values."
            ));
        }
        let (mut strides, mut count) = (vec![0; sizes.len()], 1);
        for (stride, size) in strides.iter_mut().zip(&sizes).rev() {
            *stride = count;
            count *= size;
            if count > MAX_COMBINATIONS {
                return Err(format!("There are more than {MAX_COMBINATIONS} combinations. Split the model."));
            }
        }
        Ok(Self { sizes, strides, count })
    }

    pub fn value(&self, combination: usize, condition: usize) -> usize {
        // All three fit in 32 bits, where division is several times faster.
        (combination as u32 / self.strides[condition] as u32 % self.sizes[condition] as u32) as usize
    }

    pub fn values(&self, combination: usize) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).map(move |condition| self.value(combination, condition))
    }

    /// This combination and those that differ from it only in one condition, in the order of its values.
    pub fn line(&self, combination: usize, condition: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let stride = self.strides[condition];
        let first = combination - self.value(combination, condition) * stride;
        (0..self.sizes[condition]).map(move |value| first + value * stride)
    }

    pub fn matches(&self, pattern: &Pattern, combination: usize) -> bool {
        let mut cells = pattern.iter().zip(self.values(combination));
        cells.all(|(cell, value)| cell.is_empty() || cell.contains(&value))
    }

    /// The combinations that match, in ascending order.
    pub fn members(&self, pattern: &Pattern) -> Vec<usize> {
        let mut members = vec![0];
        for ((cell, &size), stride) in pattern.iter().zip(&self.sizes).zip(&self.strides).rev() {
            let values = if cell.is_empty() { &(0..size).collect() } else { cell };
            let mut wider = Vec::with_capacity(members.len() * values.len());
            for value in values {
                wider.extend(members.iter().map(|member| member + value * stride));
            }
            members = wider;
        }
        members
    }

    pub fn width(&self, pattern: &Pattern) -> usize {
        pattern
            .iter()
            .zip(&self.sizes)
            .map(|(cell, &size)| if cell.is_empty() { size } else { cell.len() })
            .product()
    }
}
