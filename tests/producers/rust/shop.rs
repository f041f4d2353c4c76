#![cfg(test)]

fn total(prices: &[u32]) -> u32 {
    prices[1..].iter().sum()
}

#[test]
fn refund() {
    println!("[[PROPERTY|requirements=REQ-1]]");
    assert_eq!(total(&[0, 2]), 2);
}

#[test]
#[ignore = "no printer"]
fn receipt() {}

macro_rules! country {
    ($name:ident, $number:literal) => {
        mod $name {
            #[test]
            fn reserves_stock() {
                panic!("the stock service at 10.0.{}.7:5432 refused process {}", $number, std::process::id());
            }

            #[test]
            fn reads_its_rates() {
                std::fs::read(concat!("/missing/", stringify!($name))).unwrap();
            }

            #[test]
            fn adds_up() {
                assert_eq!(super::total(&[$number, 2]), $number + 2);
            }

            #[test]
            fn has_a_currency() {
                stringify!($name).find('€').expect("a country names its currency");
            }

            #[test]
            fn sends_a_mail() {
                panic!("no mail after {} s, at {:?}", $number, std::time::SystemTime::now());
            }
        }
    };
}

country!(germany, 1);
country!(france, 20);
country!(japan, 133);
