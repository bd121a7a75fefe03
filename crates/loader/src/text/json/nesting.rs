//! Follows the brackets and strings of JSON without parsing it, to find where its values end.

use bineval_core::pack_flags;

const SPAN: usize = 64;

#[derive(Default)]
pub(super) struct Nesting {
    depth: isize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Takes the next byte. Returns whether it comes between values, or closes the container that they are in.
    #[inline]
    pub(super) fn is_delimiter(&mut self, byte: u8) -> bool {
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            return false;
        }
        match byte {
            b'"' => self.is_in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth > 0 => self.depth -= 1,
            b'}' | b']' | b',' | b':' => return self.depth == 0,
            _ => {}
        }
        false
    }
}

/// How many whole objects and arrays `text` has before their container closes, and where the last of them ends.
///
/// One thread does this for all the text, so it takes 64 bytes at a time where it can.
pub(super) fn whole_values(text: &[u8]) -> (u64, usize) {
    let (mut nesting, mut count, mut end) = (Nesting::default(), 0, 0);
    for (start, span) in (0..).step_by(SPAN).zip(text.chunks(SPAN)) {
        let plain = span
            .first_chunk()
            .filter(|_| !nesting.is_escaped && !span.iter().fold(false, |any, &byte| any | (byte == b'\\')));
        let Some(span) = plain else {
            for (offset, &byte) in span.iter().enumerate() {
                let depth = nesting.depth;
                if nesting.is_delimiter(byte) && matches!(byte, b']' | b'}') {
                    return (count, end);
                } else if (depth, nesting.depth) == (1, 0) {
                    (count, end) = (count + 1, start + offset + 1);
                }
            }
            continue;
        };
        // A bit is set where an odd number of quotes has been met.
        let quoted = [1, 2, 4, 8, 16, 32]
            .iter()
            .fold(mask(span, |byte| byte == b'"'), |bits, shift| bits ^ bits << shift);
        let quoted = if nesting.is_in_string { !quoted } else { quoted };
        nesting.is_in_string = quoted >> (SPAN - 1) == 1;
        // The square and the curly bracket differ in one bit.
        let mut brackets = mask(span, |byte| (byte | 0x20 == b'{') | (byte | 0x20 == b'}')) & !quoted;
        while brackets != 0 {
            let offset = brackets.trailing_zeros() as usize;
            brackets &= brackets - 1;
            nesting.depth += if span[offset] | 0x20 == b'{' { 1 } else { -1 };
            match nesting.depth {
                ..0 => return (count, end),
                0 => (count, end) = (count + 1, start + offset + 1),
                _ => {}
            }
        }
    }
    (count, end)
}

#[inline(always)]
fn mask(span: &[u8; SPAN], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; SPAN];
    for (flag, &byte) in flags.iter_mut().zip(span) {
        *flag = u8::from(test(byte));
    }
    flags.as_chunks().0.iter().rev().fold(0, |mask, &eight| mask << 8 | u64::from(pack_flags(eight)))
}
