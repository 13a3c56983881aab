//! What the hosts that a server has met say about the features that it can drop.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mcpdeck_api::{AffectedHost, CanDrop, DropAnswer, Feature, HORIZON_DAYS, HostSeen, HostVersion};
use mcpdeck_protocol::Era;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
/// Two versions may run side by side. One that is silent this long while the other works on is gone.
const OVERLAP_MS: i64 = 7 * DAY_MS;

/// Joins what several servers saw of each version.
pub fn host_versions(seen: impl IntoIterator<Item = HostSeen>) -> Vec<HostVersion> {
    let mut versions = BTreeMap::new();
    for host in seen {
        let joined = versions.entry((host.name.clone(), host.version.clone())).or_insert(HostVersion {
            name: host.name,
            version: host.version,
            revisions: Vec::new(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
            servers: Vec::new(),
            first_seen: host.first_seen,
            last_seen: host.last_seen,
        });
        joined.first_seen = joined.first_seen.min(host.first_seen);
        joined.last_seen = joined.last_seen.max(host.last_seen);
        for (all, more) in [
            (&mut joined.revisions, vec![host.revision]),
            (&mut joined.capabilities, host.capabilities),
            (&mut joined.extensions, host.extensions),
            (&mut joined.servers, vec![host.server]),
        ] {
            all.extend(more);
            all.sort();
            all.dedup();
        }
    }
    let mut versions: Vec<HostVersion> = versions.into_values().collect();
    versions.sort_by_key(|version| (version.name.to_lowercase(), Reverse(version.last_seen)));
    versions
}

/// `era` is the server's own.
pub fn drop_answers(hosts: &[HostSeen], era: Option<Era>, now: i64) -> Vec<DropAnswer> {
    let traffic = Traffic { hosts, now };
    let mut answers = vec![
        traffic.legacy_era(era),
        traffic.capability(Feature::Roots),
        traffic.capability(Feature::Sampling),
    ];
    if !hosts.iter().any(|host| traffic.is_recent(host.last_seen)) {
        for answer in &mut answers {
            answer.can_drop = CanDrop::Unknown;
            answer.reason = format!("No host has used the server in the last {HORIZON_DAYS} days.");
        }
    }
    answers
}

struct Traffic<'a> {
    hosts: &'a [HostSeen],
    now: i64,
}

impl Traffic<'_> {
    fn legacy_era(&self, era: Option<Era>) -> DropAnswer {
        let (mut would_break, mut others) = (Vec::new(), Vec::new());
        for host in self.hosts.iter().filter(|host| host.era() == Era::Legacy) {
            let speaks_both = self.namesakes(host).any(|other| {
                other.version == host.version && other.era() == Era::Modern && self.is_recent(other.last_seen)
            });
            match self.why_gone(host).or(speaks_both.then(|| "also speaks the modern era".to_owned())) {
                Some(note) => add(&mut others, host, note),
                None => add(&mut would_break, host, format!("seen only with {}", host.revision)),
            }
        }
        let (can_drop, reason) = match (would_break.is_empty(), era) {
            (false, _) => (
                CanDrop::No,
                "Some hosts have spoken only the legacy era. The bridge would keep them working through mcpdeck, \
                 but whoever connects them directly would break.",
            ),
            (true, Some(Era::Legacy)) => (
                CanDrop::No,
                "Every host in use speaks the modern era, but the server does not yet. Once it does, no host \
                 stands in the way.",
            ),
            (true, _) => (CanDrop::Yes, "Every host in use speaks the modern era."),
        };
        DropAnswer { feature: Feature::LegacyEra, can_drop, reason: reason.to_owned(), would_break, others }
    }

    fn capability(&self, feature: Feature) -> DropAnswer {
        let name = feature.to_string();
        let was_asked = |host: &HostSeen| host.asked.get(&name).is_some_and(|at| self.is_recent(*at));
        let server_asks = self.hosts.iter().any(was_asked);
        let mut declaring: Vec<&HostSeen> = self.hosts.iter().filter(|host| host.declares(&name)).collect();
        // Of a version's entries in two eras, the one that tells most is listed.
        declaring.sort_by_key(|host| Reverse((was_asked(host), host.has_called)));
        let (mut would_break, mut others) = (Vec::new(), Vec::new());
        for host in &declaring {
            match self.why_gone(host) {
                Some(note) => add(&mut others, host, note),
                None if was_asked(host) => {
                    add(&mut would_break, host, format!("the server asked it for {name}"))
                }
                None if server_asks => add(&mut would_break, host, format!("declares {name}, not asked yet")),
                None => add(&mut others, host, format!("declares {name}, not asked")),
            }
        }
        declaring.retain(|host| self.why_gone(host).is_none());
        let (can_drop, reason) = if declaring.is_empty() {
            (CanDrop::Yes, format!("No host in use declares {name}."))
        } else if server_asks {
            (CanDrop::No, format!("The server asks for {name}, and hosts in use give it."))
        } else if declaring.iter().any(|host| host.has_called) {
            let reason =
                format!("Hosts declare {name}, but the server has not asked for it in the calls so far.");
            (CanDrop::Yes, reason)
        } else {
            (CanDrop::Unknown, format!("Hosts declare {name}, and none of them has called a tool yet."))
        };
        DropAnswer { feature, can_drop, reason, would_break, others }
    }

    /// None for a host that is still in use.
    fn why_gone(&self, host: &HostSeen) -> Option<String> {
        if !self.is_recent(host.last_seen) {
            return Some(format!("not seen for {HORIZON_DAYS} days"));
        }
        let has_taken_over = |other: &&HostSeen| {
            other.version != host.version
                && (other.first_seen > host.last_seen || other.last_seen > host.last_seen + OVERLAP_MS)
        };
        let successor = self.namesakes(host).filter(has_taken_over).max_by_key(|other| other.last_seen)?;
        Some(format!("replaced by version {}", successor.version.as_ref()?))
    }

    /// Hosts that give no version may be any program, so they speak for nobody else.
    fn namesakes(&self, host: &HostSeen) -> impl Iterator<Item = &HostSeen> {
        let is_namesake =
            |other: &&HostSeen| other.name == host.name && other.version.is_some() && host.version.is_some();
        self.hosts.iter().filter(is_namesake)
    }

    fn is_recent(&self, at: i64) -> bool {
        self.now - at <= HORIZON_DAYS * DAY_MS
    }
}

fn add(list: &mut Vec<AffectedHost>, host: &HostSeen, note: String) {
    let HostSeen { name, version, last_seen, .. } = host.clone();
    match list.iter_mut().find(|listed| listed.name == name && listed.version == version) {
        Some(listed) => listed.last_seen = listed.last_seen.max(last_seen),
        None => list.push(AffectedHost { name, version, last_seen, note }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEGACY: &str = "2025-11-25";
    const MODERN: &str = "2026-07-28";

    fn host(version: &str, revision: &str, days: std::ops::Range<i64>) -> HostSeen {
        HostSeen {
            name: "editor".to_owned(),
            version: Some(version.to_owned()),
            revision: revision.to_owned(),
            first_seen: days.start * DAY_MS,
            last_seen: days.end * DAY_MS,
            ..HostSeen::default()
        }
    }

    fn on_day(day: i64, hosts: &[HostSeen]) -> Vec<CanDrop> {
        drop_answers(hosts, Some(Era::Modern), day * DAY_MS).iter().map(|answer| answer.can_drop).collect()
    }

    #[test]
    fn without_recent_traffic_nothing_is_known() {
        assert_eq!(on_day(0, &[]), [CanDrop::Unknown; 3]);
        assert_eq!(on_day(90, &[host("1", MODERN, 0..0)]), [CanDrop::Yes; 3]);
        assert_eq!(on_day(91, &[host("1", MODERN, 0..0)]), [CanDrop::Unknown; 3]);
    }

    #[test]
    fn a_version_that_runs_beside_its_successor_counts_until_it_has_been_silent_for_a_week() {
        let old = host("1", LEGACY, 0..10);
        assert_eq!(on_day(17, &[old.clone(), host("2", MODERN, 5..17)])[0], CanDrop::No);
        assert_eq!(on_day(18, &[old, host("2", MODERN, 5..18)])[0], CanDrop::Yes);
    }

    #[test]
    fn a_host_that_left_stops_counting_after_a_quarter() {
        let hosts =
            [HostSeen { name: "gone".to_owned(), ..host("1", LEGACY, 0..1) }, host("2", MODERN, 0..90)];
        assert_eq!(on_day(91, &hosts)[0], CanDrop::No);
        assert_eq!(on_day(92, &hosts)[0], CanDrop::Yes);
    }

    #[test]
    fn hosts_with_no_version_do_not_speak_for_each_other() {
        let hosts = [LEGACY, MODERN].map(|revision| HostSeen { version: None, ..host("", revision, 0..1) });
        assert_eq!(on_day(1, &hosts)[0], CanDrop::No);
    }

    #[test]
    fn an_upgrade_of_the_host_does_not_hide_that_the_server_asks() {
        let sampling =
            |host| HostSeen { capabilities: vec!["sampling".to_owned()], has_called: true, ..host };
        let asked = BTreeMap::from([("sampling".to_owned(), DAY_MS)]);
        let hosts =
            [HostSeen { asked, ..sampling(host("1", MODERN, 0..1)) }, sampling(host("2", MODERN, 2..91))];
        assert_eq!(on_day(91, &hosts)[2], CanDrop::No);
        assert_eq!(on_day(92, &hosts)[2], CanDrop::Yes);
    }
}
