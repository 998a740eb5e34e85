//! Kinds of connection.

use std::ops::RangeInclusive;

/// What lies between one guest and the host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// What `--link` calls it.
    pub name: &'static str,
    /// The mean round trip.
    pub rtt_ms: u32,
    /// Each direction is quicker or slower than its mean by up to this.
    pub jitter_ms: u32,
    /// Datagrams lost in each direction, in parts per million.
    pub loss_ppm: u32,
    /// Each direction's capacity, behind a 100 ms queue that drops when full.
    pub kilobits_per_second: u32,
    /// The mean time between spells in which every datagram is held, or 0 if there are none.
    pub hold_every_ms: u32,
    /// How long such a spell lasts.
    pub hold_ms: RangeInclusive<u32>,
    /// Whether datagrams are also duplicated, reordered and corrupted.
    pub mangles: bool,
    /// How fast or slow this side's clock runs, in parts per million.
    pub drift_ppm: u32,
}

impl Profile {
    /// The same building.
    pub const LAN: Self = Self::new("lan", 2, 0, 0);
    /// The same city, with a busy line.
    pub const BROADBAND: Self = Self::new("broadband", 50, 20, 10_000);
    /// The same continent.
    pub const REGIONAL: Self = Self::new("regional", 100, 10, 10_000);
    /// A radio that pauses to scan.
    pub const WIFI: Self =
        Self { hold_every_ms: 30_000, hold_ms: 250..=250, ..Self::new("wifi", 40, 10, 1000) };
    /// A mobile network.
    pub const LTE: Self = Self {
        kilobits_per_second: 2000,
        hold_every_ms: 5000,
        hold_ms: 100..=1000,
        ..Self::new("lte", 75, 20, 10_000)
    };
    /// The other side of the world.
    pub const ANTIPODAL: Self = Self::new("antipodal", 260, 10, 10_000);
    /// Everything at once.
    pub const AWFUL: Self = Self {
        kilobits_per_second: 2000,
        mangles: true,
        drift_ppm: 5000,
        ..Self::new("awful", 200, 20, 150_000)
    };
    /// Every named profile.
    pub const ALL: &[Self] = &[
        Self::LAN,
        Self::BROADBAND,
        Self::REGIONAL,
        Self::WIFI,
        Self::LTE,
        Self::ANTIPODAL,
        Self::AWFUL,
    ];

    /// A link that does nothing but take this long there and back.
    pub const fn lossless(rtt_ms: u32) -> Self {
        Self::new("lossless", rtt_ms, 0, 0)
    }

    /// A host's own side of its links, which adds nothing to them.
    pub(crate) const DIRECT: Self = Self { kilobits_per_second: u32::MAX, ..Self::lossless(0) };

    const fn new(name: &'static str, rtt_ms: u32, jitter_ms: u32, loss_ppm: u32) -> Self {
        Self {
            name,
            rtt_ms,
            jitter_ms,
            loss_ppm,
            kilobits_per_second: 10_000,
            hold_every_ms: 0,
            hold_ms: 0..=0,
            mangles: false,
            drift_ppm: 0,
        }
    }
}

#[cfg(feature = "tools")]
impl clap::ValueEnum for Profile {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}
