//! The backslash escapes of `$'...'`.

const ESCAPE: u8 = 0x1b;

pub fn decode(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        rest = &escaped[decode_one(escaped, &mut bytes)..];
    }
    bytes.extend(rest.as_bytes());
    // The shell's strings end at a NUL.
    bytes.truncate(memchr::memchr(0, &bytes).unwrap_or(bytes.len()));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Decodes what follows a backslash, and returns its length.
fn decode_one(escaped: &str, bytes: &mut Vec<u8>) -> usize {
    let (byte, length) = match *escaped.as_bytes() {
        [b'a', ..] => (0x07, 1),
        [b'b', ..] => (0x08, 1),
        [b'e' | b'E', ..] => (ESCAPE, 1),
        [b'f', ..] => (0x0c, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'v', ..] => (0x0b, 1),
        [itself @ (b'\\' | b'\'' | b'"' | b'?'), ..] => (itself, 1),
        [b'c', letter, ..] if letter.is_ascii() => (letter & 0x1f, 2),
        [b'0'..=b'7', ..] => {
            let (code, digits) = number(escaped, 8, 3);
            (code.to_le_bytes()[0], digits)
        }
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            let (code, digits) = number(&escaped[1..], 16, 2);
            (code.to_le_bytes()[0], digits + 1)
        }
        [size @ (b'u' | b'U'), digit, ..] if digit.is_ascii_hexdigit() => {
            let (code, digits) = number(&escaped[1..], 16, if size == b'u' { 4 } else { 8 });
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            return digits + 1;
        }
        _ => (b'\\', 0),
    };
    bytes.push(byte);
    length
}

/// The value and the length of the number that `text` starts with.
fn number(text: &str, radix: u32, most_digits: usize) -> (u32, usize) {
    let digits = text.chars().take(most_digits).map_while(|digit| digit.to_digit(radix));
    digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1))
}
