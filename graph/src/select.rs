//! Choosing the best of scored things.

/// Keeps the `most` highest scores, best first. Equal scores go by key, so the result is repeatable.
pub fn keep_best<K: Ord>(scored: &mut Vec<(K, f32)>, most: usize) {
    let order = |a: &(K, f32), b: &(K, f32)| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0));
    if most < scored.len() {
        scored.select_nth_unstable_by(most, order);
        scored.truncate(most);
    }
    scored.sort_unstable_by(order);
}
