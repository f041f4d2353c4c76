//! A generated report in each format that is one file. One test in twenty fails, with a trace.

const PER_SUITE: usize = 50;

struct Test {
    number: usize,
    class: String,
    name: String,
    has_failed: bool,
    message: String,
    trace: String,
}

impl Test {
    fn new(number: usize) -> Self {
        let class = format!("com.example.shop.CheckoutTest{}", number / PER_SUITE);
        let frame = |depth| format!("  at {class}.step{depth}(CheckoutTest.java:{})\n", 40 + depth);
        let has_failed = number % 20 == 7;
        Self {
            number,
            name: format!("pays_with_saved_card_{number}"),
            has_failed,
            message: format!("expected a total of {number} but found {}", number + 1),
            trace: if has_failed { (0..20).map(frame).collect() } else { String::new() },
            class,
        }
    }

    fn either<'a>(&self, passed: &'a str, failed: &'a str) -> &'a str {
        if self.has_failed { failed } else { passed }
    }

    /// The template with this test's values. What is between `«` and `»` is only for a failure.
    fn fill(&self, template: &str, [passed, failed]: [&str; 2]) -> String {
        let parts = template.split(['«', '»']).enumerate();
        let text: String =
            parts.filter(|(at, _)| at % 2 == 0 || self.has_failed).map(|(_, part)| part).collect();
        let value = |name: &str| match name {
            "n" => self.number.to_string(),
            "line" => (self.number % PER_SUITE + 1).to_string(),
            "class" => self.class.clone(),
            "name" => self.name.clone(),
            "status" => self.either(passed, failed).into(),
            "message" => self.message.clone(),
            "trace" => self.trace.clone(),
            "json_trace" => self.trace.replace('\n', "\\n"),
            "yaml_trace" => self.trace.replace("  at", "        at"),
            other => unreachable!("no value is named {other}"),
        };
        text.split('$')
            .enumerate()
            .map(|(at, part)| if at % 2 == 0 { part.into() } else { value(part) })
            .collect()
    }
}

/// Each of `file` and `suite` is a start and an end.
struct Layout {
    file: [&'static str; 2],
    suite: [&'static str; 2],
    test: &'static str,
    separator: &'static str,
    statuses: [&'static str; 2],
}

impl Layout {
    fn write(&self, tests: &[Test]) -> String {
        let suite = |tests: &[Test]| {
            let [start, end] = self.suite.map(|part| tests[tests.len() - 1].fill(part, self.statuses));
            let tests: Vec<String> = tests.iter().map(|test| test.fill(self.test, self.statuses)).collect();
            start + &tests.join(self.separator) + &end
        };
        let suites: Vec<String> = tests.chunks(PER_SUITE).map(suite).collect();
        let end = self.file[1].replace("$suites$", &suites.len().to_string());
        [self.file[0], &suites.join(self.separator), &end].concat()
    }
}

/// Each format's name, and a report of that many tests, lines or mutants.
pub fn samples(tests: usize) -> Vec<(&'static str, Vec<u8>)> {
    let tests: Vec<Test> = (0..tests).map(Test::new).collect();
    let report = |(format, layout): &(&'static str, Layout)| {
        let definitions = if *format == "trx" { TRX_DEFINITIONS.write(&tests) } else { String::new() };
        (*format, (layout.write(&tests) + &definitions).into_bytes())
    };
    LAYOUTS.iter().map(report).collect()
}

const PLAIN: Layout =
    Layout { file: ["", ""], suite: ["", ""], test: "", separator: "", statuses: ["passed", "failed"] };

const TRX_DEFINITIONS: Layout = Layout {
    file: ["<TestDefinitions>\n", "</TestDefinitions><ResultSummary outcome=\"Completed\"/></TestRun>\n"],
    test: r#"<UnitTest name="$name$" storage="shop.tests.dll" id="a500e09e-b66a-a804-eaae-$n$">
  <Execution id="e0f60156-4a28-4d04-8336-$n$"/>
  <TestMethod codeBase="Shop.Tests.dll" adapterTypeName="executor://mstestadapter/v2" className="$class$" name="$name$"/>
</UnitTest>
"#,
    ..PLAIN
};

const LAYOUTS: [(&str, Layout); 18] = [
    (
        "junit",
        Layout {
            file: ["<testsuites>\n", "</testsuites>\n"],
            suite: ["<testsuite name=\"$class$\" timestamp=\"2026-05-01T10:00:00\">\n", "</testsuite>\n"],
            test: r#"  <testcase name="$name$" classname="$class$" time="0.012">«<failure message="$message$">$trace$</failure>»</testcase>
"#,
            ..PLAIN
        },
    ),
    (
        "nunit",
        Layout {
            file: ["<test-run id=\"0\">\n", "</test-run>\n"],
            suite: ["<test-suite type=\"TestFixture\" fullname=\"$class$\">\n", "</test-suite>\n"],
            test: r#"  <test-case id="0-$n$" name="$name$" fullname="$class$.$name$" methodname="$name$" classname="$class$" runstate="Runnable" seed="1260606965" result="$status$" start-time="2026-05-01 10:00:00Z" end-time="2026-05-01 10:00:00Z" duration="0.012" asserts="1">«<failure><message><![CDATA[$message$]]></message><stack-trace><![CDATA[$trace$]]></stack-trace></failure>»</test-case>
"#,
            statuses: ["Passed", "Failed"],
            ..PLAIN
        },
    ),
    (
        "xunit",
        Layout {
            file: ["<assemblies><assembly name=\"Shop.Tests.dll\">\n", "</assembly></assemblies>\n"],
            suite: ["<collection name=\"Test collection for $class$\">\n", "</collection>\n"],
            test: r#"  <test name="$class$.$name$" type="$class$" method="$name$" time="0.0120000" result="$status$">«<failure><message>$message$</message><stack-trace>$trace$</stack-trace></failure>»</test>
"#,
            statuses: ["Pass", "Fail"],
            ..PLAIN
        },
    ),
    (
        "trx",
        Layout {
            file: ["<TestRun><Results>\n", "</Results>\n"],
            test: r#"<UnitTestResult executionId="e0f60156-4a28-4d04-8336-$n$" testId="a500e09e-b66a-a804-eaae-$n$" testName="$name$" computerName="agent" duration="00:00:00.0120000" startTime="2026-05-01T10:00:00.0000000+00:00" endTime="2026-05-01T10:00:00.0120000+00:00" outcome="$status$" relativeResultsDirectory="e0f60156-4a28-4d04-8336-$n$">«<Output><ErrorInfo><Message>$message$</Message><StackTrace>$trace$</StackTrace></ErrorInfo></Output>»</UnitTestResult>
"#,
            statuses: ["Passed", "Failed"],
            ..PLAIN
        },
    ),
    (
        "testng",
        Layout {
            file: [
                "<testng-results><suite name=\"Shop\"><test name=\"Shop\">\n",
                "</test></suite></testng-results>\n",
            ],
            suite: ["<class name=\"$class$\">\n", "</class>\n"],
            test: r#"  <test-method signature="$name$()[pri:0, instance:$class$@18d87d80]" started-at="2026-05-01T10:00:00 UTC" name="$name$" finished-at="2026-05-01T10:00:00 UTC" duration-ms="12" status="$status$">«<exception><message>$message$</message><full-stacktrace>$trace$</full-stacktrace></exception>»
    <reporter-output></reporter-output>
  </test-method> <!-- $name$ -->
"#,
            statuses: ["PASS", "FAIL"],
            ..PLAIN
        },
    ),
    (
        "robot",
        Layout {
            file: ["<robot><suite name=\"Shop\">\n", "</suite></robot>\n"],
            suite: ["<suite name=\"$class$\">\n", "</suite>\n"],
            test: r#"<test id="s1-t$n$" name="$name$" line="$line$">
<kw name="Should Be Equal" owner="BuiltIn">«<msg level="DEBUG">$trace$</msg>»
<arg>total</arg>
<arg>$n$</arg>
<doc>Fails if the given objects are unequal.</doc>
<status status="$status$" start="2026-05-01T10:00:00.000000" elapsed="0.012000"/>
</kw>
<tag>smoke</tag>
<status status="$status$" start="2026-05-01T10:00:00.000000" elapsed="0.012000">«$message$»</status>
</test>
"#,
            statuses: ["PASS", "FAIL"],
            ..PLAIN
        },
    ),
    (
        "cucumber-json",
        Layout {
            file: ["[", "]"],
            suite: [
                r#"{"keyword":"Feature","name":"$class$","uri":"features/$n$.feature","elements":["#,
                "]}",
            ],
            test: r#"{"id":"checkout;$name$","keyword":"Scenario","line":$line$,"name":"$name$","description":"","type":"scenario","tags":[{"name":"@smoke","line":1}],"steps":[
{"keyword":"Given ","line":4,"name":"a cart with a saved card","match":{"location":"features/steps/cart.js:12"},"result":{"status":"passed","duration":1200000}},
{"keyword":"Then ","line":5,"name":"the total is $n$","match":{"location":"features/steps/cart.js:20"},"result":{"status":"$status$","duration":1200000«,"error_message":"$message$\n$json_trace$"»}}]}"#,
            separator: ",\n",
            ..PLAIN
        },
    ),
    (
        "cucumber-messages",
        Layout {
            file: ["{\"meta\":{\"protocolVersion\":\"27.0.0\"}}\n", "{\"testRunFinished\":{}}\n"],
            test: r#"{"pickle":{"id":"7d1f5d86-b675-4d70-b88e-p$n$","uri":"features/checkout.feature","astNodeIds":["7d1f5d86-b675-4d70-b88e-a$n$"],"tags":[],"name":"$name$","language":"en","steps":[{"id":"7d1f5d86-b675-4d70-b88e-q$n$","text":"the total is $n$","type":"Outcome","astNodeIds":["7d1f5d86-b675-4d70-b88e-b$n$"]}]}}
{"testCase":{"pickleId":"7d1f5d86-b675-4d70-b88e-p$n$","id":"7d1f5d86-b675-4d70-b88e-c$n$","testSteps":[{"id":"7d1f5d86-b675-4d70-b88e-t$n$","pickleStepId":"7d1f5d86-b675-4d70-b88e-q$n$","stepDefinitionIds":["7d1f5d86-b675-4d70-b88e-d1"],"stepMatchArgumentsLists":[{"stepMatchArguments":[]}]}]}}
{"testCaseStarted":{"attempt":0,"testCaseId":"7d1f5d86-b675-4d70-b88e-c$n$","id":"7d1f5d86-b675-4d70-b88e-s$n$","timestamp":{"seconds":1777629600,"nanos":0}}}
{"testStepStarted":{"testCaseStartedId":"7d1f5d86-b675-4d70-b88e-s$n$","testStepId":"7d1f5d86-b675-4d70-b88e-t$n$","timestamp":{"seconds":1777629600,"nanos":0}}}
{"testStepFinished":{"testCaseStartedId":"7d1f5d86-b675-4d70-b88e-s$n$","testStepId":"7d1f5d86-b675-4d70-b88e-t$n$","testStepResult":{"duration":{"seconds":0,"nanos":1200000},"status":"$status$"«,"message":"$message$\n$json_trace$"»},"timestamp":{"seconds":1777629600,"nanos":0}}}
{"testCaseFinished":{"testCaseStartedId":"7d1f5d86-b675-4d70-b88e-s$n$","timestamp":{"seconds":1777629600,"nanos":0},"willBeRetried":false}}
"#,
            statuses: ["PASSED", "FAILED"],
            ..PLAIN
        },
    ),
    (
        "tap",
        Layout {
            file: ["TAP version 13\n", "1..$suites$\n"],
            suite: ["# Subtest: $class$\n", "    1..$line$\nok - $class$\n"],
            test: "    # Subtest: $name$
    $status$ $line$ - $name$
      ---
      duration_ms: 0.516012
«      error: '$message$'
      stack: |-
$yaml_trace$»      ...
",
            statuses: ["ok", "not ok"],
            ..PLAIN
        },
    ),
    (
        "ctrf",
        Layout {
            file: [r#"{"reportFormat":"CTRF","results":{"tool":{"name":"jest"},"tests":["#, "]}}"],
            test: r#"{
  "name": "$name$",
  "duration": 12,
  "status": "$status$",«
  "message": "$message$",
  "trace": "$json_trace$",»
  "rawStatus": "$status$",
  "type": "unit",
  "filePath": "src/checkout.test.ts",
  "retries": 0,
  "flaky": false,
  "suite": "$class$"
}"#,
            separator: ",\n",
            ..PLAIN
        },
    ),
    (
        "go-test-json",
        Layout {
            suite: ["", "{\"Action\":\"pass\",\"Package\":\"$class$\",\"Elapsed\":0.6}\n"],
            test: r#"{"Time":"2026-05-01T10:00:00.364618802Z","Action":"run","Package":"$class$","Test":"Test_$name$"}
{"Time":"2026-05-01T10:00:00.364618802Z","Action":"output","Package":"$class$","Test":"Test_$name$","Output":"=== RUN   Test_$name$\n"}
«{"Time":"2026-05-01T10:00:00.364618802Z","Action":"output","Package":"$class$","Test":"Test_$name$","Output":"    cart_test.go:9: $message$\n$json_trace$"}
»{"Time":"2026-05-01T10:00:00.364618802Z","Action":"output","Package":"$class$","Test":"Test_$name$","Output":"--- PASS: Test_$name$ (0.01s)\n"}
{"Time":"2026-05-01T10:00:00.364618802Z","Action":"$status$","Package":"$class$","Test":"Test_$name$","Elapsed":0.01}
"#,
            statuses: ["pass", "fail"],
            ..PLAIN
        },
    ),
    (
        "open-test-reporting",
        Layout {
            file: [
                "<e:events><e:started id=\"root\" name=\"JUnit Jupiter\"/>\n",
                "<e:finished id=\"root\"><result status=\"SUCCESSFUL\"/></e:finished></e:events>\n",
            ],
            test: r#"<e:started id="$n$" name="$name$()" parentId="root" time="2026-05-01T10:00:00.364618802Z"><metadata><junit:uniqueId>[engine:junit-jupiter]/[class:$class$]/[method:$name$()]</junit:uniqueId><junit:legacyReportingName>$name$()</junit:legacyReportingName><junit:type>TEST</junit:type></metadata><sources><java:methodSource className="$class$" methodName="$name$" methodParameterTypes=""></java:methodSource></sources></e:started>
<e:finished id="$n$" time="2026-05-01T10:00:00.376618802Z"><result status="$status$">«<java:throwable assertionError="true"><![CDATA[$message$
$trace$]]></java:throwable>»</result></e:finished>
"#,
            statuses: ["SUCCESSFUL", "FAILED"],
            ..PLAIN
        },
    ),
    (
        "cobertura",
        Layout {
            file: [
                "<coverage><packages><package name=\"shop\"><classes>\n",
                "</classes></package></packages></coverage>\n",
            ],
            suite: [
                "<class name=\"$class$\" filename=\"$class$.cs\" complexity=\"4\"><lines>\n",
                "</lines></class>\n",
            ],
            test: "            <line number=\"$line$\" hits=\"$status$\" branch=\"false\"« condition-coverage=\"50% (1/2)\"»/>\n",
            statuses: ["12", "0"],
            ..PLAIN
        },
    ),
    (
        "jacoco",
        Layout {
            file: ["<report name=\"Shop\"><package name=\"com/example/shop\">", "</package></report>"],
            suite: ["<sourcefile name=\"$class$.java\">", "</sourcefile>"],
            test: r#"<line nr="$line$" mi="0" ci="$status$" mb="0" cb="2"/>"#,
            statuses: ["12", "0"],
            ..PLAIN
        },
    ),
    (
        "lcov",
        Layout {
            suite: ["TN:\nSF:src/$class$.ts\n", "end_of_record\n"],
            test: "DA:$line$,$status$\n«BRDA:$line$,0,0,-\nBRDA:$line$,0,1,3\n»",
            statuses: ["12", "0"],
            ..PLAIN
        },
    ),
    (
        "pit",
        Layout {
            file: ["<mutations>\n", "</mutations>\n"],
            test: "<mutation status='$status$' numberOfTestsRun='2'><sourceFile>Checkout.java</sourceFile><mutatedClass>$class$</mutatedClass><mutatedMethod>total</mutatedMethod><methodDescription>(Ljava/lang/String;)I</methodDescription><lineNumber>$line$</lineNumber><mutator>org.pitest.mutationtest.engine.gregor.mutators.NegateConditionalsMutator</mutator><indexes><index>6</index></indexes><blocks><block>1</block></blocks><killingTest>$class$.$name$</killingTest><description>negated conditional</description></mutation>\n",
            statuses: ["KILLED", "SURVIVED"],
            ..PLAIN
        },
    ),
    (
        "stryker",
        Layout {
            file: [r#"{"schemaVersion":"1.0","thresholds":{"high":80,"low":60},"files":{"#, "}}"],
            suite: [r#""src/$class$.ts":{"language":"typescript","source":"","mutants":["#, "]}"],
            test: r#"{"id":"$n$","mutatorName":"EqualityOperator","replacement":"total <= limit","statusReason":"$message$","status":"$status$","static":false,"testsCompleted":1,"killedBy":["4"],"coveredBy":["4","5","9"],"location":{"end":{"column":24,"line":$line$},"start":{"column":9,"line":$line$}}}"#,
            separator: ",",
            statuses: ["Killed", "Survived"],
        },
    ),
    (
        "cargo-mutants",
        Layout {
            file: [r#"{"outcomes":["#, r#"],"total_mutants":0}"#],
            test: r#"{"scenario":{"Mutant":{"name":"src/$class$.rs:$line$:9: replace < with <= in total","package":"shop","file":"src/$class$.rs","function":{"function_name":"total","return_type":"-> u32"},"span":{"start":{"line":$line$,"column":9},"end":{"line":$line$,"column":10}},"replacement":"<=","genre":"BinaryOperator"}},"summary":"$status$","log_path":"log/src__checkout.rs_line_$line$_col_9.log","phase_results":[{"phase":"Test","duration":0.101073853,"process_status":{"Failure":101},"argv":["cargo","test","--verbose","--package=shop@0.1.0"]}]}"#,
            separator: ",\n",
            statuses: ["CaughtMutant", "MissedMutant"],
            ..PLAIN
        },
    ),
];
