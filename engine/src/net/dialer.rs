//! The guest's side of the handshake.

use super::cipher::{self, Cipher, Side};
use super::wire::{Body, Greeting, Refusal, Token};
use super::{Code, Datagram, Fingerprint, Identity, Kind, Link, Versions, random};
use snow::HandshakeState;
use std::cmp::Ordering;
use std::net::SocketAddr;
use std::time::Duration;

const RETRY: Duration = Duration::from_millis(100);
/// For each step of the handshake.
const PATIENCE: Duration = Duration::from_secs(4);

/// Why no connection was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DialError {
    /// Nothing came back.
    #[error(
        "no host answered. Check the address, that the match has started, and that its UDP port is open"
    )]
    NoAnswer,
    /// The host wants a code, and none was given.
    #[error("this match needs an invite code. Ask the host for it")]
    NeedsCode,
    /// The code is not the host's.
    #[error("the invite code is wrong. Ask the host for the current one")]
    WrongCode,
    /// The host has had too many wrong codes from this address.
    #[error("too many wrong codes came from this address. Wait ten seconds and try again")]
    TooManyGuesses,
    /// The host runs another game on this engine.
    #[error("the host is running a different game")]
    OtherGame,
    /// The host's version is the older one.
    #[error("the host has an older version of the game. The host must update")]
    HostMustUpdate,
    /// This version is the older one.
    #[error("the host has a newer version of the game. You must update")]
    GuestMustUpdate,
    /// The versions have one number, but another tick rate, seat count or input.
    #[error("the host has a different build of this version. Both must install the same one")]
    OtherBuild,
    /// The host's key is not the one in the invite.
    #[error("the host that answered is not the one that made this invite. Ask for a new invite")]
    WrongHost,
}

pub(crate) struct Dialer {
    identity: Identity,
    code: Option<Code>,
    fingerprint: Option<Fingerprint>,
    versions: Versions,
    request: Vec<u8>,
    token: Token,
    /// Every address of the host until one answers, and then that one.
    addresses: Vec<SocketAddr>,
    step: Step,
    /// The greeting to repeat until it is answered.
    greeting: Vec<u8>,
    send_at: Duration,
    give_up_at: Duration,
}

enum Step {
    Knocking,
    Greeting(Box<HandshakeState>),
    Proving(Box<Link>),
}

impl Dialer {
    /// Starts to dial. `request` reaches the host with the proof, encrypted.
    pub(crate) fn new(
        now: Duration,
        addresses: Vec<SocketAddr>,
        identity: Identity,
        (code, fingerprint): (Option<Code>, Option<Fingerprint>),
        versions: Versions,
        request: Vec<u8>,
    ) -> Self {
        let (token, knock) = (random(), Body::Knock { has_code: code.is_some() });
        Self {
            identity,
            code,
            fingerprint,
            versions,
            request,
            token,
            addresses,
            step: Step::Knocking,
            greeting: Greeting::write(token, versions, knock),
            send_at: now,
            give_up_at: now + PATIENCE,
        }
    }

    pub(crate) fn next_wake(&self) -> Duration {
        self.send_at
    }

    pub(crate) fn update(
        &mut self,
        now: Duration,
        out: &mut Vec<Datagram>,
    ) -> Result<(), DialError> {
        if now >= self.give_up_at {
            return Err(DialError::NoAnswer);
        }
        if now >= self.send_at {
            self.send_at = now + RETRY;
            let greet = |&address| Datagram { address, bytes: self.greeting.clone() };
            out.extend(self.addresses.iter().map(greet));
        }
        Ok(())
    }

    /// Returns the link once the host has used it, which shows that the proof was accepted.
    pub(crate) fn receive(
        &mut self,
        now: Duration,
        datagram: &Datagram,
    ) -> Result<Option<Link>, DialError> {
        match (Kind::of(&datagram.bytes), &mut self.step) {
            (Some(Kind::Greeting), _) => {
                let ours = |greeting: &Greeting<'_>| greeting.token == self.token;
                if let Some(greeting) = Greeting::read(&datagram.bytes).filter(ours) {
                    compare(self.versions, greeting.versions)?;
                    self.answer(now, datagram.address, greeting.body)?;
                }
            }
            (Some(Kind::ToGuest), Step::Proving(link)) => {
                if link.receive(now, datagram)
                    && let Step::Proving(link) = std::mem::replace(&mut self.step, Step::Knocking)
                {
                    return Ok(Some(*link));
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn answer(
        &mut self,
        now: Duration,
        from: SocketAddr,
        body: Option<Body<'_>>,
    ) -> Result<(), DialError> {
        match (body, std::mem::replace(&mut self.step, Step::Knocking)) {
            (Some(Body::Refusal(Refusal::WrongCode)), _) => return Err(DialError::WrongCode),
            (Some(Body::Refusal(Refusal::TooManyGuesses)), _) => {
                return Err(DialError::TooManyGuesses);
            }
            (Some(Body::Cookie { cookie, needs_code }), Step::Knocking) => {
                let code = needs_code.then(|| self.code.as_ref().ok_or(DialError::NeedsCode));
                let mut noise = cipher::handshake(
                    Side::Guest,
                    &self.identity,
                    code.transpose()?,
                    self.versions,
                );
                let hello = cipher::write_noise(&mut noise, &[]).ok_or(DialError::NoAnswer)?;
                // A host with several addresses may answer from another than the one dialled.
                if self.addresses.len() > 1 {
                    self.addresses = vec![from];
                }
                let host = self.fingerprint.map(|fingerprint| fingerprint.0);
                self.advance(
                    now,
                    Body::Hello { cookie, host, noise: &hello },
                    Step::Greeting(noise.into()),
                );
            }
            (Some(Body::Offer { noise: offer }), Step::Greeting(mut noise)) => {
                match cipher::read_noise(&mut noise, offer).and_then(|id| id.try_into().ok()) {
                    Some(id) => self.prove(now, *noise, id).ok_or(DialError::WrongHost)?,
                    None => self.step = Step::Greeting(noise),
                }
            }
            (_, step) => self.step = step,
        }
        Ok(())
    }

    /// The key is checked first, because the proof would let an impostor try codes offline.
    fn prove(
        &mut self,
        now: Duration,
        mut noise: HandshakeState,
        id: super::ConnectionId,
    ) -> Option<()> {
        let found = Fingerprint::of(noise.get_remote_static()?.try_into().ok()?);
        (*self.fingerprint.get_or_insert(found) == found).then_some(())?;
        let proof = cipher::write_noise(&mut noise, &self.request)?;
        let link = Link::new(now, self.addresses[0], Cipher::new(noise, id)?, Side::Guest);
        self.advance(now, Body::Proof { noise: &proof }, Step::Proving(link.into()));
        Some(())
    }

    fn advance(&mut self, now: Duration, body: Body<'_>, step: Step) {
        self.greeting = Greeting::write(self.token, self.versions, body);
        (self.step, self.send_at, self.give_up_at) = (step, now, now + PATIENCE);
    }

    /// The key of the host that answered, or else the one expected.
    pub(crate) fn fingerprint(&self) -> Option<Fingerprint> {
        self.fingerprint
    }
}

fn compare(ours: Versions, hosts: Versions) -> Result<(), DialError> {
    match (hosts.version, hosts.protocol).cmp(&(ours.version, ours.protocol)) {
        _ if hosts.game != ours.game => Err(DialError::OtherGame),
        Ordering::Less => Err(DialError::HostMustUpdate),
        Ordering::Greater => Err(DialError::GuestMustUpdate),
        Ordering::Equal if hosts.shape != ours.shape => Err(DialError::OtherBuild),
        Ordering::Equal => Ok(()),
    }
}
