//! Numbers against exact references, at their extremes too.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "the references")]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::TAU;
use truestep::{Angle, Fx, Rng, Vec2, fx};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn number() -> impl Strategy<Value = Fx> {
    let extremes =
        prop::sample::select(vec![0, 1, -1, 65_536, -65_536, i32::MAX, -i32::MAX, i32::MAX - 1]);
    prop_oneof![extremes, (-i32::MAX.., 0..31_u32).prop_map(|(bits, shift)| bits >> shift)]
        .prop_map(Fx::from_bits)
}

fn bits(of: Fx) -> i128 {
    of.to_bits().into()
}

fn clamped(bits: i128) -> Fx {
    Fx::from_bits(bits.clamp((-i32::MAX).into(), i32::MAX.into()) as i32)
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn arithmetic_is_exact_then_rounded_toward_zero_and_saturated(a in number(), b in number(), c in number()) {
        let quotient = |top: i128, bottom: i128| clamped(top.checked_div(bottom).unwrap_or(top.signum() << 40));
        prop_assert_eq!(a + b, clamped(bits(a) + bits(b)));
        prop_assert_eq!(a - b, clamped(bits(a) - bits(b)));
        prop_assert_eq!(a * b, clamped(bits(a) * bits(b) / 65_536));
        prop_assert_eq!(a / b, quotient(bits(a) * 65_536, bits(b)));
        prop_assert_eq!(a.mul_div(b, c), quotient(bits(a) * bits(b), bits(c)));
        prop_assert_eq!(a.sqrt(), clamped((bits(a).max(0) * 65_536).isqrt()));
        prop_assert_eq!(Vec2::new(a, b).length(), clamped((bits(a).pow(2) + bits(b).pow(2)).isqrt()));
    }

    #[test]
    fn everything_is_symmetric_around_zero(a in number(), b in number(), turn: u16) {
        let (vector, mirror) = (Vec2::new(a, b), |it: Vec2| Vec2::new(it.x, -it.y));
        prop_assert_eq!([-a * b, -a / b, -a + -b], [-(a * b), -(a / b), -(a + b)]);
        prop_assert_eq!(mirror(vector).normalize(), mirror(vector.normalize()));
        prop_assert_eq!(mirror(vector).rotate(-Angle(turn)), mirror(vector.rotate(Angle(turn))));
        prop_assert_eq!(Angle::of(mirror(vector)), -Angle::of(vector));
    }

    #[test]
    fn a_direction_is_right_to_one_step(a in number(), b in number()) {
        prop_assume!((a, b) != (Fx::ZERO, Fx::ZERO));
        let (x, y, vector) = (bits(a) as f64, bits(b) as f64, Vec2::new(a, b));
        let exact = Angle((y.atan2(x) / TAU * 65_536.0).round() as i32 as u16);
        prop_assert!(Angle::of(vector).turn_to(exact).abs() <= 1);
        prop_assert!((bits(vector.normalize().x) as f64 - 65_536.0 * x / x.hypot(y)).abs() < 1.001);
    }

    #[test]
    fn a_number_survives_being_printed(a in number()) {
        prop_assert_eq!(a.to_string().parse(), Ok(a));
    }
}

#[test]
fn no_two_fractions_are_printed_alike() {
    for number in (-65_536..=65_536).map(Fx::from_bits) {
        assert_eq!(number.to_string().parse::<Fx>().map(Fx::to_bits), Ok(number.to_bits()));
    }
}

#[test]
fn every_sine_is_right_to_one_step() {
    for turn in 0..=u16::MAX {
        assert!(
            (bits(Angle(turn).sin()) as f64 - 65_536.0 * (f64::from(turn) / 65_536.0 * TAU).sin())
                .abs()
                < 1.0,
            "{turn}"
        );
    }
}

#[test]
fn friction_stops_a_body_in_either_direction() {
    assert_eq!(
        [fx!(5), fx!(-5)].map(|speed| (0..1000).fold(speed, |speed, _| speed * fx!(0.98))),
        [Fx::ZERO; 2]
    );
    assert_eq!(Vec2::ZERO.normalize(), Vec2::ZERO);
}

#[test]
fn the_generator_is_splitmix64() {
    let mut rng = Rng::new(0);
    assert_eq!([rng.next_u64(), rng.next_u64()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
}

#[test]
fn numbers_pass_through_serde_exactly() {
    for bits in (-i32::MAX..=i32::MAX).step_by(99_991) {
        let point = Vec2::new(Fx::from_bits(bits), Fx::from_bits(bits >> 14));
        assert_eq!(serde_json::from_str(&serde_json::to_string(&point).unwrap()).ok(), Some(point));
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&point).unwrap()), Ok(point));
    }
    let read = |text| serde_json::from_str::<Fx>(text).ok();
    assert_eq!(["0.1", "-7", "40000"].map(read), [Some(fx!(0.1)), Some(fx!(-7)), None]);
}
