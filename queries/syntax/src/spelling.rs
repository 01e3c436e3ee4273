//! The nearest names to a misspelt one.

use crate::{Diagnostic, Span, TextEdit};

const MOST_SUGGESTIONS: usize = 3;

impl Diagnostic {
    /// Offers the `known` names nearest to `written` as replacements for `span`.
    pub fn suggest<'a>(
        mut self,
        span: Span,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let nearest = nearest_names(written, known);
        if let [only] = nearest[..] {
            self.message += &format!("; did you mean `{only}`?");
            return self.fix(format!("Change to `{only}`"), TextEdit::replace(span, only));
        }
        nearest.into_iter().take(MOST_SUGGESTIONS).fold(self, |diagnostic, name| {
            diagnostic.possible_fix(format!("Change to `{name}`"), TextEdit::replace(span, name))
        })
    }
}

/// The names that the fewest slips separate from `written`, case aside.
pub fn nearest_names<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut fewest = if written.len() > 4 { 2 } else { 1 };
    let mut nearest = Vec::new();
    for name in known {
        if let Some(slips) = slips(written.as_bytes(), name.as_bytes(), fewest) {
            if slips < fewest {
                fewest = slips;
                nearest.clear();
            }
            nearest.push(name);
        }
    }
    nearest.sort_unstable();
    nearest.dedup();
    nearest
}

/// The edit distance with swaps, if at most `limit`. It gives up at once on most of AMDGPU's 47,000
/// opcodes, where a full distance matrix for each would outlast the time for a keystroke.
fn slips(a: &[u8], b: &[u8], limit: usize) -> Option<usize> {
    if a.len().abs_diff(b.len()) > limit {
        return None;
    }
    let common = a.iter().zip(b).take_while(|(x, y)| x.eq_ignore_ascii_case(y)).count();
    let (a, b) = (&a[common..], &b[common..]);
    if a.is_empty() || b.is_empty() {
        return Some(a.len() + b.len());
    }
    let rest = limit.checked_sub(1)?;
    let swapped = matches!((a, b), ([p, q, ..], [r, s, ..]) if [*p, *q].eq_ignore_ascii_case(&[*s, *r]));
    let steps = [(1, 1), (1, 0), (0, 1), (2, 2)];
    let fewest =
        steps[..3 + usize::from(swapped)].iter().filter_map(|&(i, j)| slips(&a[i..], &b[j..], rest)).min();
    fewest.map(|slips| slips + 1)
}

#[cfg(test)]
mod tests {
    use super::nearest_names;

    #[test]
    fn finds_the_nearest_names() {
        let known = ["COPY", "G_ADD", "G_AND", "REG_SEQUENCE"];
        assert_eq!(nearest_names("copy", known), ["COPY"]);
        assert_eq!(nearest_names("REG_SEQEUNCEX", known), ["REG_SEQUENCE"]);
        assert_eq!(nearest_names("G_AXD", known), ["G_ADD", "G_AND"]);
        assert_eq!(nearest_names("PHI", known), [""; 0]);
    }
}
