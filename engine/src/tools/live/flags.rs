//! The flags that several commands share.

use crate::net::{Code, InviteError};
use crate::netsim::Profile;
use crate::run::Record;
use crate::session::{Hosting, Options, Snapshots};
use crate::sim::{Mode, Name};
use crate::tools::{Game, load_rules_at};
use anyhow::{Result, bail, ensure};
use clap::builder::{BoolishValueParser, RangedU64ValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, value_parser};
use std::ffi::OsStr;
use std::net::IpAddr;
use std::path::PathBuf;

/// Up to ten years.
pub(super) fn seconds() -> RangedU64ValueParser {
    value_parser!(u64).range(..=315_360_000)
}

pub(super) fn count(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

/// Reads a value that may hold a code. Unlike clap's own parser, it keeps the value out of an error.
#[derive(Clone)]
pub(super) struct Secret<T>(pub(super) fn(&str) -> Result<T, InviteError>);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Secret<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        let text = value.to_str().ok_or("it is not UTF-8 text".to_owned());
        text.and_then(|text| self.0(text).map_err(|error| error.to_string())).map_err(|why| {
            let flag = flag.map_or_default(ToString::to_string);
            command.clone().error(ErrorKind::InvalidValue, format!("invalid {flag}: {why}"))
        })
    }
}

#[derive(Args)]
pub(in crate::tools) struct Played {
    /// A built-in rule set, or a rules file
    #[arg(long, value_name = "NAME|FILE")]
    pub(super) rules: Option<PathBuf>,
    /// The seed of the match, and of its bots
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
}

impl Played {
    pub(super) fn hosting<G: Game>(&self, default_seed: u64) -> Result<Hosting<G>> {
        let (title, rules) =
            load_rules_at::<G>(self.rules.as_deref().unwrap_or(G::RULE_SETS[0].0.as_ref()))?;
        Ok(Hosting { title, ..Hosting::new(rules, self.seed.unwrap_or(default_seed)) })
    }
}

#[derive(Args)]
pub(in crate::tools) struct ModeFlags {
    /// The network mode [default: server]
    #[arg(long, value_enum, ignore_case = true)]
    pub(super) mode: Option<Mode>,
    /// What server mode sends
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    snapshots: Snapshots,
    /// How many times a second it does, up to the tick rate
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=240))]
    snapshot_rate: u32,
}

impl ModeFlags {
    pub(super) fn apply<G: Game>(&self, hosting: Hosting<G>) -> Hosting<G> {
        Hosting {
            mode: self.mode.unwrap_or_default(),
            snapshots: self.snapshots,
            snapshot_rate: self.snapshot_rate,
            ..hosting
        }
    }
}

#[derive(Args)]
pub(in crate::tools) struct Socket {
    /// The address to listen on [default: every IPv4 and IPv6 one]
    #[arg(long, value_name = "IP")]
    pub(super) bind: Option<IpAddr>,
    /// The UDP port to listen on; 0 is any free one [default: 3000, or any when joining]
    #[arg(long, value_name = "N")]
    pub(super) port: Option<u16>,
}

#[derive(Args)]
pub(in crate::tools) struct Listen {
    #[command(flatten)]
    pub(super) socket: Socket,
    /// The invite code [default: a new one]
    #[arg(long, value_name = "TEXT", value_parser = Secret(str::parse::<Code>))]
    pub(super) code: Option<Code>,
    /// Admit anyone, with no code
    #[arg(long, value_parser = BoolishValueParser::new())]
    open: bool,
}

impl Listen {
    pub(super) fn guard<G: Game>(&self, hosting: Hosting<G>) -> Result<Hosting<G>> {
        // Not a conflict for clap, which counts a variable that is set to false as a flag given.
        ensure!(!(self.open && self.code.is_some()), "--code cannot be used with --open");
        Ok(Hosting { code: self.code.clone().or(hosting.code).filter(|_| !self.open), ..hosting })
    }
}

#[derive(Args)]
pub(in crate::tools) struct Connection {
    /// Make this side's connection as bad as this
    #[arg(long, value_name = "PROFILE", value_enum, ignore_case = true)]
    pub(super) link: Option<Profile>,
    /// Ticks of input delay [default: chosen from the round trip]
    #[arg(long, value_name = "TICKS", value_parser = value_parser!(u32).range(..=i64::from(Options::MAX_INPUT_DELAY_TICKS)))]
    pub(super) input_delay: Option<u32>,
}

#[derive(Args)]
pub(in crate::tools) struct Recording {
    /// Record to this file [default: a new one in the user's data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Do not record
    #[arg(long, value_parser = BoolishValueParser::new())]
    no_record: bool,
}

impl Recording {
    pub(super) fn or(&self, default: Record) -> Result<Record> {
        match (&self.record, self.no_record) {
            (Some(_), true) => bail!("--record cannot be used with --no-record"),
            (Some(path), false) => Ok(Record::File(path.clone())),
            (None, true) => Ok(Record::Off),
            (None, false) => Ok(default),
        }
    }
}

#[derive(Args)]
pub(in crate::tools) struct Local {
    /// Your name in the match
    #[arg(long, value_name = "TEXT")]
    pub(super) name: Option<Name>,
    /// Watch, and take no seat
    #[arg(long, conflicts_with = "local_players")]
    pub(super) spectate: bool,
    /// Open no window: a bot plays your seat, in real time
    #[arg(long)]
    pub(super) headless: bool,
    /// More seats, played by bots
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count(0..=8))]
    pub(super) bots: usize,
    /// People who share this machine, in a game that allows it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1..=8))]
    pub(super) local_players: usize,
    /// Leave after this long
    #[arg(long, value_name = "N", value_parser = seconds())]
    pub(super) seconds: Option<u64>,
    #[command(flatten)]
    pub(super) recording: Recording,
}
