//! Numbers as people type them.

use notegraph_text::dates::Reading;

/// Reads `4.5`, `4,5`, `1,234.5` and `1.234,5`. A lone point is a decimal point, as it is in YAML.
pub(crate) fn number(text: &str) -> Reading<f64> {
    let text = text.trim();
    let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    if !text.contains(',') {
        return parse(text).into();
    }
    let ungroup = |whole: &str, mark: char| {
        let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
        let leads = groups
            .next()
            .is_some_and(|first| (1..=3).contains(&first.len()) && first != "0");
        (!whole.contains(mark) || (leads && groups.all(|group| group.len() == 3)))
            .then(|| whole.replace(mark, ""))
    };
    let read = |decimal: char, thousands: char| {
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, "0"));
        parse(&format!("{}.{fraction}", ungroup(whole, thousands)?))
    };
    match (read('.', ','), read(',', '.')) {
        (Some(_), Some(_)) => Reading::Ambiguous,
        (point, comma) => point.or(comma).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_where_it_can_mean_only_one_thing() {
        for (text, value) in [
            (" 4 ", 4.0),
            ("4,5", 4.5),
            ("0,125", 0.125),
            ("1,234.5", 1234.5),
            ("-1.234,5", -1234.5),
        ] {
            assert_eq!(number(text), Reading::Is(value), "{text}");
        }
        assert_eq!(number("1,234"), Reading::Ambiguous);
        assert!(
            ["nan", "inf", "1,2,3", "", "a,b"]
                .iter()
                .all(|text| number(text) == Reading::Other)
        );
    }
}
