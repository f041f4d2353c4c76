//! Takes each step both in the real project and in the model.

use std::collections::BTreeMap;

use proptest::sample::Index;

use super::model::{Case, Model, Outcome, Place, Plan, Requirement, Run, Waiver};
use super::steps::{CASES, ENVIRONMENTS, REQUIREMENTS, Reported, Step};
use crate::support::*;

pub struct Driver {
    pub api: Api,
    pub model: Model,
    /// The model's name for each case's key.
    pub names: BTreeMap<String, String>,
    uploads: Vec<(Place, Option<String>, Option<String>)>,
    runs_by_hand: Vec<String>,
    merged: bool,
}

fn pick<T: Clone>(index: Index, among: impl IntoIterator<Item = T>) -> Option<T> {
    let all: Vec<T> = among.into_iter().collect();
    (!all.is_empty()).then(|| index.get(&all).clone())
}

fn collection(key: &str) -> &'static str {
    match &key[..1] {
        "R" => "requirements",
        "C" | "A" => "cases",
        "P" => "plans",
        "L" => "runs",
        _ => "environments",
    }
}

fn path(key: &str) -> String {
    format!("/{}/{key}", collection(key))
}

pub fn query(place: &Place) -> String {
    let parts = [
        ("build", &place.build),
        ("environment", &place.environment),
        ("branch", &place.branch),
        ("plan", &place.plan),
    ];
    parts.map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or(""))).join("&")
}

impl Driver {
    /// A project in which each case verifies one requirement, and nothing has results in scope.
    pub fn new(api: Api) -> Self {
        let mut model = Model { main_branches: vec!["main".into()], silent_days: 14, ..Model::default() };
        let mut names = BTreeMap::new();
        let seeded = api.import("", &[test("A0", "passed", &[]), test("A1", "passed", &[])]);
        api.delete(&path(&text(&seeded["run"])));
        for requirement in REQUIREMENTS {
            api.add("requirements", requirement, json!({}));
            model.requirements.insert(requirement.into(), Requirement::default());
        }
        for (case, requirement) in CASES.into_iter().zip(REQUIREMENTS) {
            match case.strip_prefix('A') {
                Some(number) => drop(api.edit(
                    &format!("/cases/TC-{}", number.parse::<i32>().unwrap() + 1),
                    json!({"aliases": [case]}),
                )),
                None => api.add("cases", case, json!({})),
            }
            api.put(&format!("/cases/{case}/verifies/{requirement}"));
            names.insert(text(&api.get(&path(case))["key"]), case.to_owned());
            model.cases.insert(case.into(), Case::default());
            model.links.insert((case.into(), requirement.into()), Some(0));
        }
        for (plan, parent) in [("P0", None), ("P1", Some("P0")), ("P2", None)] {
            let environments = if plan == "P2" { ENVIRONMENTS.map(String::from).into() } else { vec![] };
            api.add("plans", plan, json!({"parent": parent, "environments": environments}));
            model.plans.insert(
                plan.into(),
                Plan { parent: parent.map(String::from), environments, ..Plan::default() },
            );
        }
        Self { api, model, names, uploads: vec![], runs_by_hand: vec![], merged: false }
    }

    fn is_active(&self, key: &str) -> Option<()> {
        (!self.model.archived.contains(key)).then_some(())
    }

    /// A step that cannot be taken as things stand does nothing.
    pub fn take(&mut self, step: Step) -> Option<()> {
        self.model.clock += 1;
        let (api, now) = (self.api.clone(), self.model.clock);
        match step {
            Step::Import { place, run, job, attempt, days_ago, tests } => {
                self.import((place, run, job), attempt, days_ago, &tests)?
            }
            Step::Rejoin { upload, attempt, days_ago, tests } => {
                self.import(pick(upload, self.uploads.clone())?, attempt, days_ago, &tests)?
            }
            Step::StartRun { place, mut cases } => {
                place.plan.as_ref().map_or(Some(()), |plan| self.is_active(plan))?;
                cases.retain(|case| self.is_active(case).is_some());
                let run = json!({"title": "By hand", "cases": cases, "build": place.build, "environment": place.environment, "branch": place.branch, "plan": place.plan});
                let key = text(&api.post("/runs", run)["key"]);
                self.model.runs.insert(
                    key.clone(),
                    Run { place, joined: cases.into_iter().map(|case| (case.into(), now)).collect() },
                );
                self.runs_by_hand.push(key);
            }
            Step::Record { run, case, variant, outcome } => {
                self.record(pick(run, self.runs_by_hand.clone())?, case, variant, outcome)?
            }
            Step::TakeRevision { run, case } => {
                let run = pick(run, self.runs_by_hand.clone())?;
                self.is_active(&run).and(self.is_active(&case))?;
                *self.model.runs.get_mut(&run)?.joined.get_mut(&case)? = now;
                api.put(&format!("/runs/{run}/cases/{case}"));
            }
            Step::Withdraw(index) => {
                let result =
                    pick(index, 0..self.model.results.len()).map(|index| &mut self.model.results[index])?;
                api.delete(&format!("/results/{}", result.id));
                result.withdrawn = true;
            }
            Step::WithdrawUpload(index) => {
                let upload = pick(index, self.model.results.iter().filter_map(|result| result.upload))?;
                api.delete(&format!("/imports/{upload}"));
                self.model
                    .results
                    .iter_mut()
                    .filter(|result| result.upload == Some(upload))
                    .for_each(|result| result.withdrawn = true);
            }
            Step::ArchiveRun(index) => {
                self.take(Step::Archive(pick(index, self.model.runs.keys().cloned())?))?
            }
            Step::Archive(key) if self.model.archived.remove(&key) => {
                drop(api.post(&(path(&key) + "/restore"), Value::Null))
            }
            Step::Archive(key) => {
                api.delete(&path(&key));
                self.model.archived.insert(key);
            }
            Step::Revise { key, editorial } => {
                self.is_active(&key)?;
                api.edit(&path(&key), json!({"text": format!("Step {now}"), "editorial": editorial}));
                let revised = self.model.cases.get_mut(&key).map(|case| &mut case.revised).or(self
                    .model
                    .requirements
                    .get_mut(&key)
                    .map(|found| &mut found.revised));
                *revised.filter(|_| !editorial)? = now;
            }
            Step::Tag(key) => {
                self.is_active(&key)?;
                api.edit(&path(&key), json!({"tags": ["Mobile"]}));
                self.model.cases.get_mut(&key)?.tagged = true;
            }
            Step::Move { key, parent, heading } => {
                self.is_active(&key)
                    .and(parent.as_ref().map_or(Some(()), |parent| self.is_active(parent)))?;
                parent
                    .as_ref()
                    .is_none_or(|parent| {
                        *parent != key && self.model.ancestors(parent).all(|above| *above != key)
                    })
                    .then_some(())?;
                let is_linked = self.model.links.iter().any(|((case, to), since)| {
                    *to == key && since.is_some() && self.is_active(case).is_some()
                });
                let heading = heading && !is_linked;
                api.edit(&path(&key), json!({"parent": parent, "heading": heading}));
                let moved = self.model.requirements.get_mut(&key)?;
                (moved.parent, moved.heading) = (parent, heading);
            }
            Step::Link { case, requirement } => {
                self.is_active(&case)
                    .and(self.is_active(&requirement))
                    .filter(|()| !self.model.requirements[&requirement].heading)?;
                api.put(&format!("/cases/{case}/verifies/{requirement}"));
                self.model.links.insert((case, requirement), Some(now));
            }
            Step::Unlink(index) => {
                let (case, requirement) = pick(
                    index,
                    self.model
                        .links
                        .iter()
                        .filter(|(_, since)| since.is_some())
                        .map(|(pair, _)| pair.clone()),
                )?;
                api.delete(&format!("/cases/{case}/verifies/{requirement}"));
                self.model.links.insert((case, requirement), None);
            }
            Step::Plan { key, mut requirements, environments, excluded, limited, branch, no_carry_over } => {
                self.is_active(&key)?;
                requirements.retain(|requirement| self.is_active(requirement).is_some());
                let excluded = excluded
                    .filter(|key| self.is_active(key).is_some() && !requirements.contains(&key.as_str()));
                let exclusions = Vec::from_iter(excluded.as_ref().map(|key| json!({"requirement": key})));
                let tags = Vec::from_iter(
                    limited.as_ref().map(|name| json!({"environment": name, "tag": "mobile"})),
                );
                api.edit(&path(&key), json!({"requirements": requirements, "environments": environments, "exclusions": exclusions, "environment_tags": tags, "branch": branch, "no_carry_over": no_carry_over}));
                let [requirements, environments] =
                    [requirements, environments].map(|names| names.into_iter().map(String::from).collect());
                let plan = self.model.plans.get_mut(&key)?;
                *plan = Plan {
                    parent: plan.parent.clone(),
                    requirements,
                    environments,
                    excluded,
                    limited,
                    branch,
                    no_carry_over,
                };
            }
            Step::Waive { case, environment, variant_of, until_next_result } => {
                let variants = self
                    .model
                    .results
                    .iter()
                    .filter(|result| result.case == case)
                    .map(|result| result.variant.clone());
                let variant = variant_of.and_then(|index| pick(index, variants));
                let subject = json!({"case": case, "environment": environment, "variant": variant});
                let id = api.post(
                    "/waivers",
                    json!({"subjects": [subject], "reason": "Known", "until_next_result": until_next_result}),
                )["ids"][0]
                    .as_i64()?;
                self.model.waivers.push(Waiver { id, case, environment, variant, until_next_result });
            }
            Step::EndWaiver(index) => {
                let waiver = self.model.waivers.remove(pick(index, 0..self.model.waivers.len())?);
                api.delete(&format!("/waivers/{}", waiver.id));
            }
            Step::Settings { release_is_main, silent_days } => {
                self.model.main_branches = ["main"]
                    .into_iter()
                    .chain(release_is_main.then_some("release"))
                    .map(String::from)
                    .collect();
                self.model.silent_days = silent_days;
                api.call(
                    "PATCH",
                    "/settings",
                    json!({"main_branches": self.model.main_branches, "silent_days_imported": silent_days}),
                )
                .ok();
            }
            Step::Merge => self.merge()?,
        }
        Some(())
    }

    fn counts_as_main(&self, place: &Place) -> bool {
        let plans = self.model.plans.iter().filter(|(key, _)| self.is_active(key).is_some());
        place.branch.as_ref().is_none_or(|branch| self.model.main_branches.contains(branch))
            || plans.into_iter().any(|(_, plan)| plan.branch == place.branch)
    }

    fn add_result(&mut self, result: Outcome) {
        let place = self.model.runs[&result.run].place.clone();
        if self.counts_as_main(&place) {
            self.model.waivers.retain(|waiver| {
                !(waiver.until_next_result
                    && waiver.covers(&result.case, &place.environment, Some(&result.variant)))
            });
        }
        self.model.results.push(result);
    }

    fn order(&self, row: &Value) -> (i64, usize) {
        (
            chrono::DateTime::parse_from_rfc3339(&text(&row["executed_at"])).unwrap().timestamp_micros(),
            self.model.clock,
        )
    }

    fn import(
        &mut self,
        to: (Place, Option<String>, Option<String>),
        attempt: usize,
        age: Option<i64>,
        tests: &[Reported],
    ) -> Option<()> {
        let (place, name, job) = to.clone();
        place.plan.as_ref().map_or(Some(()), |plan| self.is_active(plan))?;
        let element = |reported: &Reported| {
            let name = if reported.variant.is_empty() {
                reported.case.clone()
            } else {
                format!("{}[{}]", reported.case, reported.variant)
            };
            let key = if reported.case.starts_with('C') { &reported.case } else { "" };
            test(
                &name,
                reported.outcome,
                &[("test_key", key), ("requirements", reported.requirement.as_deref().unwrap_or(""))],
            )
        };
        let elements: Vec<String> =
            tests.iter().map(element).chain([format!("<!-- {} -->", self.model.clock)]).collect();
        let [name_given, job_given, time] =
            [name, job.clone(), age.map(days_ago)].map(Option::unwrap_or_default);
        let reply = self.api.import(
            &format!(
                "{}&run={name_given}&job={job_given}&attempt={attempt}&executed_at={time}",
                query(&place)
            ),
            &elements,
        );
        let (run, upload) = (text(&reply["run"]), reply["upload"].as_i64());
        self.model.runs.entry(run.clone()).or_insert(Run { place: place.clone(), ..Run::default() });
        self.uploads.push(to);
        let mut rows = self.api.items(&format!("/runs/{run}/results"));
        rows.retain(|row| text(&row["id"]).starts_with(&format!("{}.", reply["upload"])));
        assert_eq!(rows.len(), tests.len());
        for reported in tests {
            let case =
                if self.merged && reported.case == "A0" { "A1".to_owned() } else { reported.case.clone() };
            let variant = match (case.starts_with('C'), reported.variant) {
                (true, "") => format!("shop.{case}"),
                (true, variant) => format!("shop.{case}[{variant}]"),
                (false, variant) => variant.to_owned(),
            };
            let is_it = |row: &Value| {
                self.names[&text(&row["case"])] == case
                    && row["variant"].as_str().unwrap_or("") == variant
                    && row["outcome"] == reported.outcome
            };
            let row = rows.remove(rows.iter().position(is_it).expect("each reported test is stored"));
            let can_link = |key: &&String| {
                self.counts_as_main(&place)
                    && self.is_active(key).and(self.is_active(&case)).is_some()
                    && !self.model.requirements[*key].heading
            };
            if let Some(requirement) = reported.requirement.as_ref().filter(can_link) {
                self.model.links.entry((case.clone(), requirement.clone())).or_insert(Some(self.model.clock));
            }
            let (id, order, as_of) = (text(&row["id"]), self.order(&row), self.model.clock);
            self.add_result(Outcome {
                id,
                upload,
                run: run.clone(),
                case,
                variant,
                job: job.clone(),
                attempt,
                outcome: reported.outcome,
                order,
                as_of,
                withdrawn: false,
                merged_from: None,
            });
        }
        Some(())
    }

    fn record(&mut self, run: String, case: String, variant: &str, outcome: &'static str) -> Option<()> {
        self.is_active(&run).and(self.is_active(&case))?;
        let row = self.api.post(
            &format!("/runs/{run}/results"),
            json!({"case": case, "outcome": outcome, "variant": variant}),
        );
        let attempt = 1 + self
            .model
            .results
            .iter()
            .filter(|other| {
                (&other.run, &other.case, other.variant.as_str()) == (&run, &case, variant)
                    && !other.withdrawn
            })
            .map(|other| other.attempt)
            .max()
            .unwrap_or(0);
        assert_eq!(row["attempt"], attempt);
        let as_of = *self.model.runs.get_mut(&run)?.joined.entry(case.clone()).or_insert(self.model.clock);
        let (id, order, variant) = (text(&row["id"]), self.order(&row), variant.to_owned());
        self.add_result(Outcome {
            id,
            upload: None,
            run,
            case,
            variant,
            job: None,
            attempt,
            outcome,
            order,
            as_of,
            withdrawn: false,
            merged_from: None,
        });
        Some(())
    }

    /// Merges A0 into A1, once.
    fn merge(&mut self) -> Option<()> {
        self.is_active("A0").and(self.is_active("A1")).filter(|()| !self.merged)?;
        let holding = self
            .model
            .links
            .iter()
            .filter_map(|((case, to), since)| Some((to.clone(), (*since)?)).filter(|_| case == "A0"));
        let moving: Vec<_> = holding
            .filter(|(to, _)| {
                self.is_active(to).is_some() && !self.model.links.contains_key(&("A1".into(), to.clone()))
            })
            .collect();
        let reply = self.api.call("POST", "/cases/A0/merge", json!({"into": "A1"}));
        if self.model.results.iter().any(|result| result.case == "A0" && result.upload.is_none()) {
            reply.refused(409, "by hand");
            return None;
        }
        if moving.iter().any(|(to, since)| self.model.requirements[to].revised > *since) {
            reply.refused(409, "suspect");
            return None;
        }
        reply.ok();
        self.merged = true;
        self.model
            .links
            .extend(moving.into_iter().map(|(to, _)| (("A1".into(), to), Some(self.model.clock))));
        for result in self.model.results.iter_mut().filter(|result| result.case == "A0") {
            (result.case, result.merged_from) = ("A1".into(), Some("A0"));
        }
        self.model.archived.insert("A0".into());
        Some(())
    }
}
