//! The formats of .NET's test runners, which name tests alike.

pub mod nunit;
pub mod trx;
pub mod xunit;

use super::draft::Draft;
use super::{Names, parameters, tidy};

/// Takes the class off the front of a test's name, and the arguments off both.
fn place(test: &mut Draft, class: &str) {
    let own = test.name.strip_prefix(class).and_then(|name| name.strip_prefix('.'));
    let (class, name) =
        if class.is_empty() { parameters::qualified(&test.name) } else { (class, own.unwrap_or(&test.name)) };
    let ((class, of_class), (name, of_test)) = (parameters::called(class), parameters::called(name));
    let separator = if of_class.is_empty() || of_test.is_empty() { "" } else { "; " };
    let parameters = tidy::printable(&[of_class, separator, of_test].concat()).into_owned();
    (test.group, test.name, test.parameters) = (tidy::name(class), name.to_owned(), Some(parameters));
}

/// `Test` is Xray's name for a test's case.
fn property(names: &mut Names, name: &str, value: &str) {
    let name = name.trim().to_ascii_lowercase();
    names.property(if name == "test" { "test_key" } else { &name }, value);
}
