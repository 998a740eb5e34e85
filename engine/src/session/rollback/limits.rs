//! Finding a number that was clamped and then stored, with no operator between to notice it.

use crate::math::Fx;
use crate::state::{Dump, State, count_numbers, diff_dumps};

/// The numbers of a first state that are at a limit. The game put those there on purpose.
pub(super) struct Limits {
    fields: Vec<String>,
}

impl Limits {
    pub(super) fn at_start(state: &impl State) -> Self {
        Self { fields: fields_at_limit(state) }
    }

    /// The path of a number that is at a limit now and was not at the start.
    pub(super) fn newly_reached(&self, state: &impl State) -> Option<String> {
        // Counting is far cheaper than a dump, though it cannot tell an `Fx` from an integer.
        (cfg!(debug_assertions) && count_at_limit(state) > 0).then_some(())?;
        fields_at_limit(state).into_iter().find(|field| !self.fields.contains(field))
    }
}

fn count_at_limit(state: &impl State) -> u64 {
    let limits = [Fx::MIN, Fx::MAX].map(|limit| u64::from(limit.to_bits().cast_unsigned()));
    count_numbers(state, |bits| limits.contains(&bits))
}

fn fields_at_limit(state: &impl State) -> Vec<String> {
    let (dump, mut blanked) = (state.dump(), state.dump());
    blank(&mut blanked, &[Fx::MIN.dump(), Fx::MAX.dump()]);
    diff_dumps(&dump, &blanked).into_iter().map(|difference| difference.path).collect()
}

fn blank(dump: &mut Dump, values: &[Dump]) {
    match dump {
        Dump::Array(items) => items.iter_mut().for_each(|item| blank(item, values)),
        Dump::Object(fields) => fields.values_mut().for_each(|field| blank(field, values)),
        _ if values.contains(dump) => *dump = Dump::Null,
        _ => {}
    }
}
