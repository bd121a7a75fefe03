//! Cut and altered files, read in this process, where a panic, abort or hang fails the test.

use std::io::Write;

use bineval::{Error, Files, Options, Report};
use bineval_tests::paths::input_fixture;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::NamedTempFile;

use super::{csv, eval, gzip, ndjson, text_of, zstd};
use crate::command::assert_refused;

/// For each sample. BINEVAL_ALTERATIONS sets another number, for a longer search.
const ALTERATIONS: usize = 300;
/// Zeros, and huge sizes as plain integers and as Thrift writes them.
const PATCHES: [&[u8]; 6] = [
    &[0],
    &[0; 4],
    &[0xff; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    &[0xfe, 0xff, 0xff, 0xff, 0x07],
    &[0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
];

/// Each fixture with a label and a score.
const SAMPLES: [(&str, &str, &str); 18] = [
    ("gzip.parquet", "y", "s"),
    ("brotli.parquet", "y", "s"),
    ("lz4.parquet", "y", "s"),
    ("zstd.parquet", "y", "s"),
    ("polars.parquet", "y", "s"),
    ("duckdb.parquet", "y", "s"),
    ("encodings.parquet", "y", "s"),
    ("encodings.parquet", "word", "s"),
    ("encodings.parquet", "plain_word", "s"),
    ("types.parquet", "category", "vector[1]"),
    ("types.parquet", "flag", "decimal"),
    ("types.arrow", "category", "vector[1]"),
    ("types.arrow", "word", "array[1]"),
    ("types.arrow", "flag", "decimal"),
    ("odd.arrow", "y", "s"),
    ("lz4.arrow", "y", "s"),
    ("zstd.arrows", "y", "s"),
    ("dictionaries.arrows", "y", "s"),
];

fn read(content: &[u8], label: &str, score: &str) -> Result<Report, Error> {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content).unwrap();
    bineval::evaluate_files(&Files::new([file.path()]).label(label).score(score), &Options::new())
}

#[test]
fn a_cut_file_never_gives_a_number() {
    let binary = ["checksums.parquet", "lz4.arrow", "zstd.arrows", "dictionaries.arrows"].map(input_fixture);
    for content in binary.into_iter().chain([gzip(&csv()), zstd(&csv()), gzip(&ndjson())]) {
        read(&content, "y", "s").unwrap();
        for len in 0..content.len() {
            assert!(read(&content[..len], "y", "s").is_err(), "{len} of {} bytes", content.len());
        }
    }
    let text = ndjson();
    for len in (0..text.len()).filter(|&len| !text[..len].trim_end().ends_with('}')) {
        assert!(read(&text.as_bytes()[..len], "y", "s").is_err(), "{len} bytes of NDJSON");
    }
}

#[test]
fn an_altered_file_gives_a_report_or_an_error() {
    let alterations =
        std::env::var("BINEVAL_ALTERATIONS").map_or(ALTERATIONS, |count| count.parse().unwrap());
    let text = [
        text_of("title\ny;s;t\r\n", "Y;S;\"a\n\"\"b\"\r\n").into(),
        ndjson().into(),
        gzip(&csv()),
        zstd(&csv()),
    ];
    let binary = SAMPLES.map(|(name, label, score)| (input_fixture(name), label, score));
    for (content, label, score) in binary.into_iter().chain(text.map(|text| (text, "y", "s"))) {
        read(&content, label, score).unwrap();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut refused = 0_usize;
        for _ in 0..alterations {
            let mut altered = content.clone();
            for _ in 0..random.random_range(1..=2) {
                let place = &mut altered[random.random_range(0..content.len())..];
                match PATCHES.get(random.random_range(0..2 * PATCHES.len())) {
                    Some(patch) => place.iter_mut().zip(*patch).for_each(|(byte, new)| *byte = *new),
                    None => place[0] = random.random(),
                }
            }
            refused += usize::from(read(&altered, label, score).is_err());
        }
        assert!(refused > 0, "no alteration of {} bytes was noticed", content.len());
    }
}

#[test]
fn an_altered_file_with_a_checksum_gives_the_same_report_or_an_error() {
    for content in [gzip(&csv()), gzip(&ndjson())] {
        let original = read(&content, "y", "s").unwrap().results;
        for place in 0..content.len() {
            let mut altered = content.clone();
            altered[place] ^= 1 << (place % 8);
            if let Ok(report) = read(&altered, "y", "s") {
                assert_eq!(report.results, original, "byte {place}");
            }
        }
    }
}

#[test]
fn a_parquet_page_must_match_its_checksum() {
    let mut content = input_fixture("checksums.parquet");
    let score = content.windows(8).position(|bytes| bytes == 0.875f64.to_le_bytes()).unwrap();
    content[score] = 1;
    assert_refused(&eval(content, &[]), &["dump, column \"s\"", "checksum"]);
}

#[test]
fn a_parquet_footer_may_not_claim_more_than_it_holds() {
    // A version, then a schema of 2^31 - 1 elements.
    let footer = b"\x15\x02\x19\xfc\xff\xff\xff\xff\x07";
    assert_refused(&eval([&b"PAR1"[..], footer, b"\x09\0\0\0PAR1"].concat(), &[]), &["corrupt", "footer"]);
}
