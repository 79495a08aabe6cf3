//! Numbers in digits.

/// The end and value of the number in ASCII digits at a byte of the text: the whole run, with any sign and fraction.
pub fn digits(text: &str, at: usize) -> Option<(usize, f64)> {
    let bytes = text.as_bytes();
    let run = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = at + usize::from(bytes.get(at) == Some(&b'-'));
    let whole = run(start);
    if whole == start {
        return None;
    }
    match bytes.get(whole..whole + 2) {
        Some([b'.' | b',', b'0'..=b'9']) => {
            let end = run(whole + 1);
            Some((end, text[at..end].replace(',', ".").parse().ok()?))
        }
        _ => Some((whole, text[at..whole].parse().ok()?)),
    }
}
