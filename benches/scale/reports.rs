//! JUnit reports such as a large project's pipeline writes, the same for the same seed.

use std::fmt::Write;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

const SUBJECTS: [&str; 4] =
    ["refund_of_a_partial_capture", "charge_in_a_foreign_currency", "expired_card", "webhook_retry"];

pub struct Suite {
    pub tests: usize,
    /// If there are any, each test names one.
    pub requirements: usize,
}

impl Suite {
    /// One test in twenty fails, with a trace. With each build, ten more tests have been renamed.
    pub fn report(&self, seed: usize, build: usize) -> String {
        self.shard(seed, 0..self.tests, build)
    }

    pub fn shard(&self, seed: usize, tests: Range<usize>, build: usize) -> String {
        let mut xml = String::from(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites><testsuite name=\"pytest\">\n",
        );
        for test in tests {
            let random = xxh3_64_with_seed(&test.to_le_bytes(), seed as u64);
            let renamed = if test % 41 == 0 && test / 41 < 10 * build { "_renamed" } else { "" };
            let (module, subject, milliseconds) = (test / 50, SUBJECTS[test % 4], random >> 8 & 511);
            write!(xml, r#"<testcase classname="tests.module_{module}" name="test_{subject}_{test}{renamed}" time="0.{milliseconds:03}">"#).unwrap();
            if self.requirements > 0 {
                write!(
                    xml,
                    r#"<properties><property name="requirements" value="R-{}"/></properties>"#,
                    test * self.requirements / self.tests
                )
                .unwrap();
            }
            if random.is_multiple_of(20) {
                let frames: String = (0..6)
                    .map(|depth| {
                        format!(
                            "\n  File \"src/layer_{depth}.py\", line {}, in handle",
                            random >> depth & 255
                        )
                    })
                    .collect();
                write!(xml, r#"<failure message="expected 200, got {}">Traceback (most recent call last):{frames}</failure>"#, 400 + random % 130).unwrap();
            }
            xml.push_str("</testcase>\n");
        }
        xml + "</testsuite></testsuites>\n"
    }
}
