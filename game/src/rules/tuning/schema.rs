//! How a section of the rules is declared: each key once, with its type and its limits.

use std::ops::Range;
use toml::Spanned;
use toml::de::DeValue;
use truestep::{Fx, List, State, Vec2};

pub(super) type Value<'a> = Spanned<DeValue<'a>>;
/// The least and the most that a key's numbers may be.
pub(super) type Limits = Option<[&'static str; 2]>;

/// Something that is not written as its key needs, and where.
pub(super) struct Misread(pub(super) Range<usize>, pub(super) String);

/// A value that cannot be played.
pub(super) struct Refusal {
    /// Keys, and positions in lists, from the outside in.
    pub(super) path: Vec<String>,
    pub(super) demand: String,
}

impl Refusal {
    pub(super) fn unless(is_fine: bool, demand: impl FnOnce() -> String) -> Result<(), Self> {
        is_fine.ok_or_else(|| Self { path: Vec::new(), demand: demand() })
    }

    pub(super) fn within(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

/// Reading and checking are apart, because rules also come from peers and replays.
pub(super) trait Setting: State {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread>;

    fn check(&self, _limits: Limits) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(super) fn expected(value: &Value<'_>, what: &str) -> Misread {
    Misread(value.span(), format!("expected {what}"))
}

/// A word as it is compared.
pub(super) fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

/// Which of the `known` words was written, or else advice.
pub(super) fn choose(word: &str, span: Range<usize>, known: &[&str]) -> Result<usize, Misread> {
    let word = plain(word);
    known.iter().position(|known| *known == word).ok_or_else(|| {
        let distance = |known: &&&str| strsim::damerau_levenshtein(known, &word);
        let nearest = known.iter().filter(|_| word.len() <= 64).min_by_key(distance);
        let advice = match nearest.filter(|nearest| distance(nearest) <= nearest.len() / 2) {
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None => format!("Use one of: {}", known.join(", ")),
        };
        Misread(
            span,
            format!("`{:.64}` is not known here. {advice}", word.escape_debug().to_string()),
        )
    })
}

/// A number's own digits, so that it never passes through a float.
fn digits<'a>(value: &'a Value<'_>) -> Result<&'a str, Misread> {
    match value.get_ref() {
        DeValue::Integer(integer) if integer.radix() == 10 => Ok(integer.as_str()),
        DeValue::Float(decimal) => Ok(decimal.as_str()),
        _ => Err(expected(value, "a decimal number, without quotes")),
    }
}

fn check_range<N: std::str::FromStr + PartialOrd>(
    number: N,
    limits: Limits,
) -> Result<(), Refusal> {
    let [least, most] = limits.expect("every number is declared with limits");
    let [low, high] = [least, most].map(|limit| limit.parse().ok());
    let number = Some(number);
    Refusal::unless(low <= number && number <= high, || format!("must be from {least} to {most}"))
}

// A number that its type cannot hold becomes the largest, which no limit allows.
impl Setting for Fx {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread> {
        Ok(digits(value)?.parse().unwrap_or(Self::MAX))
    }

    fn check(&self, limits: Limits) -> Result<(), Refusal> {
        check_range(*self, limits)
    }
}

impl Setting for u16 {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread> {
        let digits = digits(value)?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let is_whole = fraction.bytes().all(|digit| digit == b'0') && !whole.contains(['e', 'E']);
        is_whole
            .then(|| whole.parse().unwrap_or(Self::MAX))
            .ok_or_else(|| expected(value, "a whole number"))
    }

    fn check(&self, limits: Limits) -> Result<(), Refusal> {
        check_range(*self, limits)
    }
}

impl Setting for bool {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread> {
        value.get_ref().as_bool().ok_or_else(|| expected(value, "true or false"))
    }
}

impl Setting for Vec2 {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread> {
        match value.get_ref().as_array().map(|array| &array[..]) {
            Some([x, y]) => Ok(Self::new(Fx::from_toml(x)?, Fx::from_toml(y)?)),
            _ => Err(expected(value, "two numbers, such as [4, 2.5]")),
        }
    }

    fn check(&self, limits: Limits) -> Result<(), Refusal> {
        self.x.check(limits).and(self.y.check(limits))
    }
}

impl<T: Setting, const MOST: usize> Setting for List<T, MOST> {
    fn from_toml(value: &Value<'_>) -> Result<Self, Misread> {
        let items = value.get_ref().as_array().ok_or_else(|| {
            expected(value, "a list. A section that repeats has [[double brackets]]")
        })?;
        match items.get(MOST) {
            Some(extra) => Err(expected(extra, &format!("at most {MOST} of these"))),
            None => items.iter().map(T::from_toml).collect(),
        }
    }

    fn check(&self, limits: Limits) -> Result<(), Refusal> {
        self.iter().enumerate().try_for_each(|(index, item)| {
            item.check(limits).map_err(|refusal| refusal.within(index))
        })
    }
}

/// The values of a section, in the order of its `keys`.
pub(super) fn values_of<'a, 'text>(
    section: &'a Value<'text>,
    keys: &[&str],
) -> Result<Vec<Option<&'a Value<'text>>>, Misread> {
    let table =
        section.get_ref().as_table().ok_or_else(|| expected(section, "a [section] of keys"))?;
    let mut values = vec![None; keys.len()];
    for (key, value) in table {
        let index = choose(key.get_ref(), key.span(), keys)?;
        if values[index].replace(value).is_some() {
            return Err(Misread(
                key.span(),
                format!("`{}` is given twice. Remove one", keys[index]),
            ));
        }
    }
    Ok(values)
}

/// Declares sections. A key that a file lacks is zero, so a new one must allow zero and mean by it
/// what happened before it was there.
macro_rules! sections {
    ($(
        $(#[$about:meta])*
        pub struct $section:ident {
            $($(#[$doc:meta])* $key:ident: $type:ty $(= $least:literal to $most:literal)?,)*
        }
    )*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq, truestep::State)]
        pub struct $section {
            $($(#[$doc])* pub $key: $type,)*
        }

        impl schema::Setting for $section {
            fn from_toml(section: &schema::Value<'_>) -> Result<Self, schema::Misread> {
                let mut values = schema::values_of(section, &[$(stringify!($key)),*])?.into_iter();
                Ok(Self {
                    $($key: values.next().flatten().map_or_else(|| Ok(truestep::State::zero()), <$type>::from_toml)?,)*
                })
            }

            fn check(&self, _: schema::Limits) -> Result<(), schema::Refusal> {
                $(
                    let limits = None$(.or(Some([stringify!($least), stringify!($most)])))?;
                    self.$key.check(limits).map_err(|refusal| refusal.within(stringify!($key)))?;
                )*
                Ok(())
            }
        }
    )*};
}
pub(super) use sections;
