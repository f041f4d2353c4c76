use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn case<'a>(worked: &'a Worked, identity: &str) -> &'a Generated {
    worked.cases.iter().find(|case| case.identity == identity).unwrap()
}

#[test]
fn the_example_gives_steps_from_its_labels() {
    let worked = work(EXAMPLE).unwrap();
    assert_eq!(
        worked.figures,
        json!({"complexity": 4, "path_count": null, "loops": 1, "definition_use_pairs": 7})
    );
    let member = case(&worked, "path|member|yes");
    assert_eq!(member.steps[1].0, "Go to the checkout\nIs the customer a member? yes");
    assert_eq!(member.steps[1].1, "The total falls by 10%\nThe payment form shows the total");
    let beyond = &case(&worked, "loop|basket|beyond").steps;
    assert_eq!(beyond.iter().filter(|step| step.0 == "Add an item").count(), 6);
    assert_eq!(beyond.last().unwrap().1, "The item is refused, as the basket is full");
    assert!(worked.remarks.iter().all(|remark| !remark.warns));
}

#[test]
fn a_file_of_several_functions_is_refused_as_such() {
    let main = "subgraph \"cluster_main\" { a -> b; subgraph cluster_0_1 { b -> c } }";
    let other = "subgraph \"cluster_sum\" { d -> e }";
    let refusal = work(&format!("digraph {{ {main} {other} }}")).unwrap_err().to_string();
    assert!(refusal.contains("2 functions") && refusal.contains("“cluster_main” and “cluster_sum”"));
    assert!(work(&format!("digraph {{ {main} }}")).is_ok());
    assert!(work(&format!("digraph {{ {main} {other} c -> d }}")).is_ok());
}

#[test]
fn a_new_branch_leaves_the_other_cases_as_they_were() {
    let before = work(EXAMPLE).unwrap();
    let after = work(&EXAMPLE.replace('}', "pay -> \"It is cancelled\" [label=Cancel] }")).unwrap();
    assert_eq!(after.cases.len(), before.cases.len() + 1);
    for old in &before.cases {
        let new = case(&after, &old.identity);
        assert_eq!((&old.title, &old.steps), (&new.title, &new.steps));
    }
}

#[test]
fn a_loop_that_is_tested_at_its_end_always_makes_a_pass() {
    let model = "a [label=Sent, max=3, beyond=Locked] b [label=\"Again?\"] c [label=Done]
        a -> b; b -> a [label=yes]; b -> c [label=no]";
    let worked = work(model).unwrap();
    assert!(worked.goals.iter().all(|goal| !goal.ends_with("no pass")));
    let results = Vec::from_iter(case(&worked, "loop|a|beyond").steps.iter().map(|step| &step.1));
    assert_eq!(results, ["Sent", "Sent", "Locked"]);
}

#[test]
fn what_is_unsaid_or_too_long_is_an_obstacle() {
    for (model, start) in [
        ("1 -> 2", "Line 1: Say what happens at “1”"),
        (&EXAMPLE.replace("[label=\"yes\"]", ""), "Line 27: Say when “member” leads to “cut”"),
        ("a [label=A] b [label=\"\"] a -> b [label=go]", "Line 1: Say how the flow ends"),
        (&EXAMPLE.replace("max=5", "max=1000"), "A case would be too long"),
    ] {
        let worked = work(model).unwrap();
        assert!(worked.obstacle.as_ref().unwrap().starts_with(start), "{:?}", worked.obstacle);
        assert!(worked.cases.is_empty() && !worked.tables.is_empty());
    }
}

#[test]
fn doubtful_flows_are_flagged() {
    for (model, start) in [
        ("a -> {b c d e f g h i j k l}", "The complexity is over 10"),
        ("a -> {b c} b -> c -> b -> d", "A loop can be entered"),
        ("a -> b -> c a -> c b [def=x] c [use=X]", "Can be read before it is set: “x” at “c”"),
        ("a -> b b [def=x]", "Set, but never read"),
    ] {
        assert!(
            work(model).unwrap().remarks.iter().any(|remark| remark.warns && remark.text.starts_with(start))
        );
    }
}

#[test]
fn faults_name_their_line() {
    for (model, start) in [
        ("a -> b\nc -> b", "Line 2: “c” cannot be reached"),
        ("a -> b\na -> c -> c", "Line 2: “c” never leads to an end"),
        ("a -> b -> a", "The flow never ends"),
        ("a -> b\nentry=z", "Line 2: The entry"),
        ("a -> b\nb [max=2]", "Line 2: No loop starts"),
        ("a -> a -> b\na [max=0]", "Line 2: max must be"),
    ] {
        let refusal = work(model).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("model: {start}")), "{refusal}");
    }
}

/// Whether a walk of at least one edge joins two nodes, with only `open` nodes in between.
fn joins(edges: &[(usize, usize)], from: usize, to: usize, open: impl Fn(usize) -> bool) -> bool {
    let mut reached = BTreeSet::new();
    for edge in edges.iter().cycle().take(7 * edges.len()) {
        reached.extend((edge.0 == from || reached.contains(&edge.0) && open(edge.0)).then_some(edge.1));
    }
    reached.contains(&to)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    /// Each walk is read back from the steps that a tester would get.
    #[test]
    fn the_steps_cover_what_they_claim(
        edges in prop::collection::vec((0..6usize, 1..7usize), 0..6)
            .prop_flat_map(|more| Just([more, (0..6).map(|node| (node, node + 1)).collect()].concat()).prop_shuffle()),
        sets in any::<[bool; 7]>(),
        reads in any::<[bool; 7]>(),
    ) {
        let dominates = |head, node| head == node || node != 0 && !joins(&edges, 0, node, |other| other != head);
        let holds = |head, node| edges.iter().any(|&(from, to)| {
            to == head && dominates(head, from)
                && (node == head || node == from || from != head && joins(&edges, node, from, |other| other != head))
        });
        let (mut model, mut wanted) = (String::new(), BTreeSet::new());
        let pair = |from, to| format!("Value of x: set at “{from}”, read at “{to}”");
        let passes = |head, count: usize| {
            let words = ["no pass", "1 pass", "2 passes", "3 passes, one below the most", "4 passes, the most"];
            format!("Loop at “{head}”: {}", words.get(count).unwrap_or(&""))
        };
        let bodies = Vec::from_iter((0..7).map(|head| Vec::from_iter((0..7).map(|node| holds(head, node)))));
        for node in 0..7 {
            let settings = [(sets[node], "def=x"), (reads[node], "use=x"), (bodies[node][node], "max=4")];
            let settings = Vec::from_iter(settings.iter().filter(|own| own.0).map(|own| own.1)).join(" ");
            model += &format!("{node} [label={node} {settings}]\n");
            let clear = |&to: &usize| sets[node] && reads[to] && joins(&edges, node, to, |other| !sets[other]);
            wanted.extend((0..7).filter(clear).map(|to| pair(node, to)));
            let skips = edges.iter().any(|edge| edge.0 == node && !bodies[node][edge.1]);
            wanted.extend((usize::from(!skips)..5).filter(|_| bodies[node][node]).map(|count| passes(node, count)));
        }
        model.extend(edges.iter().enumerate().map(|(edge, (from, to))| format!("{from} -> {to} [label={edge}]\n")));

        let worked = work(&model).unwrap();
        let paths = edges.len() - 5;
        prop_assert_eq!(&BTreeSet::from_iter(worked.goals[paths..].iter().cloned()), &wanted);
        let (mut covered, mut taken) = (BTreeSet::<usize>::new(), BTreeSet::new());
        for case in &worked.cases {
            let (mut nodes, mut done) = (vec![0], BTreeSet::new());
            for (action, expected) in &case.steps {
                let edge: usize = action.parse().unwrap();
                prop_assert_eq!(edges[edge], (nodes[nodes.len() - 1], expected.parse().unwrap()));
                nodes.push(edges[edge].1);
                taken.insert(edge);
            }
            prop_assert_eq!(nodes.last(), Some(&6));
            for (at, &node) in nodes.iter().enumerate().filter(|own| reads[*own.1]) {
                done.extend(nodes[..at].iter().rfind(|&&from| sets[from]).map(|&from| pair(from, node)));
            }
            for (head, body) in bodies.iter().enumerate() {
                for stay in nodes.split(|&node| !body[node]).filter(|stay| !stay.is_empty()) {
                    done.insert(passes(head, stay[..stay.len() - 1].iter().filter(|&&node| node == head).count()));
                }
            }
            let claimed = case.covers[0].iter().filter(|&&goal| goal >= paths).map(|&goal| &worked.goals[goal]);
            prop_assert_eq!(BTreeSet::from_iter(claimed), done.intersection(&wanted).collect());
            covered.extend(&case.covers[0]);
        }
        prop_assert_eq!((covered.len(), taken.len()), (worked.goals.len(), edges.len()));
        prop_assert_eq!(BTreeSet::from_iter(worked.cases.iter().map(|case| &case.identity)).len(), worked.cases.len());
    }
}
