//! Scans over stored vectors, on the widest instructions that the CPU has.

/// The exact dot product of two vectors with values within ±127.
///
/// # Panics
/// If the lengths differ.
pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
    let mut out = [0];
    dots_i8(a, b, &mut out);
    out[0]
}

/// The exact dot product of `query` with each of the contiguous `rows`. Values must be within ±127.
///
/// # Panics
/// Unless `rows` holds one row of the query's length for each entry of `out`.
pub fn dots_i8(query: &[i8], rows: &[i8], out: &mut [i32]) {
    assert_eq!(
        rows.len(),
        query.len() * out.len(),
        "one row for each result"
    );
    if query.is_empty() {
        return out.fill(0);
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { x86::dots(query, rows, out) };
    }
    for (out, row) in out.iter_mut().zip(rows.chunks_exact(query.len())) {
        *out = plain_dot(query, row);
    }
}

/// The number of bits in which `query` differs from each of the contiguous `rows`.
///
/// # Panics
/// Unless `rows` holds one row of the query's length for each entry of `out`.
pub fn hamming(query: &[u64], rows: &[u64], out: &mut [u16]) {
    assert_eq!(
        rows.len(),
        query.len() * out.len(),
        "one row for each result"
    );
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        // SAFETY: the CPU has POPCNT.
        return unsafe { x86::hamming(query, rows, out) };
    }
    plain_hamming(query, rows, out);
}

/// Adds `scale` times each of `values` to its sum.
pub fn add_scaled_i8(sums: &mut [f32], values: &[i8], scale: f32) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { x86::add_scaled(sums, values, scale) };
    }
    plain_add_scaled(sums, values, scale);
}

#[inline(always)]
fn plain_add_scaled(sums: &mut [f32], values: &[i8], scale: f32) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += f32::from(value) * scale;
    }
}

#[inline(always)]
fn plain_dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| i32::from(*a) * i32::from(*b))
        .sum()
}

#[inline(always)]
fn plain_hamming(query: &[u64], rows: &[u64], out: &mut [u16]) {
    #[inline(always)]
    fn scan(query: &[u64], rows: &[u64], out: &mut [u16]) {
        for (out, row) in out.iter_mut().zip(rows.chunks_exact(query.len())) {
            *out = query
                .iter()
                .zip(row)
                .map(|(a, b)| (a ^ b).count_ones())
                .sum::<u32>() as u16;
        }
    }
    // A known length unrolls the loop: these are 384 and 768 dimensions.
    match query.len() {
        0 => out.fill(0),
        6 => scan(&query[..6], rows, out),
        12 => scan(&query[..12], rows, out),
        _ => scan(query, rows, out),
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    /// The instruction multiplies unsigned by signed bytes, so the query's signs move to the row. Two
    /// products of at most 127 × 127 cannot saturate.
    #[target_feature(enable = "avx2")]
    pub(super) fn dots(query: &[i8], rows: &[i8], out: &mut [i32]) {
        let (vectors, tail) = query.as_chunks::<32>();
        for (out, row) in out.iter_mut().zip(rows.chunks_exact(query.len())) {
            let (row_vectors, row_tail) = row.as_chunks::<32>();
            let mut sums = _mm256_setzero_si256();
            for (a, b) in vectors.iter().zip(row_vectors) {
                let (a, b) = (bytemuck::cast(*a), bytemuck::cast(*b));
                let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(a), _mm256_sign_epi8(b, a));
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
            *out = bytemuck::cast::<_, [i32; 8]>(sums).iter().sum::<i32>()
                + super::plain_dot(tail, row_tail);
        }
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn add_scaled(sums: &mut [f32], values: &[i8], scale: f32) {
        super::plain_add_scaled(sums, values, scale);
    }

    #[target_feature(enable = "popcnt")]
    pub(super) fn hamming(query: &[u64], rows: &[u64], out: &mut [u16]) {
        super::plain_hamming(query, rows, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_products_are_exact_at_every_length() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in [0, 1, 31, 32, 33, 384, 1000] {
            let query: Vec<i8> = (0..len).map(|_| rng.i8(-127..=127)).collect();
            let rows: Vec<i8> = (0..3 * len).map(|_| rng.i8(-127..=127)).collect();
            let mut found = [1; 3];
            dots_i8(&query, &rows, &mut found);
            assert_eq!(
                found,
                [0, 1, 2].map(|row| plain_dot(&query, &rows[row * len..][..len]))
            );
        }
        assert_eq!(dot_i8(&[-127; 384], &[127; 384]), -127 * 127 * 384);
    }

    #[test]
    fn hamming_counts_the_bits_that_differ() {
        for len in [1, 6, 7, 12] {
            let rows = [vec![0b1010; len], vec![0b0110; len], vec![!0b1010; len]].concat();
            let mut found = [0; 3];
            hamming(&vec![0b1010; len], &rows, &mut found);
            assert_eq!(found, [0, 2 * len as u16, 64 * len as u16]);
        }
    }
}
