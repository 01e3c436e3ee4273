//! What the text of a scalar means.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

/// Undoes the escapes of the given kind of `quote` and joins lines.
pub(super) fn decode(written: &str, quote: Option<char>) -> Cow<'_, str> {
    let escape = match quote {
        Some('"') => b'\\',
        Some(_) => b'\'',
        None => b'\n',
    };
    if !written.bytes().any(|byte| byte == escape || byte == b'\n' || byte == b'\r') {
        return Cow::Borrowed(written);
    }
    let mut value = String::new();
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' | '\r' => {
                value.truncate(value.trim_end_matches([' ', '\t']).len());
                value.push(' ');
                while characters.next_if(char::is_ascii_whitespace).is_some() {}
            }
            '\'' if quote == Some('\'') => value.extend(characters.next()),
            '\\' if quote == Some('"') => value.extend(unescape(&mut characters)),
            _ => value.push(character),
        }
    }
    Cow::Owned(value)
}

fn unescape(characters: &mut Peekable<Chars>) -> Option<char> {
    let digits = match characters.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        '\n' | '\r' => {
            while characters.next_if(char::is_ascii_whitespace).is_some() {}
            return None;
        }
        letter => {
            let position = "0abtnvfreN_LP".find(letter);
            let meanings = "\0\x07\x08\t\n\x0b\x0c\r\x1b\u{85}\u{a0}\u{2028}\u{2029}";
            return position.map_or(Some(letter), |position| meanings.chars().nth(position));
        }
    };
    char::from_u32(u32::from_str_radix(&characters.take(digits).collect::<String>(), 16).ok()?)
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// An integer as C writes it, or with `0b` or `0o`.
pub(super) fn integer(text: &str) -> Option<i128> {
    if !text.starts_with(['0', '+', '-']) {
        return text.parse::<u64>().ok().map(i128::from);
    }
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (radix, digits) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &magnitude[2..]),
        [b'0', b'b' | b'B', ..] => (2, &magnitude[2..]),
        [b'0', b'o', ..] => (8, &magnitude[2..]),
        [b'0', _, ..] => (8, magnitude),
        _ => (10, magnitude),
    };
    let value = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -value } else { value })
}
