//! Text that was decoded wrongly.

/// What Windows-1252 has at bytes 0x80 to 0x9F, where Latin-1 has controls.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The text whose UTF-8 bytes, read as Windows-1252, give this one.
pub(super) fn decoded_again(text: &str) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    let byte = |c: char| {
        let special =
            || WINDOWS_1252.chars().position(|other| other == c).map(|at| 0x80 + at as u8);
        u8::try_from(c).ok().or_else(special)
    };
    String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?).ok()
}

/// Whether `text` is `right` decoded wrongly, and could not be meant. Real text such as "NESTLÉ®"
/// and "5 Å²" also decodes, so some character must stand where no language would put it.
pub(in crate::rules) fn is_surely_misdecoded(text: &str, right: &str) -> bool {
    if decoded_again(text).as_deref() != Some(right) {
        return false;
    }
    let padded = Vec::from_iter(format!(" {right} ").chars());
    padded.windows(3).filter(|three| !three[1].is_ascii()).any(|three| {
        let (before, own, after) = (three[0], three[1], three[2]);
        match own {
            // Latin text has no such combining mark, so another encoding was at work.
            '\u{30d}'..='\u{322}' | '\u{329}'..='\u{36f}' => false,
            _ if !after.is_ascii() => true,
            // These were written with a leading Â or Ã, which may end a word in capitals.
            '\u{80}'..='ÿ' => !before.is_uppercase() || after.is_alphabetic(),
            // These with another capital.
            'Ā'..='\u{7bf}' => before.is_lowercase(),
            // And punctuation, currencies and signs with â.
            _ => ('\u{2000}'..='\u{21ff}').contains(&own),
        }
    })
}
