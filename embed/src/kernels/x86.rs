//! AVX2, AVX-VNNI and AVX-512 VNNI.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Simd;
use super::inner_product::Direct;
use super::int16::{Int16, Pairs};
use super::winograd::Winograd;

/// 256-bit vectors, with or without the dot product instruction of AVX-VNNI.
#[derive(Clone, Copy)]
pub(crate) struct Avx2<const VNNI: bool>(());

impl<const VNNI: bool> Avx2<VNNI> {
    pub(super) fn detect() -> Option<Self> {
        let base = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        (base && (!VNNI || is_x86_feature_detected!("avxvnni"))).then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,fma")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,fma,avxvnni")]
fn with_avx_vnni<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
fn with_avx512_vnni<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Multiplies bytes and adds the pairs to 16-bit sums, which the quantiser's bounds keep exact.
///
/// This is assembly because the compiler would reorder the additions of an unrolled loop and then run out
/// of registers.
#[inline]
#[target_feature(enable = "avx2")]
fn dot_in_halves(mut sums: __m256i, activations: __m256i, weights: __m256i) -> __m256i {
    // SAFETY: two AVX2 instructions on registers alone.
    unsafe {
        std::arch::asm!(
            "vpmaddubsw {pairs}, {activations}, {weights}",
            "vpaddw {sums}, {sums}, {pairs}",
            pairs = out(ymm_reg) _,
            activations = in(ymm_reg) activations,
            weights = in(ymm_reg) weights,
            sums = inout(ymm_reg) sums,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

/// Multiplies 16-bit integers and adds the pairs to 32-bit sums.
///
/// This is assembly, and is not declared free of side effects, because the compiler would move all
/// of a loop's loads ahead of it and then run out of registers.
#[inline]
#[target_feature(enable = "avx2")]
fn dot_of_pairs(mut sums: __m256i, a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: two AVX2 instructions on registers alone.
    unsafe {
        std::arch::asm!(
            "vpmaddwd {pairs}, {a}, {b}",
            "vpaddd {sums}, {sums}, {pairs}",
            pairs = out(ymm_reg) _,
            a = in(ymm_reg) a,
            b = in(ymm_reg) b,
            sums = inout(ymm_reg) sums,
            options(nostack, preserves_flags),
        );
    }
    sums
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    const LANES: usize = 8;
    type Floats = __m256;
    type Ints = __m256i;
    type Attention = Int16;
    type SevenBit = Direct;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only if the CPU has these features.
        unsafe {
            if VNNI {
                with_avx_vnni(work)
            } else {
                with_avx2(work)
            }
        }
    }

    intrinsics! {
        fn splat(value: f32) -> __m256 { _mm256_set1_ps(value) }
        fn add(a: __m256, b: __m256) -> __m256 { _mm256_add_ps(a, b) }
        fn sub(a: __m256, b: __m256) -> __m256 { _mm256_sub_ps(a, b) }
        fn mul(a: __m256, b: __m256) -> __m256 { _mm256_mul_ps(a, b) }
        fn div(a: __m256, b: __m256) -> __m256 { _mm256_div_ps(a, b) }
        fn min(a: __m256, b: __m256) -> __m256 { _mm256_min_ps(a, b) }
        fn max(a: __m256, b: __m256) -> __m256 { _mm256_max_ps(a, b) }
        fn mul_add(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fmadd_ps(a, b, c) }
        fn shift_to_exponent(value: __m256) -> __m256 {
            _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(value)))
        }
        fn quad_sums(value: __m256) -> [f32; 4] {
            let sums = _mm_add_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps::<1>(value));
            transmute::<__m128, [f32; 4]>(sums)
        }
        fn largest(value: __m256) -> f32 {
            let four = _mm_max_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps::<1>(value));
            let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
        }
        fn round_to_bytes(values: [__m256; 4]) -> __m256i {
            let low = _mm256_packs_epi32(_mm256_cvtps_epi32(values[0]), _mm256_cvtps_epi32(values[1]));
            let high = _mm256_packs_epi32(_mm256_cvtps_epi32(values[2]), _mm256_cvtps_epi32(values[3]));
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            let bytes = _mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), order);
            _mm256_xor_si256(bytes, _mm256_set1_epi8(i8::MIN))
        }
        fn splat_ints(bytes: i32) -> __m256i { _mm256_set1_epi32(bytes) }
        fn dot_start(weight_sums: __m256i) -> __m256i {
            let offset = _mm256_set1_epi16(-128);
            if VNNI { _mm256_madd_epi16(weight_sums, offset) } else { _mm256_mullo_epi16(weight_sums, offset) }
        }
        fn dot(sums: __m256i, activations: __m256i, weights: __m256i) -> __m256i {
            if VNNI {
                _mm256_dpbusd_avx_epi32(sums, activations, weights)
            } else {
                dot_in_halves(sums, activations, weights)
            }
        }
        fn dot_finish(sums: __m256i, multipliers: __m256i) -> __m256 {
            if VNNI {
                _mm256_mul_ps(_mm256_cvtepi32_ps(sums), _mm256_cvtepi32_ps(_mm256_srli_epi32::<16>(multipliers)))
            } else {
                _mm256_cvtepi32_ps(_mm256_madd_epi16(sums, multipliers))
            }
        }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

impl<const VNNI: bool> Pairs for Avx2<VNNI> {
    intrinsics! {
        fn round_in_order(first: __m256, second: __m256) -> __m256 {
            let words = _mm256_packs_epi32(_mm256_cvtps_epi32(first), _mm256_cvtps_epi32(second));
            _mm256_castsi256_ps(_mm256_permute4x64_epi64::<0b11_01_10_00>(words))
        }
        fn round_interleaved(low: __m256, high: __m256) -> __m256 {
            let high = _mm256_slli_epi32::<16>(_mm256_cvtps_epi32(high));
            _mm256_castsi256_ps(_mm256_blend_epi16::<0xAA>(_mm256_cvtps_epi32(low), high))
        }
        fn dot_pairs(sums: __m256, a: __m256, b: __m256) -> __m256 {
            let sums = _mm256_castps_si256(sums);
            let a = _mm256_castps_si256(a);
            let b = _mm256_castps_si256(b);
            _mm256_castsi256_ps(if VNNI {
                _mm256_dpwssd_avx_epi32(sums, a, b)
            } else {
                dot_of_pairs(sums, a, b)
            })
        }
        fn ints_to_floats(ints: __m256) -> __m256 { _mm256_cvtepi32_ps(_mm256_castps_si256(ints)) }
    }
}

/// 512-bit vectors with the dot product instruction.
#[derive(Clone, Copy)]
pub(crate) struct Avx512Vnni(Avx2<false>);

impl Avx512Vnni {
    pub(super) fn detect() -> Option<Self> {
        let wide = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni");
        Avx2::detect().filter(|_| wide).map(Self)
    }

    /// Intel's processors have only two units for 512-bit vectors, so [`Winograd`] would slow them.
    pub(super) fn detect_on_amd() -> Option<Self> {
        let vendor = __cpuid(0);
        let name = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes);
        Self::detect().filter(|_| name.as_flattened() == b"AuthenticAMD")
    }
}

impl Simd for Avx512Vnni {
    const LANES: usize = 16;
    type Floats = __m512;
    type Ints = __m512i;
    type Attention = Int16;
    type SevenBit = Winograd;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` exists only if the CPU has these features.
        unsafe { with_avx512_vnni(work) }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }

    intrinsics! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, _mm512_rcp14_ps(b)) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn shift_to_exponent(value: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(value)))
        }
        fn quad_sums(value: __m512) -> [f32; 4] {
            let eight = _mm256_add_ps(_mm512_castps512_ps256(value), _mm512_extractf32x8_ps::<1>(value));
            Avx2::<false>(()).quad_sums(eight)
        }
        fn largest(value: __m512) -> f32 { _mm512_reduce_max_ps(value) }
        fn round_to_bytes(values: [__m512; 4]) -> __m512i {
            let low = _mm512_packs_epi32(_mm512_cvtps_epi32(values[0]), _mm512_cvtps_epi32(values[1]));
            let high = _mm512_packs_epi32(_mm512_cvtps_epi32(values[2]), _mm512_cvtps_epi32(values[3]));
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            let bytes = _mm512_permutexvar_epi32(order, _mm512_packs_epi16(low, high));
            _mm512_xor_si512(bytes, _mm512_set1_epi8(i8::MIN))
        }
        fn splat_ints(bytes: i32) -> __m512i { _mm512_set1_epi32(bytes) }
        fn dot_start(weight_sums: __m512i) -> __m512i { _mm512_madd_epi16(weight_sums, _mm512_set1_epi16(-128)) }
        fn dot(sums: __m512i, activations: __m512i, weights: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(sums, activations, weights)
        }
        fn dot_finish(sums: __m512i, multipliers: __m512i) -> __m512 {
            _mm512_mul_ps(_mm512_cvtepi32_ps(sums), _mm512_cvtepi32_ps(_mm512_srli_epi32::<16>(multipliers)))
        }
    }
}

impl Pairs for Avx512Vnni {
    intrinsics! {
        fn round_in_order(first: __m512, second: __m512) -> __m512 {
            let words = _mm512_packs_epi32(_mm512_cvtps_epi32(first), _mm512_cvtps_epi32(second));
            let order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
            _mm512_castsi512_ps(_mm512_permutexvar_epi64(order, words))
        }
        fn round_interleaved(low: __m512, high: __m512) -> __m512 {
            let high = _mm512_slli_epi32::<16>(_mm512_cvtps_epi32(high));
            _mm512_castsi512_ps(_mm512_mask_blend_epi16(0xAAAA_AAAA, _mm512_cvtps_epi32(low), high))
        }
        fn dot_pairs(sums: __m512, a: __m512, b: __m512) -> __m512 {
            let sums = _mm512_castps_si512(sums);
            _mm512_castsi512_ps(_mm512_dpwssd_epi32(sums, _mm512_castps_si512(a), _mm512_castps_si512(b)))
        }
        fn ints_to_floats(ints: __m512) -> __m512 { _mm512_cvtepi32_ps(_mm512_castps_si512(ints)) }
    }
}
