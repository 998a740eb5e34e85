//! From a host's welcome to a replica that follows it.

use super::Guest;
use crate::replay::Ending;
use crate::session::clock::ticks_in_ms;
use crate::session::directory::Directory;
use crate::session::local::Local;
use crate::session::replica::Replica;
use crate::session::snapshot::Received;
use crate::session::wire::{Offence, Welcome};
use crate::sim::{Rejected, Simulation, decode_rules, decode_state};
use std::net::SocketAddr;

fn unusable(why: Rejected) -> Offence {
    Offence(format!("its rules or state cannot be used: {why}"))
}

impl<G: Simulation> Guest<G> {
    /// Enters the match, once the state that the welcome promised is here.
    pub(super) fn try_to_enter(
        &mut self,
        slot: &mut Option<Replica<G>>,
        local: &Local<G>,
    ) -> Result<(), Offence> {
        let Some(sends_state) = self.welcome.as_ref().map(|welcome| welcome.sends_state) else {
            return Ok(());
        };
        let snapshot = if sends_state { self.snapshots.take()? } else { None };
        let Some(welcome) = self.welcome.take_if(|_| snapshot.is_some() || !sends_state) else {
            return Ok(());
        };
        let Welcome { peer, charter, rules, directory, origin, .. } = *welcome;
        let state = |snapshot: Received, rules: &G::Rules| {
            (snapshot.tick == origin).ok_or_else(Offence::malformed)?;
            decode_state::<G>(&snapshot.image, snapshot.checksum, rules).map_err(unusable)
        };
        let is_first = slot.is_none();
        let mut fork = None;
        match (slot.as_mut(), snapshot) {
            (None, None) => return Err(Offence::malformed()),
            (None, Some(snapshot)) => {
                let rules = decode_rules::<G>(&rules).map_err(unusable)?;
                let state = state(snapshot, &rules)?;
                *slot = Some(Replica::new(charter, rules, origin, state));
            }
            (Some(replica), Some(snapshot)) => {
                let state = state(snapshot, &replica.rules)?;
                let common = replica.directory.common_until(&directory).min(origin);
                if common < replica.final_tick() {
                    tracing::warn!(
                        tick = common.0,
                        "the match went on under another host; rejoining it"
                    );
                    fork = Some(Ending::Forked(common));
                } else {
                    replica.recorder.gap(origin, &state);
                }
                replica.restart(origin, state);
            }
            (Some(replica), None) if replica.directory.term() != directory.term() => {
                replica.drop_prediction()
            }
            (Some(_), None) => {}
        }
        let replica = slot.as_mut().expect("there is one now");
        replica.peer = peer;
        // Enough for teammates to be drawn in the past.
        replica.timeline.history_ticks = ticks_in_ms::<G>(250);
        adopt_directory(replica, directory, self.link.address())?;
        if is_first && local.options.record {
            replica.start_recording();
        } else if let Some(ending) = fork {
            replica.record_anew(ending);
        }
        Ok(())
    }
}

pub(super) fn adopt_directory<G: Simulation>(
    replica: &mut Replica<G>,
    mut directory: Directory,
    host: SocketAddr,
) -> Result<(), Offence> {
    directory.is_valid::<G>().ok_or_else(Offence::malformed)?;
    directory.localise(host);
    replica.recorder.roster(&directory.roster);
    replica.directory = directory;
    Ok(())
}
