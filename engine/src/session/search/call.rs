//! Trying to reach one peer, again and again.

use crate::net::{Datagram, DialError, Dialer, Fingerprint, Link, Versions, encode};
use crate::session::local::Local;
use crate::session::snapshot::SnapshotReceiver;
use crate::session::wire::{Claim, Farewell, Offence, Request, Resume, Talk, ToGuest, Welcome};
use crate::session::{Destination, Refusal, SessionError};
use crate::sim::{PeerId, Simulation};
use std::time::Duration;

const REDIAL_PAUSE: Duration = Duration::from_millis(500);
const OPEN_TIMEOUT: Duration = Duration::from_secs(3);

/// A host's welcome, with the link that it came over.
pub(in crate::session) struct Answer {
    pub(in crate::session) link: Link,
    pub(in crate::session) welcome: Box<Welcome>,
    pub(in crate::session) snapshots: SnapshotReceiver,
    pub(in crate::session) fingerprint: Option<Fingerprint>,
}

pub(super) struct Call {
    /// Who is there, if it is a member of the match.
    pub(super) peer: Option<PeerId>,
    pub(super) destination: Destination,
    line: Line,
}

enum Line {
    Idle { until: Duration },
    Dialing(Box<Dialer>),
    Open(Box<OpenLine>),
}

pub(super) struct OpenLine {
    pub(super) link: Link,
    /// The peer's claim to succeed the host, if it makes one.
    pub(super) claim: Option<Claim>,
    pub(super) has_our_edits: bool,
    /// Chunks may overtake the welcome.
    snapshots: SnapshotReceiver,
}

impl Call {
    pub(super) fn new(peer: Option<PeerId>, destination: Destination) -> Self {
        Self { peer, destination, line: Line::Idle { until: Duration::ZERO } }
    }

    pub(super) fn open_line(&mut self) -> Option<&mut OpenLine> {
        if let Line::Open(line) = &mut self.line { Some(line) } else { None }
    }

    /// Whether a greeting is waiting to be sent.
    pub(super) fn is_due(&self, now: Duration) -> bool {
        matches!(&self.line, Line::Dialing(dialer) if now >= dialer.next_wake())
    }

    pub(super) fn update<G: Simulation>(
        &mut self,
        now: Duration,
        resume: Option<Resume>,
        local: &mut Local<G>,
    ) -> Result<(), SessionError> {
        if matches!(self.line, Line::Idle { until } if now >= until) {
            self.line = Line::Dialing(Box::new(self.dial(now, resume, local)));
        }
        let result = match &mut self.line {
            Line::Idle { .. } => Ok(()),
            Line::Dialing(dialer) => dialer.update(now, &mut local.outbox),
            Line::Open(line) if line.link.silence(now) > OPEN_TIMEOUT => Err(DialError::NoAnswer),
            Line::Open(line) => {
                line.link.flush(now, &mut local.outbox);
                Ok(())
            }
        };
        result.inspect_err(|_| self.line = Line::Idle { until: now }).map_err(Into::into)
    }

    fn dial<G: Simulation>(
        &self,
        now: Duration,
        resume: Option<Resume>,
        local: &Local<G>,
    ) -> Dialer {
        let Destination { addresses, code, fingerprint, room } = self.destination.clone();
        let request = Request {
            room,
            attendees: local.options.attendees.clone(),
            instance: local.instance,
            resume,
        };
        let identity = local.options.identity.clone();
        Dialer::new(
            now,
            addresses,
            identity,
            (code, fingerprint),
            Versions::of::<G>(),
            encode(&request),
        )
    }

    pub(super) fn receive(
        &mut self,
        now: Duration,
        datagram: &Datagram,
    ) -> Result<Option<Answer>, SessionError> {
        match self.listen(now, datagram) {
            Ok(None) => Ok(None),
            Ok(Some(welcome)) => {
                let Line::Open(line) =
                    std::mem::replace(&mut self.line, Line::Idle { until: now + REDIAL_PAUSE })
                else {
                    return Ok(None);
                };
                let OpenLine { link, snapshots, .. } = *line;
                Ok(Some(Answer {
                    link,
                    welcome,
                    snapshots,
                    fingerprint: self.destination.fingerprint,
                }))
            }
            Err(error) => {
                self.line = Line::Idle { until: now + REDIAL_PAUSE };
                error.map_or(Ok(None), Err)
            }
        }
    }

    /// An error of `None` means "try again".
    fn listen(
        &mut self,
        now: Duration,
        datagram: &Datagram,
    ) -> Result<Option<Box<Welcome>>, Option<SessionError>> {
        match &mut self.line {
            Line::Idle { .. } => {}
            Line::Dialing(dialer) => {
                if let Some(link) = dialer.receive(now, datagram).map_err(SessionError::from)? {
                    self.destination.fingerprint = dialer.fingerprint();
                    let snapshots = SnapshotReceiver::default();
                    self.line = Line::Open(Box::new(OpenLine {
                        link,
                        claim: None,
                        has_our_edits: false,
                        snapshots,
                    }));
                }
            }
            Line::Open(line) => _ = line.link.receive(now, datagram),
        }
        let Some(line) = self.open_line() else { return Ok(None) };
        let bad_host = |Offence(why)| SessionError::BadHost(why);
        while let Some(message) = line.link.hear().map_err(bad_host)? {
            match message {
                ToGuest::Welcome(welcome) => return Ok(Some(welcome)),
                ToGuest::Chunk(chunk) => line.snapshots.receive(chunk).map_err(bad_host)?,
                ToGuest::Candidacy(claim) => line.claim = claim,
                ToGuest::Goodbye(Farewell::Refused(refusal)) => {
                    return Err(Some(refusal.printable().into()));
                }
                ToGuest::Goodbye(Farewell::Closed) => return Err(Some(Refusal::MatchOver.into())),
                ToGuest::Goodbye(_) => return Err(None),
                _ => {}
            }
        }
        Ok(None)
    }
}
