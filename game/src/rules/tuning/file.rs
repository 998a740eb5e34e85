//! Reading a rules file, and refusing rules that cannot be played.

use super::Rules;
use super::schema::{Misread, Refusal, Setting, Value, plain};
use crate::text::line_at;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

impl Rules {
    /// Reads the text of a rules file. An error names the line and the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::read(text, Self::refusal)
    }

    /// Like [`parse`](Self::parse), for a new match: it also refuses rules that are safe to run,
    /// but leave nothing to play.
    pub fn parse_playable(text: &str) -> Result<Self, String> {
        Self::read(text, |rules| rules.refusal().and_then(|()| rules.require_playable()))
    }

    fn read(text: &str, check: fn(&Self) -> Result<(), Refusal>) -> Result<Self, String> {
        let read = || {
            let document = DeTable::parse(text).map_err(|error| {
                Misread(error.span().unwrap_or_default(), error.message().to_owned())
            })?;
            let document = Spanned::new(0..0, DeValue::Table(document.into_inner()));
            let rules = Self::from_toml(&document)?;
            check(&rules).map_err(|refusal| locate(&refusal, &document))?;
            Ok(rules)
        };
        read().map_err(|Misread(span, problem)| {
            let line = line_at(text, span.start);
            // Text pasted from a web page brings these, and nobody can see them.
            let is_odd_space = |it: char| it.is_whitespace() && !it.is_ascii();
            let has_odd_space =
                text.lines().nth(line - 1).is_some_and(|it| it.contains(is_odd_space));
            let advice = if has_odd_space {
                ". The line has a no-break or wide space: type a plain one"
            } else {
                ""
            };
            format!("line {line}: {problem}{advice}")
        })
    }

    /// Refuses rules that are outside the limits within which a match is safe to run.
    pub fn validate(&self) -> Result<(), String> {
        self.refusal().map_err(|refusal| format!("`{}` {}", name(&refusal), refusal.demand))
    }

    fn refusal(&self) -> Result<(), Refusal> {
        self.check(None)?;
        let demand = |is_fine, demand: &str| Refusal::unless(is_fine, || demand.to_owned());
        demand(!self.arena.is_empty(), "must be there at least once, as [[arena]]")
            .map_err(|it| it.within("arena"))?;
        let has_goal = (self.rounds.count > 0) != (self.versus.kills > 0);
        demand(has_goal, "must be above 0, or else `versus.kills`, but not both")
            .map_err(|it| it.within("count").within("rounds"))?;
        // Kinds split only into later ones, so that splitting ends.
        self.enemy.iter().enumerate().filter(|(_, kind)| kind.splits > 0).try_for_each(
            |(index, kind)| {
                let is_later =
                    (index + 2..=self.enemy.len()).contains(&usize::from(kind.splits_into));
                demand(is_later, "must be the number, counted from 1, of an [[enemy]] further down")
                    .map_err(|it| it.within("splits_into").within(index).within("enemy"))
            },
        )
    }
}

fn name(refusal: &Refusal) -> String {
    let keys = refusal.path.iter().filter(|step| step.parse::<usize>().is_err());
    keys.map(String::as_str).collect::<Vec<_>>().join(".")
}

/// Points at the refused value, or at the section that lacks it.
fn locate(refusal: &Refusal, document: &Value<'_>) -> Misread {
    let (mut value, name, demand) = (document, name(refusal), &refusal.demand);
    for step in &refusal.path {
        let inner = match value.get_ref() {
            DeValue::Table(table) => {
                table.iter().find(|(key, _)| plain(key.get_ref()) == *step).map(|(_, inner)| inner)
            }
            list => step.parse::<usize>().ok().and_then(|index| list.get(index)),
        };
        let Some(inner) = inner else {
            return Misread(value.span(), format!("`{name}` is missing. It {demand}"));
        };
        value = inner;
    }
    Misread(value.span(), format!("`{name}` {demand}"))
}
