//! The host's side of the handshake. Strangers get no further than this.

use super::cipher::{self, Cipher, Side};
use super::wire::{Body, ConnectionId, Cookie, Greeting, Refusal, Token};
use super::{Bucket, Code, Datagram, Fingerprint, Identity, Link, PublicKey, Versions, random};
use blake2::Blake2sMac;
use blake2::digest::{KeyInit, Mac, consts::U16};
use snow::HandshakeState;
use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

const COOKIE_PERIOD_SECONDS: u64 = 10;
const HANDSHAKE_LIFE: Duration = Duration::from_secs(5);
const MAX_HANDSHAKES: usize = 1024;
/// A handshake costs about 0.2 ms, so all of them together take a small share of a core.
const HANDSHAKES: Bucket = Bucket::new(400, 100);
const HANDSHAKES_PER_ORIGIN: Bucket = Bucket::new(100, 40);
/// In tenths of a guess: five at once, and then one every two seconds.
const WRONG_CODES_PER_ORIGIN: Bucket = Bucket::new(5, 5 * GUESS);
const GUESS: u32 = 10;
const MAX_ORIGINS: usize = 8192;
/// A guest repeats a greeting until the answer reaches it. So that it is counted once, this many
/// refused attempts are remembered.
const MAX_REFUSED_TOKENS: usize = 64;

/// Why a guest was turned away, as logs and metrics name it.
pub(crate) type RefusalReason = &'static str;

/// A guest that has proved its key and the code.
pub(crate) struct Arrival {
    pub(crate) link: Link,
    pub(crate) id: ConnectionId,
    pub(crate) key: PublicKey,
    /// What it sent with its proof.
    pub(crate) request: Vec<u8>,
}

impl Arrival {
    /// The IPv4 address or IPv6 network that it came from: what one household has one of.
    pub(crate) fn origin(&self) -> IpAddr {
        origin_of(self.link.address())
    }
}

fn origin_of(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

pub(crate) struct Gate {
    /// The first answers a guest that expects none of them.
    identities: Vec<Identity>,
    code: Option<Code>,
    versions: Versions,
    refused_tokens: VecDeque<Token>,
    cookie_key: [u8; 32],
    handshakes: BTreeMap<(SocketAddr, Token), Handshake>,
    budget: Bucket,
    origins: BTreeMap<IpAddr, Origin>,
    swept_at: Duration,
}

struct Origin {
    handshakes: Bucket,
    wrong_codes: Bucket,
}

struct Handshake {
    started: Duration,
    id: ConnectionId,
    offer: Vec<u8>,
    /// Taken by the first proof, so that one handshake is one guess.
    noise: Option<HandshakeState>,
    refusal: Option<Refusal>,
}

impl Gate {
    pub(crate) fn new(identities: Vec<Identity>, code: Option<Code>, versions: Versions) -> Self {
        Self {
            identities,
            code,
            versions,
            refused_tokens: VecDeque::new(),
            cookie_key: random(),
            handshakes: BTreeMap::new(),
            budget: HANDSHAKES,
            origins: BTreeMap::new(),
            swept_at: Duration::ZERO,
        }
    }

    /// Answers a greeting. If that settles the guest's attempt, returns the guest or why it failed.
    pub(crate) fn receive(
        &mut self,
        now: Duration,
        datagram: &Datagram,
        out: &mut Vec<Datagram>,
    ) -> Option<Result<Arrival, RefusalReason>> {
        let address = datagram.address;
        let greeting = Some(&datagram.bytes[..]).filter(|bytes| Greeting::is_padded(bytes));
        let Greeting { token, versions, body } = Greeting::read(greeting?)?;
        let ours = self.versions;
        let mut reply = |body: Body<'_>| {
            out.push(Datagram { address, bytes: Greeting::write(token, ours, body) })
        };
        if versions != ours {
            reply(Body::Refusal(Refusal::Version));
            return self.note_refusal(token, "wrong_version");
        }
        self.sweep(now);
        let period = now.as_secs() / COOKIE_PERIOD_SECONDS;
        match body? {
            Body::Knock { has_code } => {
                let cookie = self.cookie(address, token, period).finalize().into_bytes().into();
                reply(Body::Cookie { cookie, needs_code: self.code.is_some() });
                (self.code.is_some() && !has_code).then(|| self.note_refusal(token, "no_code"))?
            }
            Body::Hello { cookie, host, noise }
                if self.is_fresh(&cookie, address, token, period) =>
            {
                let is_expected =
                    |it: &Identity| host.is_none_or(|host| it.fingerprint() == Fingerprint(host));
                let expected = self.identities.iter().position(is_expected);
                if !self.handshakes.contains_key(&(address, token)) {
                    let handshake = self.begin(now, address, expected.unwrap_or(0), noise)?;
                    self.handshakes.insert((address, token), handshake);
                }
                reply(Body::Offer { noise: &self.handshakes[&(address, token)].offer });
                expected.is_none().then(|| self.note_refusal(token, "wrong_key"))?
            }
            Body::Proof { noise } => match self.judge(now, address, token, noise)? {
                Ok(arrival) => Some(Ok(arrival)),
                Err(refusal) => {
                    reply(Body::Refusal(refusal));
                    let is_wrong = refusal == Refusal::WrongCode;
                    self.note_refusal(
                        token,
                        if is_wrong { "wrong_code" } else { "too_many_guesses" },
                    )
                }
            },
            _ => None,
        }
    }

    /// The reason, unless this attempt has been reported already.
    fn note_refusal(
        &mut self,
        token: Token,
        reason: RefusalReason,
    ) -> Option<Result<Arrival, RefusalReason>> {
        (!self.refused_tokens.contains(&token)).then(|| {
            self.refused_tokens.retain_back(MAX_REFUSED_TOKENS - 1);
            self.refused_tokens.push_back(token);
            Err(reason)
        })
    }

    /// Shows that a guest receives at its address, without our remembering anything.
    fn cookie(&self, address: SocketAddr, token: Token, period: u64) -> Blake2sMac<U16> {
        let mac = Blake2sMac::new_from_slice(&self.cookie_key).expect("the key has 32 bytes");
        mac.chain_update(super::encode(&(address, token, period)))
    }

    fn is_fresh(&self, cookie: &Cookie, address: SocketAddr, token: Token, period: u64) -> bool {
        let made_in = |period| self.cookie(address, token, period).verify_slice(cookie).is_ok();
        made_in(period) || made_in(period.wrapping_sub(1))
    }

    fn origin(&mut self, address: SocketAddr) -> Option<&mut Origin> {
        let origin = origin_of(address);
        let has_room = self.origins.len() < MAX_ORIGINS || self.origins.contains_key(&origin);
        let fresh =
            Origin { handshakes: HANDSHAKES_PER_ORIGIN, wrong_codes: WRONG_CODES_PER_ORIGIN };
        has_room.then(|| self.origins.entry(origin).or_insert(fresh))
    }

    fn begin(
        &mut self,
        now: Duration,
        address: SocketAddr,
        identity: usize,
        hello: &[u8],
    ) -> Option<Handshake> {
        let allowed = self.handshakes.len() < MAX_HANDSHAKES
            && self.origin(address)?.handshakes.take(now, 1)
            && self.budget.take(now, 1);
        allowed.then_some(())?;
        let mut noise = cipher::handshake(
            Side::Host,
            &self.identities[identity],
            self.code.as_ref(),
            self.versions,
        );
        cipher::read_noise(&mut noise, hello)?;
        let id = random();
        let offer = cipher::write_noise(&mut noise, &id)?;
        Some(Handshake { started: now, id, offer, noise: Some(noise), refusal: None })
    }

    fn judge(
        &mut self,
        now: Duration,
        address: SocketAddr,
        token: Token,
        proof: &[u8],
    ) -> Option<Result<Arrival, Refusal>> {
        let handshake = self.handshakes.get_mut(&(address, token))?;
        let (id, Some(mut noise)) = (handshake.id, handshake.noise.take()) else {
            return handshake.refusal.map(Err);
        };
        let wrong_codes = &mut self.origin(address)?.wrong_codes;
        let mut after_a_miss = *wrong_codes;
        // Over the limit even the right code is refused, or the limit would not slow a guesser.
        let refusal = if !after_a_miss.take(now, GUESS) {
            Refusal::TooManyGuesses
        } else if let Some(request) = cipher::read_noise(&mut noise, proof) {
            let key = noise.get_remote_static()?.try_into().ok()?;
            let link = Link::new(now, address, Cipher::new(noise, id)?, Side::Host);
            return Some(Ok(Arrival { link, id, key, request }));
        } else {
            *wrong_codes = after_a_miss;
            Refusal::WrongCode
        };
        self.handshakes.get_mut(&(address, token))?.refusal = Some(refusal);
        Some(Err(refusal))
    }

    fn sweep(&mut self, now: Duration) {
        if now >= self.swept_at + Duration::from_secs(1) {
            self.swept_at = now;
            self.handshakes.retain(|_, handshake| now < handshake.started + HANDSHAKE_LIFE);
            self.origins
                .retain(|_, it| !it.handshakes.is_full(now) || !it.wrong_codes.is_full(now));
        }
    }
}
