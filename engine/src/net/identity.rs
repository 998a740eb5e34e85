//! The key that tells one player from another.

use super::invite::{BASE32, normalise};
use blake2::{Blake2s256, Digest};
use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use std::fmt;

pub(crate) type PublicKey = [u8; 32];

/// Secret random bytes from the operating system.
pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    bytes
}

/// A private key. A seat belongs to the key that took it, which is how a player gets it back.
#[derive(Clone)]
pub struct Identity {
    secret: [u8; 32],
    public: PublicKey,
}

impl Identity {
    /// A new random identity.
    pub fn generate() -> Self {
        Self::from_secret(random())
    }

    /// The identity with this private key.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("it is built in");
        curve.set(&secret);
        Self { secret, public: curve.pubkey().try_into().expect("X25519 keys have 32 bytes") }
    }

    /// The private key, to store.
    pub fn secret(&self) -> &[u8; 32] {
        &self.secret
    }

    /// What an invite carries, so that guests know this host from an impostor.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.public)
    }

    /// One line with the private key and then its fingerprint, by which damage shows.
    pub(crate) fn to_text(&self) -> String {
        format!("{} {}\n", BASE32.encode(&self.secret), self.fingerprint())
    }

    /// Reads what [`to_text`](Self::to_text) wrote, in any letter case and with any spacing.
    pub(crate) fn from_text(text: &str) -> Option<Self> {
        let text = normalise(text.trim_start_matches('\u{feff}'));
        let secret = BASE32.decode(text.as_bytes().get(..BASE32.encode_len(32))?).ok()?;
        let identity = Self::from_secret(secret.try_into().ok()?);
        (normalise(&identity.to_text()) == text).then_some(identity)
    }

    pub(crate) fn public(&self) -> PublicKey {
        self.public
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Identity({})", self.fingerprint())
    }
}

/// An 80-bit hash of a public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub(super) [u8; 10]);

impl Fingerprint {
    pub(crate) fn of(key: &PublicKey) -> Self {
        Self(*Blake2s256::digest(key).first_chunk().expect("the hash has 32 bytes"))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        BASE32.encode_write(&self.0, formatter)
    }
}
