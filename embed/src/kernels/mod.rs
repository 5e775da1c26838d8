//! The arithmetic of the encoder, written once over [`Simd`] and compiled for each instruction set.
//!
//! Invariant: a row's result depends on no other row, so a text's vector never depends on its batch.
//! Invariant: an instruction set is used only after it has agreed with [`Plain`] on this very CPU.

/// Implements methods of [`Simd`] with the intrinsics of the instruction set that `self` stands for.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` exists only if the CPU has these instructions, and none touches memory.
            unsafe { $body }
        }
    )*};
}

pub(crate) mod attention;
mod check;
mod inner_product;
#[cfg(target_arch = "x86_64")]
mod int16;
pub(crate) mod linear;
pub(crate) mod math;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod peak;
mod plain;
mod precision;
pub(crate) mod quantise;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod winograd;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::OnceLock;

use inner_product::InnerProduct;
pub(crate) use plain::Plain;
use precision::Precision;
use quantise::Bits;

/// Floats in the widest vector of any instruction set.
const MAX_LANES: usize = 16;

/// Vector operations of one instruction set. Holding a value proves that the CPU has it.
///
/// Methods compile to single instructions only when inlined, through `#[inline(always)]` functions and
/// closures, into [`Simd::enter`].
pub(crate) trait Simd: Copy {
    /// Floats in a vector: 4, 8 or 16.
    const LANES: usize;
    /// `LANES` floats.
    type Floats: Copy;
    /// `LANES` groups of four bytes.
    type Ints: Copy;
    /// The number format in which attention is fastest.
    type Attention: Precision<Self>;
    /// How products in [`Bits::Seven`] are computed.
    type SevenBit: InnerProduct<Self>;

    /// Runs `work` in a function of its own that is compiled for this instruction set.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;

    fn splat(self, value: f32) -> Self::Floats;
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a / b`, within 0.01%.
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a * b + c`.
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    /// Moves the low nine bits of each float into its sign and exponent.
    fn shift_to_exponent(self, value: Self::Floats) -> Self::Floats;
    /// Sums of the lanes whose index is 0, 1, 2 and 3 modulo four.
    fn quad_sums(self, value: Self::Floats) -> [f32; 4];
    fn largest(self, value: Self::Floats) -> f32;
    /// Rounds four vectors of values within ±127 to bytes, in order. Where [`Simd::dot`] takes unsigned
    /// activations this adds 128, which [`Simd::dot_start`] takes away again.
    fn round_to_bytes(self, values: [Self::Floats; 4]) -> Self::Ints;

    fn splat_ints(self, bytes: i32) -> Self::Ints;
    /// The sum that [`Simd::dot`] starts from, given for each column the sums of its two halves' weights.
    fn dot_start(self, weight_sums: Self::Ints) -> Self::Ints;
    /// Adds the products of four activations with four weights to each column's sum.
    fn dot(self, sums: Self::Ints, activations: Self::Ints, weights: Self::Ints) -> Self::Ints;
    /// Each column's sum times its multiplier, a positive `i16` that is stored twice.
    fn dot_finish(self, sums: Self::Ints, multipliers: Self::Ints) -> Self::Floats;

    /// Asks for a cache line that will be read soon.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    /// The first vector of `from`.
    #[inline(always)]
    fn load(self, from: &[f32]) -> Self::Floats {
        // SAFETY: the slice is cut to a whole vector, and any floats are a valid one.
        unsafe {
            from[..Self::LANES]
                .as_ptr()
                .cast::<Self::Floats>()
                .read_unaligned()
        }
    }

    #[inline(always)]
    fn store(self, to: &mut [f32], value: Self::Floats) {
        // SAFETY: the slice is cut to a whole vector.
        unsafe {
            to[..Self::LANES]
                .as_mut_ptr()
                .cast::<Self::Floats>()
                .write_unaligned(value)
        }
    }

    #[inline(always)]
    fn load_ints(self, from: &[u8]) -> Self::Ints {
        // SAFETY: the slice is cut to a whole vector, and any bytes are a valid one.
        unsafe {
            from[..4 * Self::LANES]
                .as_ptr()
                .cast::<Self::Ints>()
                .read_unaligned()
        }
    }

    #[inline(always)]
    fn store_ints(self, to: &mut [u8], value: Self::Ints) {
        // SAFETY: the slice is cut to a whole vector.
        unsafe {
            to[..4 * Self::LANES]
                .as_mut_ptr()
                .cast::<Self::Ints>()
                .write_unaligned(value)
        }
    }

    #[inline(always)]
    fn sum(self, value: Self::Floats) -> f32 {
        let [a, b, c, d] = self.quad_sums(value);
        (a + b) + (c + d)
    }
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    /// The same instructions as the next, with products in seven bits.
    Avx512Amd(x86::Avx512Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(x86::Avx512Vnni),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2<false>),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    Plain(Plain),
}

/// Evaluates `$body` with `$simd` bound to the [`Simd`] inside an [`Isa`].
macro_rules! dispatch {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::kernels::Isa::Avx512Amd($simd) | $crate::kernels::Isa::Avx512Vnni($simd) => {
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::kernels::Isa::AvxVnni($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::kernels::Isa::Avx2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::kernels::Isa::Neon($simd) => $body,
            $crate::kernels::Isa::Plain($simd) => $body,
        }
    };
}
pub(crate) use dispatch;

/// Runs a block as a function compiled for the instruction set of `$simd`.
macro_rules! vectorised {
    ($simd:expr, $body:block) => {
        $simd.enter(
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use vectorised;

impl Isa {
    /// Every instruction set of this CPU by name, fastest first.
    pub(crate) fn available() -> Vec<(&'static str, Self)> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            (
                "avx512-amd",
                x86::Avx512Vnni::detect_on_amd().map(Self::Avx512Amd),
            ),
            #[cfg(target_arch = "x86_64")]
            (
                "avx512-vnni",
                x86::Avx512Vnni::detect().map(Self::Avx512Vnni),
            ),
            #[cfg(target_arch = "x86_64")]
            ("avx-vnni", x86::Avx2::detect().map(Self::AvxVnni)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", x86::Avx2::detect().map(Self::Avx2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", neon::Neon::detect().map(Self::Neon)),
            ("plain", Some(Self::Plain(Plain))),
        ];
        sets.into_iter()
            .filter_map(|(name, isa)| Some((name, isa?)))
            .collect()
    }

    /// The width in which this set multiplies fastest. Every set can also use [`Bits::Eight`].
    pub(crate) fn fastest_bits(self) -> Bits {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Amd(_) => Bits::Seven,
            _ => Bits::Eight,
        }
    }

    /// The fastest set that passes the self-check, starting at the one that `NOTEGRAPH_KERNELS` names.
    pub(crate) fn chosen() -> (&'static str, Self) {
        static CHOSEN: OnceLock<(&str, Isa)> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let sets = Self::available();
            let wanted = std::env::var("NOTEGRAPH_KERNELS").unwrap_or_default();
            let first = sets
                .iter()
                .position(|(name, _)| *name == wanted)
                .unwrap_or(0);
            let sound = sets[first..]
                .iter()
                .find(|(_, isa)| check::agrees_with_plain(*isa));
            sound.copied().unwrap_or(("plain", Self::Plain(Plain)))
        })
    }
}

/// Floats that start on a cache line, so that no vector load straddles two.
#[derive(Default)]
pub(crate) struct Buffer {
    floats: Vec<f32>,
}

impl Buffer {
    /// Room for `len` floats. They keep their values as long as no call asks for more than an earlier one.
    pub(crate) fn take(&mut self, len: usize) -> &mut [f32] {
        if self.floats.len() < len + 16 {
            self.floats = vec![0.0; len + 16];
        }
        let start = self.floats.as_ptr().addr().wrapping_neg() % 64 / 4;
        &mut self.floats[start..start + len]
    }
}
