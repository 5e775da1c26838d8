//! Winograd's inner product (1968), which gets two products from one multiplication:
//!
//! `a·w + b·x = (a + x)·(b + w) − a·b − w·x`
//!
//! `a·b` depends only on the row and `w·x` only on the column, so both are worked out beforehand.
//! AMD's processors have four vector units, of which only two multiply. With some steps paired in
//! this way and the rest multiplied directly, all four are busy. The result is exact as long as
//! each sum fits in a byte, which [`Bits::Seven`](super::quantise::Bits::Seven) sees to.
//!
//! The instruction multiplies an unsigned by a signed byte. So `a` keeps the 128 that rounding
//! adds to every activation, and `b` is stored without it.

use std::arch::x86_64::*;

use super::Simd;
use super::inner_product::{Columns, InnerProduct, Sums, add_step};
use super::quantise::{RowBlock, STEPS, TRIPLES};
use super::x86::Avx512Vnni;

/// The steps of a block that hold `a`, and those that hold `b`, as masks of 32-bit lanes.
const FIRST_OF_PAIR: u16 = 0b001_001_001_001_001;
const SECOND_OF_PAIR: u16 = FIRST_OF_PAIR << 1;

pub(crate) struct Winograd;

impl InnerProduct<Avx512Vnni> for Winograd {
    #[inline(always)]
    fn prepare_row(s: Avx512Vnni, run: &mut [RowBlock], row: usize) {
        // SAFETY: `s` exists only if the CPU has these instructions, and none touches memory.
        unsafe {
            let sign_bits = _mm512_maskz_set1_epi32(SECOND_OF_PAIR, i32::from_ne_bytes([0x80; 4]));
            let mut products = _mm512_setzero_si512();
            for block in &mut *run {
                let bytes = _mm512_xor_si512(s.load_ints(&block.bytes[row]), sign_bits);
                s.store_ints(&mut block.bytes[row], bytes);
                let seconds = _mm512_maskz_alignr_epi32::<1>(FIRST_OF_PAIR, bytes, bytes);
                products = s.dot(products, bytes, seconds);
            }
            run[0].corrections[row] = -_mm512_reduce_add_epi32(products);
        }
    }

    #[inline(always)]
    fn start<const R: usize>(
        s: Avx512Vnni,
        rows: &RowBlock,
        columns: Columns,
    ) -> Sums<Avx512Vnni, R> {
        let mut sums = [columns.load(s, |block| &block.sums); R];
        for (sums, correction) in sums.iter_mut().zip(rows.corrections) {
            for sum in sums {
                // SAFETY: `s` exists only if the CPU has this instruction.
                *sum = unsafe { _mm512_add_epi32(*sum, s.splat_ints(correction)) };
            }
        }
        sums
    }

    #[inline(always)]
    fn add_block<const R: usize>(
        s: Avx512Vnni,
        sums: &mut Sums<Avx512Vnni, R>,
        rows: &RowBlock,
        columns: Columns,
    ) {
        // Paired and direct steps alternate, so that there is always work for every unit.
        for triple in 0..TRIPLES {
            add_pair(s, sums, rows, columns, 3 * triple);
            add_step(s, sums, rows, columns, 3 * triple + 2);
        }
        for step in 3 * TRIPLES..STEPS {
            add_step(s, sums, rows, columns, step);
        }
    }
}

/// Adds `(a + x)·(b + w)` for `step` and the step after it.
#[inline(always)]
fn add_pair<const R: usize>(
    s: Avx512Vnni,
    sums: &mut Sums<Avx512Vnni, R>,
    rows: &RowBlock,
    columns: Columns,
    step: usize,
) {
    let w = columns.load(s, |block| &block.steps[step]);
    let x = columns.load(s, |block| &block.steps[step + 1]);
    for (row, sums) in sums.iter_mut().enumerate() {
        let a = s.splat_ints(rows.step(row, step));
        let b = s.splat_ints(rows.step(row, step + 1));
        for (half, sum) in sums.iter_mut().enumerate() {
            // SAFETY: `s` exists only if the CPU has this instruction.
            *sum = unsafe {
                s.dot(
                    *sum,
                    _mm512_add_epi8(a, x[half]),
                    _mm512_add_epi8(b, w[half]),
                )
            };
        }
    }
}
