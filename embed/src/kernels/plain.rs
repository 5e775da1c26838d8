//! Portable Rust: what every other instruction set is checked against, and what runs without one.

use std::array::from_fn;

use super::Simd;
use super::inner_product::Direct;
use super::precision::Float32;

#[derive(Clone, Copy)]
pub(crate) struct Plain;

macro_rules! lanewise {
    ($($name:ident: $op:expr),*) => {$(
        #[inline(always)]
        fn $name(self, a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
            from_fn(|lane| $op(a[lane], b[lane]))
        }
    )*};
}

impl Simd for Plain {
    const LANES: usize = 4;
    type Floats = [f32; 4];
    type Ints = [i32; 4];
    type Attention = Float32;
    type SevenBit = Direct;

    #[inline(never)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    lanewise!(
        add: std::ops::Add::add, sub: std::ops::Sub::sub, mul: std::ops::Mul::mul, div: std::ops::Div::div,
        min: f32::min, max: f32::max
    );

    #[inline(always)]
    fn splat(self, value: f32) -> [f32; 4] {
        [value; 4]
    }

    #[inline(always)]
    fn mul_add(self, a: [f32; 4], b: [f32; 4], c: [f32; 4]) -> [f32; 4] {
        self.add(self.mul(a, b), c)
    }

    #[inline(always)]
    fn shift_to_exponent(self, value: [f32; 4]) -> [f32; 4] {
        value.map(|lane| f32::from_bits(lane.to_bits() << 23))
    }

    #[inline(always)]
    fn quad_sums(self, value: [f32; 4]) -> [f32; 4] {
        value
    }

    #[inline(always)]
    fn largest(self, [a, b, c, d]: [f32; 4]) -> f32 {
        a.max(b).max(c.max(d))
    }

    #[inline(always)]
    fn round_to_bytes(self, values: [[f32; 4]; 4]) -> [i32; 4] {
        values.map(|quad| i32::from_ne_bytes(quad.map(super::math::round_to_byte)))
    }

    #[inline(always)]
    fn splat_ints(self, bytes: i32) -> [i32; 4] {
        [bytes; 4]
    }

    #[inline(always)]
    fn dot_start(self, _weight_sums: [i32; 4]) -> [i32; 4] {
        [0; 4]
    }

    #[inline(always)]
    fn dot(self, sums: [i32; 4], activations: [i32; 4], weights: [i32; 4]) -> [i32; 4] {
        let [a, w]: [[i8; 16]; 2] = bytemuck::cast([activations, weights]);
        let products: [i32; 16] = from_fn(|i| i32::from(a[i]) * i32::from(w[i]));
        from_fn(|lane| sums[lane] + products[4 * lane..][..4].iter().sum::<i32>())
    }

    #[inline(always)]
    fn dot_finish(self, sums: [i32; 4], multipliers: [i32; 4]) -> [f32; 4] {
        from_fn(|lane| sums[lane] as f32 * (multipliers[lane] >> 16) as f32)
    }
}
