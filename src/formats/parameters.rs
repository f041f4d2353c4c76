//! Tells a test's parameters from its name, so that its rows are variants of one case.

use super::naming;

/// As in `test_pay[EUR]`, `add(int[])[1] 2, 3` or `testAdd with data set #2`.
pub fn bracketed(name: &str) -> (&str, &str) {
    let numbered = name.split_once(")[").and_then(|(call, rest)| {
        let number = rest.split_once(']')?.0;
        (number.parse::<u32>().is_ok() && !call.contains("[\"") && !rest.ends_with(']')
            || rest.len() == number.len() + 1)
            .then(|| (&name[..=call.len()], number))
    });
    let enclosed = name.strip_suffix(']');
    let ends_in_key =
        enclosed.and_then(|name| name.rsplit_once(" [")).is_some_and(|(_, word)| naming::is_key(word));
    let is_call =
        |(call, _): &(&str, &str)| call.split_once('(').is_some_and(|(method, _)| !method.contains('['));
    numbered
        .filter(is_call)
        .or_else(|| name.split_once(" with data set "))
        .or_else(|| enclosed.filter(|_| !ends_in_key)?.split_once('['))
        .filter(|(base, _)| !base.trim().is_empty())
        .map_or((name, ""), |(base, parameters)| (base.trim_end(), parameters))
}

/// As in `Add(1,2)` or `Add (1,2)`. xUnit.net cuts a long list short with `···`.
pub fn called(name: &str) -> (&str, &str) {
    let whole = name.strip_suffix(')').or(name.ends_with('·').then_some(name));
    whole
        .and_then(|name| name.split_once('('))
        .filter(|(base, _)| !base.trim().is_empty())
        .map_or((name, ""), |(base, parameters)| (base.trim_end(), parameters))
}

/// The class and the rest of `Shop.Cart("a.b").Add(1.5)`.
pub fn qualified(name: &str) -> (&str, &str) {
    let (mut depth, mut in_quotes, mut dot) = (0, false, None);
    for (at, byte) in name.bytes().enumerate() {
        match byte {
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            b'(' | b'<' | b'[' => depth += 1,
            b')' | b'>' | b']' => depth -= 1,
            b'.' if depth == 0 => dot = Some(at),
            b' ' if depth == 0 => break,
            _ => {}
        }
    }
    dot.map_or(("", name), |dot| (&name[..dot], &name[dot + 1..]))
}

/// Without what differs in each run: Java's `Cart@639aba11`, and addresses such as `0x7f3a5c0e1d90`.
pub fn stable(parameters: &str) -> String {
    let (mut kept, mut rest) = (String::new(), parameters);
    while let Some(at) = rest.find(['@', 'x']) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        let digits = after.bytes().take_while(u8::is_ascii_hexdigit).count();
        let ends = !after[digits..].starts_with(|next: char| next.is_alphanumeric() || next == '.');
        let varies = match rest.as_bytes()[at] {
            b'@' => (5..=8).contains(&digits),
            _ => digits >= 9 && (before.ends_with(" at 0") || before.ends_with("/0")),
        };
        kept.push_str(&rest[..=at]);
        rest = if varies && ends {
            kept.push('…');
            &after[digits..]
        } else {
            after
        };
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_told_from_names() {
        for (name, expected) in [
            ("add(int[], int)[1]", ("add(int[], int)", "1")),
            ("add(int)[2] 3, 4", ("add(int)", "2")),
            ("test_at[f(x)[0]]", ("test_at", "f(x)[0]")),
            ("adds [REQ-5]", ("adds [REQ-5]", "")),
            ("test_decode[UTF-8]", ("test_decode", "UTF-8")),
            ("add()", ("add()", "")),
        ] {
            assert_eq!(bracketed(name), expected);
        }
        assert_eq!(called("Add (1,\"(\")"), ("Add", "1,\"(\""));
        assert_eq!(qualified("Shop.Cart(\"a.)\").Add(1.5)"), ("Shop.Cart(\"a.)\")", "Add(1.5)"));
    }

    #[test]
    fn hashes_and_addresses_go_and_values_stay() {
        assert_eq!(
            stable("Cart@639aba11, <Cart at 0x7f3a5c0e1d90>, me@decade.org, 0xffffffffffff"),
            "Cart@…, <Cart at 0x…>, me@decade.org, 0xffffffffffff"
        );
    }
}
