//! Arrays that are known by construction. Each takes no account of rules.

use super::Row;
use super::tuples::subsets;

/// Arithmetic in a finite field, whose elements are polynomials written as numbers in base `prime`.
struct Field {
    prime: usize,
    order: usize,
    /// What the power past the highest is equal to.
    carry: usize,
}

impl Field {
    fn new(order: usize) -> Option<Self> {
        let prime = (2..=order).find(|&factor| order.is_multiple_of(factor))?;
        if prime.pow(order.ilog(prime)) != order {
            return None;
        }
        let mut rings = (0..order).map(|carry| Self { prime, order, carry });
        rings.find(|ring| (1..order).all(|a| (1..=a).all(|b| ring.multiply(a, b) != 0)))
    }

    /// `a + times * b`, digit by digit.
    fn add(&self, a: usize, times: usize, b: usize) -> usize {
        self.places().map(|place| (a / place + times * (b / place)) % self.prime * place).sum()
    }

    fn multiply(&self, a: usize, b: usize) -> usize {
        self.places().fold(0, |sum, place| {
            let shifted = sum * self.prime;
            self.add(
                self.add(shifted % self.order, shifted / self.order, self.carry),
                b / place % self.prime,
                a,
            )
        })
    }

    /// The highest first.
    fn places(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.order / self.prime), |&place| (place > 1).then(|| place / self.prime))
    }

    /// Bush's orthogonal array: a row for each polynomial, with its first coefficient and then its value at each point.
    fn orthogonal(&self, strength: usize, width: usize) -> Vec<Row> {
        let row = |coefficients: Row| {
            let at = |point| {
                coefficients.iter().fold(0, |sum, &next| self.add(self.multiply(sum, point), 1, next))
            };
            std::iter::once(coefficients[0]).chain((0..width - 1).map(at)).collect()
        };
        every_row(&vec![self.order; strength]).map(row).collect()
    }

    /// Pairs for up to q² + 2q parameters in 2q² − q rows. Each column joins two columns of the orthogonal array,
    /// whose first q rows serve both.
    fn product(&self, width: usize) -> Vec<Row> {
        let (q, base) = (self.order, self.orthogonal(2, self.order + 1));
        let columns = || (1..=width).map(|column| (column / (q + 1), column % (q + 1)));
        let upper =
            |row: &Row| columns().map(|(x, y)| if y == 0 && row[0] == 0 { 0 } else { row[x] }).collect();
        let lower = |row: &Row| columns().map(|(_, y)| row[y]).collect();
        base.iter().map(upper).chain(base[q..].iter().map(lower)).collect()
    }
}

/// In ascending order.
pub fn every_row(sizes: &[usize]) -> impl Iterator<Item = Row> {
    std::iter::successors(Some(vec![0; sizes.len()]), |last: &Row| {
        let place = (0..sizes.len()).rfind(|&place| last[place] + 1 < sizes[place])?;
        Some([&last[..place], &[last[place] + 1], &vec![0; sizes.len() - place - 1]].concat())
    })
}

/// The smallest array for pairs of two-valued parameters (Katona, Kleitman and Spencer):
/// each column has its ones in a different half of the rows, and none in the first.
pub fn binary(width: usize) -> Vec<Row> {
    let halves = |count: usize| subsets(count - 1, count.div_ceil(2)).take(width);
    let count = (4..).find(|&count| halves(count).count() == width).unwrap_or(4);
    (0..count).map(|row| halves(count).map(|ones| usize::from(ones.contains(&row))).collect()).collect()
}

/// For one parameter more than the strength: every row of the others, with their sum for the smallest.
fn checksum(sizes: &[usize]) -> Option<Vec<Row>> {
    let smallest = (0..sizes.len()).min_by_key(|&parameter| sizes[parameter])?;
    let mut others = sizes.to_vec();
    others[smallest] = 1;
    let summed = |mut row: Row| {
        row[smallest] = row.iter().sum::<usize>() % sizes[smallest];
        row
    };
    Some(every_row(&others).map(summed).collect())
}

/// An array of fewer than `limit` rows. It may use more values than a parameter has.
pub fn construct(sizes: &[usize], strength: usize, limit: usize) -> Option<Vec<Row>> {
    let (width, most) = (sizes.len(), *sizes.iter().max()?);
    let rows = if width == strength + 1 {
        checksum(sizes)
    } else if (strength, most) == (2, 2) {
        Some(binary(width))
    } else if strength > 1 {
        let fits = |q: &usize| q.saturating_pow(strength as u32) < limit;
        let single = (most.max(width - 1)..).take_while(fits).find_map(Field::new);
        let orders = (most..).take_while(|q| strength == 2 && 2 * q * q - q < limit);
        let double = orders.filter(|q| q * q + 2 * q >= width).find_map(Field::new);
        let arrays =
            [single.map(|field| field.orthogonal(strength, width)), double.map(|field| field.product(width))];
        arrays.into_iter().flatten().min_by_key(Vec::len)
    } else {
        None
    };
    rows.filter(|rows| rows.len() < limit)
}
