use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn arrows(model: &str) -> Vec<String> {
    let Diagram { nodes, edges, .. } = read(model).unwrap().diagram(vec![]);
    edges.iter().map(|(from, to, label)| format!("{}>{}:{label}", nodes[*from], nodes[*to])).collect()
}

#[test]
fn groups_chains_and_defaults_are_read() {
    let model = "\u{feff}/* c */ Strict DiGraph \"g\" {\r\n node [label=\"\\N\"] # c\r\n a->{b c}->d // c
        subgraph s { edge [LABEL=\"x\" + \"y\"]; A -> e } a -> b [label=<<b>1</b> &lt; 2>] e -> f.rs }";
    assert_eq!(arrows(model), ["a>b:1 < 2", "a>c:", "b>d:", "c>d:", "a>e:xy", "e>f.rs:"]);
    assert_eq!(arrows(r#""Run" -> "run" [label="say \"go\"\nnow"]"#), ["Run>run:say \"go\" now"]);
}

#[test]
fn the_habits_of_tools_are_understood() {
    let record = r#"n [shape=record, label="{if a \< b\l|{<s0>T|<s1>F}}"] n:s0 -> x n:s1:s -> y:n"#;
    assert_eq!(arrows(record), ["if a < b>x:T", "if a < b>y:F"]);
    assert_eq!(arrows("a -> b [dir=back] a -> c [style=\"invis\"]"), ["b>a:"]);
}

#[test]
fn faults_name_their_line() {
    let names = |letter| String::from_iter((0..200).map(|number| format!("{letter}{number} ")));
    for (model, start) in [
        ("digraph {\na -> b", "Line 1: This { has no end"),
        ("a -> b\nb ->\n}", "Line 2: Write a name before “}”"),
        ("a\nb [label=\"x]", "Line 2: The text that starts here"),
        ("\na [label=two words]", "Line 2: “words” needs ="),
        ("a -> b?", "Line 1: Text with “?”"),
        ("graph { a -- b }", "Line 1: The arrows need a direction"),
        ("digraph { a -> b }\ndigraph {}", "Line 2: This is past the end"),
        ("", "There is no arrow"),
        (&"{".repeat(9_000), "Line 1: Braces"),
        (&format!("{{{}}} -> {{{}}}", names('a'), names('b')), "Line 1: A graph can have at most"),
        (&format!("node [x={}] {}", "x".repeat(50_000), names('a')), "Line 1: The graph is too large"),
    ] {
        let refusal = read(model).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("model: {start}")), "{refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_panics(parts in prop::collection::vec(prop::sample::select(
        vec!["a", "é", " ", "->", "-", "{", "}", "[", "]", "label=", "\"", "\\", "<", ">", "/*", "*/", ":", ",", "+", "\n"]
    ), 0..14)) {
        let _ = read(&format!("a -> b {}", parts.concat()));
    }
}
