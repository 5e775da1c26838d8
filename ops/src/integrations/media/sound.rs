//! Uncompressed sound, out of and into a WAV file.

/// The body of a WAV file's `fmt ` chunk, and its samples.
pub(super) struct Sound {
    format: Vec<u8>,
    pub samples: Vec<u8>,
}

impl Sound {
    /// Samples with no header: one channel of 16 bits.
    pub fn bare(mut samples: Vec<u8>, rate: u32) -> Self {
        samples.truncate(samples.len() & !1);
        let format = [
            [1, 0, 1, 0],
            rate.to_le_bytes(),
            rate.saturating_mul(2).to_le_bytes(),
            [2, 0, 16, 0],
        ];
        Self {
            format: format.concat(),
            samples,
        }
    }

    /// `None` unless `bytes` is a WAV file.
    pub fn of_wave(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes
            .strip_prefix(b"RIFF")?
            .get(4..)?
            .strip_prefix(b"WAVE")?;
        let mut format = None;
        loop {
            let (name, after) = rest.split_first_chunk::<4>()?;
            let (size, body) = after.split_first_chunk::<4>()?;
            let size = u32::from_le_bytes(*size) as usize;
            if name == b"data" {
                // A server that streams does not know the size yet, and writes none or the largest.
                let samples = body.get(..size).filter(|_| size > 0).unwrap_or(body);
                return Some(Self {
                    format: format?,
                    samples: samples.to_vec(),
                });
            } else if name == b"fmt " {
                format = Some(body.get(..size)?.to_vec());
            }
            rest = body.get(size.checked_next_multiple_of(2)?..)?;
        }
    }

    pub fn to_wave(&self) -> Vec<u8> {
        let chunk =
            |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
        chunk(
            b"RIFF",
            &[
                &b"WAVE"[..],
                &chunk(b"fmt ", &self.format),
                &chunk(b"data", &self.samples),
            ]
            .concat(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streamed_file_with_other_chunks_reads_as_a_plain_one() {
        let plain = Sound::bare(vec![1, 2, 3, 4, 5], 22_050).to_wave();
        assert_eq!(
            (plain.len(), &plain[24..28]),
            (48, &22_050u32.to_le_bytes()[..])
        );
        for size in [[0; 4], [0xFF; 4]] {
            let streamed = [&plain[..36], b"LIST\x01\0\0\0x\0data", &size, &[1, 2, 3, 4]].concat();
            assert_eq!(Sound::of_wave(&streamed).unwrap().to_wave(), plain);
        }
        assert!((0..44).all(|length| Sound::of_wave(&plain[..length]).is_none()));
    }
}
