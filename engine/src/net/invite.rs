//! What a host tells a friend: where the match is, and the code that admits them.

use super::{Fingerprint, random};
use blake2::{Blake2s256, Digest};
use data_encoding::{Encoding, Specification};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, SocketAddr};
use std::{fmt, str::FromStr, sync::LazyLock};

/// The UDP port that hosts use unless told otherwise.
pub const DEFAULT_PORT: u16 = 3000;

/// Crockford's alphabet, which has no letters that look like digits.
pub(super) static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let symbols = "0123456789ABCDEFGHJKMNPQRSTVWXYZ".to_owned();
    Specification { symbols, ..Specification::new() }.encoding().expect("32 distinct symbols")
});

/// Whatever a shell might act on.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// Text as it is compared: without case, spaces or dashes, and with look-alikes made digits.
pub(super) fn normalise(text: &str) -> String {
    let is_dash = |c: char| matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}');
    let kept = text.chars().filter(|&c| !c.is_whitespace() && !is_dash(c));
    kept.collect::<String>().to_uppercase().replace('O', "0").replace(['I', 'L'], "1")
}

/// What is wrong with a typed invite, code or room name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InviteError {
    /// There is no usable host name or IP address.
    #[error("expected an address such as 192.168.1.5, example.com:3000 or [::1]:3000")]
    Address,
    /// The port is not one.
    #[error("the port must be a number from 1 to 65535")]
    Port,
    /// The code is empty or too long.
    #[error("a code needs 1 to 64 characters besides dashes and spaces")]
    Code,
    /// The room's name is empty, too long or has other characters than those allowed.
    #[error("a room's name needs 1 to 32 characters, from a to z, digits, - and _")]
    Room,
    /// The part after the code is not a fingerprint.
    #[error("the invite is cut short or mistyped: copy the whole of it again")]
    Fingerprint,
}

/// The secret that admits a guest. Letter case, dashes and spaces do not matter.
#[derive(Clone)]
pub struct Code(String);

impl Code {
    /// A random code of 60 bits, such as `K7QD-M2XP-9RTW`.
    pub fn generate() -> Self {
        let symbols = BASE32.encode(&random::<10>());
        Self([&symbols[..4], &symbols[4..8], &symbols[8..12]].join("-"))
    }

    /// Tells one code from another, and is too short to give a generated one away.
    pub(crate) fn tag(&self) -> [u8; 3] {
        *Blake2s256::digest(Self::key(Some(self))).first_chunk().expect("the hash has 32 bytes")
    }

    /// The handshake's pre-shared key. An open match has a public one.
    pub(super) fn key(code: Option<&Self>) -> [u8; 32] {
        let text = code.map_or_default(|code| normalise(&code.0));
        Blake2s256::new_with_prefix("truestep code ").chain_update(text).finalize().into()
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        normalise(&self.0) == normalise(&other.0)
    }
}

impl FromStr for Code {
    type Err = InviteError;

    fn from_str(text: &str) -> Result<Self, InviteError> {
        let fits = (1..=64).contains(&normalise(text).chars().count()) && text.len() <= 512;
        let valid = fits && !text.trim().contains(char::is_control);
        valid.then(|| Self(text.trim().to_owned())).ok_or(InviteError::Code)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Hidden, so that it cannot reach a log by accident.
impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Code(..)")
    }
}

/// The name of a room on a dedicated server. Letter case does not matter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RoomName(String);

impl RoomName {
    /// A random name of 40 bits, which others on the server will not guess.
    pub fn generate() -> Self {
        Self(BASE32.encode(&random::<5>()).to_lowercase())
    }
}

impl FromStr for RoomName {
    type Err = InviteError;

    fn from_str(text: &str) -> Result<Self, InviteError> {
        let name = text.trim().to_ascii_lowercase();
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let valid = (1..=32).contains(&name.len()) && name.chars().all(allowed);
        valid.then_some(Self(name)).ok_or(InviteError::Room)
    }
}

impl TryFrom<String> for RoomName {
    type Error = InviteError;

    fn try_from(text: String) -> Result<Self, InviteError> {
        text.parse()
    }
}

impl fmt::Display for RoomName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Everything needed to join, written `host[:port][/code[/fingerprint[/room]]]`.
///
/// ```
/// let invite: truestep::net::Invite = "example.com/k7qd-m2xp-9rtw".parse()?;
/// assert_eq!((invite.host.as_str(), invite.port), ("example.com", 3000));
/// assert_eq!(invite.code, Some("K7QDM2XP9RTW".parse()?));
/// # Ok::<(), truestep::net::InviteError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Invite {
    /// A host name or an IP address.
    pub host: String,
    /// The UDP port.
    pub port: u16,
    /// The code, unless the match is open.
    pub code: Option<Code>,
    /// The host's key. Without it, a guest trusts the first host that knows the code.
    pub fingerprint: Option<Fingerprint>,
    /// The room, on a dedicated server.
    pub room: Option<RoomName>,
}

impl From<SocketAddr> for Invite {
    fn from(address: SocketAddr) -> Self {
        let host = address.ip().to_canonical().to_string();
        Self { host, port: address.port(), code: None, fingerprint: None, room: None }
    }
}

impl Invite {
    /// The host and port alone, which are no secret.
    pub fn address(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

fn parse_address(text: &str) -> Result<(String, u16), InviteError> {
    let (host, port) = match text.rsplit_once(':') {
        Some(split) if text.parse::<IpAddr>().is_err() && !text.ends_with(']') => split,
        _ => (text, ""),
    };
    let host = host.trim().trim_start_matches('[').trim_end_matches(']').to_ascii_lowercase();
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    let is_name = (1..=253).contains(&host.len()) && host.chars().all(in_name);
    if !is_name && host.parse::<IpAddr>().is_err() {
        return Err(InviteError::Address);
    }
    match port.trim() {
        "" => Ok((host, DEFAULT_PORT)),
        port => Ok((host, port.parse().ok().filter(|&port| port != 0).ok_or(InviteError::Port)?)),
    }
}

fn parse_fingerprint(text: &str) -> Result<Fingerprint, InviteError> {
    let bytes = BASE32.decode(normalise(text).as_bytes()).ok();
    bytes.and_then(|bytes| bytes.try_into().ok()).map(Fingerprint).ok_or(InviteError::Fingerprint)
}

impl FromStr for Invite {
    type Err = InviteError;

    fn from_str(text: &str) -> Result<Self, InviteError> {
        // People paste the whole command that the host printed.
        let text = text.rsplit_once(" join ").map_or(text, |(_, invite)| invite);
        let mut parts = text.trim().trim_matches(['"', '\'']).splitn(4, '/').map(str::trim);
        let (host, port) = parse_address(parts.next().unwrap_or_default())?;
        let mut next = || parts.next().filter(|part| !part.is_empty());
        let code = next().map(|code| percent_decode_str(code).decode_utf8_lossy().parse());
        Ok(Self {
            host,
            port,
            code: code.transpose()?,
            fingerprint: next().map(parse_fingerprint).transpose()?,
            room: next().map(str::parse).transpose()?,
        })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            Some(self.address()),
            self.code.as_ref().map(|code| utf8_percent_encode(&code.0, ESCAPED).to_string()),
            self.fingerprint.map(|fingerprint| fingerprint.to_string()),
            self.room.as_ref().map(RoomName::to_string),
        ];
        formatter.write_str(parts.map(Option::unwrap_or_default).join("/").trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::Identity;

    #[test]
    fn addresses_read_as_people_type_them() {
        for (text, host, port) in [
            (" 10.0.0.1 ", "10.0.0.1", 3000),
            ("Example.COM:77\r\n", "example.com", 77),
            ("::1", "::1", 3000),
            ("[::1]", "::1", 3000),
            ("[fe80::2]:9", "fe80::2", 9),
            ("game join \"[::1]:9/abc\"", "::1", 9),
        ] {
            let invite: Invite = text.parse().unwrap();
            assert_eq!((invite.host.as_str(), invite.port), (host, port), "{text}");
        }
        assert_eq!("host:99999".parse::<Invite>(), Err(InviteError::Port));
        assert_eq!("two words".parse::<Invite>(), Err(InviteError::Address));
        assert_eq!("host/code/ABC".parse::<Invite>(), Err(InviteError::Fingerprint));
    }

    #[test]
    fn an_invite_survives_printing_and_lower_case() {
        for code in [None, Some(Code::generate()), "a/b $(c) ü".parse().ok()] {
            let invite = Invite {
                code,
                fingerprint: Some(Identity::generate().fingerprint()),
                room: Some(RoomName::generate()),
                .."[::1]:4000".parse().unwrap()
            };
            assert!(!invite.to_string().contains(['$', ' ', '(']));
            assert_eq!(invite.to_string().to_lowercase().parse(), Ok(invite));
        }
    }

    #[test]
    fn codes_ignore_case_dashes_and_look_alikes() {
        let key = |text: &str| Code::key(Some(&text.parse().unwrap()));
        assert_eq!(key("K7QD-M0XP-1RTW"), key(" k7qd moxp\u{2013}lrtw\n"));
        assert_ne!(key("K7QD-M0XP-1RTW"), key("K7QD-M0XP-1RTX"));
        assert_eq!(normalise(&Code::generate().0).len() * 5, 60);
        assert_eq!("--".parse::<Code>(), Err(InviteError::Code));
    }
}
