//! A desync names its field, and heals.

use crate::toy::{Drift, finish, hosting, party};
use std::assert_matches;
use truestep::netsim::Profile;
use truestep::replay::{Outcome, verify};
use truestep::session::Snapshots;
use truestep::{Fx, Mode};

fn a_planted_error_is_reported_once_and_repaired<const RATE: u32>(link: &Profile) {
    for (mode, snapshots) in Mode::ALL
        .map(|mode| (mode, Snapshots::Auto))
        .into_iter()
        .chain([(Mode::Server, Snapshots::State)])
    {
        let mut hosting = hosting(mode);
        hosting.snapshots = snapshots;
        let (mut network, [host, guest]) = party::<Drift<RATE>, 2>(hosting, link);
        let is_wrong = |network: &truestep::netsim::Network<Drift<RATE>>| {
            network.frame(guest).state().walkers[0].position.y != Fx::ZERO
        };
        network.corrupt(guest, |state| state.walkers[0].position.y = Fx::EPSILON);
        network.run_until(500, |network| network.session(guest).stats().desyncs == 1).unwrap();
        let snapshots_before = network.session(guest).stats().snapshots;
        network.run_until(1000, |network| !is_wrong(network)).expect("it heals within a second");
        assert!(
            network.session(guest).stats().snapshots <= snapshots_before + 3,
            "the first snapshot of a later tick heals it"
        );

        network.run_for_ms(2000);
        let reports = network.act(guest, |session, _| session.take_reports());
        assert_eq!(reports.len(), 1);
        assert_eq!(reports[0].differences()[0].to_string(), "walkers[0].position.y: 0 != 0.00002");
        assert_matches!(
            verify::<Drift<RATE>>(&reports[0].replay[..]).unwrap().outcome,
            Outcome::Ok
        );
        assert_eq!([host, guest].map(|node| network.session(node).stats().desyncs), [1, 1]);

        // Once it agrees again, it goes back to inputs and checksums alone.
        let settled = network.session(guest).stats().snapshots;
        network.run_for_ms(1000);
        assert_eq!(
            network.session(guest).stats().snapshots > settled,
            snapshots == Snapshots::State
        );
        finish(network);
    }
}

#[test]
fn in_every_mode_and_at_any_tick_rate() {
    a_planted_error_is_reported_once_and_repaired::<60>(&Profile::REGIONAL);
    a_planted_error_is_reported_once_and_repaired::<30>(&Profile::lossless(150));
}
