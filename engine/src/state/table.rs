//! Bounded tables of flat columns.

use super::collections::{emit_length, read_length};
use super::layout::{Key, Sink, Source};
use super::{DecodeError, Dump, State};
use std::ops::{Deref, DerefMut};

/// One field of every row in a [`Table`]. It is a slice; only its table changes its length.
pub struct Column<T>(pub(super) Vec<T>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// A struct that a [`Table`] can hold. Put `#[state(row)]` under its `#[derive(State)]`.
#[diagnostic::on_unimplemented(
    note = "put `#[state(row)]` under the `#[derive(State)]` of `{Self}`"
)]
pub trait Row: State + Copy {
    /// A struct with a [`Column`] for each field.
    type Columns: Clone + Default + Send + Sync;

    #[doc(hidden)]
    fn count(columns: &Self::Columns) -> usize;
    #[doc(hidden)]
    fn load(columns: &Self::Columns, index: usize) -> Self;
    #[doc(hidden)]
    fn store(self, columns: &mut Self::Columns, index: usize);
    #[doc(hidden)]
    fn append(self, columns: &mut Self::Columns);
    #[doc(hidden)]
    fn truncate(columns: &mut Self::Columns, rows: usize);
    #[doc(hidden)]
    fn copy_columns(columns: &mut Self::Columns, source: &Self::Columns);
    #[doc(hidden)]
    fn emit_columns(columns: &Self::Columns, key: Key, sink: &mut impl Sink);
}

/// Up to `CAPACITY` rows, stored as one flat column for each field.
///
/// Reach a column by its field's name (`rocks.position`), or work a row at a time. Every cost
/// follows the live rows, not the capacity. A field named `id` labels rows in diffs.
#[derive(Clone)]
pub struct Table<R: Row, const CAPACITY: usize>(R::Columns);

impl<R: Row, const CAPACITY: usize> Table<R, CAPACITY> {
    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        R::count(&self.0)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a row at the end. Returns false, and adds nothing, if the table is full.
    pub fn push(&mut self, row: R) -> bool {
        let fits = self.len() < CAPACITY;
        if fits {
            row.append(&mut self.0);
        }
        fits
    }

    /// A copy of a row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, index: usize) -> R {
        R::load(&self.0, index)
    }

    /// Overwrites a row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn set(&mut self, index: usize, row: R) {
        row.store(&mut self.0, index);
    }

    /// Copies of the rows, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = R> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// Removes a row by moving the last one into its place, so that no other row moves.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn swap_remove(&mut self, index: usize) -> R {
        let (removed, last) = (self.row(index), self.len() - 1);
        self.set(index, self.row(last));
        R::truncate(&mut self.0, last);
        removed
    }

    /// Lets `keep` change each row once, and removes those that it refuses as
    /// [`swap_remove`](Self::swap_remove) does. A moved row is visited next.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut R) -> bool) {
        let mut index = 0;
        while index < self.len() {
            let mut row = self.row(index);
            if keep(&mut row) {
                self.set(index, row);
                index += 1;
            } else {
                self.swap_remove(index);
            }
        }
    }

    /// Removes every row.
    pub fn clear(&mut self) {
        R::truncate(&mut self.0, 0);
    }
}

impl<R: Row, const CAPACITY: usize> Default for Table<R, CAPACITY> {
    fn default() -> Self {
        Self(R::Columns::default())
    }
}

impl<R: Row + std::fmt::Debug, const CAPACITY: usize> std::fmt::Debug for Table<R, CAPACITY> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl<R: Row, const CAPACITY: usize> Deref for Table<R, CAPACITY> {
    type Target = R::Columns;
    #[inline]
    fn deref(&self) -> &R::Columns {
        &self.0
    }
}

impl<R: Row, const CAPACITY: usize> DerefMut for Table<R, CAPACITY> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R::Columns {
        &mut self.0
    }
}

impl<R: Row, const CAPACITY: usize> State for Table<R, CAPACITY> {
    const NUMBERS: usize = usize::MAX;

    fn copy_from(&mut self, source: &Self) {
        R::copy_columns(&mut self.0, &source.0);
    }

    fn dump(&self) -> Dump {
        self.iter().map(|row| row.dump()).collect()
    }

    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        for (table, nth) in values.zip(0..) {
            R::emit_columns(&table.0, emit_length(table.len(), key, nth, sink), sink);
        }
    }

    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        let (length, key) = read_length(CAPACITY, key, source)?;
        let mut table = Self::default();
        for _ in 0..length {
            table.push(R::read(key, source)?);
        }
        Ok(table)
    }
}
