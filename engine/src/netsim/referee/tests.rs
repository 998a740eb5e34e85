//! Each checker is shown a fault of the kind that it looks for.

use super::*;
use crate::netsim::{Network, Profile};
use crate::session::{Hosting, Options};
use crate::sim::toy::Sum;
use crate::sim::{Mode, RandomInputs};

pub(super) fn tampered(mut testimony: Testimony, tamper: Option<fn(&mut Testimony)>) -> Testimony {
    if let Some(tamper) =
        tamper.filter(|_| !testimony.is_host && testimony.finals.iter().any(|it| it.1 == Tick(100)))
    {
        tamper(&mut testimony);
    }
    testimony
}

fn played_with(tamper: fn(&mut Testimony)) -> Network<Sum> {
    let (mut network, player) = (Network::new(1), || Options::player(Default::default()));
    network.referee.tamper = Some(tamper);
    let host = network.host(
        Hosting { mode: Mode::Rollback, ..Hosting::new((), 0) },
        player(),
        RandomInputs::new(1),
    );
    network.join(host, &Profile::REGIONAL, player(), RandomInputs::new(2));
    network.run_for_ms(3000);
    network
}

#[test]
fn each_planted_fault_is_named() {
    type Tamper = fn(&mut Testimony);
    let cases: [(Tamper, &str); 7] = [
        (|it| it.finals[0].2.checksum.0 ^= 1, "agreement"),
        (|it| it.desyncs = 1, "agreement"),
        (|it| it.newest = it.newest.map(|(lineage, tick)| (lineage, tick - 20)), "finality"),
        (|it| it.notices.push(it.notices[0]), "events"),
        (|it| it.finals[0].2.events_hash = 0, "events"),
        (|it| it.queued.0 *= 100, "queues"),
        (|it| it.accusation = Some(String::new()), "conduct"),
    ];
    assert_eq!(played_with(|_| {}).violation(), None);
    for (tamper, checker) in cases {
        let found = played_with(tamper).violation().map_or_default(Violation::to_string);
        assert!(found.starts_with(checker), "expected {checker}, and found \"{found}\"");
    }
}

#[test]
fn an_unclosed_damaged_or_foreign_replay_is_named() {
    let mut network = played_with(|_| {});
    let replay = network.remove(Node(2)).remove(0);
    assert_eq!(network.violation(), None);
    assert!(network.referee.check_replay::<Sum>(&replay, false).is_err());
    let mut damaged = replay.clone();
    damaged[replay.len() - 9] ^= 1;
    assert!(network.referee.check_replay::<Sum>(&damaged, true).is_err());
    network.referee.rulings[0].1.values_mut().for_each(|verdict| verdict.checksum.0 ^= 1);
    assert!(network.referee.check_replay::<Sum>(&replay, true).is_err());
}
