//! Arm NEON with the dot product extension.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::Simd;
use super::inner_product::Direct;
use super::precision::Float32;

#[derive(Clone, Copy)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }
}

#[target_feature(enable = "neon,dotprod")]
fn with_dotprod<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// This is assembly because stable Rust has no intrinsic for it.
#[inline]
#[target_feature(enable = "neon,dotprod")]
fn signed_dot(mut sums: int32x4_t, activations: int32x4_t, weights: int32x4_t) -> int32x4_t {
    // SAFETY: one instruction of the enabled extension, on registers alone.
    unsafe {
        std::arch::asm!(
            "sdot {sums:v}.4s, {activations:v}.16b, {weights:v}.16b",
            sums = inout(vreg) sums,
            activations = in(vreg) activations,
            weights = in(vreg) weights,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl Simd for Neon {
    const LANES: usize = 4;
    type Floats = float32x4_t;
    type Ints = int32x4_t;
    type Attention = Float32;
    type SevenBit = Direct;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only if the CPU has these features.
        unsafe { with_dotprod(work) }
    }

    intrinsics! {
        fn splat(value: f32) -> float32x4_t { vdupq_n_f32(value) }
        fn add(a: float32x4_t, b: float32x4_t) -> float32x4_t { vaddq_f32(a, b) }
        fn sub(a: float32x4_t, b: float32x4_t) -> float32x4_t { vsubq_f32(a, b) }
        fn mul(a: float32x4_t, b: float32x4_t) -> float32x4_t { vmulq_f32(a, b) }
        fn div(a: float32x4_t, b: float32x4_t) -> float32x4_t { vdivq_f32(a, b) }
        fn min(a: float32x4_t, b: float32x4_t) -> float32x4_t { vminq_f32(a, b) }
        fn max(a: float32x4_t, b: float32x4_t) -> float32x4_t { vmaxq_f32(a, b) }
        fn mul_add(a: float32x4_t, b: float32x4_t, c: float32x4_t) -> float32x4_t { vfmaq_f32(c, a, b) }
        fn shift_to_exponent(value: float32x4_t) -> float32x4_t {
            vreinterpretq_f32_s32(vshlq_n_s32::<23>(vreinterpretq_s32_f32(value)))
        }
        fn quad_sums(value: float32x4_t) -> [f32; 4] { transmute::<float32x4_t, [f32; 4]>(value) }
        fn largest(value: float32x4_t) -> f32 { vmaxvq_f32(value) }
        fn round_to_bytes(values: [float32x4_t; 4]) -> int32x4_t {
            let low = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[0])), vcvtnq_s32_f32(values[1]));
            let high = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[2])), vcvtnq_s32_f32(values[3]));
            vreinterpretq_s32_s8(vqmovn_high_s16(vqmovn_s16(low), high))
        }
        fn splat_ints(bytes: i32) -> int32x4_t { vdupq_n_s32(bytes) }
        fn dot_start(_weight_sums: int32x4_t) -> int32x4_t { vdupq_n_s32(0) }
        fn dot(sums: int32x4_t, activations: int32x4_t, weights: int32x4_t) -> int32x4_t {
            signed_dot(sums, activations, weights)
        }
        fn dot_finish(sums: int32x4_t, multipliers: int32x4_t) -> float32x4_t {
            vmulq_f32(vcvtq_f32_s32(sums), vcvtq_f32_s32(vshrq_n_s32::<16>(multipliers)))
        }
    }
}
