//! Rules, states and text that come from a file or a peer, checked before anything uses them.

use super::Simulation;
use crate::state::{self, Checksum, DecodeError, Image};

/// Why rules or a state from outside were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Rejected {
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error("{0}")]
    Invalid(String),
    #[error("it does not match its checksum")]
    WrongChecksum,
}

pub(crate) fn decode_rules<G: Simulation>(bytes: &[u8]) -> Result<G::Rules, Rejected> {
    let rules = Image::from_bytes(bytes)?.to_state()?;
    G::validate_rules(&rules).map_err(Rejected::Invalid)?;
    Ok(rules)
}

pub(crate) fn decode_state<G: Simulation>(
    image: &Image,
    checksum: Checksum,
    rules: &G::Rules,
) -> Result<G, Rejected> {
    let decoded: G = image.to_state()?;
    if state::checksum(&decoded) != checksum {
        return Err(Rejected::WrongChecksum);
    }
    decoded.validate(rules).map_err(Rejected::Invalid)?;
    Ok(decoded)
}

/// Applies a host's edit, which is a delta against the state that it was made on.
pub(crate) fn apply_edit<G: Simulation>(
    state: &mut G,
    delta: &[u8],
    rules: &G::Rules,
) -> Result<(), Rejected> {
    let edited: G = Image::from_delta(&Image::of(state), delta)?.to_state()?;
    edited.validate(rules).map_err(Rejected::Invalid)?;
    *state = edited;
    Ok(())
}

/// Text cut to one short line that cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().take(200).map(|c| if super::roster::steers_text(c) { '?' } else { c }).collect()
}
