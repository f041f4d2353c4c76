//! Which addresses the server may connect to on a project's behalf. It is pure.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::LazyLock;

use ipnet::IpNet;

use crate::text;

/// IANA's special-purpose ranges that are not public, with multicast. Of IPv6, only those within `GLOBAL_UNICAST`.
const SPECIAL: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
    2001::/23 2001:db8::/32 2002::/16 3fff::/20";
const GLOBAL_UNICAST: IpNet = IpNet::new_assert(IpAddr::V6(Ipv6Addr::new(0x2000, 0, 0, 0, 0, 0, 0, 0)), 3);

/// The address that a connection ends at: an IPv4-mapped or a NAT64 address stands for the one inside it.
fn destination(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(outer) if matches!(outer.segments(), [0x64, 0xff9b, 0, 0, 0, 0, _, _]) => {
            Ipv4Addr::from_bits(outer.to_bits() as u32).into()
        }
        other => other.to_canonical(),
    }
}

fn is_public(address: IpAddr) -> bool {
    static RANGES: LazyLock<Vec<IpNet>> =
        LazyLock::new(|| SPECIAL.split_whitespace().map(|range| range.parse().expect("a network")).collect());
    (address.is_ipv4() || GLOBAL_UNICAST.contains(&address))
        && !RANGES.iter().any(|range| range.contains(&address))
}

/// What an administrator allows besides public addresses.
#[derive(Clone, Default)]
pub struct Allowed {
    names: Vec<String>,
    networks: Vec<IpNet>,
}

impl Allowed {
    /// Whether `address` may be reached, under the name `host`.
    pub fn permits(&self, host: &str, address: IpAddr) -> bool {
        let address = destination(address);
        is_public(address)
            || self.networks.iter().any(|network| network.contains(&address))
            || self.names.iter().any(|name| text::same(name, host.trim_end_matches('.')))
    }
}

impl FromStr for Allowed {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut allowed = Self::default();
        for entry in text::comma_list(list) {
            let is_name =
                entry.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
            match entry.parse().or_else(|_| entry.parse().map(|address| destination(address).into())) {
                Ok(network) => allowed.networks.push(network),
                Err(_) if is_name => allowed.names.push(entry.trim_end_matches('.').to_owned()),
                Err(_) => {
                    let example = "git.example.com, 10.1.2.3 or 10.1.0.0/16";
                    return Err(format!("{entry} is not a name, an address or a network, such as {example}"));
                }
            }
        }
        Ok(allowed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn permits(allowed: &str, host: &str, address: &str) -> bool {
        allowed.parse::<Allowed>().unwrap().permits(host, address.parse().unwrap())
    }

    #[test]
    fn only_public_addresses_pass_by_default() {
        let private = "0.0.0.0 127.0.0.1 172.16.0.0 172.31.255.255 100.64.0.0 169.254.0.1 255.255.255.255 :: ::1 \
            ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 fd00::1 fe80::1 ff02::1";
        for address in private.split_whitespace() {
            assert!(!permits("", "host", address), "{address}");
        }
        for address in "172.15.255.255 172.32.0.0 100.128.0.0 223.255.255.255 2001:200:: 2a00::".split(' ') {
            assert!(permits("", "host", address), "{address}");
        }
    }

    #[test]
    fn an_allowance_covers_only_what_it_names() {
        let allowed = "Git.Example.test, 10.1.0.0/16, ::1";
        assert!(permits(allowed, "git.example.test.", "192.168.0.1"));
        assert!(permits(allowed, "other", "::ffff:10.1.2.3") && permits(allowed, "other", "::1"));
        assert!(!permits(allowed, "a.git.example.test", "192.168.0.1"));
        assert!(!permits(allowed, "other", "10.2.0.0") && !permits(allowed, "other", "127.0.0.1"));
        for bad in ["https://git.example.test", "host:80", "10.0.0.0/33", "*"] {
            assert!(bad.parse::<Allowed>().is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_ipv4_address_is_judged_alike_in_every_form(
            a in prop_oneof![any::<u8>(), prop::sample::select(vec![0, 10, 100, 127, 169, 172, 192, 198, 203])],
            b in prop_oneof![any::<u8>(), prop::sample::select(vec![0, 18, 51, 88, 168, 254])],
            c in prop_oneof![any::<u8>(), prop::sample::select(vec![0, 2, 99, 100, 113])],
            d: u8,
        ) {
            let address = Ipv4Addr::new(a, b, c, d);
            let is_private = address.is_private() || address.is_loopback() || address.is_link_local() || address.is_documentation()
                || matches!((a, b, c), (0 | 224.., ..) | (100, 64..128, _) | (198, 18 | 19, _) | (192, 0, 0) | (192, 88, 99));
            for form in ["", "::ffff:", "64:ff9b::"] {
                prop_assert_eq!(permits("", "host", &format!("{form}{address}")), !is_private);
                let named = address.to_string();
                let is_allowed = permits(&named, "host", &format!("{form}{address}"));
                prop_assert!(is_allowed);
            }
        }

        #[test]
        fn no_local_or_multicast_ipv6_address_passes(start in 0xfc00..=0xffffu128, rest: u128) {
            prop_assert!(!Allowed::default().permits("host", Ipv6Addr::from_bits(start << 112 | rest >> 16).into()));
        }
    }
}
