use super::{Kind, Spec};
use crate::aids::Technique;
use crate::documents::{Derived, Section};
use crate::items::fields::{Widget::*, content};

content! { Design {
    /// The techniques chosen, why these cases, and what they share.
    text: String = ("Approach refinements", Prose),
    /// The plan that this design refines.
    plan: Option<String> = ("Plan", Item(Kind::Plan)),
    /// The requirements that it handles.
    requirements: Vec<String> = ("Requirements", Items(Kind::Requirement)),
    /// The cases that it led to.
    cases: Vec<String> = ("Cases", Items(Kind::Case)),
    /// How its model is read.
    technique: Option<Technique> = ("Technique", Technique::WIDGET),
    /// What its cases are generated from.
    model: String = ("Model", Code),
    /// The items and features handled here.
    features_to_test: String = ("Features to be tested", Prose),
    /// Remarks on its cases and procedures.
    test_identification: String = ("Test identification", Prose),
    /// What makes each feature pass.
    pass_fail_criteria: String = ("Feature pass/fail criteria", Prose),
}}

pub static SPEC: Spec = Spec {
    collection: "designs",
    prefix: "TD",
    document: "Test design specification",
    purpose: "A design says how a feature is tested, and why its cases are enough.",
    newest_first: false,
    shape: Design::SHAPE,
    sections: &[
        Section::identifier("Test design specification identifier"),
        Section::new("Features to be tested", "features_to_test", &[Derived::Field("requirements")]),
        Section::new("Approach refinements", "text", &[Derived::Model]),
        Section::new(
            "Test identification",
            "test_identification",
            &[Derived::Field("cases"), Derived::Referrers(Kind::Procedure, "design")],
        ),
        Section::new("Feature pass/fail criteria", "pass_fail_criteria", &[]),
    ],
};
