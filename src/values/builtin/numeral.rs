//! Numbers in digits.

/// The end and value of the run of digits at a byte.
pub fn digits(text: &str, at: usize) -> Option<(usize, f64)> {
    let run = text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_digit());
    let (end, number) = run.fold((at, 0.0), |(end, number), digit| (end + 1, 10.0 * number + f64::from(digit - b'0')));
    (end > at && number.is_finite()).then_some((end, number))
}

/// The end and value of digits with any thousands separators and fraction.
///
/// Either mark may begin a fraction; the language's own decides only what `1,500` means.
pub fn read(text: &str, at: usize, decimal_mark: u8) -> Option<(usize, f64)> {
    let bytes = text.as_bytes();
    let (mut end, mut number) = digits(text, at)?;
    let after_mark = |at: usize| matches!(bytes.get(at), Some(b'.' | b',')).then(|| digits(text, at + 1)).flatten();
    let group_after = |at: usize| after_mark(at).filter(|&(end, _)| end == at + 4);
    let is_grouped = end - at <= 3
        && bytes[at] != b'0'
        && group_after(end).is_some_and(|(next, _)| bytes[end] != decimal_mark || after_mark(next).is_some());
    let separator = is_grouped.then(|| bytes[end]);
    while let Some((next, group)) = group_after(end).filter(|_| Some(bytes[end]) == separator) {
        (end, number) = (next, 1000.0 * number + group);
    }
    if let Some((next, fraction)) = after_mark(end).filter(|_| Some(bytes[end]) != separator) {
        let scale = 10f64.powi((next - end - 1).min(400) as i32);
        (end, number) = (next, (number * scale + fraction) / scale);
    }
    number.is_finite().then_some((end, number))
}

/// Whether the text goes on with more of the same number: `3` is no reading of `3.5` or `3:30`.
pub fn is_cut(text: &str, end: usize) -> bool {
    matches!(text.as_bytes().get(end.wrapping_sub(1)..end + 2), Some([b'0'..=b'9', b'.' | b',' | b':', b'0'..=b'9']))
}

/// Whether a byte continues what came before it: `5` in `3.5` and in `-5`, or the hyphen in `3-5`.
pub fn is_inside(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_signed = || before.strip_suffix(['-', '−']).is_some_and(|rest| rest.is_empty() || rest.ends_with(' '));
    at > 0
        && (is_cut(text, at - 1)
            || after.starts_with('-') && before.ends_with(char::is_alphanumeric)
            || after.starts_with(|next: char| next.is_ascii_digit()) && is_signed())
}
