//! Naming the fields in which two states differ.

use super::{Dump, State};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// One field that differs. It prints as `enemies[id 17].position.x: 12.5 != 12.50002`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is.
    pub path: String,
    /// Its value in the first state, or null if it is not there.
    pub a: Dump,
    /// Its value in the second state, or null if it is not there.
    pub b: Dump,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = [&self.a, &self.b].map(|value| match value {
            Dump::Null => "absent".to_owned(),
            _ => value.to_string(),
        });
        // Dumps come from files, whose text must not steer the terminal.
        write!(formatter, "{}", format!("{}: {a} != {b}", self.path).replace(char::is_control, "?"))
    }
}

/// Every field in which two states differ, in the order of declaration.
pub fn diff<S: State>(a: &S, b: &S) -> Vec<Difference> {
    diff_dumps(&a.dump(), &b.dump())
}

/// Every field in which two dumps differ. Rows are matched by their `id`, if they have distinct ones.
pub fn diff_dumps(a: &Dump, b: &Dump) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", a, b, &mut found);
    found
}

fn compare(path: &str, a: &Dump, b: &Dump, found: &mut Vec<Difference>) {
    match (a, b) {
        _ if a == b => {}
        (Dump::Object(fields_a), Dump::Object(fields_b)) => {
            let only_in_b = fields_b.keys().filter(|name| !fields_a.contains_key(*name));
            for name in fields_a.keys().chain(only_in_b) {
                let dot = if path.is_empty() { "" } else { "." };
                compare(&format!("{path}{dot}{name}"), &a[name], &b[name], found);
            }
        }
        (Dump::Array(rows_a), Dump::Array(rows_b)) => match (by_id(rows_a), by_id(rows_b)) {
            (Some(ids_a), Some(ids_b)) => {
                let before = found.len();
                for id in ids_a.keys().chain(ids_b.keys()).collect::<BTreeSet<_>>() {
                    let [a, b] = [&ids_a, &ids_b].map(|ids| *ids.get(id).unwrap_or(&&Dump::Null));
                    compare(&format!("{path}[id {id}]"), a, b, found);
                }
                if found.len() == before {
                    // The same rows in another order.
                    compare_by_position(path, a, b, rows_a.len(), found);
                }
            }
            _ => compare_by_position(path, a, b, rows_a.len().max(rows_b.len()), found),
        },
        _ => found.push(Difference { path: path.to_owned(), a: a.clone(), b: b.clone() }),
    }
}

fn compare_by_position(path: &str, a: &Dump, b: &Dump, rows: usize, found: &mut Vec<Difference>) {
    for row in 0..rows {
        compare(&format!("{path}[{row}]"), &a[row], &b[row], found);
    }
}

fn by_id(rows: &[Dump]) -> Option<BTreeMap<u64, &Dump>> {
    let ids: BTreeMap<_, _> =
        rows.iter().map(|row| Some((row["id"].as_u64()?, row))).collect::<Option<_>>()?;
    (ids.len() == rows.len()).then_some(ids)
}
