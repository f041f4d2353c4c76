//! A layered layout. Nodes take the even rows, and an edge has a slot of its own in each row that it passes.

const MARGIN: f64 = 8.0;
const GAP: f64 = 16.0;
const ROW_GAP: f64 = 22.0;
const SWEEPS: usize = 8;

/// What a slot needs to the left and right of its centre, and in height.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    pub left: f64,
    pub right: f64,
    pub height: f64,
}

#[derive(Default)]
struct Slot {
    room: Room,
    row: usize,
    x: f64,
    /// Its neighbours in the row above, and in the row below.
    beside: [Vec<usize>; 2],
}

#[derive(Default)]
pub struct Layout {
    /// The nodes come first.
    slots: Vec<Slot>,
    rows: Vec<Vec<usize>>,
    /// The middle and the height of each row.
    bands: Vec<(f64, f64)>,
    /// Each edge's slots, from its source to its target. The second has the room for its label.
    pub routes: Vec<Vec<usize>>,
    pub width: f64,
    pub height: f64,
}

impl Layout {
    /// No edge may join a node to itself. The first of `roots` goes on top of any cycle that it is in.
    pub fn new(nodes: Vec<Room>, edges: &[(usize, usize, Room)], roots: &[usize]) -> Self {
        let mut layout = Self::default();
        for (room, rank) in nodes.iter().zip(ranks(nodes.len(), edges, roots)) {
            layout.add(*room, 2 * rank);
        }
        for &(from, to, mut room) in edges {
            let (mut route, mut row, last) = (vec![from], layout.slots[from].row, layout.slots[to].row);
            while row != last {
                let (previous, down) = (route[route.len() - 1], row < last);
                row = if down { row + 1 } else { row - 1 };
                let slot = if row == last { to } else { layout.add(std::mem::take(&mut room), row) };
                layout.slots[previous].beside[usize::from(down)].push(slot);
                layout.slots[slot].beside[usize::from(!down)].push(previous);
                route.push(slot);
            }
            layout.routes.push(route);
        }
        layout.untangle();
        layout.place();
        layout
    }

    pub fn centre(&self, slot: usize) -> (f64, f64) {
        (self.slots[slot].x, self.bands[self.slots[slot].row].0)
    }

    pub fn row_height(&self, slot: usize) -> f64 {
        self.bands[self.slots[slot].row].1
    }

    /// Where along a node's side, from -0.5 to 0.5, the edge through a neighbouring slot meets it.
    pub fn share(&self, node: usize, next: usize) -> f64 {
        let side = &self.slots[node].beside[usize::from(self.slots[next].row > self.slots[node].row)];
        let before = side.iter().filter(|&&other| self.slots[other].x < self.slots[next].x).count();
        (before as f64 + 0.5) / side.len() as f64 - 0.5
    }

    fn add(&mut self, room: Room, row: usize) -> usize {
        self.rows.resize(self.rows.len().max(row + 1), vec![]);
        self.rows[row].push(self.slots.len());
        self.slots.push(Slot { room, row, x: self.rows[row].len() as f64, ..Slot::default() });
        self.slots.len() - 1
    }

    /// The middle of a slot's neighbours on these sides.
    fn pull(&self, slot: usize, sides: &[usize]) -> f64 {
        let others = sides.iter().flat_map(|&side| &self.slots[slot].beside[side]);
        match others.clone().count() {
            0 => self.slots[slot].x,
            count => others.map(|&other| self.slots[other].x).sum::<f64>() / count as f64,
        }
    }

    /// The rows from the top down in an even sweep, and from the bottom up in an odd one.
    fn sweep(&self, number: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.rows.len();
        (0..count).map(move |row| if number.is_multiple_of(2) { row } else { count - 1 - row })
    }

    /// Sorts each row by its neighbours, and keeps the order in which the fewest edges cross.
    fn untangle(&mut self) {
        let mut best = (usize::MAX, vec![]);
        for number in 0..SWEEPS {
            for row in self.sweep(number) {
                let mut slots = std::mem::take(&mut self.rows[row]);
                slots.sort_by(|&a, &b| self.pull(a, &[number % 2]).total_cmp(&self.pull(b, &[number % 2])));
                slots.iter().enumerate().for_each(|(place, &slot)| self.slots[slot].x = place as f64);
                self.rows[row] = slots;
            }
            let crossings = self.rows.iter().map(|row| self.crossings(row)).sum();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn crossings(&self, row: &[usize]) -> usize {
        let (mut earlier, mut count) = (Vec::<f64>::new(), 0);
        for &slot in row {
            let below = self.slots[slot].beside[1].iter().map(|&other| self.slots[other].x);
            count += below
                .clone()
                .map(|x| earlier.len() - earlier.partition_point(|&other| other <= x))
                .sum::<usize>();
            below.for_each(|x| earlier.insert(earlier.partition_point(|&other| other <= x), x));
        }
        count
    }

    fn place(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.x = 0.0);
        for number in 0..3 * SWEEPS {
            for row in self.sweep(number) {
                self.settle(row, if number < SWEEPS { &[[0], [1]][number % 2] } else { &[0, 1] });
            }
        }
        let left = self.slots.iter().map(|slot| slot.x - slot.room.left).fold(f64::MAX, f64::min);
        self.slots.iter_mut().for_each(|slot| slot.x += MARGIN - left);
        self.width = self.slots.iter().map(|slot| slot.x + slot.room.right).fold(0.0, f64::max) + MARGIN;
        let mut top = MARGIN;
        for row in &self.rows {
            let height = row.iter().map(|&slot| self.slots[slot].room.height).fold(0.0, f64::max);
            self.bands.push((top + height / 2.0, height));
            top += height + ROW_GAP;
        }
        self.height = top - ROW_GAP + MARGIN;
    }

    /// Moves a row's slots as near to their neighbours as their room allows. Those that would overlap move as
    /// one block, which is held as the sum of its wished shifts and its length.
    fn settle(&mut self, row: usize, sides: &[usize]) {
        let (mut packed, mut blocks, mut end) = (vec![], Vec::<(f64, usize)>::new(), 0.0);
        let shift = |block: &(f64, usize)| block.0 / block.1 as f64;
        for &slot in &self.rows[row] {
            let x = end + self.slots[slot].room.left;
            end = x + self.slots[slot].room.right + GAP;
            packed.push((slot, x));
            let mut block = (self.pull(slot, sides) - x, 1);
            while let Some(before) = blocks.pop_if(|before| shift(before) > shift(&block)) {
                block = (block.0 + before.0, block.1 + before.1);
            }
            blocks.push(block);
        }
        let shifts = blocks.iter().flat_map(|block| std::iter::repeat_n(shift(block), block.1));
        packed.into_iter().zip(shifts).for_each(|((slot, x), shift)| self.slots[slot].x = x + shift);
    }
}

/// Each node goes below all its sources, but for the edges that close a cycle.
fn ranks(count: usize, edges: &[(usize, usize, Room)], roots: &[usize]) -> Vec<usize> {
    fn visit(node: usize, edges: &[(usize, usize, Room)], seen: &mut [bool], finished: &mut Vec<usize>) {
        if seen.get_mut(node).is_some_and(|seen| !std::mem::replace(seen, true)) {
            edges.iter().filter(|edge| edge.0 == node).for_each(|edge| visit(edge.1, edges, seen, finished));
            finished.push(node);
        }
    }
    let (mut seen, mut finished, mut ranks) = (vec![false; count], vec![], vec![None; count]);
    let sources = (0..count).filter(|&node| edges.iter().all(|edge| edge.1 != node));
    for node in roots.iter().copied().chain(sources).chain(0..count) {
        visit(node, edges, &mut seen, &mut finished);
    }
    for &node in finished.iter().rev() {
        let above = edges.iter().filter(|edge| edge.1 == node).filter_map(|edge| ranks[edge.0]);
        ranks[node] = Some(above.max().map_or(0, |rank: usize| rank + 1));
    }
    ranks.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

        #[test]
        fn nothing_overlaps_or_leaves_the_picture(edges in prop::collection::vec((0..8usize, 1..8usize), 0..16)) {
            let room = |size| Room { left: 20.0, right: 9.0 * size as f64, height: 14.0 };
            let edges = Vec::from_iter(edges.into_iter().map(|(from, on)| (from, (from + on) % 8, room(on))));
            let layout = Layout::new((0..8).map(room).collect(), &edges, &[0]);
            prop_assert!(layout.routes.iter().all(|route| route.len() >= 3));
            for row in &layout.rows {
                let mut end = 0.0;
                for slot in row.iter().map(|&slot| &layout.slots[slot]) {
                    prop_assert!(slot.x - slot.room.left > end);
                    end = slot.x + slot.room.right;
                }
                prop_assert!(end < layout.width);
            }
        }
    }
}
