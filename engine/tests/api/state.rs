//! What the derive gives: copies, checksums, bytes, deltas and diffs.

use crate::maths::seeded;
use proptest::prelude::*;
use truestep::state::{DecodeError, Image, checksum, diff, flip_random_bit};
use truestep::{Angle, Fx, List, Rng, State, Table, Vec2, fx};

#[derive(Clone, Copy, Debug, PartialEq, State)]
enum Mood {
    Calm,
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq, State)]
#[state(row)]
struct Beast {
    id: u32,
    position: Vec2,
    mood: Option<Mood>,
    legs: [i8; 2],
}

#[derive(Clone, Debug, State)]
struct Zoo {
    is_open: bool,
    wind: Weather,
    queues: [List<i64, 4>; 2],
    enemies: Table<Beast, 64>,
}

#[derive(Clone, Debug, State)]
struct Weather {
    angle: Angle,
    rng: Rng,
}

fn zoo(seed: u64) -> Zoo {
    let rng = &mut Rng::new(seed);
    let any = |rng: &mut Rng| rng.next_u64() as i64 >> rng.below(64);
    let queues = [(); 2].map(|()| (0..rng.below(5)).map(|_| any(rng)).collect());
    let mut zoo = Zoo {
        is_open: rng.below(2) == 0,
        wind: Weather { angle: rng.angle(), rng: *rng },
        queues,
        enemies: Table::default(),
    };
    for id in 0..rng.below(65) {
        let mood = [None, Some(Mood::Calm), Some(Mood::Cross)][rng.below(3) as usize];
        zoo.enemies.push(Beast {
            id,
            position: Vec2::splat(Fx::from_bits(any(rng) as i32)),
            mood,
            legs: [any(rng) as i8, 0],
        });
    }
    zoo
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_state_comes_back_from_a_copy_from_bytes_and_from_a_delta(a: u64, b: u64) {
        let (old, new) = (zoo(a), zoo(b));
        let (baseline, image, mut copy) = (Image::of(&old), Image::of(&new), old.clone());
        copy.copy_from(&new);
        let decoded = [Image::from_bytes(&image.to_bytes()), Image::from_delta(&baseline, &image.to_delta(&baseline))];
        for again in decoded.map(|image| image.unwrap().to_state::<Zoo>().unwrap()).into_iter().chain([copy]) {
            prop_assert_eq!((again.dump(), checksum(&again)), (new.dump(), checksum(&new)));
        }
    }

    #[test]
    fn a_delta_survives_any_shuffling_of_rows(seed: u64, removals: Vec<prop::sample::Index>, junk: Vec<u8>) {
        let (old, mut new) = (zoo(seed), zoo(seed));
        for (place, id) in removals.iter().zip(60..).take(old.enemies.len()) {
            let beast = new.enemies.swap_remove(place.index(new.enemies.len()));
            _ = id % 3 == 0 && new.enemies.push(Beast { id, ..beast });
        }
        let (baseline, image) = (Image::of(&old), Image::of(&new));
        prop_assert_eq!(Image::from_delta(&baseline, &image.to_delta(&baseline)), Ok(image));
        let decoded = Image::from_delta(&baseline, &junk).and_then(|image| image.to_state::<Zoo>());
        prop_assert!(decoded.map_or(true, |zoo| zoo.enemies.len() <= 64));
    }

    #[test]
    fn any_flipped_bit_changes_the_checksum_and_is_named(seed: u64) {
        let (original, mut flipped) = (zoo(seed), zoo(seed));
        flip_random_bit(&mut flipped, &mut Rng::new(seed), |_| true);
        prop_assert_ne!(checksum(&original), checksum(&flipped));
        prop_assert!(!diff(&original, &flipped).is_empty());
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_state_that_fits(seed: u64, place: prop::sample::Index, damage in 1..=255_u8) {
        let mut bytes = Image::of(&zoo(seed)).to_bytes();
        *place.get_mut(&mut bytes) ^= damage;
        let decoded = Image::from_bytes(&bytes).and_then(|image| image.to_state::<Zoo>());
        prop_assert!(decoded.map_or(true, |zoo| zoo.enemies.len() <= 64));
    }
}

#[test]
fn a_diff_names_rows_by_their_id() {
    let mut a = Zoo::zero();
    a.enemies.push(Beast { id: 17, position: Vec2::splat(fx!(12.5)), ..Beast::zero() });
    let mut b = a.clone();
    b.enemies.position[0].x += Fx::EPSILON;
    assert_eq!(
        diff(&a, &b).iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["enemies[id 17].position.x: 12.5 != 12.50002"]
    );
}

#[test]
fn rows_of_zeros_count_and_a_table_has_a_limit() {
    let mut table = Table::<Beast, 3>::default();
    let sums = [(); 4].map(|()| (checksum(&table), table.push(Beast::zero())));
    assert!(sums.windows(2).all(|pair| pair[0].0 != pair[1].0) && !sums[3].1);
    assert_eq!(Image::of(&table).to_state::<Table<Beast, 2>>().err(), Some(DecodeError::TooLarge));
}

#[derive(Clone, Copy, State)]
#[state(row)]
struct Dart {
    id: u32,
    position: Vec2,
    stride: Vec2,
}

#[test]
fn rows_that_change_places_or_fly_straight_cost_next_to_nothing() {
    let (mut darts, mut rng) = (Table::<Dart, 1000>::default(), Rng::new(1));
    for id in 1..=1000 {
        let [position, stride] = [(); 2].map(|()| rng.angle().direction());
        darts.push(Dart { id, position, stride });
    }
    let old = Image::of(&darts);
    darts.retain(|dart| {
        dart.position += dart.stride * 7;
        dart.id % 20 != 0
    });
    let delta = Image::of(&darts).to_delta(&old);
    assert_eq!(Image::from_delta(&old, &delta), Ok(Image::of(&darts)));
    assert!(delta.len() < 100, "{} bytes", delta.len());
}
