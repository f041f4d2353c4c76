//! Which rows are legal. Rules imply others, so a SAT solver answers for rows that are partly filled.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use super::{Cell, Effort, Refusal, Row, Rule};

struct Meter<'a>(&'a Effort);

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.0.spend(5_000 + 500 * clause.len());
    }

    fn stop(&self) -> bool {
        self.0.spend(50);
        self.0.check().is_err()
    }
}

pub struct Solver<'a> {
    effort: &'a Effort,
    /// For each parameter: the rules that name it, each with its number of terms.
    rules: Vec<Vec<(&'a Rule, usize)>>,
    /// For each parameter that a rule names: a literal for each value. Several may be true, and then any will do.
    literals: Vec<Vec<Lit>>,
    sat: batsat::Solver<Meter<'a>>,
}

impl<'a> Solver<'a> {
    pub fn new(sizes: &[usize], rules: &'a [Rule], effort: &'a Effort) -> Self {
        let sat = batsat::Solver::new(SolverOpts::default(), Meter(effort));
        let mut solver = Self { effort, rules: vec![vec![]; sizes.len()], literals: vec![], sat };
        for rule in rules {
            let mut named = rule.parameters();
            let terms = named.len();
            effort.spend(500 * terms);
            named.sort_unstable();
            named.dedup();
            named.into_iter().for_each(|parameter| solver.rules[parameter].push((rule, terms)));
        }
        for (parameter, &size) in sizes.iter().enumerate() {
            let count = if solver.rules[parameter].is_empty() { 0 } else { size };
            let values: Vec<Lit> = (0..count).map(|_| solver.literal()).collect();
            if count > 0 {
                solver.require(values.clone());
            }
            solver.literals.push(values);
        }
        for rule in rules {
            let holds = solver.encode(rule, true);
            solver.require(vec![holds]);
        }
        solver
    }

    fn literal(&mut self) -> Lit {
        Lit::new(self.sat.new_var_default(), true)
    }

    fn require(&mut self, mut clause: Vec<Lit>) {
        self.effort.spend(100);
        self.sat.add_clause_reuse(&mut clause);
    }

    /// A literal that is true only if the rule comes out as wanted.
    fn encode(&mut self, rule: &Rule, wanted: bool) -> Lit {
        let (mut parts, needs_all): (Vec<Lit>, bool) = match rule {
            Rule::Not(rule) => return self.encode(rule, !wanted),
            Rule::Among(parameter, passes) => {
                self.effort.spend(passes.len());
                let values = self.literals[*parameter].iter().zip(passes);
                (values.filter(|(_, passes)| **passes != wanted).map(|(&value, _)| !value).collect(), true)
            }
            Rule::All(rules) => (rules.iter().map(|rule| self.encode(rule, wanted)).collect(), wanted),
            Rule::Any(rules) => (rules.iter().map(|rule| self.encode(rule, wanted)).collect(), !wanted),
        };
        if let [only] = parts[..] {
            return only;
        }
        let whole = self.literal();
        if needs_all {
            parts.into_iter().for_each(|part| self.require(vec![!whole, part]));
        } else {
            parts.push(!whole);
            self.require(parts);
        }
        whole
    }

    fn literal_of(&self, (parameter, value): Cell) -> Option<Lit> {
        self.literals[parameter].get(value).copied()
    }

    /// Whether some legal row has these cells.
    pub fn allows(&mut self, cells: &[Cell]) -> Result<bool, Refusal> {
        let assumed: Vec<Lit> = cells.iter().filter_map(|&cell| self.literal_of(cell)).collect();
        let before = self.sat.num_propagations();
        let answer = self.sat.solve_limited(&assumed);
        self.effort.spend(200 + 4 * cells.len() + 40 * (self.sat.num_propagations() - before) as usize);
        self.effort.check().map(|()| answer == lbool::TRUE)
    }

    /// Whether a row satisfies the rules that name a parameter.
    pub(super) fn accepts(&self, row: &[usize], parameter: usize) -> bool {
        self.rules[parameter].iter().all(|(rule, terms)| {
            self.effort.spend(3 * terms);
            rule.holds(row)
        })
    }

    /// A legal row that has the cells and is otherwise much like `row`, if there is any.
    pub(super) fn mend(&mut self, mut row: Row, cells: &[Cell]) -> Result<Option<Row>, Refusal> {
        cells.iter().for_each(|&(parameter, value)| row[parameter] = value);
        self.effort.spend(row.len());
        if (0..row.len()).all(|parameter| self.accepts(&row, parameter)) {
            return Ok(Some(row));
        }
        let mut wishes: Vec<Cell> =
            row.iter().copied().enumerate().filter(|cell| !cells.contains(cell)).collect();
        while !self.allows(&[cells, &wishes].concat())? {
            let count = wishes.len();
            self.effort.spend(4 * count);
            let is_blamed = |value: Lit| self.sat.unsat_core_contains_var(value.var());
            wishes.retain(|&cell| !self.literal_of(cell).is_some_and(is_blamed));
            if wishes.len() == count {
                return Ok(None);
            }
        }
        for (value, literals) in row.iter_mut().zip(&self.literals) {
            let mut from_own = (*value..literals.len()).chain(0..literals.len());
            *value =
                from_own.find(|&other| self.sat.value_lit(literals[other]) == lbool::TRUE).unwrap_or(*value);
        }
        Ok(Some(row))
    }
}
