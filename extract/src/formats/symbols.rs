//! The signs of symbol fonts, which programs put in Unicode's private use area.

/// Where the 256 codes of a symbol font start.
const SYMBOLS: u32 = 0xF000;
/// Where Adobe has small capitals and old-style digits, in the order of Latin-1.
const SMALL_CAPITALS: u32 = 0xF700;

/// What `sign` shows in the font with this name. A sign outside the private use area is itself.
pub(super) fn from_private_use(sign: char, font: &str) -> Option<char> {
    let code = sign as u8;
    match u32::from(sign) - u32::from(code) {
        SMALL_CAPITALS => Some(code.into()),
        SYMBOLS if font.contains("Symbol") => pdf_encoding::SYMBOL.get(code),
        SYMBOLS if font.contains("dings") => Some(ornament(sign)),
        // Some programs put an ordinary font's codes there too.
        SYMBOLS => pdf_encoding::WINANSI.get(code),
        _ => Some(sign),
    }
}

/// What `sign` shows in a font of ornaments, such as Wingdings. Most are used as bullets.
pub(super) fn ornament(sign: char) -> char {
    let is_code = matches!(u32::from(sign), 0..=0xFF | 0xE000..=0xF8FF);
    match sign as u8 {
        _ if !is_code => sign,
        b' ' => ' ',
        0x6F..=0x72 | 0xA8 => '☐',
        0xE0 | 0xE8 => '→',
        0xFB => '✗',
        0xFC => '✓',
        0xFD | 0xFE => '☒',
        _ => '•',
    }
}
